import { gepView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";
import { titleAfter } from "./ir.js";

export default async function gep(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const subject = await readOnlySubject(invocation);
  const after = options.text("after") ?? "none";
  const { fn } = subject.optimize(options.tuning(), { after });
  workspace.show(await gepView(fn, titleAfter(subject, after)));
}
