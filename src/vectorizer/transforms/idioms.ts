/** Patterns that vector instruction sets have one instruction for. */

import type { Range } from "../../ir/ranges.js";
import { isWithin, larger, rangeOfBits, smaller } from "../../ir/ranges.js";
import { type IntegerType, i8, i16 } from "../../ir/types.js";
import type { LoopPlan } from "../plan/loop-plan.js";
import type { PlanValue, Recipe } from "../plan/plan.js";
import { analyzeRanges, type RangeOf } from "./ranges.js";
import { integerConstant, producer, rewrite, widthOf } from "./rewrite.js";

const CLAMPS = ["llvm.smin", "llvm.smax", "llvm.umin"];

/** The value under a stack of minima and maxima with constants. */
function unclamped(clamp: Recipe, rangeOf: RangeOf): PlanValue {
  let value = clamp.result;
  for (let step = producer(value, ...CLAMPS); step; step = producer(value, ...CLAMPS)) {
    const [inner, bound] = step.operands;
    const isSignedOrder = step.opcode !== "llvm.umin" || (rangeOf(inner).low >= 0n && rangeOf(bound).low >= 0n);
    if (integerConstant(bound) === undefined || !isSignedOrder) break;
    value = inner;
  }
  return value;
}

/** `min(zext a + zext b, 255)` becomes `zext(uadd.sat(a, b))`, and likewise for signed lanes and for subtraction. */
export function formSaturatingOps(loopPlan: LoopPlan): void {
  const rangeOf = analyzeRanges(loopPlan.plan.recipes());
  rewrite(loopPlan, (recipe, emit) => {
    const sum = producer(recipe.result, ...CLAMPS) && producer(unclamped(recipe, rangeOf), "add", "sub");
    const extension = sum?.operands.map((operand) => producer(operand, "sext", "zext")).find(Boolean);
    const narrow = extension?.operands[0].type;
    if (!sum || !extension || narrow?.kind !== "integer" || (narrow.width !== 8 && narrow.width !== 16))
      return undefined;

    const limits = rangeOfBits(narrow.width, extension.opcode === "sext" ? "signed" : "unsigned");
    const [exact, clamped] = [rangeOf(sum.result), rangeOf(recipe.result)];
    const saturates =
      clamped.low === larger(exact.low, limits.low) && clamped.high === smaller(exact.high, limits.high);
    const cannotOverflow = widthOf(sum.result) > narrow.width + 1;
    if (!saturates || !cannotOverflow || !sum.operands.every((operand) => isWithin(rangeOf(operand), limits)))
      return undefined;
    const operands = sum.operands.map((operand) => emit("trunc", [operand], narrow));
    const opcode = `llvm.${extension.opcode === "sext" ? "s" : "u"}${sum.opcode}.sat`;
    return emit(extension.opcode, [emit(opcode, operands)], recipe.result.type);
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
  const rangeOf = analyzeRanges(loopPlan.plan.recipes());
  rewrite(loopPlan, ({ result }, emit) => {
    const operands = producer(producer(result, "llvm.abs")?.operands[0], "sub")?.operands;
    const narrow = operands && commonNarrowType(operands, rangeOf);
    if (!narrow) return undefined;
    loopPlan.narrowsIntegers = true;
    const narrowed = operands.map((operand) => emit("trunc", [operand], narrow.type));
    const extremes = ["max", "min"].map((name) => emit(`llvm.${narrow.sign}${name}`, narrowed));
    return emit("zext", [emit("sub", extremes)], result.type);
  });
}

/** `(zext a + zext b) >> 1` becomes `zext((a & b) + ((a ^ b) >> 1))`, where only those narrow lanes are kept. */
export function formAverages(loopPlan: LoopPlan): void {
  const rangeOf = analyzeRanges(loopPlan.plan.recipes());
  rewrite(loopPlan, ({ result }, emit) => {
    const [sum, places] = producer(producer(result, "trunc")?.operands[0], "ashr", "lshr")?.operands ?? [];
    const operands = integerConstant(places) === 1n ? producer(sum, "add")?.operands : undefined;
    const narrow = operands && commonNarrowType(operands, rangeOf);
    if (!narrow || narrow.type !== result.type) return undefined;
    loopPlan.narrowsIntegers = true;
    const narrowed = operands.map((operand) => emit("trunc", [operand], narrow.type));
    const one = loopPlan.factory.constant(1n, narrow.type);
    const half = emit(narrow.sign === "s" ? "ashr" : "lshr", [emit("xor", narrowed), one]);
    return emit("add", [emit("and", narrowed), half]);
  });
}
