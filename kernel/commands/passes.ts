import { runOutside } from "../../src/api/outside-passes.js";
import { passesView, toolPassesView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

export default async function passes(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const { origin } = subject.unit;
  if (origin) {
    const run = await runOutside(origin.tool, origin.pipeline, origin.input, invocation.workspace.location);
    invocation.workspace.show(toolPassesView(origin, run));
  }
  const optimized = subject.optimize(invocation.options.tuning(), { snapshots: true });
  invocation.workspace.show(passesView(subject.name, subject.module, optimized.passes));
}
