import { examineLoops } from "../../src/api/explain.js";
import { nestSpaces } from "../../src/api/spaces.js";
import { loopsView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

const MOST_SPACES = 8;

export default async function deps(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const tuning = invocation.options.tuning();
  const remarks = examineLoops(subject.module, tuning);
  const called = subject.calledFunctions();
  const loops = remarks.loops.filter((loop) => called.has(loop.function));
  const spaces = nestSpaces(subject.module, tuning, remarks).filter(({ loop }) => loops.includes(loop));
  invocation.workspace.show(loopsView("deps", loops, remarks.all, spaces.slice(0, MOST_SPACES)));
}
