import { test } from "uvu";
import * as assert from "uvu/assert";
import { openSession, saxpy } from "./support.js";

const hinted = `define void @fill(ptr %row) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([64 x i32]) %row, i64 %i)
  store i32 1, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret void
}
declare ptr @llvm.structured.gep.p0(ptr, ...)
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}`;

test("%hints, %gep and a counted %cfg draw what a function has, or say that it has none", async () => {
  const { session, succeeds, fails } = openSession();
  try {
    await succeeds(hinted);
    assert.match((await succeeds("%hints @fill")).text, "vectorize.width 4  [✓ applied]");
    assert.match((await succeeds("%gep @fill")).text, "poison unless 0 <= %i < 64");
    await succeeds(saxpy);
    assert.match((await succeeds("%hints @saxpy")).text, "No loop of @saxpy has a hint.");
    const { text } = await succeeds("%cfg @saxpy(2, f32[5] iota, f32[5] iota)");
    assert.match(text, /for_header {2}\[ran 6×\][\s\S]*for_body {2}\[ran 5×\]/);
    await fails("%gep @saxpy", "@saxpy has no llvm.structured.gep");
  } finally {
    await session.close();
  }
});

test.run();
