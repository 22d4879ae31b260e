/** The float ops of `arith` and `math`. Each computes on numbers and rounds once, which is exact for `+ - * /` and `sqrt`. */
import { type Lane, POISON, type Trait } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import type { FloatType } from "../../ir/types.js";
import { type FloatPredicate, floatPredicate, floatPredicates, hasFastMathFlag } from "../accessors.js";
import { sameAs } from "../declaration/index.js";
import {
  callForm,
  fastmath,
  floats,
  form,
  integers,
  predicateClause,
  predicateOf,
  sameOperands,
  type Typing,
  twoTypes,
} from "./forms.js";
import { copysign, erf, erfc, fmax, fmin, pow, round, roundeven } from "./libm.js";
import { defineArithmetic, exactFloatType, type LaneFunction, type Meaning, strict, truth } from "./meaning.js";
import { bitsOfFloat, fusedMultiplyAdd, rounderOf, withSignBit } from "./rounding.js";

const traits: Trait[] = ["pure", "speculatable", "lanewise"];

/** Whether `nnan` or `ninf` rules a lane out, or undefined when the op has neither. */
export function ruledOutBy(op: Operation): ((lane: unknown) => boolean) | undefined {
  const ofIntrinsic = op.cases("fastmathFlags");
  const has = (flag: "nnan" | "ninf") =>
    hasFastMathFlag(op, flag) || ofIntrinsic.includes(flag) || ofIntrinsic.includes("fast");
  const [nnan, ninf] = [has("nnan"), has("ninf")];
  if (!nnan && !ninf) return undefined;
  return (lane) => (nnan && Number.isNaN(lane)) || (ninf && (lane === Infinity || lane === -Infinity));
}

/** Gives poison for poison, and for an operand or a result that the op's flags rule out. */
export function floatLanes<B = number>(op: Operation, compute: (a: number, b: B, c: number) => Lane): LaneFunction {
  const isRuledOut = ruledOutBy(op);
  if (!isRuledOut) return strict(compute);
  return strict<number, B, number>((a, b, c) => {
    const result = compute(a, b, c);
    return isRuledOut(a) || isRuledOut(b) || isRuledOut(c) || isRuledOut(result) ? POISON : result;
  });
}

type Compute = (a: number, b: number, c: number) => number;

function rounded(compute: Compute): Meaning {
  return (op) => {
    const toType = rounderOf(exactFloatType(op.result.type));
    return floatLanes(op, (a, b, c) => toType(compute(a, b, c)));
  };
}

/** For ops that round on the way, or not at all. */
function inType<B = number>(build: (type: FloatType) => (a: number, b: B, c: number) => Lane): Meaning {
  return (op) => floatLanes(op, build(exactFloatType(op.operands[0].type)));
}

function define(name: string, doc: string, typing: Typing, meaning: Meaning, more: Trait[] = []): void {
  defineArithmetic(name, { doc, traits: [...traits, ...more], ...form(typing, { clauses: [fastmath] }) }, meaning);
}

const unaryOps: Record<string, [doc: string, compute: (x: number) => number]> = {
  "arith.negf": ["Flips the sign bit.", (x) => copysign(x, -copysign(1, x))],
  "math.absf": ["Clears the sign bit.", (x) => withSignBit(x, false)],
  "math.sqrt": ["Square root.", Math.sqrt],
  "math.ceil": ["Rounds up to a whole number.", Math.ceil],
  "math.floor": ["Rounds down to a whole number.", Math.floor],
  "math.trunc": ["Rounds toward zero to a whole number.", Math.trunc],
  "math.round": ["The nearest whole number, ties away from zero.", round],
  "math.roundeven": ["The nearest whole number, ties to even.", roundeven],
};

/** Libraries differ in the last bits of these. */
const transcendentals: Record<string, [doc: string, compute: (x: number) => number]> = {
  "math.acos": ["Inverse cosine.", Math.acos],
  "math.acosh": ["Inverse hyperbolic cosine.", Math.acosh],
  "math.asin": ["Inverse sine.", Math.asin],
  "math.asinh": ["Inverse hyperbolic sine.", Math.asinh],
  "math.atan": ["Inverse tangent.", Math.atan],
  "math.atanh": ["Inverse hyperbolic tangent.", Math.atanh],
  "math.cbrt": ["Cube root.", Math.cbrt],
  "math.cos": ["Cosine.", Math.cos],
  "math.cosh": ["Hyperbolic cosine.", Math.cosh],
  "math.erf": ["The error function.", erf],
  "math.erfc": ["One less the error function.", erfc],
  "math.exp": ["e to a power.", Math.exp],
  "math.exp2": ["2 to a power.", (x) => 2 ** x],
  "math.expm1": ["e to a power, less one.", Math.expm1],
  "math.log": ["Natural logarithm.", Math.log],
  "math.log10": ["Logarithm to base 10.", Math.log10],
  "math.log1p": ["Natural logarithm of one plus the operand.", Math.log1p],
  "math.log2": ["Logarithm to base 2.", Math.log2],
  "math.sin": ["Sine.", Math.sin],
  "math.sinh": ["Hyperbolic sine.", Math.sinh],
  "math.tan": ["Tangent.", Math.tan],
  "math.tanh": ["Hyperbolic tangent.", Math.tanh],
};

/** Whether two right implementations of the op may differ in the last bits. */
export function isTranscendental(op: Operation): boolean {
  return op.name in transcendentals || ["math.powf", "math.atan2", "math.sincos", "math.fpowi"].includes(op.name);
}

for (const [name, [doc, compute]] of Object.entries({ ...unaryOps, ...transcendentals })) {
  define(name, doc, sameOperands(1, floats), rounded(compute));
}

