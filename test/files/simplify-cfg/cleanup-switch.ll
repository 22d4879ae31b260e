; RUN: simplify-cfg --emit llvm
; The shape that clang gives a `break` out of a scope.

; CHECK-NOT: switch
; CHECK-NOT: unreachable
; EXEC: @leaves(0) == 1
; EXEC: @leaves(3) == 31
define i32 @leaves(i32 %n) {
entry:
  br i1 true, label %loop, label %never
loop:
  %i = phi i32 [0, %entry], [%next, %continue]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %break, label %cleanup
break:
  %scaled = mul i32 %i, 10
  br label %cleanup
cleanup:
  %destination = phi i32 [0, %loop], [2, %break]
  %value = phi i32 [%i, %loop], [%scaled, %break]
  %next = add i32 %value, 1
  switch i32 %destination, label %never [i32 0, label %continue
                                         i32 2, label %exit]
continue:
  br label %loop
exit:
  ret i32 %next
never:
  unreachable
}
