; RUN: default --remarks --emit mlir
; CHECK: loop @throws:{{\d+}} scalar control-flow
; CHECK: cf.cond_br

declare void @work()
declare i32 @personality(...)

define void @throws(i32 %n) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  invoke void @work() to label %latch unwind label %caught
latch:
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
caught:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
exit:
  ret void
}
