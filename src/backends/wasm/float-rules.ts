/** Float ops on a scalar or on one part. */

import { type FloatPredicate, floatPredicate, hasFastMathFlag } from "../../dialects/accessors.js";
import type { ByOp } from "../../ir/names.js";
import type { Node } from "./code.js";
import { pickLane, rearrange } from "./shuffle.js";
import { instructions, type Rule, Unit } from "./unit.js";
import { makeVector } from "./values.js";

function copysign(unit: Unit, magnitude: Node, sign: Node): Node {
  if (!unit.isVector) return unit.op("copysign", magnitude, sign);
  return unit.select(unit.constant(-0), sign, magnitude);
}

/** Adds the largest float below one half, so that the sum does not round up to the next whole number too early. */
function roundAway(unit: Unit, x: Node): Node {
  const nearHalf = unit.constant(0.5 - 2 ** (unit.bits === 32 ? -25 : -54));
  return unit.op("trunc", unit.op("add", x, copysign(unit, nearHalf, x)));
}

function extremum(name: "min" | "max", skipsNaN: boolean): Rule {
  return (unit, [a, b], op) => {
    const hasNoNaN = hasFastMathFlag(op, "nnan");
    if (unit.isVector && hasNoNaN && hasFastMathFlag(op, "nsz")) return unit.op(`p${name}`, a, b);
    if (!skipsNaN || hasNoNaN) return unit.op(name, a, b);
    const orOther = (x: Node, other: Node): Node =>
      x.constant !== undefined && !hasNaN(unit, x.constant) ? x : unit.select(unit.op("eq", x, x), x, other);
    return unit.op(name, orOther(a, b), orOther(b, a));
  };
}

function hasNaN({ bits }: Unit, lanes: bigint): boolean {
  const { buffer } = BigUint64Array.of(lanes, lanes >> 64n);
  return (bits === 32 ? new Float32Array(buffer) : new Float64Array(buffer)).some(Number.isNaN);
}

const opposites: Partial<Record<FloatPredicate, FloatPredicate>> = {
  true: "false",
  ueq: "one",
  ugt: "ole",
  uge: "olt",
  ult: "oge",
  ule: "ogt",
  uno: "ord",
};

function compare(unit: Unit, predicate: FloatPredicate, a: Node, b: Node): Node {
  const { conditions } = unit;
  const opposite = opposites[predicate];
  if (opposite) return conditions.not(compare(unit, opposite, a, b));
  if (predicate === "false") return conditions.constant(0);
  if (predicate === "one") return conditions.op("or", unit.op("lt", a, b), unit.op("gt", a, b));
  if (predicate === "ord") return conditions.op("and", unit.op("eq", a, a), unit.op("eq", b, b));
  return unit.op(predicate.slice(1), a, b);
}

/**
 * The product of two floats is exact in a double. The sum is rounded to odd: when it is inexact, the neighbour with a
 * last bit of 1 is taken, and then rounding it again to a float gives what a single rounding would.
 */
function fusedInDoubles({ code }: Unit, args: readonly Node[]): Node {
  const [doubles, bits] = [Unit.vector(code, "f64x2"), Unit.vector(code, "i64x2")];
  const [a, b, c] = args.map((arg) => doubles.op("promote_low_f32x4", arg));
  const minus = (x: Node, y: Node): Node => doubles.op("sub", x, y);
  const product = doubles.op("mul", a, b);
  const sum = doubles.op("add", product, c);
  const share = minus(sum, product);
  const error = doubles.op("add", minus(product, minus(sum, share)), minus(c, share));
  const zero = doubles.constant(0);
  const isInexact = doubles.op("gt", doubles.op("abs", error), zero);
  const isRoundedUp = doubles.op("lt", doubles.op("mul", error, sum), zero);
  const odd = bits.op("or", bits.op("add", sum, isRoundedUp), bits.shift("shr_u", isInexact, 63));
  return code.pure("f32x4.demote_f64x2_zero", [odd]);
}

function fma(unit: Unit, args: readonly Node[]): Node | undefined {
  const { code } = unit;
  if (unit.bits === 64) return undefined;
  if (!unit.isVector) {
    const splats = args.map((arg) => code.pure("f32x4.splat", [arg]));
    return code.pure("f32x4.extract_lane", [fusedInDoubles(unit, splats)], 0);
  }
  const highHalf = (part: Node): Node => rearrange(code, "f64x2", 1, () => ({ part, byte: 8 })).parts[0];
  const halves = [fusedInDoubles(unit, args), fusedInDoubles(unit, args.map(highHalf))];
  const both = makeVector("f64x2", 4, (part) => halves[part]);
  return rearrange(code, "f64x2", 2, (half) => pickLane(both, 2 * half)).parts[0];
}

export const floatRules: ByOp<Rule> = {
  ...instructions({
    "arith.addf": "add",
    "arith.subf": "sub",
    "arith.mulf": "mul",
    "arith.divf": "div",

    "math.sqrt": "sqrt",
    "math.ceil": "ceil",
    "math.floor": "floor",
    "math.trunc": "trunc",
    "math.roundeven": "nearest",
  }),
  // V8 builds the sign mask anew for each `abs` and `neg` of a vector, but keeps a constant out of the loop.
  "arith.negf": (unit, [x]) => (unit.isVector ? unit.op("xor", x, -0) : unit.op("neg", x)),
  "math.absf": (unit, [x]) => (unit.isVector ? unit.op("andnot", x, -0) : unit.op("abs", x)),
  "arith.minimumf": extremum("min", false),
  "arith.maximumf": extremum("max", false),
  "arith.minnumf": extremum("min", true),
  "arith.maxnumf": extremum("max", true),
  "arith.cmpf": (unit, [a, b], op) => compare(unit, floatPredicate(op), a, b),
  "math.copysign": (unit, [magnitude, sign]) => copysign(unit, magnitude, sign),
  "math.round": (unit, [x]) => roundAway(unit, x),
  "math.fma": fma,
  "llvm.intr.fmuladd": (unit, [a, b, c]) => unit.op("add", unit.op("mul", a, b), c),
};
