/** Derives the polynomials and split constants of the elementary functions. Coefficients start at the constant term. */
import { range } from "../../../ir/lists.js";

/** More than any of the series needs to converge in double precision. */
const SERIES_LENGTH = 28;

const factorial = (n: number): number => range(n).reduce((product, k) => product * (k + 1), 1);
const series = (coefficient: (k: number) => number): number[] => range(SERIES_LENGTH).map(coefficient);

/** The Chebyshev polynomial of an interval, scaled to a leading 1: of all such polynomials, the smallest there. */
function chebyshev(degree: number, low: number, high: number): number[] {
  const [middle, radius] = [(low + high) / 2, (high - low) / 2];
  let [previous, current] = [[1], [-middle, 1]];
  for (let n = 1; n < degree; n++) {
    const weight = (radius * radius) / (n === 1 ? 2 : 4);
    const next = [0, ...current].map((c, k) => c - middle * (current[k] ?? 0) - weight * (previous[k] ?? 0));
    [previous, current] = [current, next];
  }
  return current;
}

/** Shortens a series by cancelling its top term with a Chebyshev polynomial, again and again: close to a best fit. */
export function economize(coefficients: readonly number[], terms: number, low: number, high: number): number[] {
  let kept = [...coefficients];
  while (kept.length > terms) {
    const degree = kept.length - 1;
    const [top, cancelling] = [kept[degree], chebyshev(degree, low, high)];
    kept = kept.slice(0, -1).map((c, k) => c - top * cancelling[k]);
  }
  return kept;
}

/** exp(r) = 1 + r + r² P(r) */
export const expSeries = series((k) => 1 / factorial(k + 2));

/** log((1 + s) / (1 - s)) = 2s + s³ P(s²) */
export const logSeries = series((k) => 2 / (2 * k + 3));

/** sin(r) = r + r³ P(r²) */
export const sinSeries = series((k) => (k % 2 === 0 ? -1 : 1) / factorial(2 * k + 3));

/** cos(r) = 1 - r²/2 + r⁴ P(r²) */
export const cosSeries = series((k) => (k % 2 === 0 ? 1 : -1) / factorial(2 * k + 4));

/** The coefficients of x, x³, x⁵ and so on, from tanh' = 1 - tanh². */
function oddTermsOfTanh(): number[] {
  const odd = [1];
  for (const n of range(SERIES_LENGTH)) odd.push(-odd.reduce((sum, c, k) => sum + c * odd[n - k], 0) / (2 * n + 3));
  return odd;
}

/** tanh(x) = x + x³ P(x²) */
export const tanhSeries = oddTermsOfTanh().slice(1);

const FRACTION_BITS = 160;
export const LN_2 = 0x0_b17217f7_d1cf79ab_c9e3b398_03f2f6af_40f34326n;
export const HALF_PI = 0x1_921fb544_42d18469_898cc517_01b839a2_52049c11n;

/** Cuts one of the constants above into `count` short pieces, whose products with a small integer are exact, and a rest. */
export function splitConstant(fixedPoint: bigint, bitsEach: number, count: number): number[] {
  let rest = fixedPoint;
  const pieces = range(count).map((at) => {
    const below = BigInt(FRACTION_BITS - bitsEach * (at + 1));
    const piece = (rest >> below) << below;
    rest -= piece;
    return piece;
  });
  return [...pieces, rest].map((piece) => Number(piece) / 2 ** FRACTION_BITS);
}
