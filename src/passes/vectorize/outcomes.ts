/** The two ends of an attempt: its plan replaces the loop, or its blockers become the verdict. */

import type { Operation } from "../../ir/operation.js";
import { replaceLoop, type Stage } from "../../vectorizer/lower/index.js";
import type { Decision } from "../../vectorizer/planner.js";
import { passOnVectorizeHints, settleAppliedHints, settleRefusedHints } from "../hints/vectorize.js";
import type { PassContext, PassOptions } from "../pass.js";
import type { Attempt } from "./attempts.js";
import { recordVectorized, recordVerdict, summarizePairs, unexaminedBy } from "./verdicts.js";

const keepsPlans = ({ wanted = "plans" }: PassOptions): boolean => wanted === "plans";

export function reportRefusal(tried: Attempt, { remarks, options }: PassContext): void {
  const { loop, legality, decision, blockers } = tried;
  const id = remarks.verdictOf(loop)?.id;
  if (remarks.all.some((remark) => remark.code === "distribute" && remark.loop === id)) {
    remarks.add("missed", blockers[0].code, `one part stays scalar: ${blockers[0].message}`, { at: loop, loop });
  }
  const examined = legality && { pairs: summarizePairs(legality), unexamined: unexaminedBy(legality) };
  const plan = keepsPlans(options) ? decision?.record : undefined;
  recordVerdict(remarks, loop, { blockers: [...blockers], plan, ...examined });
  settleRefusedHints(loop, blockers[0], remarks);
}

export function applyPlan(
  { loop, decision }: { loop: Operation; decision: Decision },
  context: PassContext,
  lower: (stages: readonly Stage[]) => Operation[] = replaceLoop,
  assumed: readonly string[] = [],
): void {
  const [main, ...epilogues] = decision.stages;
  const trace = context.options.snapshots ? new Map() : undefined;
  const record = keepsPlans(context.options) ? { ...decision.record, trace } : undefined;
  recordVectorized(context.remarks, loop, decision, record, assumed);
  settleAppliedHints(loop, main, context.remarks, context.options);
  for (const made of lower([{ ...main, trace }, ...epilogues])) passOnVectorizeHints(made);
}
