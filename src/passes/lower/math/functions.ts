/**
 * exp, log, sin, cos and tanh from additions, multiplications and bit operations, for f32 and f64.
 *
 * Nothing is fused and no table is read, so every backend and every vector width gives the same bits.
 */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { Numeric } from "../../../dialects/numeric-builder.js";
import { floatToBits } from "../../../ir/floats.js";
import type { ByOp, OpName } from "../../../ir/names.js";
import type { Value } from "../../../ir/operation.js";
import { type FloatType, f64, i32, laneType, withLaneType } from "../../../ir/types.js";
import {
  cosSeries,
  economize,
  expSeries,
  HALF_PI,
  LN_2,
  logSeries,
  sinSeries,
  splitConstant,
  tanhSeries,
} from "./series.js";

/** Below this, tanh is a polynomial; above it, 1 - 2 / (e²ˣ + 1) loses too little to matter. */
const SMALL_TANH = 0.625;

/** The pieces of π/2 are exact in products with a multiple that is below this. */
const LARGE_ANGLE = 2 ** 20;

/** The intervals are those of the reduced arguments, with a little room for rounding. */
function fit(terms: Record<"exp" | "log" | "tanh", number>) {
  return {
    exp: economize(expSeries, terms.exp, -0.347, 0.347),
    log: economize(logSeries, terms.log, 0, 0.0295),

    tanh: economize(tanhSeries, terms.tanh, 0, SMALL_TANH * SMALL_TANH),
  };
}

const single = {
  polynomials: fit({ exp: 5, log: 3, tanh: 5 }),
  ln2: splitConstant(LN_2, 15, 1),
  /** Outside, exp is 0 or infinite. */
  expRange: [-105, 89],
};

const double = {
  polynomials: fit({ exp: 11, log: 7, tanh: 13 }),
  ln2: splitConstant(LN_2, 41, 1),
  expRange: [-746, 710],
};

const QUARTER_TURN = { sin: economize(sinSeries, 7, 0, 0.617), cos: economize(cosSeries, 6, 0, 0.617) };
const HALF_TURN_SIN = economize(sinSeries, 4, 0, 2.468);

const formatOf = (n: Numeric) => (n.width === 32 ? single : double);

/** Added to a small number, this leaves the nearest integer in the low bits. */
const roundingShift = (n: Numeric): number => 1.5 * 2 ** n.fractionBits;

/** x = k ln 2 + r. The factor 2ᵏ comes in two halves, so that results overflow and turn subnormal by themselves. */
function exp(n: Numeric, input: Value): Value {
  const { polynomials, ln2, expRange } = formatOf(n);
  const [low, high] = expRange.map((limit) => n.value(limit));
  const raised = n.select(n.is(input, "olt", low), low, input);
  const x = n.select(n.is(high, "olt", raised), high, raised);

  const shift = roundingShift(n) + 2 * n.bias;
  const shifted = n.add(n.mul(x, Math.LOG2E), shift);
  const k = n.sub(shifted, shift);
  const r = n.sub(n.sub(x, n.mul(k, ln2[0])), n.mul(k, ln2[1]));
  const square = n.mul(r, r);
  const near1 = n.add(n.add(n.mul(square, n.polynomial(polynomials.exp, r, square)), r), 1);

  const exponents = n.bits(shifted);
  const half = n.op("shrui", exponents, 1n);
  const power = (exponent: Value): Value => n.fromBits(n.op("shli", exponent, BigInt(n.fractionBits)));
  return n.mul(n.mul(near1, power(half)), power(n.op("subi", exponents, half)));
}

/** x = 2ᵏ (1 + f) with 1 + f between √½ and √2, and 1 + f = (1 + s) / (1 - s). */
function log(n: Numeric, x: Value): Value {
  const { polynomials, ln2 } = formatOf(n);
  const lane = laneType(n.type) as FloatType;
  const fractionBits = BigInt(n.fractionBits);
  const isSubnormal = n.is(x, "olt", 2 ** (1 - n.bias));
  const bits = n.bits(n.mul(x, n.select(isSubnormal, 2 ** n.fractionBits, 1)));
  const exponent = n.op("shrsi", n.op("subi", bits, floatToBits(Math.SQRT1_2, lane)), fractionBits);
  const f = n.sub(n.fromBits(n.op("subi", bits, n.op("shli", exponent, fractionBits))), 1);
  const unscaled = n.builder.cast("arith.sitofp", n.builder.resize(exponent, i32, "signed"), lane);
  const k = n.sub(unscaled, n.select(isSubnormal, n.fractionBits, 0));

  // Since 2s = f - sf, the rounding of s only reaches the correction to f.
  const s = n.op("divf", f, n.add(f, 2));
  const z = n.mul(s, s);
  const correction = n.mul(s, n.sub(f, n.mul(z, n.polynomial(polynomials.log, z))));
  const result = n.add(n.mul(k, ln2[0]), n.sub(f, n.sub(correction, n.mul(k, ln2[1]))));

  const notPositive = n.select(n.is(x, "oeq", 0), -Infinity, Number.NaN);
  return n.select(n.is(x, "ogt", 0), n.select(n.is(x, "oeq", Infinity), x, result), notPositive);
}

