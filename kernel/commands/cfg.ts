import { cfgView } from "../views/index.js";
import type { Invocation } from "./invocation.js";
import { titleAfter } from "./ir.js";
import { readOnlySubject } from "./subject.js";

export default async function cfg(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const subject = await readOnlySubject(invocation);
  const after = options.text("after") ?? "none";
  const { fn } = subject.optimize(options.tuning(), { after });
  workspace.show(await cfgView(fn, { language: subject.language, title: titleAfter(subject, after) }));
}
