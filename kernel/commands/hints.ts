import { hintsView, tableView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";

export default async function hints(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const subject = await readOnlySubject(invocation);
  const { remarks } = subject.optimize(options.tuning());
  const hinted = remarks.loops.filter(
    (loop) => loop.hints.length > 0 || loop.sourceHints.some(({ name }) => name !== "mustprogress"),
  );
  for (const loop of hinted) workspace.show(await hintsView(loop));
  if (hinted.length > 0) return;
  workspace.show(tableView({ title: "", columns: [], rows: [], notes: [`No loop of @${subject.name} has a hint.`] }));
}
