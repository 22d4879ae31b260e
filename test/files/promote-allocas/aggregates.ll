; RUN: promote-allocas --emit llvm

%Pair = type { i32, float }
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @copied
; CHECK-NOT: alloca
; CHECK: phi i32
; CHECK-NOT: memcpy
; CHECK: ret
; EXEC: @copied(i32 [5, 6], false) == 16843009; $0 == [16843009, 16843009]
; EXEC: @copied(i32 [5, 6], true) == 5; $0 == [5, 6]
define i32 @copied(ptr %p, i1 %c) {
entry:
  %first = alloca %Pair
  %second = alloca %Pair
  call void @llvm.memset.p0.i64(ptr %first, i8 1, i64 8, i1 false)
  br i1 %c, label %read, label %join
read:
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr %p, i64 8, i1 false)
  br label %join
join:
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %second, i64 8, i1 false)
  %x = load i32, ptr %second
  ret i32 %x
}

; CHECK-LABEL: @punned
; CHECK-NOT: alloca
; CHECK: bitcast
; EXEC: @punned(1.0) == 1065353216
define i32 @punned(float %x) {
  %slot = alloca float
  store float %x, ptr %slot
  %bits = load i32, ptr %slot
  ret i32 %bits
}

; CHECK-LABEL: @overlapping
; CHECK-NOT: alloca
; CHECK: extractelement
; EXEC: @overlapping(258) == 1
define i8 @overlapping(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  %byte = load i8, ptr %second
  ret i8 %byte
}

; CHECK-LABEL: @straddling
; CHECK: alloca
; EXEC: @straddling(66051) == 258
define i16 @straddling(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  %half = load i16, ptr %second, align 1
  ret i16 %half
}

; The second slot's address is only ever held by the first.
; CHECK-LABEL: @indirect
; CHECK-NOT: alloca
; CHECK: ret i32 %x
define i32 @indirect(i32 %x) {
  %holder = alloca ptr
  %slot = alloca i32
  store ptr %slot, ptr %holder
  %address = load ptr, ptr %holder
  store i32 %x, ptr %address
  %y = load i32, ptr %slot
  ret i32 %y
}
