/** Spells the ops that neither LLVM nor WebAssembly has with plainer ones. */

import type { Value } from "../../ir/operation.js";
import { integerType, laneType, laneWidth } from "../../ir/types.js";
import type { CoreBuilder } from "../core-builder.js";
import type { Rewrite } from "../facts.js";

/** A truncated quotient is one off when the division is inexact and the exact one lies on the `away` side of zero. */
export function roundedDivision(away: "sge" | "slt", correction: bigint): Rewrite {
  return ({ operands: [a, b] }, builder) => {
    const quotient = builder.apply("arith.divsi", [a, b]);
    const isInexact = builder.cmpi("ne", builder.mul(quotient, b), a);
    const isOff = builder.and(isInexact, builder.cmpi(away, builder.apply("arith.xori", [a, b]), 0));
    return builder.select(isOff, builder.add(quotient, correction), quotient);
  };
}

export const ceilDivUnsigned: Rewrite = ({ operands: [a, b] }, builder) => {
  const quotient = builder.apply("arith.divui", [a, b]);
  const isInexact = builder.cmpi("ne", builder.mul(quotient, b), a);
  return builder.add(quotient, builder.resize(isInexact, laneType(a.type), "unsigned"));
};

export function extendedProduct(extension: "signed" | "unsigned"): Rewrite {
  return ({ operands }, builder) => {
    const lane = laneType(operands[0].type);
    const [a, b] = operands.map((factor) => builder.resize(factor, integerType(2 * laneWidth(lane)), extension));
    const product = builder.mul(a, b);
    const high = builder.apply("arith.shrui", [product, laneWidth(lane)]);
    return [product, high].map((half) => builder.resize(half, lane, extension));
  };
}

const magnitude = (builder: CoreBuilder, x: Value): Value => builder.apply("math.absf", [x]);

/** Compares a float's magnitude with infinity. */
export function againstInfinity(predicate: "oeq" | "olt"): Rewrite {
  return ({ operands: [x] }, builder) => builder.cmpf(predicate, magnitude(builder, x), Infinity);
}

const smallestNormals = new Map(Object.entries({ f16: 2 ** -14, bf16: 2 ** -126, f32: 2 ** -126, f64: 2 ** -1022 }));

export const isNormal: Rewrite = ({ operands: [x] }, builder) => {
  const lane = laneType(x.type);
  const smallest = lane.kind === "float" ? smallestNormals.get(lane.name) : undefined;
  if (smallest === undefined) return undefined;
  const size = magnitude(builder, x);
  const isFiniteSize = builder.cmpf("olt", size, Infinity);
  return builder.and(isFiniteSize, builder.cmpf("oge", size, smallest));
};

export const extendedSum: Rewrite = ({ operands: [a, b] }, builder) => {
  const sum = builder.add(a, b);
  return [sum, builder.cmpi("ult", sum, a)];
};

export const isUnordered: Rewrite = ({ operands: [x] }, builder) => builder.cmpf("uno", x, x);

export const sineAndCosine: Rewrite = ({ operands, attributes }, builder) => [
  builder.apply("math.sin", operands, attributes),
  builder.apply("math.cos", operands, attributes),
];

export const reciprocalRoot: Rewrite = ({ operands: [x], attributes }, builder) =>
  builder.apply("arith.divf", [1, builder.apply("math.sqrt", [x], attributes)]);

export const clamp: Rewrite = ({ operands: [x, low, high], attributes }, builder) =>
  builder.apply("arith.maximumf", [builder.apply("arith.minimumf", [x, high], attributes), low], attributes);
