/** A loop's plan after each transform that changed it, then as it ended up, then at each width that was weighed. */

import { formatNumber } from "../../renderers/format.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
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

/** Interleaving changes no recipe, so each width is one frame. */
function widthFrames(record: PlanRecord): PlanFrame[] {
  return [...new Set(record.candidates.map(({ vf }) => vf))].map((width) => {
    const candidates = record.candidates.filter(({ vf }) => vf === width);
    const { plan, cost } = candidates.reduce((best, candidate) => (candidate.cost < best.cost ? candidate : best));
    return {
      title: `VF ${spellCount({ lanes: width, isScalable: record.isScalable })}, cost ${formatNumber(cost)}`,
      group: "Widths",
      plan,
      note: costNote(candidates, record),
    };
  });
}

function resultFrame(verdict: LoopVerdict, record: PlanRecord): PlanFrame {
  const { vectorized, vf, uf } = verdict;
  const chosen = record.candidates.filter((candidate) => vectorized && candidate.vf === vf && candidate.uf === uf);
  const title = vectorized ? `final plan, ${describeWidth(verdict)}` : "best plan, not used";
  return { title, group: "Result", plan: record.plan, note: chosen.length > 0 ? costNote(chosen, record) : undefined };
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
