/** C's math library on doubles. A float variant, whose name ends in `f`, rounds the double's result. */
import { roundHalfToEven } from "../../ir/floats.js";

type MathFunction = (...args: number[]) => number;

const isNegative = (x: number): boolean => x < 0 || Object.is(x, -0);
const copysign = (x: number, y: number): number => (isNegative(y) ? -Math.abs(x) : Math.abs(x));
const rint = (x: number): number => copysign(roundHalfToEven(x), x);

/** JavaScript gives NaN for the cases that C defines as 1. */
function pow(x: number, y: number): number {
  return x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y;
}

function ldexp(x: number, exponent: number): number {
  const clamped = Math.max(-2200, Math.min(2200, exponent));
  // Only the last product may round, so the step that goes furthest down comes last.
  const last = Math.max(-1022, Math.min(1023, clamped));
  const first = Math.trunc((clamped - last) / 2);
  return x * 2 ** first * 2 ** (clamped - last - first) * 2 ** last;
}

function remainder(x: number, y: number): number {
  const divisor = Math.abs(y);
  let rest = Math.abs(x) % (2 * divisor);
  if (2 * rest > divisor) rest -= divisor;
  if (2 * rest >= divisor && Math.abs(x) % (2 * divisor) > divisor) rest -= divisor;
  return isNegative(x) ? -rest : rest;
}

const ERF_SERIES_BELOW = 1;

function erf(x: number): number {
  if (!(Math.abs(x) < ERF_SERIES_BELOW)) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 0;
  for (let n = 24; n >= 1; n--) sum = ((-x * x) / n) * (sum + 1 / (2 * n + 1));
  return (2 / Math.sqrt(Math.PI)) * (x + x * sum);
}

/** Laplace's continued fraction. The square is split so that its rounding error does not reach the exponent. */
function erfc(x: number): number {
  if (Math.abs(x) < ERF_SERIES_BELOW) return 1 - erf(x);
  if (x < 0) return 2 - erfc(-x);
  if (x > 28) return 0;
  let fraction = x;
  for (let n = 300; n >= 1; n--) fraction = x + n / 2 / fraction;
  const head = Math.fround(x);
  return (Math.exp(-head * head) * Math.exp((head - x) * (head + x))) / (fraction * Math.sqrt(Math.PI));
}

function ignoringNaN(choose: MathFunction): MathFunction {
  return (x, y) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : choose(x, y));
}

// biome-ignore format: a plain list
const sameAsJavaScript = [
  "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "cos", "cosh", "exp", "expm1", "floor",
  "hypot", "log", "log10", "log1p", "log2", "sin", "sinh", "sqrt", "tan", "tanh", "trunc",
] as const;

const doubles: Record<string, MathFunction> = {
  ...Object.fromEntries(sameAsJavaScript.map((name) => [name, Math[name]])),
  copysign,
  erf,
  erfc,
  exp2: (x) => 2 ** x,
  exp10: (x) => 10 ** x,
  fabs: Math.abs,
  fdim: (x, y) => (x <= y ? 0 : x - y),
  fmax: ignoringNaN(Math.max),
  fmin: ignoringNaN(Math.min),
  fmod: (x, y) => x % y,
  ldexp,
  nearbyint: rint,
  pow,
  remainder,
  rint,
  round: (x) => copysign(Math.round(Math.abs(x)), x),
  roundeven: rint,
  scalbn: ldexp,
};

export const libm: ReadonlyMap<string, MathFunction> = new Map(
  Object.entries(doubles).flatMap(([name, compute]): [string, MathFunction][] => [
    [name, compute],
    [`${name}f`, (...args) => Math.fround(compute(...args))],
  ]),
);
