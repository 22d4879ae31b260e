import { fail } from "../../src/ir/diagnostics.js";
import type { Source } from "../../src/ir/location.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { findCommand } from "../language/command-table.js";
import { locate } from "../language/cursor.js";
import { loopsView, planRecordView, vplanView } from "../views/index.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject } from "../workspace/subject.js";
import type { Workspace } from "../workspace/workspace.js";

export async function showPlans(
  dump: Source,
  workspace: Workspace,
  broadcastRule?: "lanebook" | "llvm",
): Promise<void> {
  const frames = parsePlans(dump).map((plan) => ({ title: plan.title, plan }));
  workspace.show(await vplanView(dump.name, frames, { broadcastRule }));
}

export default async function vplan(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const broadcastRule = options.choice("broadcast", ["lanebook", "llvm"] as const);
  if (operands.atEnd && workspace.state.plans) {
    for (const name of findCommand("vplan")?.options ?? []) {
      const at = name === "broadcast" ? undefined : options.fragment(name);
      if (at) fail(locate(at), `--${name} cannot change a pasted plan; name a function, as in %vplan @f`);
    }
    return showPlans(workspace.state.plans, workspace, broadcastRule);
  }

  const subject = await readOnlySubject(invocation);
  const { remarks } = subject.optimize(options.tuning(), { snapshots: true });
  const planned = remarks.loops.filter((loop) => loop.plan);
  for (const loop of planned)
    workspace.show(await planRecordView(loop, { after: options.text("after"), broadcastRule }));
  // With no plan to draw, the reasons are the answer.
  if (planned.length === 0) workspace.show(loopsView("why", remarks.loops, remarks.all));
}
