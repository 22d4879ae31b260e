/** Addresses, aggregates and the lanes of vectors. */

import { definedBy } from "../../analysis/patterns.js";
import { constantInteger, constantOf, DYNAMIC_GEP_INDEX, gepParts } from "../../dialects/accessors.js";
import { isOrderedAccess } from "../../dialects/llvm/memory-ops.js";
import { METADATA } from "../../dialects/llvm/promises.js";
import { denseAttr, integerAttr, integersAttr } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { i32, laneCount, laneWidth } from "../../ir/types.js";
import { CHANGED, type Rule, type RuleTable } from "./rules.js";

/** MLIR keeps a constant index in 29 bits. */
const INLINE_INDEX_LIMIT = 2n ** 28n;

const inlineConstantIndices: Rule = (op) => {
  if (!op.operands.some((operand) => operand.type.kind === "integer" && constantOf(operand))) return undefined;
  const indices = gepParts(op).indices.map((index) => {
    const constant = typeof index !== "number" && index.type.kind === "integer" ? constantInteger(index) : undefined;
    const fits = constant !== undefined && -INLINE_INDEX_LIMIT < constant && constant < INLINE_INDEX_LIMIT;
    return fits ? Number(constant) : index;
  });
  const dynamic = indices.filter((index) => typeof index !== "number");
  if (dynamic.length === op.operands.length - 1) return undefined;
  const raw = indices.map((index) => (typeof index === "number" ? index : DYNAMIC_GEP_INDEX));
  op.attributes.set("rawConstantIndices", integersAttr(raw, i32));
  op.setOperands([op.operands[0], ...dynamic]);
  return CHANGED;
};

const broadcastConstant: Rule = ({ operands, result: { type } }, builder) => {
  const constant = constantOf(operands[0]);
  const isNumber = constant?.kind === "integer" || constant?.kind === "float";
  return isNumber ? builder.constantFrom(denseAttr(type, [constant]), type) : undefined;
};

const extractKnownLane: Rule = (op, builder) => {
  const [vector] = op.operands;
  const { type } = op.result;
  const [lane, ...deeper] = op.numbers("static_position");
  if (op.operands.length > 1 || deeper.length > 0 || type.kind === "vector") return undefined;
  const constant = constantOf(vector);
  if (constant?.kind === "dense") {
    const element = constant.elements[constant.elements.length === 1 ? 0 : lane];
    return element && builder.constantFrom(element, type);
  }
  const scalar =
    definedBy(vector, "vector.broadcast")?.operands[0] ?? definedBy(vector, "vector.from_elements")?.operands[lane];
  return scalar?.type === type ? scalar : undefined;
};

/** A register-sized load that is only taken apart, as a struct passed by value is, becomes one load for each part. */
const loadLanesAlone: Rule = (op, builder) => {
  const [first] = op.result.uses;
  const packed = op.result.hasOneUse && first.op.name === "llvm.bitcast" ? first.op.result : op.result;
  const { type } = packed;
  if (type.kind !== "vector" || !packed.isUsed || isOrderedAccess(op)) return undefined;
  const bits = type.element.kind === "pointer" ? 1 : laneWidth(type);
  const laneOf = (user: Operation): number =>
    user.name === "vector.extract" ? Number(user.integers("static_position")[0]) : -1;
  if (bits % 16 !== 0 || bits * laneCount(type) > 64 || !packed.users().every((user) => laneOf(user) >= 0))
    return undefined;
  for (const user of packed.users()) {
    const address = builder.offsetBytes(op.operands[0], (laneOf(user) * bits) / 8);
    const attributes = new Map(op.attributes).set("alignment", integerAttr(1));
    // A range of the whole says nothing of a part.
    attributes.delete(METADATA);
    user.replaceWith([builder.value("llvm.load", [address], type.element, attributes)]);
  }
  return CHANGED;
};

export const aggregateRules: RuleTable = [
  [["llvm.load"], loadLanesAlone],
  [["llvm.getelementptr"], inlineConstantIndices],

  [["vector.broadcast"], broadcastConstant],
  [["vector.extract"], extractKnownLane],
];
