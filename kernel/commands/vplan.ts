import { targetNames } from "../../src/api/choices.js";
import { machineToReadFor } from "../../src/api/machines.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { Source } from "../../src/ir/location.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { parsePlans } from "../../src/vectorizer/text/parse.js";
import { findCommand } from "../language/command-table.js";
import { listOf, locate } from "../language/cursor.js";
import type { Fragment } from "../language/state.js";
import { loopsView, planRecordView, vplanView } from "../views/index.js";
import { plansByTargetView } from "../views/plans-by-target.js";
import type { Invocation } from "../workspace/invocation.js";
import { readOnlySubject, type Subject } from "../workspace/subject.js";
import type { Workspace } from "../workspace/workspace.js";

export async function showPlans(
  dump: Source,
  workspace: Workspace,
  broadcastRule?: "lanebook" | "llvm",
): Promise<void> {
  const frames = parsePlans(dump).map((plan) => ({ title: plan.title, plan }));
  workspace.show(await vplanView(dump.name, frames, { broadcastRule }));
}

/** One table for each loop that has a plan on any of the targets. */
async function showForTargets(subject: Subject, at: Fragment, { options, workspace }: Invocation): Promise<void> {
  const refused = (["target", "cpu", "after", "broadcast"] as const).find((name) => options.fragment(name));
  if (refused) fail(locate(at), `--targets cannot be combined with --${refused}`);
  const names = (options.text("targets") ?? "")
    .split(/\s*,\s*/)
    .map(
      (name) => targetNames.find((known) => known === name) ?? fail(locate(at), `a target is ${listOf(targetNames)}`),
    );
  const verdicts: (readonly LoopVerdict[])[] = [];
  for (const target of names) {
    const translated = await subject.on(machineToReadFor({ target }), workspace.state);
    verdicts.push(translated.optimize({ ...options.tuning(), target }).loops);
  }
  const placeOf = ({ location }: LoopVerdict): string => `${location.source.name}:${location.line}:${location.column}`;
  const planned = new Map(verdicts.flat().flatMap((loop) => (loop.plan ? [[placeOf(loop), loop] as const] : [])));
  if (planned.size === 0) return workspace.show(loopsView("why", verdicts[0], []));
  for (const [place, { name, location }] of planned) {
    const sides = names.map((target, side) => ({
      target,
      loop: verdicts[side].find((each) => placeOf(each) === place),
    }));
    workspace.show(plansByTargetView(`@${name}, line ${location.line}`, sides));
  }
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
  const targets = options.fragment("targets");
  if (targets) return showForTargets(subject, targets, invocation);
  const { remarks } = subject.optimize(options.tuning(), { snapshots: true });
  const planned = remarks.loops.filter((loop) => loop.plan);
  for (const loop of planned)
    workspace.show(await planRecordView(loop, { after: options.text("after"), broadcastRule }));
  // With no plan to draw, the reasons are the answer.
  if (planned.length === 0) workspace.show(loopsView("why", remarks.loops, remarks.all));
}
