/**
 * Splits a loop, so that what cannot be vectorized no longer holds back what can.
 *
 *   for i { h = mix(h, p[i]); c[i] = f(a[i]) }   =>   for i { c[i] = f(a[i]) }; for i { h = mix(h, p[i]) }
 *
 * A hint asks for it; without one, it is done when the cost model finds the parts cheaper than the whole. Arrays that
 * may overlap are checked at run time, with the whole loop as the fallback.
 */

import { isInnermostFor } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { findHint, loopVersion } from "../../dialects/loop-attributes.js";
import { expandTripCount } from "../../edits/expand.js";
import { rebuild, version } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import { sum } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { costToBeat } from "../../vectorizer/cost/margins.js";
import { analyzeLegality, type Legality } from "../../vectorizer/legality/index.js";
import { emitChecks } from "../../vectorizer/lower/checks.js";
import { booleanHint, hasTransformHints, passOnHints, recordFate, refuseHints } from "../hints/fates.js";
import { requestOf } from "../hints/vectorize.js";
import { defineLoopPass, type PassContext, type PassOptions } from "../pass.js";
import { bestCost } from "../vectorize/estimates.js";
import { guardOf } from "../vectorize/verdicts.js";
import { type Part, partition, stallingPairs } from "./partitions.js";

const ENABLE = "distribute.enable";
const isDistributeHint = (name: string): boolean => name.startsWith("distribute.");

function legalityOf(loop: Operation, options: PassOptions): Legality {
  return analyzeLegality(loop, { mayReorderFloats: requestOf(loop, options).mayReorderFloats, aliasChecks: "overlap" });
}

/** Emits a loop for each part. Gives them, and the values that they leave in place of the whole loop's results. */
function emitParts(builder: CoreBuilder, loop: Operation, parts: readonly Part[]): [Operation[], Value[]] {
  const { inits, iterArgs } = forParts(loop);
  const finals = [...inits];
  const loops = parts.map((part) => {
    const kept = [...iterArgs.keys()].filter((position) => part.has(iterArgs[position]));
    const mapping = new Mapping();
    const made = rebuild(builder, loop, { copies: [mapping], kept }, (inner) => {
      for (const op of loop.body.ops().filter((member) => part.has(member))) inner.clone(op, mapping);
    });
    for (const position of kept) finals[position] = mapping.get(loop.results[position]);
    return made;
  });
  return [loops, finals];
}

function paysOff(whole: Legality, parts: readonly Part[], options: PassOptions): boolean {
  const [loops] = emitParts(CoreBuilder.before(whole.loop), whole.loop, parts);
  const cost = sum(loops.map((loop) => bestCost(loop, options)));
  for (const loop of loops) loop.erase();
  return cost < costToBeat("split", bestCost(whole.loop, options));
}

function split(legality: Legality, parts: readonly Part[], { remarks, options }: PassContext): void {
  const { loop } = legality;
  recordFate(remarks, loop, ENABLE, "applied");
  remarks.applied(loop, "distribute", `it is split into ${parts.length} loops, each vectorized or not on its own`);
  const distributed = (builder: CoreBuilder): Value[] => {
    const [loops, finals] = emitParts(builder, loop, parts);
    for (const part of loops) {
      const hasOwnFollowups =
        findHint(loop, "distribute.followup_coincident") ?? findHint(loop, "distribute.followup_sequential");
      const role = hasOwnFollowups && legalityOf(part, options).blockers.length > 0 ? "sequential" : "coincident";
      passOnHints(part, isDistributeHint, ["distribute.followup_all", `distribute.followup_${role}`]);
    }
    return finals;
  };
  const outer = CoreBuilder.before(loop);
  const checks = emitChecks(outer, { legality }, expandTripCount(outer, loop));
  if (checks) remarks.recordGuard(loop, guardOf(legality));
  const fallback = version(loop, checks, distributed);
  if (fallback) passOnHints(fallback, isDistributeHint, ["distribute.followup_fallback"]);
}

function refuse(loop: Operation, reason: string, { remarks }: PassContext): false {
  refuseHints(remarks, loop, [ENABLE], "loop not distributed", reason);
  passOnHints(loop, isDistributeHint, ["distribute.followup_all"]);
  return false;
}

function distributeLoop(loop: Operation, context: PassContext): boolean {
  const { options } = context;
  const isAskedFor = booleanHint(loop, ENABLE) === true;
  const mayTry = options.vf === undefined && !loopVersion(loop) && !hasTransformHints(loop);
  if (!isAskedFor && !mayTry) return false;
  if (!isInnermostFor(loop)) {
    return isAskedFor && refuse(loop, "only an innermost loop with a trip count can be split", context);
  }

  const legality = legalityOf(loop, options);
  const hasObstacle =
    legality.blockers.length > 0 ||
    stallingPairs(legality).length > 0 ||
    legality.carried.some(({ kind }) => kind === "ordered");
  const isAnalyzed = !legality.needsScalarTail && !legality.blockers.some(({ code }) => code === "too-large");
  const parts = hasObstacle && isAnalyzed ? partition(legality) : [];
  if (parts.length < 2) {
    const reason = hasObstacle
      ? "its statements depend on each other in a cycle"
      : "there is no unsafe dependence to split off";
    return isAskedFor && refuse(loop, reason, context);
  }
  if (!isAskedFor && !paysOff(legality, parts, options)) return false;
  split(legality, parts, context);
  return true;
}

export const distribute = defineLoopPass(
  "distribute",
  "Splits a loop into parts that can be vectorized and parts that cannot.",
  distributeLoop,
);
