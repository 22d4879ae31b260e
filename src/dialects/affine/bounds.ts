/** The bounds of affine loops, and what constants tell about them. */

import type { AffineExpr, AffineMap } from "../../ir/affine.js";
import type { ConstantLookup } from "../../ir/definition.js";
import type { AttributeName } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import type { OpParser } from "../../ir/syntax.js";
import { index } from "../../ir/types.js";
import { ceilDivide, floorDivide } from "../arith/integer-meanings.js";
import type { Applied } from "../declaration/affine-maps.js";

export function resolveInputs(parser: OpParser, { names }: Applied): Value[] {
  return names.map((name) => parser.resolve(name, index));
}

const operators = {
  add: (a: bigint, b: bigint) => a + b,
  mul: (a: bigint, b: bigint) => a * b,
  mod: (a: bigint, b: bigint) => (b > 0n ? a - floorDivide(a, b) * b : undefined),
  floordiv: (a: bigint, b: bigint) => (b > 0n ? floorDivide(a, b) : undefined),
  ceildiv: (a: bigint, b: bigint) => (b > 0n ? ceilDivide(a, b) : undefined),
};

/** Undefined unless every input that the expression uses is a constant and nothing overflows. */
export function knownValue(
  expr: AffineExpr,
  dims: number,
  operands: readonly Value[],
  constantOf: ConstantLookup,
): bigint | undefined {
  if (expr.kind === "constant") return expr.value;
  if (!("lhs" in expr)) return constantOf(operands[expr.kind === "dim" ? expr.position : dims + expr.position]);
  const [lhs, rhs] = [expr.lhs, expr.rhs].map((side) => knownValue(side, dims, operands, constantOf));
  const value = lhs === undefined || rhs === undefined ? undefined : operators[expr.kind](lhs, rhs);
  return value !== undefined && value === BigInt.asIntN(64, value) ? value : undefined;
}

/** A lower bound is the greatest of its expressions, and an upper bound the least. */
export interface Side {
  readonly extreme: "max" | "min";
  readonly keyword: string;
  readonly forMap: AttributeName;
  readonly parallelMap: AttributeName;
  readonly groups: AttributeName;
}

export const sides: readonly Side[] = [
  { extreme: "max", keyword: "=", forMap: "lowerBoundMap", parallelMap: "lowerBoundsMap", groups: "lowerBoundsGroups" },
  {
    extreme: "min",
    keyword: "to",
    forMap: "upperBoundMap",
    parallelMap: "upperBoundsMap",
    groups: "upperBoundsGroups",
  },
];

export function knownBound(
  { extreme }: Side,
  map: AffineMap,
  operands: readonly Value[],
  constantOf: ConstantLookup,
): bigint | undefined {
  const values = map.results.map((expr) => knownValue(expr, map.dims, operands, constantOf));
  if (!values.every((value) => value !== undefined)) return undefined;
  return values.reduce((a, b) => (a > b === (extreme === "max") ? a : b));
}
