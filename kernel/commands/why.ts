import { chooseLoops, explainLoops } from "../../src/api/explain.js";
import { loopsView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

export default async function why(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const { options, workspace } = invocation;
  const called = subject.calledFunctions();
  const filter = { function: options.text("function"), line: options.text("line") };
  const { loops, all } = explainLoops(subject.module, options.tuning(), (every) =>
    chooseLoops(
      subject.module,
      every.filter((loop) => called.has(loop.function)),
      filter,
    ),
  );
  workspace.show(loopsView("why", loops, all));
}
