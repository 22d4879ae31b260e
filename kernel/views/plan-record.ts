/** A loop's plan after each transform that changed it, then as it ended up, then at each width that was weighed. */

import { groups } from "d3";
import { formatNumber } from "../../renderers/format.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { listed } from "../../src/analysis/naming.js";
import { fail, required } from "../../src/ir/diagnostics.js";
import { spellCount } from "../../src/ir/types.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { describeWidth } from "../../src/passes/remarks.js";
import type { BroadcastRule } from "../../src/vectorizer/recipes/uniformity.js";
import type { Candidate, PlanRecord } from "../../src/vectorizer/record.js";
import { printPlan } from "../../src/vectorizer/text/print.js";
import { type PlanFrame, vplanView } from "./vplan.js";

function transformFrames({ steps }: PlanRecord, after: string | undefined): PlanFrame[] {
  const texts = steps.map((step) => printPlan(step.plan));
  return steps.flatMap(({ transform, plan }, index): PlanFrame[] => {
    const isUnchanged = texts[index] === texts[index - 1];
    if (isUnchanged && transform !== after) return [];
    const note = isUnchanged ? "This transform changed nothing." : undefined;
    return [{ title: `after ${transform}`, group: "Transforms", plan, previous: steps[index - 1]?.plan, note }];
  });
}

function costNote(candidates: readonly Candidate[], { scalarCost, costOrigin }: PlanRecord): string {
  const costs = candidates.map(({ uf, cost, bound }) => `${formatNumber(cost)} at UF ${uf} (${bound})`);
  return `Estimated cycles for each element: ${[...costs, `${formatNumber(scalarCost)} when scalar`].join(", ")}. The costs are ${costOrigin}.`;
}

const bestOf = ({ candidates }: PlanRecord): Candidate =>
  required(
    candidates.find(({ isBest }) => isBest),
    "best candidate",
  );

function nameOf({ vf, uf, cost }: Candidate, { isScalable }: PlanRecord): string {
  return `${describeWidth({ vf, uf, isScalable })} (${formatNumber(cost)})`;
}

/** One sentence for each rule by which some of these lost though they are cheaper, in the digits that are shown. */
function whyCheaperLost(candidates: readonly Candidate[], record: PlanRecord): string[] {
  const best = bestOf(record);
  const cheaper = candidates.filter(
    ({ lostBecause, cost }) => lostBecause && formatNumber(cost) !== formatNumber(best.cost),
  );
  return groups(cheaper, ({ lostBecause }) => lostBecause).map(([rule, losers]) => {
    const names = listed(losers.map((loser) => nameOf(loser, record)));
    return `${names} would be cheaper than ${nameOf(best, record)}, but ${rule}.`;
  });
}

/** Interleaving changes no recipe, so each width is one frame. */
function widthFrames(record: PlanRecord): PlanFrame[] {
  return [...new Set(record.candidates.map(({ vf }) => vf))].map((width) => {
    const candidates = record.candidates.filter(({ vf }) => vf === width);
    const { plan, cost } = candidates.reduce((best, candidate) => (candidate.cost < best.cost ? candidate : best));
    return {
      title: `VF ${spellCount({ lanes: width, isScalable: record.isScalable })}, cost ${formatNumber(cost)}`,
      group: "Widths",
      plan,
      reasons: whyCheaperLost(candidates, record),
      note: costNote(candidates, record),
    };
  });
}

function resultFrame(verdict: LoopVerdict, record: PlanRecord): PlanFrame {
  const { vectorized, blockers } = verdict;
  const refusals = blockers.map(({ message }) => `Not used: ${message}.`);
  return {
    title: vectorized ? `final plan, ${describeWidth(verdict)}` : "best plan, not used",
    group: "Result",
    plan: record.plan,
    reasons: [...refusals, ...whyCheaperLost(record.candidates, record), ...record.reasons],
    note: costNote([bestOf(record)], record),
  };
}

export function planRecordView(
  verdict: LoopVerdict,
  { after, broadcastRule }: { after?: string; broadcastRule?: BroadcastRule } = {},
): Promise<MimeBundle> {
  const record = required(verdict.plan, "plan of a loop");
  const transforms = transformFrames(record, after);
  const selected =
    after === undefined ? transforms.length : transforms.findLastIndex(({ title }) => title === `after ${after}`);
  if (selected < 0) {
    const names = [...new Set(record.steps.map(({ transform }) => transform))].join(", ");
    fail(verdict.location, `this plan has no transform '${after}'; its transforms are ${names}`);
  }
  const frames = [...transforms, resultFrame(verdict, record), ...widthFrames(record)];
  return vplanView(`@${verdict.function}, line ${verdict.location.line}`, frames, { selected, broadcastRule });
}
