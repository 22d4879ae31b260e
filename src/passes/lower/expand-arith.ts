/** Spells the `arith` and `math` ops that WebAssembly lacks with plainer ones. */
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Value } from "../../ir/operation.js";
import { integerType, laneType, laneWidth } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { type Rewrite, type Rewrites, rewriteOps } from "./rewrite.js";

/** A truncated quotient is one off when the division is inexact and the exact one lies on the `away` side of zero. */
function roundedDivision(away: "sge" | "slt", correction: bigint): Rewrite {
  return ({ operands: [a, b] }, builder) => {
    const zero = builder.constant(0, a.type);
    const quotient = builder.apply("arith.divsi", [a, b]);
    const isInexact = builder.cmpi("ne", builder.mul(quotient, b), a);
    const isOff = builder.and(isInexact, builder.cmpi(away, builder.apply("arith.xori", [a, b]), zero));
    return builder.select(isOff, builder.add(quotient, builder.constant(correction, a.type)), quotient);
  };
}

const ceilDivUnsigned: Rewrite = ({ operands: [a, b] }, builder) => {
  const quotient = builder.apply("arith.divui", [a, b]);
  const isInexact = builder.cmpi("ne", builder.mul(quotient, b), a);
  return builder.add(quotient, builder.resize(isInexact, laneType(a.type), "unsigned"));
};

function extendedProduct(extension: "signed" | "unsigned"): Rewrite {
  return ({ operands }, builder) => {
    const lane = laneType(operands[0].type);
    const [a, b] = operands.map((factor) => builder.resize(factor, integerType(2 * laneWidth(lane)), extension));
    const product = builder.mul(a, b);
    const high = builder.apply("arith.shrui", [product, builder.constant(laneWidth(lane), product.type)]);
    return [product, high].map((half) => builder.resize(half, lane, extension));
  };
}

const magnitude = (builder: CoreBuilder, x: Value): Value => builder.apply("math.absf", [x]);

/** Compares a float's magnitude with infinity. */
function againstInfinity(predicate: "oeq" | "olt"): Rewrite {
  return ({ operands: [x] }, builder) =>
    builder.cmpf(predicate, magnitude(builder, x), builder.constant(Infinity, x.type));
}

const smallestNormals: Readonly<Record<string, number | undefined>> = {
  f16: 2 ** -14,
  bf16: 2 ** -126,
  f32: 2 ** -126,
  f64: 2 ** -1022,
};

const isNormal: Rewrite = ({ operands: [x] }, builder) => {
  const lane = laneType(x.type);
  const smallest = lane.kind === "float" ? smallestNormals[lane.name] : undefined;
  if (smallest === undefined) return undefined;
  const size = magnitude(builder, x);
  const isFiniteSize = builder.cmpf("olt", size, builder.constant(Infinity, x.type));
  return builder.and(isFiniteSize, builder.cmpf("oge", size, builder.constant(smallest, x.type)));
};

const expansions: Rewrites = {
  "arith.ceildivsi": roundedDivision("sge", 1n),
  "arith.floordivsi": roundedDivision("slt", -1n),
  "arith.ceildivui": ceilDivUnsigned,
  "arith.mulsi_extended": extendedProduct("signed"),
  "arith.mului_extended": extendedProduct("unsigned"),
  "arith.addui_extended": ({ operands: [a, b] }, builder) => {
    const sum = builder.add(a, b);
    return [sum, builder.cmpi("ult", sum, a)];
  },
  "math.isnan": ({ operands: [x] }, builder) => builder.cmpf("uno", x, x),
  "math.isinf": againstInfinity("oeq"),
  "math.isfinite": againstInfinity("olt"),
  "math.isnormal": isNormal,
  "math.sincos": ({ operands }, builder) => [builder.apply("math.sin", operands), builder.apply("math.cos", operands)],
};

export const expandArith = definePass(
  "expand-arith",
  "Spells rounded divisions, extended arithmetic and float classes with plainer ops.",
  (fn) => rewriteOps(fn, expansions),
);
