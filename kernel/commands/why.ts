import { chooseLoops, explainLoops } from "../../src/api/explain.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { loopsView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";
import { remarksOnCallers, remarksOnOwnCopies } from "./inlined-copies.js";

export default async function why(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const { options, workspace } = invocation;
  const called = subject.calledFunctions();
  const filter = { function: options.text("function"), line: options.text("line") };
  let reached: readonly LoopVerdict[] = [];
  const { loops, all } = explainLoops(subject.module, options.tuning(), (every) => {
    reached = every.filter((loop) => called.has(loop.function));
    return chooseLoops(subject.module, reached, filter);
  });
  const onCallers = await remarksOnCallers(subject, reached, options.tuning(), workspace.state);
  const onOwnCopies = remarksOnOwnCopies(subject, loops, options.tuning());
  workspace.show(loopsView("why", loops, [...onCallers, ...onOwnCopies, ...all]));
}