const binaryOps: Record<string, [doc: string, compute: Compute, trait?: Trait]> = {
  "arith.addf": ["Float addition.", (a, b) => a + b, "commutative"],
  "arith.subf": ["Float subtraction.", (a, b) => a - b],
  "arith.mulf": ["Float multiplication.", (a, b) => a * b, "commutative"],
  "arith.divf": ["Float division.", (a, b) => a / b],
  "arith.remf": ["Float remainder, with the sign of the dividend.", (a, b) => a % b],
  "arith.maximumf": ["The larger float, or NaN if either is. -0 is below +0.", (a, b) => Math.max(a, b), "commutative"],
  "arith.minimumf": [
    "The smaller float, or NaN if either is. -0 is below +0.",
    (a, b) => Math.min(a, b),
    "commutative",
  ],
  "arith.maxnumf": ["The larger float, or the one that is not NaN.", fmax, "commutative"],
  "arith.minnumf": ["The smaller float, or the one that is not NaN.", fmin, "commutative"],
  "math.atan2": ["The angle of the point (x, y), given y and then x.", Math.atan2],
  "math.copysign": ["The first operand with the sign of the second.", copysign],
  "math.powf": ["A float to a float power.", pow],
};

for (const [name, [doc, compute, trait]] of Object.entries(binaryOps)) {
  define(name, doc, sameOperands(2, floats), rounded(compute), trait && [trait]);
}

define(
  "math.rsqrt",
  "One over the square root, each rounded.",
  sameOperands(1, floats),
  inType((type) => {
    const toType = rounderOf(type);
    return (x) => toType(1 / toType(Math.sqrt(x)));
  }),
);

define(
  "math.fma",
  "`a * b + c`, rounded once.",
  sameOperands(3, floats),
  inType((type) => (a, b, c) => fusedMultiplyAdd(a, b, c, type)),
);

defineArithmetic(
  "llvm.intr.fmuladd",
  { doc: "`a * b + c`. LLVM may fuse it; Lanebook rounds twice.", traits, ...callForm(sameOperands(3, floats)) },
  inType((type) => {
    const toType = rounderOf(type);
    return (a, b, c) => toType(toType(a * b) + c);
  }),
);

define(
  "math.fpowi",
  "A float to a signed integer power, by repeated squaring.",
  twoTypes(floats, integers),
  inType<bigint>((type) => {
    const toType = rounderOf(type);
    return (base, exponent) => {
      let [result, square] = [1, base];
      for (let rest = exponent < 0n ? -exponent : exponent; rest > 0n; rest >>= 1n) {
        if (rest & 1n) result = toType(result * square);
        square = toType(square * square);
      }
      return exponent < 0n ? toType(1 / result) : result;
    };
  }),
);

define("math.sincos", "Sine and cosine.", sameOperands(1, floats, { sin: sameAs("lhs"), cos: sameAs("lhs") }), (op) => {
  const parts = [Math.sin, Math.cos].map((compute) => rounded(compute)(op));
  return (a, b, c) => parts.map((part) => part(a, b, c) as Lane);
});

defineArithmetic(
  "math.clampf",
  {
    doc: "Clamps a float to a range. An empty range gives poison.",
    traits,
    ...form(sameOperands(3, floats), { clauses: [fastmath], operands: "$lhs to [$rhs, $third]" }),
  },
  inType(() => (x, low, high) => (low > high ? POISON : Math.max(Math.min(x, high), low))),
);

function isNormal(x: number, type: FloatType): boolean {
  const infinity = bitsOfFloat(Infinity, type);
  const exponentField = bitsOfFloat(x, type) & infinity;
  return exponentField !== 0n && exponentField !== infinity;
}

const classes: Record<string, [doc: string, holds: (x: number, type: FloatType) => boolean]> = {
  "math.isnan": ["Whether a float is NaN.", Number.isNaN],
  "math.isinf": ["Whether a float is infinite.", (x) => Math.abs(x) === Infinity],
  "math.isfinite": ["Whether a float is neither infinite nor NaN.", Number.isFinite],
  "math.isnormal": ["Whether a float is finite, and neither zero nor subnormal.", isNormal],
};

for (const [name, [doc, holds]] of Object.entries(classes)) {
  const meaning = inType((type) => (x) => truth(holds(x, type)));
  defineArithmetic(name, { doc, traits, ...form(predicateOf(1, floats)) }, meaning);
}

const comparisons: Record<FloatPredicate, (a: number, b: number) => boolean> = {
  false: () => false,
  oeq: (a, b) => a === b,
  ogt: (a, b) => a > b,
  oge: (a, b) => a >= b,
  olt: (a, b) => a < b,
  ole: (a, b) => a <= b,
  one: (a, b) => a < b || a > b,
  ord: (a, b) => a <= b || a > b,
  ueq: (a, b) => !(a < b || a > b),
  ugt: (a, b) => !(a <= b),
  uge: (a, b) => !(a < b),
  ult: (a, b) => !(a >= b),
  ule: (a, b) => !(a > b),
  une: (a, b) => a !== b,
  uno: (a, b) => Number.isNaN(a) || Number.isNaN(b),
  true: () => true,
};

defineArithmetic(
  "arith.cmpf",
  {
    doc: "Compares two floats. With a NaN, an ordered predicate is false and an unordered one true.",
    traits,
    ...form(predicateOf(2, floats), { leading: predicateClause(floatPredicates), clauses: [fastmath] }),
  },
  (op) => {
    const holds = comparisons[floatPredicate(op)];
    return inType(() => (a, b) => truth(holds(a, b)))(op);
  },
);
