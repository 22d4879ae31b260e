import { explainLoops } from "../../src/api/explain.js";
import { loopsView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

export default async function why(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const remarks = explainLoops(subject.module, invocation.options.tuning());
  const called = subject.calledFunctions();
  const loops = remarks.loops.filter((loop) => called.has(loop.function));
  invocation.workspace.show(loopsView("why", loops, remarks.all));
}
