/** The interval in which each integer of a plan lies, read as signed, in the lanes where it is not poison. */

import { nearbyRange } from "../../analysis/dataflow/ranges.js";
import { exactly, isWithin, larger, type Range, rangeOfBits, smaller } from "../../ir/ranges.js";
import { entryOf } from "../legality/operators.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { undecided } from "../recipes/operations.js";
import { integerConstant, producer, widthOf } from "./rewrite.js";

export type RangeOf = (value: PlanValue) => Range;

function liveInRange(value: PlanValue, { starts }: LoopPlan): Range | undefined {
  const constant = integerConstant(value);
  if (constant !== undefined) return exactly(constant);
  // In an epilogue, a carried value starts where the loop before it stopped.
  return value.source && !starts.includes(value) ? nearbyRange(value.source) : undefined;
}

/** The factors of a product, in both orders. */
function factorPairs(product: PlanValue): PlanValue[][] {
  const factors = producer(product, "arith.muli")?.operands;
  return factors ? [factors, factors.toReversed()] : [];
}

/** `x * k + y * (total - k)` is at most `total` times the larger of `x` and `y`: the weights never peak together. */
function weightedSumRange({ op, operands }: Recipe, rangeOf: RangeOf): Range | undefined {
  for (const [first, second] of op === "arith.addi" ? [operands, operands.toReversed()] : []) {
    for (const [x, weight] of factorPairs(first)) {
      for (const [y, rest] of factorPairs(second)) {
        const [minuend, subtrahend] = producer(rest, "arith.subi")?.operands ?? [];
        const total = subtrahend === weight ? integerConstant(minuend) : undefined;
        if (total === undefined || !isWithin(rangeOf(weight), { low: 0n, high: total })) continue;
        const [a, b] = [x, y].map(rangeOf);
        return { low: total * smaller(a.low, b.low), high: total * larger(a.high, b.high) };
      }
    }
  }
  return undefined;
}

export function planRanges(loopPlan: LoopPlan): RangeOf {
  const ranges = new Map<PlanValue, Range>();
  const whole = (value: PlanValue): Range => rangeOfBits(widthOf(value) || 64);
  const rangeOf = (value: PlanValue): Range =>
    (value.recipe ? ranges.get(value) : liveInRange(value, loopPlan)) ?? whole(value);
  for (const recipe of loopPlan.plan.recipes()) {
    if (recipe.kind !== undecided || widthOf(recipe.result) === 0 || recipe.operands.length === 0) continue;
    const range =
      weightedSumRange(recipe, rangeOf) ??
      entryOf(recipe.op)?.range?.(recipe.operands.map(rangeOf), widthOf(recipe.operands[0]));
    if (range && isWithin(range, whole(recipe.result))) ranges.set(recipe.result, range);
  }
  return rangeOf;
}
