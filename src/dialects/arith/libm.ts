/** The functions of C's math library on numbers, where JavaScript has none or treats an edge differently. */
import { roundHalfToEven } from "../../ir/floats.js";
import { hasSignBit, withSignBit } from "./rounding.js";

/** Below this, `erf` sums a series; above it, `erfc` takes a continued fraction. */
const SERIES_LIMIT = 1;
const FRACTION_TERMS = 300;
const SERIES_TERMS = 24;

/** The Maclaurin series, from its smallest term up. */
function erfSeries(x: number): number {
  let tail = 0;
  for (let n = SERIES_TERMS; n >= 1; n--) tail = (-(x * x) / n) * (1 / (2 * n + 1) + tail);
  return (2 / Math.sqrt(Math.PI)) * (x + x * tail);
}

/** Laplace's continued fraction, for a positive `x`. */
function erfcFraction(x: number): number {
  if (x > 28) return 0;
  let denominator = x;
  for (let n = FRACTION_TERMS; n >= 1; n--) denominator = x + n / 2 / denominator;
  // The square of `high` is exact, so the exponential does not magnify a rounding error.
  const high = Math.fround(x);
  return (Math.exp(-high * high) * Math.exp((high - x) * (high + x))) / (denominator * Math.sqrt(Math.PI));
}

export function erf(x: number): number {
  return Math.abs(x) < SERIES_LIMIT ? erfSeries(x) : copysign(1 - erfcFraction(Math.abs(x)), x);
}

export function erfc(x: number): number {
  if (Math.abs(x) < SERIES_LIMIT) return 1 - erfSeries(x);
  return x > 0 ? erfcFraction(x) : 2 - erfcFraction(-x);
}

export function copysign(magnitude: number, sign: number): number {
  return withSignBit(magnitude, hasSignBit(sign));
}

export function pow(base: number, exponent: number): number {
  return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

/** Ties go away from zero. */
export function round(x: number): number {
  return copysign(Math.round(Math.abs(x)), x);
}

export function roundeven(x: number): number {
  return copysign(roundHalfToEven(Math.abs(x)), x);
}

/** The larger operand, or the one that is not NaN. */
export function fmax(a: number, b: number): number {
  if (Number.isNaN(a)) return b;
  return Number.isNaN(b) ? a : Math.max(a, b);
}

export function fmin(a: number, b: number): number {
  if (Number.isNaN(a)) return b;
  return Number.isNaN(b) ? a : Math.min(a, b);
}
