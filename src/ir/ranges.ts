/** Intervals of integers. A value's range holds all that it can be, read as signed, so `true` is -1. */

export interface Range {
  readonly low: bigint;
  readonly high: bigint;
}

export type Signedness = "signed" | "unsigned";

export const smaller = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const larger = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const exactly = (value: bigint): Range => ({ low: value, high: value });
export const isWithin = (inner: Range, outer: Range): boolean => inner.low >= outer.low && inner.high <= outer.high;

export function spanning(values: readonly bigint[]): Range {
  return { low: values.reduce(smaller), high: values.reduce(larger) };
}

/** All that fits in so many bits. */
export function rangeOfBits(bits: number, signedness: Signedness = "signed"): Range {
  const span = 1n << BigInt(bits);
  return signedness === "signed" ? { low: -span / 2n, high: span / 2n - 1n } : { low: 0n, high: span - 1n };
}

export function asUnsigned(range: Range, bits: number): Range {
  if (range.low >= 0n) return range;
  const span = 1n << BigInt(bits);
  return range.high < 0n ? { low: range.low + span, high: range.high + span } : rangeOfBits(bits, "unsigned");
}

/** The range of the low bits of some exact results. */
export function wrapped({ low, high }: Range, bits: number): Range {
  const [first, last] = [BigInt.asIntN(bits, low), BigInt.asIntN(bits, high)];
  return last - first === high - low ? { low: first, high: last } : rangeOfBits(bits);
}
