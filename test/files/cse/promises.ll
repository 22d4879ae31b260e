; RUN: cse --emit llvm
; Merged ops keep only what both promise.

; CHECK-LABEL: @ranges
; CHECK-NOT: !range
; EXEC: @ranges(i32 [7], false) == 0
define i32 @ranges(ptr %p, i1 %small) {
  %a = load i32, ptr %p, !range !0
  %b = load i32, ptr %p
  %c = icmp ult i32 %b, 2
  %z = zext i1 %c to i32
  %r = select i1 %small, i32 %a, i32 %z
  ret i32 %r
}

; CHECK-LABEL: @pointers
; CHECK: load ptr, ptr %p, align 8, !align !{{\d+$}}
; CHECK-NOT: load
define i1 @pointers(ptr %p) {
  %a = load ptr, ptr %p, !nonnull !1, !align !2
  %b = load ptr, ptr %p, !align !2
  %same = icmp eq ptr %a, %b
  ret i1 %same
}

; CHECK-LABEL: @calls
; CHECK: call i32 @pure(i32 %x){{[^!]*$}}
; CHECK: call range(i32 0, 2) i32 @pure
; CHECK-NOT: call
define i32 @calls(i32 %x) {
  %a = call i32 @pure(i32 %x), !range !0
  %b = call i32 @pure(i32 %x)
  %c = call range(i32 0, 2) i32 @pure(i32 %x)
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; Only the first load says that the store misses it.
; CHECK-LABEL: @scopes
; CHECK: load
; CHECK: store
; CHECK: load
; CHECK-NOT: load
define i32 @scopes(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !noalias !5
  store i32 2, ptr %q, !alias.scope !5
  %b = load i32, ptr %p, !noalias !5
  %c = load i32, ptr %p
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; CHECK-LABEL: @allocated
; CHECK: ret i32 1
define i32 @allocated(ptr %q) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @promised_new
; CHECK: ret i32 1
define i32 @promised_new(ptr %q) {
  %p = call noalias ptr @take(i64 4)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @not_builtin
; CHECK: load
define i32 @not_builtin(ptr %q) {
  %p = call ptr @malloc(i64 4) nobuiltin
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @other_signature
; CHECK: load
define i32 @other_signature(ptr %q) {
  %p = call ptr @calloc(ptr %q)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

declare i32 @pure(i32) nounwind willreturn memory(none)
declare ptr @malloc(i64)
declare ptr @calloc(ptr)
declare ptr @take(i64)

!0 = !{i32 0, i32 2}
!1 = !{}
!2 = !{i64 8}
!3 = distinct !{!3}
!4 = distinct !{!4, !3}
!5 = !{!4}
