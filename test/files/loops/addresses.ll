; RUN: default --vf 4 --remarks --emit mlir

@cells = global [100008 x i32] zeroinitializer

; Without its constant, the store's address lies below 0 on wasm. The check must still see that the two are 1 apart.
; CHECK: loop @shift:{{\d+}} vectorized vf=4 {{.*}} checks=1
; EXEC: @shift(99999) == 99999
define i32 @shift(i64 %n) {
entry:
  %from = sub i64 100000, %n
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %source = getelementptr i32, ptr @cells, i64 %i
  %x = load i32, ptr %source
  %y = add i32 %x, 1
  %j = add i64 %from, %i
  %target = getelementptr i32, ptr @cells, i64 %j
  store i32 %y, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %last = getelementptr i32, ptr @cells, i64 99999
  %result = load i32, ptr %last
  ret i32 %result
}

; Reading a[i & 255] does not show that a[i] can be read.
; CHECK: loop @wrapping:{{\d+}} vectorized
; EXEC: @wrapping(i32 iota(256), i32 zeros(300)) == 33586
define i32 @wrapping(ptr noalias %a, ptr noalias %flags) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%total, %latch]
  %low = and i64 %i, 255
  %wrapped = getelementptr i32, ptr %a, i64 %low
  %x = load i32, ptr %wrapped
  %place = getelementptr i32, ptr %flags, i64 %i
  %flag = load i32, ptr %place
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %guarded, label %latch
guarded:
  %direct = getelementptr i32, ptr %a, i64 %i
  %y = load i32, ptr %direct
  %both = add i32 %x, %y
  br label %latch
latch:
  %term = phi i32 [%x, %loop], [%both, %guarded]
  %total = add i32 %sum, %term
  %next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %next, 300
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %total
}

; The promise does not make a temporary private to each iteration.
; CHECK: loop @temporary:{{\d+}} scalar dependence
define void @temporary(ptr %a) {
entry:
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %place = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %place, !llvm.access.group !0
  %negated = sub i32 0, %x
  store i32 %x, ptr %pair, !llvm.access.group !0
  store i32 %negated, ptr %second, !llvm.access.group !0
  %parity = and i32 %x, 1
  %chosen = getelementptr i32, ptr %pair, i32 %parity
  %y = load i32, ptr %chosen, !llvm.access.group !0
  store i32 %y, ptr %place, !llvm.access.group !0
  %next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %next, 8
  br i1 %again, label %loop, label %exit, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
