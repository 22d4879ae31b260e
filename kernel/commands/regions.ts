import { regionAnalyses, regionsView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";
import { titleAfter } from "./ir.js";

export default async function regions(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const subject = await readOnlySubject(invocation);
  const after = options.text("after") ?? "none";
  const analysis = options.choice("analysis", regionAnalyses);
  const { fn } = subject.optimize(options.tuning(), { after });
  workspace.show(await regionsView(fn, { title: titleAfter(subject, after), analysis }));
}
