/** Patterns that vector instruction sets have one instruction for. */

import { isWithin, larger, type Range, rangeOfBits, smaller } from "../../ir/ranges.js";
import { type IntegerType, i8, i16 } from "../../ir/types.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { planRanges, type RangeOf } from "./ranges.js";
import { integerConstant, producer, rewrite, widthOf } from "./rewrite.js";

const CLAMPS = ["arith.minsi", "arith.maxsi", "arith.minui"] as const;

/** The value under a stack of minima and maxima with constants. */
function unclamped(clamp: Recipe, rangeOf: RangeOf): PlanValue {
  let value = clamp.result;
  for (let step = producer(value, ...CLAMPS); step; step = producer(value, ...CLAMPS)) {
    const [inner, bound] = step.operands;
    const isSignedOrder = step.op !== "arith.minui" || (rangeOf(inner).low >= 0n && rangeOf(bound).low >= 0n);
    if (integerConstant(bound) === undefined || !isSignedOrder) break;
    value = inner;
  }
  return value;
}

/** `min(zext a + zext b, 255)` becomes `zext(uadd.sat(a, b))`, and likewise for signed lanes and for subtraction. */
export function formSaturatingOps(loopPlan: LoopPlan): void {
  const rangeOf = planRanges(loopPlan);
  rewrite(loopPlan, (recipe, emit) => {
    const sum = producer(recipe.result, ...CLAMPS) && producer(unclamped(recipe, rangeOf), "arith.addi", "arith.subi");
    const extension = sum?.operands.map((operand) => producer(operand, "arith.extsi", "arith.extui")).find(Boolean);
    const narrow = extension?.operands[0].type;
    if (!sum || !extension || narrow?.kind !== "integer" || (narrow.width !== 8 && narrow.width !== 16))
      return undefined;

    const limits = rangeOfBits(narrow.width, extension.op === "arith.extsi" ? "signed" : "unsigned");
    const [exact, clamped] = [rangeOf(sum.result), rangeOf(recipe.result)];
    const saturates =
      clamped.low === larger(exact.low, limits.low) && clamped.high === smaller(exact.high, limits.high);
    const cannotOverflow = widthOf(sum.result) > narrow.width + 1;
    if (!saturates || !cannotOverflow || !sum.operands.every((operand) => isWithin(rangeOf(operand), limits)))
      return undefined;
    const operands = sum.operands.map((operand) => emit("arith.trunci", [operand], narrow));
    const op =
      `llvm.intr.${extension.op === "arith.extsi" ? "s" : "u"}${sum.op === "arith.addi" ? "add" : "sub"}.sat` as const;
    return emit(extension.op, [emit(op, operands)], recipe.result.type);
  });
}

/** The narrowest type of 8 or 16 bits that holds all the values, and is narrower than they are. */
function commonNarrowType(
  values: readonly PlanValue[],
  rangeOf: RangeOf,
): { type: IntegerType; sign: "s" | "u" } | undefined {
  for (const type of [i8, i16].filter(({ width }) => width + 1 < widthOf(values[0]))) {
    const allWithin = (range: Range): boolean => values.every((value) => isWithin(rangeOf(value), range));
    if (allWithin(rangeOfBits(type.width, "unsigned"))) return { type, sign: "u" };
    if (allWithin(rangeOfBits(type.width))) return { type, sign: "s" };
  }
  return undefined;
}

/** `abs(zext a - zext b)` becomes `zext(max(a, b) - min(a, b))`, which needs no wider lanes. */
export function formAbsoluteDifferences(loopPlan: LoopPlan): void {
  const rangeOf = planRanges(loopPlan);
  rewrite(loopPlan, ({ result }, emit) => {
    const operands = producer(producer(result, "math.absi")?.operands[0], "arith.subi")?.operands;
    const narrow = operands && commonNarrowType(operands, rangeOf);
    if (!narrow) return undefined;
    loopPlan.narrowsIntegers = true;
    const narrowed = operands.map((operand) => emit("arith.trunci", [operand], narrow.type));
    const extremes = [emit(`arith.max${narrow.sign}i`, narrowed), emit(`arith.min${narrow.sign}i`, narrowed)];
    return emit("arith.extui", [emit("arith.subi", extremes)], result.type);
  });
}

/** `(zext a + zext b) >> 1` becomes `zext((a & b) + ((a ^ b) >> 1))`, where only those narrow lanes are kept. */
export function formAverages(loopPlan: LoopPlan): void {
  const rangeOf = planRanges(loopPlan);
  rewrite(loopPlan, ({ result }, emit) => {
    const [sum, places] =
      producer(producer(result, "arith.trunci")?.operands[0], "arith.shrsi", "arith.shrui")?.operands ?? [];
    const operands = integerConstant(places) === 1n ? producer(sum, "arith.addi")?.operands : undefined;
    const narrow = operands && commonNarrowType(operands, rangeOf);
    if (!narrow || narrow.type !== result.type) return undefined;
    loopPlan.narrowsIntegers = true;
    const narrowed = operands.map((operand) => emit("arith.trunci", [operand], narrow.type));
    const one = loopPlan.factory.constant(1n, narrow.type);
    const half = emit(narrow.sign === "s" ? "arith.shrsi" : "arith.shrui", [emit("arith.xori", narrowed), one]);
    return emit("arith.addi", [emit("arith.andi", narrowed), half]);
  });
}
