/** Chains of casts, and work that C's integer promotions do at a greater width than it needs. */

import { evaluateLane } from "../../analysis/constant-folding.js";
import { definedBy, resizeOf } from "../../analysis/patterns.js";
import {
  constantInteger,
  constantOf,
  type IntegerPredicate,
  integerCasts,
  integerPredicate,
} from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, laneType, laneWidth } from "../../ir/types.js";
import type { Rule, RuleTable } from "./rules.js";

function extensionOf(value: Value): { source: Value; kind: "signed" | "unsigned" } | undefined {
  const { source, kind } = resizeOf(value) ?? {};
  return source && (kind === "signed" || kind === "unsigned") ? { source, kind } : undefined;
}

const joinCasts: Rule = (op, builder) => {
  const [outer, inner] = [resizeOf(op.result), resizeOf(op.operands[0])];
  if (!outer || !inner) return undefined;
  const isExtension = outer.kind === "signed" || outer.kind === "unsigned";
  if (isExtension && (inner.kind === "truncate" || (inner.kind === "signed" && outer.kind === "unsigned")))
    return undefined;
  const extension = inner.kind === "same" ? outer.kind : inner.kind;
  return builder.resize(inner.source, laneType(op.result.type), extension === "unsigned" ? "unsigned" : "signed");
};

/** `trunc(ext(x) + y)` is `x + trunc(y)`, and likewise for a select. */
const narrowOperation: Rule = (op, builder) => {
  const wide = op.operands[0].op;
  // The low bits of these depend only on the low bits of their operands.
  const isModular = wide?.definition?.reduction?.isModular || wide?.is("arith.subi", "arith.select");
  if (!isModular || !wide?.result.hasOneUse) return undefined;
  const { type } = op.result;
  const data = wide.operands.slice(-2);
  if (!data.some((operand) => extensionOf(operand)?.source.type === type)) return undefined;
  const narrow = data.map((operand) => builder.resize(operand, laneType(type), "signed"));
  return builder.value(wide.name, [...wide.operands.slice(0, -2), ...narrow], type);
};

/** `ext(a) | ext(b)` is `ext(a | b)` for booleans, which C promotes before it combines them. */
const logicOfBooleans: Rule = (op, builder) => {
  const [a, b] = op.operands.map((operand) => definedBy(operand, "arith.extui")?.operands[0]);
  if (a?.type !== i1 || b?.type !== i1) return undefined;
  return builder.resize(builder.apply(op.name, [a, b]), op.result.type, "unsigned");
};

const narrowComparison: Rule = (op, builder) => {
  const [lhs, rhs] = op.operands;
  const extension = extensionOf(lhs);
  if (!extension) return undefined;
  const { source, kind } = extension;
  const predicate =
    kind === "signed" ? integerPredicate(op) : (integerPredicate(op).replace(/^s/, "u") as IntegerPredicate);
  const other = extensionOf(rhs);
  if (other?.kind === kind && other.source.type === source.type) return builder.cmpi(predicate, source, other.source);
  const constant = constantInteger(rhs);
  const wrap = kind === "signed" ? BigInt.asIntN : BigInt.asUintN;
  if (constant === undefined || wrap(laneWidth(source.type), constant) !== constant) return undefined;
  return builder.cmpi(predicate, source, constant);
};

/** A value that is one of two constants, by a condition of its own shape. */
function constantChoiceOf(value: Value): { condition: Value; options: bigint[] } | undefined {
  const extension = extensionOf(value);
  if (extension && laneType(extension.source.type) === i1) {
    return { condition: extension.source, options: [extension.kind === "signed" ? -1n : 1n, 0n] };
  }
  const [condition, ...arms] = definedBy(value, "arith.select")?.operands ?? [];
  const options = arms.map(constantInteger);
  return condition && options.every((option) => option !== undefined) ? { condition, options } : undefined;
}

/** A test of an extended boolean, or of a choice between constants, is a test of the condition. */
const testOfChoice: Rule = (op: Operation, builder) => {
  const [tested, ...others] = op.operands;
  const choice = laneType(op.result.type) === i1 ? constantChoiceOf(tested) : undefined;
  const constants = others.map(constantInteger);
  if (!choice || !constants.every((constant) => constant !== undefined)) return undefined;
  const [ifTrue, ifFalse] = choice.options.map((option) => evaluateLane(op, [option, ...constants])?.[0]);
  if (ifTrue === undefined || ifFalse === undefined) return undefined;
  return builder.select(choice.condition, builder.constant(ifTrue, op.result.type), ifFalse);
};

const joinBitcasts: Rule = (op) => {
  const [operand] = op.operands;
  const source = definedBy(operand, op.name)?.operands[0];
  return [operand, source].find((value) => value?.type === op.result.type);
};

const redundantFreeze: Rule = ({ operands: [operand] }) =>
  constantOf(operand) || definedBy(operand, "llvm.freeze") ? operand : undefined;

export const castRules: RuleTable = [
  [integerCasts, joinCasts],
  [["arith.cmpi", "arith.trunci"], testOfChoice],
  [["arith.trunci"], narrowOperation],
  [["arith.andi", "arith.ori", "arith.xori"], logicOfBooleans],
  [["arith.cmpi"], narrowComparison],
  [["arith.bitcast", "llvm.bitcast", "vector.bitcast"], joinBitcasts],
  [["llvm.freeze"], redundantFreeze],
];