function tanh(n: Numeric, x: Value): Value {
  const size = n.abs(x);
  const z = n.mul(x, x);
  const small = n.add(n.mul(n.mul(size, z), n.polynomial(formatOf(n).polynomials.tanh, z)), size);
  const large = n.sub(1, n.op("divf", 2, n.add(exp(n, n.add(size, size)), 1)));
  return n.flipSign(n.select(n.is(size, "olt", SMALL_TANH), small, large), n.bits(x));
}

/** angle - k π/2, and as a tail what rounding takes from it. */
function reduceAngle(n: Numeric, angle: Value, k: Value): { r: Value; tail: Value } {
  const [first, ...others] = splitConstant(HALF_PI, 32, 3).map((piece) => n.mul(k, piece));
  let [r, tail] = [n.sub(angle, first), n.value(0)];
  for (const product of others) {
    const next = n.sub(r, product);
    tail = n.add(tail, n.sub(n.sub(r, next), product));
    r = next;
  }
  return { r, tail };
}

function turnedSineOfDouble(n: Numeric, x: Value, quarterTurns: number): Value {
  const angle = n.abs(x);
  const shifted = n.add(n.mul(angle, 2 / Math.PI), roundingShift(n));
  const { r, tail } = reduceAngle(n, angle, n.sub(shifted, roundingShift(n)));

  const z = n.mul(r, r);
  const [zz, halfZ] = [n.mul(z, z), n.mul(z, 0.5)];
  const sineRest = n.mul(n.mul(r, z), n.polynomial(QUARTER_TURN.sin, z, zz));
  const cosineRest = n.mul(zz, n.polynomial(QUARTER_TURN.cos, z, zz));
  const sine = n.add(r, n.add(sineRest, n.mul(tail, n.sub(1, halfZ))));
  const cosine = n.sub(1, n.sub(halfZ, n.sub(cosineRest, n.mul(tail, r))));

  const quadrant = n.op("addi", n.bits(shifted), BigInt(quarterTurns));
  const isEven = n.isInteger(n.op("andi", quadrant, 1n), "eq", 0n);
  return n.flipSign(n.select(isEven, sine, cosine), n.op("shli", quadrant, 62n));
}

/** Computed in f64, whose spare bits let one polynomial cover half a turn: ± sin(|x| - (k - quarterTurns / 2) π). */
function turnedSineOfSingle({ builder, constants }: Numeric, x: Value, quarterTurns: number): Value {
  const n = new Numeric(builder, withLaneType(x.type, f64), constants);
  const angle = n.abs(builder.cast("arith.extf", x, f64));
  const turned = (halfTurns: Value, sign: number): Value =>
    quarterTurns === 0 ? halfTurns : n.add(halfTurns, (sign * quarterTurns) / 2);
  const shifted = n.add(turned(n.mul(angle, 1 / Math.PI), 1), roundingShift(n));
  const k = turned(n.sub(shifted, roundingShift(n)), -1);
  const r = splitConstant(HALF_PI, 32, 1).reduce((rest, piece) => n.sub(rest, n.mul(k, 2 * piece)), angle);
  const z = n.mul(r, r);
  const sine = n.add(r, n.mul(n.mul(r, z), n.polynomial(HALF_TURN_SIN, z)));
  return builder.cast("arith.truncf", n.flipSign(sine, n.op("shli", n.bits(shifted), 63n)), laneType(x.type));
}

/** sin(|x| + quarterTurns π/2), for |x| up to `LARGE_ANGLE`. */
function turnedSine(n: Numeric, x: Value, quarterTurns: number): Value {
  return (n.width === 64 ? turnedSineOfDouble : turnedSineOfSingle)(n, x, quarterTurns);
}

/** Lanes with a large angle take the C library's result, on a path that is not entered without one. */
function withLargeAngles(n: Numeric, name: OpName, x: Value, ordinary: Value): Value {
  const { builder } = n;
  // A masked-off lane may be poison, which must not decide a branch.
  const isLarge = builder.freeze(n.is(n.abs(x), "ogt", LARGE_ANGLE));
  const isAnyLarge = isLarge.type.kind === "vector" ? builder.reduce("or", isLarge) : isLarge;
  const exact = (slow: CoreBuilder): Value[] => [slow.select(isLarge, slow.apply(name, [x]), ordinary)];
  return builder.ifThen(isAnyLarge, exact, () => [ordinary]).result;
}

export const elementaryFunctions: ByOp<(n: Numeric, x: Value) => Value> = {
  "math.exp": exp,
  "math.log": log,
  "math.tanh": tanh,
  "math.sin": (n, x) => withLargeAngles(n, "math.sin", x, n.flipSign(turnedSine(n, x, 0), n.bits(x))),
  "math.cos": (n, x) => withLargeAngles(n, "math.cos", x, turnedSine(n, x, 1)),
};
