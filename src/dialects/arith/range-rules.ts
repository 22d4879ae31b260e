/** What integer ops do to ranges. */

import type { Operation } from "../../ir/operation.js";
import { asUnsigned, exactly, larger, type Range, rangeOfBits, smaller, spanning } from "../../ir/ranges.js";
import { integerPredicate } from "../accessors.js";

/** The exact results, before they wrap, for operands of `bits` bits. Undefined when any value may come out. */
export type RangeRule = (operands: readonly Range[], bits: number, op?: Operation) => Range | undefined;

/** For a function that is monotonic in each operand. */
export function corners(compute: (a: bigint, b: bigint) => bigint): RangeRule {
  return ([a, b]) =>
    spanning([compute(a.low, b.low), compute(a.low, b.high), compute(a.high, b.low), compute(a.high, b.high)]);
}

export function unsigned(rule: RangeRule): RangeRule {
  return (operands, bits) => {
    const magnitudes = operands.map((range) => asUnsigned(range, bits));
    return rule(magnitudes, bits);
  };
}

export function shifted(compute: (a: bigint, places: bigint) => bigint): RangeRule {
  return ([a, b], bits) => (b.low >= 0n && b.high < bits ? corners(compute)([a, b], bits) : undefined);
}

export const same: RangeRule = ([a]) => a;
export const magnitude: RangeRule = ([a]) => ({ low: 0n, high: larger(a.high, -a.low) });
export const bitCount: RangeRule = (_, bits) => ({ low: 0n, high: BigInt(bits) });
export const commonBits = unsigned(([a, b]) => ({ low: 0n, high: smaller(a.high, b.high) }));

export const eitherBits: RangeRule = ([a, b]) =>
  a.low >= 0n && b.low >= 0n ? rangeOfBits(larger(a.high, b.high).toString(2).length, "unsigned") : undefined;

export const quotient: RangeRule = ([a, b], bits) => (b.low > 0n ? corners((x, y) => x / y)([a, b], bits) : undefined);

export const remainder: RangeRule = ([a, b]) => {
  if (b.low <= 0n) return undefined;
  return { low: larger(smaller(a.low, 0n), 1n - b.high), high: smaller(larger(a.high, 0n), b.high - 1n) };
};

export const chosen: RangeRule = ([condition, a, b]) => {
  if (condition.low === condition.high) return condition.low === 0n ? b : a;
  return spanning([a.low, a.high, b.low, b.high]);
};

export const compared: RangeRule = (operands, bits, op) => {
  if (!op) return undefined;
  const predicate = integerPredicate(op);
  const read = (range: Range): Range => (predicate[0] === "u" ? asUnsigned(range, bits) : range);
  const [a, b] = (predicate[1] === "g" ? operands.toReversed() : operands).map(read);
  const answer = (holds: boolean): Range => exactly(holds ? -1n : 0n);
  if (predicate === "eq" || predicate === "ne")
    return a.high < b.low || b.high < a.low ? answer(predicate === "ne") : undefined;
  const slack = predicate.endsWith("e") ? 1n : 0n;
  if (a.high < b.low + slack) return answer(true);
  return a.low >= b.high + slack ? answer(false) : undefined;
};
