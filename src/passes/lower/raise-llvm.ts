/**
 * Turns the `llvm` dialect's arithmetic and branches into the ops that stand for them when LLVM IR is read.
 *
 *   llvm.add %a, %b overflow<nsw>   =>   arith.addi %a, %b overflow<nsw>
 */

import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Rewrite } from "../../dialects/facts.js";
import { binaryOps, castOps, intrinsicOps, reducingOps } from "../../dialects/llvm/equivalents.js";
import { overflowCases } from "../../dialects/llvm/instruction-ops.js";
import type { NamedAttributes } from "../../ir/attribute-map.js";
import { type DenseAttr, denseAttr, enumAttr, integersAttr, retypedConstant } from "../../ir/attributes.js";
import type { OpDefinition } from "../../ir/definition.js";
import { required } from "../../ir/diagnostics.js";
import { type OpName, opNamed } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { index, isInteger, laneCount, laneType } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";

/** The flags that have the same meaning on the new op. Dropping the others only takes promises back. */
function flagsOf(op: Operation): NamedAttributes {
  const overflow = overflowCases[op.integer("overflowFlags") ?? 0];
  const fast = op.attribute("fastmathFlags", "enum")?.cases ?? [];
  return {
    overflowFlags: overflow.length > 0 ? enumAttr("arith.overflow", overflow) : undefined,
    fastmath: fast.length > 0 && op.name !== "llvm.select" ? enumAttr("arith.fastmath", fast) : undefined,
    isExact: op.attributes.get("isExact"),
    "lanebook.disjoint": op.attributes.get("isDisjoint"),
    "lanebook.nneg": op.attributes.get("nonNeg"),
    predicate: op.attributes.get("predicate"),
  };
}

function renamed(name: OpName): Rewrite {
  return (op, builder) => builder.value(name, op.operands, op.result.type, flagsOf(op));
}

function branch(name: OpName): Rewrite {
  return ({ operands, attributes, successors }, builder) =>
    builder.create(name, { operands, attributes, successors }).results;
}

function reduction(combiner: OpDefinition): Rewrite {
  const { kind } = required(combiner.reduction, "reduction");
  return (op, builder) => {
    const attributes = { kind: enumAttr("vector.kind", [kind]), ...flagsOf(op) };
    return builder.value("vector.reduction", op.operands.toReversed(), op.result.type, attributes);
  };
}

/** MLIR's lowerings leave `index` as the type of the number in an integer constant. */
const constant: Rewrite = (op, builder) => {
  const { type } = op.result;
  const value = op.attributes.get("value");
  if (value?.kind === "integer" && isInteger(type)) return builder.constant(value.value, type);
  if (value?.kind === "float" && value.type === type) return builder.constantFrom(value, type);
  if (value?.kind !== "dense" || type.kind !== "vector") return undefined;
  const lanes = (retypedConstant(value, type) as DenseAttr).elements;
  const fits =
    [1, laneCount(type)].includes(value.elements.length) && lanes.every((lane) => lane.type === type.element);
  return fits ? builder.constantFrom(denseAttr(type, lanes), type) : undefined;
};

const laneNumber = (builder: CoreBuilder, position: Value): Value => builder.resize(position, index, "unsigned");

const rewrites: Partial<Record<OpName, Rewrite>> = {
  "llvm.mlir.constant": constant,
  "llvm.mlir.poison": (op, builder) => builder.poison(op.result.type),
  "llvm.fneg": renamed("arith.negf"),
  "llvm.fcmp": renamed("arith.cmpf"),
  "llvm.select": renamed("arith.select"),
  "llvm.icmp": (op, builder) =>
    isInteger(laneType(op.operands[0].type)) ? renamed("arith.cmpi")(op, builder) : undefined,
  "llvm.extractelement": ({ operands: [vector, position] }, builder) =>
    builder.extractLane(vector, laneNumber(builder, position)),
  "llvm.insertelement": ({ operands: [vector, value, position] }, builder) =>
    builder.insertLane(value, vector, laneNumber(builder, position)),
  "llvm.shufflevector": (op, builder) =>
    builder.value("vector.shuffle", op.operands, op.result.type, { mask: integersAttr(op.integers("mask")) }),
};
for (const name of ["br", "cond_br", "switch"] as const) rewrites[`llvm.${name}`] = branch(`cf.${name}`);
for (const [name, combiner] of reducingOps) rewrites[opNamed(`llvm.intr.vector.reduce.${name}`)] = reduction(combiner);
for (const [prefix, equivalents] of Object.entries({ llvm: [...binaryOps, ...castOps], "llvm.intr": intrinsicOps })) {
  for (const [name, equivalent] of equivalents) {
    if (!equivalent.name.startsWith("llvm.")) rewrites[opNamed(`${prefix}.${name}`)] = renamed(equivalent.name);
  }
}

export function raiseInstructions(fn: Operation): void {
  rewriteOps(fn, rewrites);
}

export const raiseLlvm = definePass(
  "raise-llvm",
  "Turns the llvm dialect's arithmetic and branches into arith, math, vector and cf ops.",
  raiseInstructions,
);
