; RUN: canonicalize,cse,licm,sccp,int-range-optimizations,dce --emit llvm
; CHECK: ret i32 %x
; EXEC: @cycle(3) == 3
define i32 @cycle(i32 %x) {
entry:
  br label %exit
never:
  %y = add i32 %y, 1
  br label %exit
exit:
  %r = phi i32 [%x, %entry], [%y, %never]
  %unused = add i32 %r, 1
  ret i32 %x
}
