/**
 * Gives a loop's first and last few iterations loops of their own, where the ones in between are then a better vector loop.
 *
 *   for i in 0..n { c[i] = a[max(i - 1, 0)] }   =>   for i in 0..2 { the same }; for i in 2..n { c[i] = a[i - 1] }
 */

import { isInnermostFor } from "../../../analysis/loops.js";
import { constantInteger, forParts } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { loopVersion } from "../../../dialects/loop-attributes.js";
import { type EndEffect, peel } from "../../../edits/iterations.js";
import { largest } from "../../../ir/lists.js";
import type { Operation } from "../../../ir/operation.js";
import { isInteger } from "../../../ir/types.js";
import { costToBeat } from "../../../vectorizer/cost/margins.js";
import { hasTransformHints } from "../../hints/fates.js";
import { defineLoopPass, type PassContext } from "../../pass.js";
import { foldWithin } from "../../scalar/canonicalize.js";
import { bestCost } from "../../vectorize/estimates.js";
import { decidedTest } from "./decided-tests.js";
import { laggingValue } from "./lagging-values.js";
import { overwrittenStores } from "./overwritten-stores.js";

/** Each attempt cleans up a copy of the loop. */
const MAX_OPS = 400;

function findEndEffects(loop: Operation): EndEffect[] {
  const { step, isUnsigned, iterArgs } = forParts(loop);
  if (isUnsigned || constantInteger(step) !== 1n) return [];
  const integers = iterArgs.filter(({ type }) => isInteger(type));
  const ofCarried = integers.flatMap((value) => [...laggingValue(value, loop), ...overwrittenStores(value, loop)]);
  // Decided tests come last, since they erase ops that the others may refer to.
  return [...ofCarried, ...loop.nested().flatMap((op) => decidedTest(op, loop))];
}

function withoutEndEffects(builder: CoreBuilder, loop: Operation): Operation {
  const copy = builder.clone(loop);
  for (const effect of findEndEffects(copy)) effect.remove();
  return copy;
}

function paysOff(loop: Operation, context: PassContext): boolean {
  const copy = withoutEndEffects(CoreBuilder.before(loop), loop);
  foldWithin(copy);
  const cost = bestCost(copy, context.options);
  copy.erase();
  return cost < costToBeat("split", bestCost(loop, context.options));
}

function peelLoop(loop: Operation, context: PassContext): boolean {
  const isEligible = context.options.vf !== 1 && isInnermostFor(loop) && !loopVersion(loop) && !hasTransformHints(loop);
  if (!isEligible || loop.nested().length > MAX_OPS) return false;
  const effects = findEndEffects(loop);
  const [head, tail] = [largest(effects.map(({ head }) => head)), largest(effects.map(({ tail }) => tail))];
  if (head + tail === 0 || !paysOff(loop, context)) return false;
  const ends = [head > 0 && `${head} at its start`, tail > 0 && `${tail} at its end`].filter(Boolean).join(" and ");
  const message = `some iterations run apart, ${ends}, so that the others need not handle the ends`;
  context.remarks.applied(loop, "peel-ends", message);
  peel(loop, { head, tail }, (builder) => withoutEndEffects(builder, loop));
  return true;
}

export const peelEnds = defineLoopPass(
  "peel-ends",
  "Runs apart the few iterations at the ends of a loop that differ from the rest.",
  peelLoop,
);
