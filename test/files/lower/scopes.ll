; RUN: default --remarks --vf 4
; A scatter, which only a scope can vectorize, and bounds checks that leave a scope open.
; CHECK: loop @scatter:{{\d+}} vectorized vf=4 uf={{\d+}} checks=0
; CHECK: loop @whole_loop:{{\d+}} vectorized vf=4 uf={{\d+}} checks=0
; CHECK-NOT: lanebook.ivdep
declare void @lanebook.ivdep.begin()
declare void @lanebook.ivdep.end()
declare void @llvm.trap()

; EXEC: @scatter(i32 zeros(6), i32 [5, 3, 1, 0, 2, 4], 6); $0 == [3, 2, 4, 1, 5, 0]
define void @scatter(ptr %d, ptr %order, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @lanebook.ivdep.begin()
  %from = getelementptr inbounds i32, ptr %order, i32 %i
  %at = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %d, i32 %at
  store i32 %i, ptr %to
  call void @lanebook.ivdep.end()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; EXEC: @checked(i32 zeros(4), 4, 3); $0 == [0, 1, 2, 0]
; EXEC: @checked(i32 zeros(4), 4, 9); traps "trap"
define void @checked(ptr %d, i32 %length, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %inside ]
  call void @lanebook.ivdep.begin()
  %fits = icmp ult i32 %i, %length
  br i1 %fits, label %inside, label %outside
outside:
  call void @lanebook.ivdep.begin()
  br label %stop
stop:
  call void @llvm.trap()
  unreachable
inside:
  %to = getelementptr inbounds i32, ptr %d, i32 %i
  store i32 %i, ptr %to
  call void @lanebook.ivdep.end()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !1
done:
  ret void
}

; REFUSE: @skips_the_end scopes.ll:62:3: error: this ivdep marker is unbalanced
define void @skips_the_end(i1 %c, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @lanebook.ivdep.begin()
  br i1 %c, label %close, label %latch
close:
  call void @lanebook.ivdep.end()
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; EXEC: @whole_loop(i32 iota(9), i32 [8, 3, 1, 0, 2, 4, 7, 5], 8); $0 == [0, 2, 4, 6, 8, 10, 6, 14, 16]
define void @whole_loop(ptr %d, ptr %order, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %order, i32 %i
  %at = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %d, i32 %at
  %old = load i32, ptr %to
  %new = shl i32 %old, 1
  store i32 %new, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !3
done:
  ret void
}

!0 = distinct !{!0, !"julia.simdloop"}
!1 = distinct !{!1, !"julia.simdloop"}
!2 = distinct !{!2, !"julia.simdloop"}
!3 = distinct !{!3, !"julia.ivdep"}
