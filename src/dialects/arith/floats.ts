/** The float ops of `arith` and `math`. */

import { defineOps } from "../../ir/definition.js";
import type { FloatType } from "../../ir/types.js";
import { type CombiningKind, floatPredicates } from "../accessors.js";
import { sameAs } from "../declaration/type-rules.js";
import type { Rewrite } from "../facts.js";
import * as expansions from "./expansions.js";
import * as meanings from "./float-meanings.js";
import {
  callForm,
  type Form,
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
import { arithmetic, commutes, type Entry, truth } from "./meaning.js";
import { fusedMultiplyAdd, withSignBit } from "./rounding.js";

type Facts = Partial<Entry>;

const withFlags = (typing: Typing, operands?: string): Form => form(typing, { clauses: [fastmath], operands });
const [one, two, three] = [1, 2, 3].map((count) => withFlags(sameOperands(count, floats)));
const comparison = form(predicateOf(2, floats), { leading: predicateClause(floatPredicates), clauses: [fastmath] });

/** `compute` works on doubles, and its result is rounded to the op's type. */
function onDoubles(doc: string, parts: Form, compute: meanings.Compute, facts: Facts): Entry {
  return arithmetic(doc, parts, meanings.rounded(compute), { compute, ...facts });
}

function classTest(doc: string, holds: (x: number, type: FloatType) => boolean, expand: Rewrite): Entry {
  const meaning = meanings.inType((type) => (x) => truth(holds(x, type)));
  return arithmetic(doc, form(predicateOf(1, floats)), meaning, { expand });
}

/** An op that C and LLVM call by one name. */
const named = (name: string): Facts => ({ libm: name, intrinsic: name });
const library = (libm: string): Facts => ({ libm, isInexact: true, cost: "call" });
const intrinsic = (name: string): Facts => ({ ...library(name), intrinsic: name });
const polynomial = (name: string): Facts => ({ ...intrinsic(name), cost: "polynomial" });

function folding(instruction: string, kind: CombiningKind, identity: number): Facts {
  return { traits: commutes, instruction, cost: "floatArithmetic", reduction: { kind, identity: () => identity } };
}

function extreme(name: `${"min" | "max"}${"num" | "imum"}`, reduces: string, identity: number): Facts {
  const reduction = { kind: `${name}f`, intrinsic: reduces, identity: () => identity } as const;
  return { traits: commutes, intrinsic: name, reduction };
}

// biome-ignore format: a table
export const floatOps = {
  "arith.addf": onDoubles("Float addition.", two, (a, b) => a + b, folding("fadd", "add", -0)),
  "arith.subf": onDoubles("Float subtraction.", two, (a, b) => a - b, { instruction: "fsub", cost: "floatArithmetic" }),
  "arith.mulf": onDoubles("Float multiplication.", two, (a, b) => a * b, folding("fmul", "mul", 1)),
  "arith.divf": onDoubles("Float division.", two, (a, b) => a / b, { instruction: "fdiv", cost: "floatDivision" }),
  "arith.remf": onDoubles("Float remainder, with the sign of the dividend.", two, (a, b) => a % b,
    { instruction: "frem", libm: "fmod", cost: "call" }),
  "arith.negf": onDoubles("Flips the sign bit.", one, (x) => copysign(x, -copysign(1, x)), { instruction: "fneg" }),
  "arith.maximumf": onDoubles("The larger float, or NaN if either is. -0 is below +0.", two, (a, b) => Math.max(a, b),
    extreme("maximum", "fmaximum", -Infinity)),
  "arith.minimumf": onDoubles("The smaller float, or NaN if either is. -0 is below +0.", two, (a, b) => Math.min(a, b),
    extreme("minimum", "fminimum", Infinity)),
  "arith.maxnumf": onDoubles("The larger float, or the one that is not NaN.", two, fmax,
    { ...extreme("maxnum", "fmax", Number.NaN), libm: "fmax" }),
  "arith.minnumf": onDoubles("The smaller float, or the one that is not NaN.", two, fmin,
    { ...extreme("minnum", "fmin", Number.NaN), libm: "fmin" }),
  "arith.cmpf": arithmetic("Compares two floats. With a NaN, an ordered predicate is false and an unordered one true.",
    comparison, meanings.comparison, { instruction: "fcmp" }),

  "math.absf": onDoubles("Clears the sign bit.", one, (x) => withSignBit(x, false), named("fabs")),
  "math.copysign": onDoubles("The first operand with the sign of the second.", two, copysign, named("copysign")),
  "math.sqrt": onDoubles("Square root.", one, Math.sqrt, { ...named("sqrt"), cost: "floatDivision" }),
  "math.ceil": onDoubles("Rounds up to a whole number.", one, Math.ceil, named("ceil")),
  "math.floor": onDoubles("Rounds down to a whole number.", one, Math.floor, named("floor")),
  "math.trunc": onDoubles("Rounds toward zero to a whole number.", one, Math.trunc, named("trunc")),
  "math.round": onDoubles("The nearest whole number, ties away from zero.", one, round, { ...named("round"), cost: "several" }),
  "math.roundeven": onDoubles("The nearest whole number, ties to even.", one, roundeven,
    { ...named("roundeven"), synonyms: ["rint", "nearbyint"] }),

  "math.acos": onDoubles("Inverse cosine.", one, Math.acos, intrinsic("acos")),
  "math.acosh": onDoubles("Inverse hyperbolic cosine.", one, Math.acosh, library("acosh")),
  "math.asin": onDoubles("Inverse sine.", one, Math.asin, intrinsic("asin")),
  "math.asinh": onDoubles("Inverse hyperbolic sine.", one, Math.asinh, library("asinh")),
  "math.atan": onDoubles("Inverse tangent.", one, Math.atan, intrinsic("atan")),
  "math.atan2": onDoubles("The angle of the point (x, y), given y and then x.", two, Math.atan2, intrinsic("atan2")),
  "math.atanh": onDoubles("Inverse hyperbolic tangent.", one, Math.atanh, library("atanh")),
  "math.cbrt": onDoubles("Cube root.", one, Math.cbrt, library("cbrt")),
  "math.cos": onDoubles("Cosine.", one, Math.cos, polynomial("cos")),
  "math.cosh": onDoubles("Hyperbolic cosine.", one, Math.cosh, intrinsic("cosh")),
  "math.erf": onDoubles("The error function.", one, erf, library("erf")),
  "math.erfc": onDoubles("One less the error function.", one, erfc, library("erfc")),
  "math.exp": onDoubles("e to a power.", one, Math.exp, polynomial("exp")),
  "math.exp2": onDoubles("2 to a power.", one, (x) => 2 ** x, intrinsic("exp2")),
  "math.expm1": onDoubles("e to a power, less one.", one, Math.expm1, library("expm1")),
  "math.log": onDoubles("Natural logarithm.", one, Math.log, polynomial("log")),
  "math.log10": onDoubles("Logarithm to base 10.", one, Math.log10, intrinsic("log10")),
  "math.log1p": onDoubles("Natural logarithm of one plus the operand.", one, Math.log1p, library("log1p")),
  "math.log2": onDoubles("Logarithm to base 2.", one, Math.log2, intrinsic("log2")),
  "math.powf": onDoubles("A float to a float power.", two, pow, intrinsic("pow")),
  "math.sin": onDoubles("Sine.", one, Math.sin, polynomial("sin")),
  "math.sinh": onDoubles("Hyperbolic sine.", one, Math.sinh, intrinsic("sinh")),
  "math.tan": onDoubles("Tangent.", one, Math.tan, intrinsic("tan")),
  "math.tanh": onDoubles("Hyperbolic tangent.", one, Math.tanh, polynomial("tanh")),

  "math.fma": arithmetic("`a * b + c`, rounded once.", three, meanings.inType((type) => (a, b, c) => fusedMultiplyAdd(a, b, c, type)),
    { ...named("fma"), cost: "floatArithmetic" }),
  "llvm.intr.fmuladd": arithmetic("`a * b + c`. LLVM may fuse it; Lanebook rounds twice.", callForm(sameOperands(3, floats)),
    meanings.multiplyThenAdd, { intrinsic: "fmuladd" }),
  "math.rsqrt": arithmetic("One over the square root, each rounded.", one, meanings.reciprocalRoot,
    { cost: "floatDivision", expand: expansions.reciprocalRoot }),
  "math.fpowi": arithmetic("A float to a signed integer power, by repeated squaring.", withFlags(twoTypes(floats, integers)),
    meanings.integerPower, { isInexact: true, cost: "call" }),
  "math.sincos": arithmetic("Sine and cosine.", withFlags(sameOperands(1, floats, { sin: sameAs("lhs"), cos: sameAs("lhs") })),
    meanings.sineAndCosine, { isInexact: true, cost: "call", expand: expansions.sineAndCosine }),
  "math.clampf": arithmetic("Clamps a float to a range. An empty range gives poison.",
    withFlags(sameOperands(3, floats), "$lhs to [$rhs, $third]"), meanings.clamp, { expand: expansions.clamp }),
  "math.isnan": classTest("Whether a float is NaN.", Number.isNaN, expansions.isUnordered),
  "math.isinf": classTest("Whether a float is infinite.", (x) => Math.abs(x) === Infinity, expansions.againstInfinity("oeq")),
  "math.isfinite": classTest("Whether a float is neither infinite nor NaN.", Number.isFinite, expansions.againstInfinity("olt")),
  "math.isnormal": classTest("Whether a float is finite, and neither zero nor subnormal.", meanings.isNormal, expansions.isNormal),
};

defineOps(floatOps);
