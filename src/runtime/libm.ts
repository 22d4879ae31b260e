/** C's math library on doubles. A float variant, whose name ends in `f`, rounds the double's result. */

import { copysign } from "../dialects/arith/libm.js";
import { libmOps } from "../dialects/llvm/equivalents.js";

type MathFunction = (...args: number[]) => number;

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
  return copysign(1, x) * rest;
}

const doubles: Record<string, MathFunction> = {
  ...Object.fromEntries(Array.from(libmOps).flatMap(([name, { compute }]) => (compute ? [[name, compute]] : []))),
  exp10: (x) => 10 ** x,
  fdim: (x, y) => (x <= y ? 0 : x - y),
  hypot: Math.hypot,
  ldexp,
  remainder,
  scalbn: ldexp,
};

export const libm: ReadonlyMap<string, MathFunction> = new Map(
  Object.entries(doubles).flatMap(([name, compute]): [string, MathFunction][] => [
    [name, compute],
    [`${name}f`, (...args) => Math.fround(compute(...args))],
  ]),
);
