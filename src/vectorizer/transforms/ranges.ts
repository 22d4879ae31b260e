/** The interval in which each integer of a plan lies, read as signed, in the lanes where it is not poison. */

import { constantInteger } from "../../dialects/accessors.js";
import type { Range } from "../../ir/ranges.js";
import { isWithin, larger, rangeOfBits, smaller } from "../../ir/ranges.js";
import { laneWidth } from "../../ir/types.js";
import { entryOf } from "../legality/operators.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import { undecided } from "../recipes/operations.js";
import { integerConstant, producer, widthOf } from "./rewrite.js";

export type RangeOf = (value: PlanValue) => Range;

function liveInRange(value: PlanValue): Range | undefined {
  const constant = integerConstant(value);
  if (constant !== undefined) return { low: constant, high: constant };
  const op = value.source?.op;
  if (op?.name === "arith.extsi") return rangeOfBits(laneWidth(op.operands[0].type));
  if (op?.name === "arith.extui") return rangeOfBits(laneWidth(op.operands[0].type), "unsigned");
  const mask = op?.name === "arith.andi" ? constantInteger(op.operands[1]) : undefined;
  return mask !== undefined && mask >= 0n ? { low: 0n, high: mask } : undefined;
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

export function analyzeRanges(recipes: readonly Recipe[]): RangeOf {
  const ranges = new Map<PlanValue, Range>();
  const whole = (value: PlanValue): Range => rangeOfBits(widthOf(value) || 64);
  const rangeOf = (value: PlanValue): Range => (value.recipe ? ranges.get(value) : liveInRange(value)) ?? whole(value);
  for (const recipe of recipes) {
    if (recipe.kind !== undecided || widthOf(recipe.result) === 0 || recipe.operands.length === 0) continue;
    const range =
      weightedSumRange(recipe, rangeOf) ??
      entryOf(recipe.op)?.range?.(recipe.operands.map(rangeOf), widthOf(recipe.operands[0]));
    if (range && isWithin(range, whole(recipe.result))) ranges.set(recipe.result, range);
  }
  return rangeOf;
}
