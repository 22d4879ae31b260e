/** The interval in which each integer of a plan lies, read as signed, in the lanes where it is not poison. */
import { greatest, least } from "../../analysis/patterns.js";
import { constantInteger } from "../../dialects/accessors.js";
import { laneWidth } from "../../ir/types.js";
import type { PlanValue, Recipe } from "../plan/plan.js";
import { integerConstant, producer, widthOf } from "./rewrite.js";

export interface Range {
  readonly low: bigint;
  readonly high: bigint;
}

export type RangeOf = (value: PlanValue) => Range;

export const signedRange = (bits: number): Range => ({
  low: -(1n << BigInt(bits - 1)),
  high: (1n << BigInt(bits - 1)) - 1n,
});
export const unsignedRange = (bits: number): Range => ({ low: 0n, high: (1n << BigInt(bits)) - 1n });
export const isWithin = (inner: Range, outer: Range): boolean => inner.low >= outer.low && inner.high <= outer.high;

const spanning = (...values: bigint[]): Range => ({ low: values.reduce(least), high: values.reduce(greatest) });
const corners = (a: Range, b: Range, operator: (x: bigint, y: bigint) => bigint): Range =>
  spanning(operator(a.low, b.low), operator(a.low, b.high), operator(a.high, b.low), operator(a.high, b.high));

function liveInRange(value: PlanValue): Range | undefined {
  const constant = integerConstant(value);
  if (constant !== undefined) return { low: constant, high: constant };
  const op = value.source?.op;
  if (op?.name === "arith.extsi") return signedRange(laneWidth(op.operands[0].type));
  if (op?.name === "arith.extui") return unsignedRange(laneWidth(op.operands[0].type));
  const mask = op?.name === "arith.andi" ? constantInteger(op.operands[1]) : undefined;
  return mask !== undefined && mask >= 0n ? { low: 0n, high: mask } : undefined;
}

function resultRange({ opcode, operands, result }: Recipe, [a, b, c]: readonly Range[]): Range | undefined {
  const areNonNegative = a.low >= 0n && b?.low >= 0n;
  const isShift = b?.low === b?.high && b?.low >= 0n && b?.low < widthOf(result);
  switch (opcode) {
    case "sext":
      return a;
    case "zext":
      return a.low >= 0n ? a : unsignedRange(widthOf(operands[0]));
    case "add":
      return corners(a, b, (x, y) => x + y);
    case "sub":
      return corners(a, b, (x, y) => x - y);
    case "mul":
      return corners(a, b, (x, y) => x * y);
    case "shl":
      return isShift ? corners(a, b, (x, y) => x << y) : undefined;
    case "ashr":
    case "lshr":
      return isShift && (opcode === "ashr" || areNonNegative) ? corners(a, b, (x, y) => x >> y) : undefined;
    case "sdiv":
    case "udiv":
      return b.low > 0n && (opcode === "sdiv" || areNonNegative) ? corners(a, b, (x, y) => x / y) : undefined;
    case "srem":
    case "urem":
      return b.low > 0n ? { low: opcode === "srem" && a.low < 0n ? 1n - b.high : 0n, high: b.high - 1n } : undefined;
    case "and": {
      const highs = [a, b].filter(({ low }) => low >= 0n).map(({ high }) => high);
      return highs.length > 0 ? { low: 0n, high: highs.reduce(least) } : undefined;
    }
    case "or":
    case "xor":
      return areNonNegative ? unsignedRange(greatest(a.high, b.high).toString(2).length) : undefined;
    case "llvm.smin":
    case "llvm.umin":
      return opcode === "llvm.smin" || areNonNegative ? corners(a, b, least) : undefined;
    case "llvm.smax":
    case "llvm.umax":
      return opcode === "llvm.smax" || areNonNegative ? corners(a, b, greatest) : undefined;
    case "llvm.abs":
      return { low: 0n, high: greatest(-a.low, a.high) };
    case "select":
      return spanning(b.low, b.high, c.low, c.high);
    default:
      return undefined;
  }
}

/** The factors of a product, in both orders. */
function factorPairs(product: PlanValue): PlanValue[][] {
  const factors = producer(product, "mul")?.operands;
  return factors ? [factors, factors.toReversed()] : [];
}

/** `x * k + y * (total - k)` is at most `total` times the larger of `x` and `y`: the weights never peak together. */
function weightedSumRange({ opcode, operands }: Recipe, rangeOf: RangeOf): Range | undefined {
  for (const [first, second] of opcode === "add" ? [operands, operands.toReversed()] : []) {
    for (const [x, weight] of factorPairs(first)) {
      for (const [y, rest] of factorPairs(second)) {
        const [minuend, subtrahend] = producer(rest, "sub")?.operands ?? [];
        const total = subtrahend === weight ? integerConstant(minuend) : undefined;
        if (total === undefined || !isWithin(rangeOf(weight), { low: 0n, high: total })) continue;
        const [a, b] = [x, y].map(rangeOf);
        return { low: total * least(a.low, b.low), high: total * greatest(a.high, b.high) };
      }
    }
  }
  return undefined;
}

export function analyzeRanges(recipes: readonly Recipe[]): RangeOf {
  const ranges = new Map<PlanValue, Range>();
  const whole = (value: PlanValue): Range => signedRange(widthOf(value) || 64);
  const rangeOf = (value: PlanValue): Range => (value.recipe ? ranges.get(value) : liveInRange(value)) ?? whole(value);
  for (const recipe of recipes) {
    if (recipe.kind !== "EMIT" || widthOf(recipe.result) === 0 || recipe.operands.length === 0) continue;
    const range = weightedSumRange(recipe, rangeOf) ?? resultRange(recipe, recipe.operands.map(rangeOf));
    if (range && isWithin(range, whole(recipe.result))) ranges.set(recipe.result, range);
  }
  return rangeOf;
}
