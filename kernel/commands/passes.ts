import { passesView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

export default async function passes(invocation: Invocation): Promise<void> {
  const subject = await readOnlySubject(invocation);
  const optimized = subject.optimize(invocation.options.tuning(), { snapshots: true });
  invocation.workspace.show(passesView(subject.name, subject.module, optimized.passes));
}
