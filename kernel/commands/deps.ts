import { examineLoops } from "../../src/api/explain.js";
import { loopsView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

export default async function deps(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const remarks = examineLoops(subject.module, invocation.options.tuning());
  const called = subject.calledFunctions();
  const loops = remarks.loops.filter((loop) => called.has(loop.function));
  invocation.workspace.show(loopsView("deps", loops, remarks.all));
}
