/** What integer ops do to ranges. A range holds every value that is not poison, read as signed, so `true` is -1. */
import { hasOverflowFlag, integerPredicate } from "../../dialects/accessors.js";
import type { Operation } from "../../ir/operation.js";
import { laneWidth } from "../../ir/types.js";
import { integerLimits, resizeOf } from "../patterns.js";

export interface Range {
  readonly low: bigint;
  readonly high: bigint;
}

export const smaller = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const larger = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const exactly = (value: bigint): Range => ({ low: value, high: value });
const hull = (a: Range, b: Range): Range => ({ low: smaller(a.low, b.low), high: larger(a.high, b.high) });

const fullRanges = new Map<number, Range>();

export function fullRange(width: number): Range {
  const known = fullRanges.get(width);
  if (known) return known;
  const [low, high] = integerLimits(width, true);
  fullRanges.set(width, { low, high });
  return fullRange(width);
}

export function asUnsigned(range: Range, width: number): Range {
  if (range.low >= 0n) return range;
  const span = 1n << BigInt(width);
  return range.high < 0n ? { low: range.low + span, high: range.high + span } : { low: 0n, high: span - 1n };
}

/** The range of the low bits of some exact results. */
export function wrapped({ low, high }: Range, width: number): Range {
  const [first, last] = [BigInt.asIntN(width, low), BigInt.asIntN(width, high)];
  return last - first === high - low ? { low: first, high: last } : fullRange(width);
}

type Formula = (a: Range, b: Range, width: number) => Range | undefined;

/** For a function that is monotonic in each operand. */
function corners(compute: (a: bigint, b: bigint) => bigint): Formula {
  return (a, b) => {
    const values = [compute(a.low, b.low), compute(a.low, b.high), compute(a.high, b.low), compute(a.high, b.high)];
    return { low: values.reduce(smaller), high: values.reduce(larger) };
  };
}

const unsigned =
  (formula: Formula): Formula =>
  (a, b, width) =>
    formula(asUnsigned(a, width), asUnsigned(b, width), width);
const byPositive =
  (formula: Formula): Formula =>
  (a, b, width) =>
    b.low > 0n ? formula(a, b, width) : undefined;
const shift =
  (formula: Formula): Formula =>
  (a, b, width) =>
    b.low >= 0n && b.high < width ? formula(a, b, width) : undefined;

const divide = byPositive(corners((a, b) => a / b));
const shiftRight = shift(corners((a, b) => a >> b));
const remainder = byPositive((a, b) => ({
  low: larger(smaller(a.low, 0n), 1n - b.high),
  high: smaller(larger(a.high, 0n), b.high - 1n),
}));
const withinBits: Formula = (a, b) =>
  a.low >= 0n && b.low >= 0n
    ? { low: 0n, high: (1n << BigInt(larger(a.high, b.high).toString(2).length)) - 1n }
    : undefined;
const bitCount: Formula = (_a, _b, width) => ({ low: 0n, high: BigInt(width) });

/** Each gives exact results, before they wrap. */
const formulas: Record<string, Formula | undefined> = {
  "arith.addi": (a, b) => ({ low: a.low + b.low, high: a.high + b.high }),
  "arith.subi": (a, b) => ({ low: a.low - b.high, high: a.high - b.low }),
  "arith.muli": corners((a, b) => a * b),
  "arith.divsi": divide,
  "arith.divui": unsigned(divide),
  "arith.remsi": remainder,
  "arith.remui": unsigned(remainder),
  "arith.shli": shift(corners((a, b) => a << b)),
  "arith.shrsi": shiftRight,
  "arith.shrui": unsigned(shiftRight),
  "arith.minsi": corners(smaller),
  "arith.maxsi": corners(larger),
  "arith.minui": unsigned(corners(smaller)),
  "arith.maxui": unsigned(corners(larger)),
  "arith.andi": unsigned((a, b) => ({ low: 0n, high: smaller(a.high, b.high) })),
  "arith.ori": withinBits,
  "arith.xori": withinBits,
  "math.absi": (a) => ({ low: 0n, high: larger(a.high, -a.low) }),
  "math.ctpop": bitCount,
  "math.ctlz": bitCount,
  "math.cttz": bitCount,
};

function compare(op: Operation, operands: readonly Range[]): Range | undefined {
  const predicate = integerPredicate(op);
  const read = (range: Range): Range =>
    predicate[0] === "u" ? asUnsigned(range, laneWidth(op.operands[0].type)) : range;
  const [a, b] = (predicate[1] === "g" ? operands.toReversed() : operands).map(read);
  const answer = (holds: boolean): Range => exactly(holds ? -1n : 0n);
  if (predicate === "eq" || predicate === "ne")
    return a.high < b.low || b.high < a.low ? answer(predicate === "ne") : undefined;
  const slack = predicate.endsWith("e") ? 1n : 0n;
  if (a.high < b.low + slack) return answer(true);
  return a.low >= b.high + slack ? answer(false) : undefined;
}

/** For an op whose operands and single result are scalar integers. Undefined when any value may come out. */
export function resultRange(op: Operation, operands: readonly Range[]): Range | undefined {
  const width = laneWidth(op.result.type);
  const [a, b, c] = operands;
  if (op.name === "arith.cmpi") return compare(op, operands);
  if (op.name === "arith.select") return a.low === a.high ? operands[a.low === 0n ? 2 : 1] : hull(b, c);
  const resize = resizeOf(op.result);
  if (resize) return wrapped(resize.kind === "unsigned" ? asUnsigned(a, laneWidth(resize.source.type)) : a, width);
  const exact = formulas[op.name]?.(a, b, width);
  if (!exact || !hasOverflowFlag(op, "nsw")) return exact && wrapped(exact, width);
  const full = fullRange(width);
  const clamped = { low: larger(exact.low, full.low), high: smaller(exact.high, full.high) };
  return clamped.low <= clamped.high ? clamped : undefined;
}
