/** Builds the op for an instruction that may also stand in a constant expression. */

import { constantLane, floatPredicates, gepFlags, integerPredicates } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { haveSameShape, isPointerLike } from "../../../dialects/llvm/checks.js";
import { binaryOps, castOps } from "../../../dialects/llvm/equivalents.js";
import type { NamedAttributes } from "../../../ir/attribute-map.js";
import { enumAttr, integerAttr, unitAttr } from "../../../ir/attributes.js";
import { fail, required } from "../../../ir/diagnostics.js";
import type { OpName } from "../../../ir/names.js";
import type { Value } from "../../../ir/operation.js";
import { i1, i32, laneType, type Type, withLaneType } from "../../../ir/types.js";
import { extra, fastMathFlags, unitFlags } from "../vocabulary.js";

const gepBits = new Map<string, number>(Object.entries(gepFlags));
const hasOwnFastMath = /^(math\.|vector\.reduction|arith\.(\w+f$))/;

/** The attributes that stand for LLVM's flags on an op of this name. */
export function flagAttributes(name: OpName, flags: readonly string[]): NamedAttributes {
  const attributes: NamedAttributes = {};
  if (flags.length === 0) return attributes;
  const overflow = ["nsw", "nuw"].filter((flag) => flags.includes(flag));
  if (overflow.length > 0) attributes.overflowFlags = enumAttr("arith.overflow", overflow);
  const fast = flags.includes("fast") ? ["fast"] : [...fastMathFlags].filter((flag) => flags.includes(flag));
  if (fast.length > 0) {
    attributes[hasOwnFastMath.test(name) ? "fastmath" : extra.fastMath] = enumAttr("arith.fastmath", fast);
  }
  for (const [flag, attribute] of unitFlags) {
    if (flags.includes(flag)) attributes[attribute] = unitAttr;
  }
  return attributes;
}

export function buildBinary(builder: CoreBuilder, opcode: string, flags: readonly string[], operands: Value[]): Value {
  const { name } = required(binaryOps.get(opcode), "binary op");
  return builder.apply(name, operands, flagAttributes(name, flags));
}

export function buildCast(builder: CoreBuilder, opcode: string, flags: readonly string[], from: Value, to: Type) {
  const isLanewise = opcode === "bitcast" && haveSameShape(from.type, to) && !isPointerLike(to) && from.type !== to;
  const name = isLanewise ? "arith.bitcast" : required(castOps.get(opcode), "cast").name;
  return builder.value(name, [from], to, flagAttributes(name, flags));
}

/** The last flag is the predicate. */
export function buildCompare(builder: CoreBuilder, opcode: string, flags: readonly string[], operands: Value[]): Value {
  const predicates: readonly string[] = opcode === "fcmp" ? floatPredicates : integerPredicates;
  const predicate = predicates.indexOf(flags.at(-1) ?? "");
  if (predicate < 0) fail(builder.source.location, `${opcode} needs one of the predicates ${predicates.join(", ")}`);
  const { type } = operands[0];
  const name = opcode === "fcmp" ? "arith.cmpf" : isPointerLike(type) ? "llvm.icmp" : "arith.cmpi";
  const attributes = { predicate: integerAttr(predicate), ...flagAttributes(name, flags) };
  return builder.value(name, operands, withLaneType(type, i1), attributes);
}

/** The op holds an index itself when it is a small constant. */
function literalIndex(index: Value, isFirst: boolean): Value | number {
  const lane = constantLane(index);
  const isSmall = lane?.kind === "integer" && Math.abs(Number(lane.value)) < 2 ** 28;
  const mayBeField = !isFirst && laneType(index.type) === i32;
  return isSmall && (index.type.kind !== "vector" || mayBeField) ? Number(lane.value) : index;
}

export function buildGep(builder: CoreBuilder, flags: readonly string[], element: Type, operands: Value[]): Value {
  const [base, ...written] = operands;
  const indices = written.map((index, position) => literalIndex(index, position === 0));
  // A field number may be the only vector, and then the base has to carry the lanes.
  const isVector = (value: Value | number): boolean => typeof value !== "number" && value.type.kind === "vector";
  const lanes = written.find(isVector);
  const losesLanes = lanes && !isVector(base) && !indices.some(isVector);
  const wideBase = losesLanes ? builder.value("vector.broadcast", [base], withLaneType(lanes.type, base.type)) : base;
  const address = builder.gep(wideBase, element, indices);
  const bits = flags.reduce((sum, flag) => sum | (gepBits.get(flag) ?? 0), 0);
  if (bits) address.op?.attributes.set("noWrapFlags", integerAttr(bits, i32));
  return address;
}
