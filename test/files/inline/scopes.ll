; RUN: inline
; A scoped call scopes its callee's accesses, and alias scopes end with the call that they were made for.

define internal void @copy(ptr %to, ptr %from) {
  %x = load i32, ptr %from, !alias.scope !1
  store i32 %x, ptr %to, !noalias !1
  ret void
}

; CHECK-NOT: alias_scopes
; CHECK: llvm.load{{.*}}lanebook.groups
; CHECK-NEXT: llvm.store{{.*}}lanebook.groups
; CHECK-NOT: lanebook.groups
; CHECK-NOT: alias_scopes
; EXEC: @swap(i32 [1], i32 [2]); $0 == [2]; $1 == [2]
define void @swap(ptr %a, ptr %b) {
  call void @copy(ptr %a, ptr %b), !llvm.access.group !0
  call void @copy(ptr %b, ptr %a)
  ret void
}

!0 = distinct !{}
!1 = !{!2}
!2 = distinct !{!2, !3}
!3 = distinct !{!3}
