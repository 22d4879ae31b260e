/** Arithmetic: on a scalar, on each part of a vector where wasm has the instructions, and otherwise lane by lane. */

import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { i64, laneCount, laneType, type Type } from "../../ir/types.js";
import type { Node, WasmType } from "./code.js";
import { floatRules } from "./float-rules.js";
import { matchIdiom } from "./idioms.js";
import { integerRules } from "./integer-rules.js";
import { withShortcut } from "./lanes.js";
import { resizeMask } from "./masks.js";
import { pastReversal } from "./shuffle.js";
import type { Handler, Handlers, Translation } from "./translation.js";
import { type Rule, Unit } from "./unit.js";
import { asShape, type Held, integerShape, isMask, makeVector, scalarType, shapeBits, type Vector } from "./values.js";

export function ruleFor(name: OpName): Rule | undefined {
  return integerRules[name] ?? floatRules[name];
}

function callLibm({ code, linker }: Translation, name: string, args: Node[], lane: Type): Node {
  const type = scalarType(lane);
  const parameters = args.map(() => type);
  const callee = linker.imported(type === "f32" ? `${name}f` : name, parameters, [type]);
  return code.read("call", args, callee, type);
}

function applyToLane(translation: Translation, op: Operation, lane: number): Node {
  const { code, linker } = translation;
  const args = op.operands.map((operand) => translation.lane(operand, lane));
  const types = op.operands.map((operand) => laneType(operand.type));
  const direct = ruleFor(op.name)?.(translation.unit(types[0]), args, op);
  if (direct) return direct;
  const type = scalarType(types[0]);
  const wide = (position: number): Node => translation.resize(args[position], types[position], i64, "s");
  const call = (name: string, nodes: Node[], to: WasmType): Node => code.read("call", nodes, linker.support(name), to);
  switch (op.name) {
    case "math.fma":
      return call("fma", args, type);
    case "math.fpowi":
      return call(`powi.${type}`, [args[0], wide(1)], type);
    case "math.ipowi":
      return translation.resize(call("ipowi", [wide(0), wide(1)], "i64"), i64, types[0], "s");
    default:
      return callLibm(translation, required(op.definition?.libm, "function of the C library"), args, types[0]);
  }
}

/** Masks take the lane width of the first that is not a constant. */
export function alignMasks({ code }: Translation, masks: readonly Vector[]): Vector[] {
  const leader = masks.find((mask) => mask.parts[0].constant === undefined) ?? masks[0];
  return masks.map((mask) => resizeMask(code, mask, shapeBits(leader.shape)));
}

/** These mean the same for an `i1` and for a lane of all ones or all zeros. */
const maskOps = /^arith\.(andi|ori|xori|cmpi|m(in|ax)[su]i)$/;

function applyToParts(translation: Translation, op: Operation): Vector | undefined {
  const rule = ruleFor(op.name);
  const onMasks = isMask(op.operands[0].type);
  if (!rule || (onMasks && !maskOps.test(op.name))) return undefined;
  const held = op.operands.map((operand) => translation.vector(operand));
  const operands = onMasks ? alignMasks(translation, held) : held;
  const { shape, lanes } = operands[0];
  const unit = Unit.vector(translation.code, shape);
  const parts = operands[0].parts.map((_, part) => {
    const args = operands.map((operand) => operand.parts[part]);
    return pastReversal(translation.code, shape, args, (nodes) => rule(unit, nodes, op));
  });
  if (!parts.every((part) => part !== undefined)) return undefined;
  const vector = asShape({ parts }, isMask(op.result.type) ? integerShape(unit.bits) : shape, lanes);
  // The 64-bit indices of a gather are better computed as the scalars that it needs.
  const isIndexArithmetic = shape === "i64x2" && op.is("arith.addi", "arith.subi", "arith.muli", "arith.shli");
  return isIndexArithmetic ? withShortcut(vector, operands, (lane) => applyToLane(translation, op, lane)) : vector;
}

function eachLane(translation: Translation, type: Type, laneAt: (lane: number) => Node): Held {
  return translation.fromLanes(type, range(laneCount(type)).map(laneAt));
}

const arithmetic: Handler = (translation, op) => {
  const { type } = op.result;
  const whole = matchIdiom(translation, op) ?? (type.kind === "vector" ? applyToParts(translation, op) : undefined);
  return whole ?? eachLane(translation, type, (lane) => applyToLane(translation, op, lane));
};

export function arithmeticHandler({ name, definition }: Operation): Handler | undefined {
  const isCall = name === "math.fpowi" || name === "math.ipowi" || definition?.libm !== undefined;
  return ruleFor(name) || isCall ? arithmetic : undefined;
}

function selectWhole(translation: Translation, condition: Node, a: Held, b: Held): Held {
  if (a.kind === "aggregate" && b.kind === "aggregate") {
    const members = a.members.map((member, position) =>
      selectWhole(translation, condition, member, b.members[position]),
    );
    return { kind: "aggregate", members };
  }
  if (a.kind !== "vector" || b.kind !== "vector") return translation.code.select(condition, a as Node, b as Node);
  const [first, second] = alignMasks(translation, [a, b]);
  return makeVector(first.shape, a.lanes, (part) =>
    translation.code.select(condition, first.parts[part], second.parts[part]),
  );
}

const select: Handler = (translation, op) => {
  const [condition, a, b] = op.operands;
  if (condition.type.kind !== "vector") {
    return selectWhole(translation, translation.condition(condition), translation.held(a), translation.held(b));
  }
  const held = [condition, a, b].map((value) => translation.vector(value));
  const [mask, first, second] = isMask(a.type)
    ? alignMasks(translation, held)
    : [translation.mask(condition, held[1].shape), held[1], held[2]];
  const unit = Unit.vector(translation.code, first.shape);
  const partAt = (part: number): Node => unit.select(mask.parts[part], first.parts[part], second.parts[part]);
  return matchIdiom(translation, op) ?? makeVector(first.shape, first.lanes, partAt);
};

export const lanewiseHandlers: Handlers = {
  "arith.select": select,
  "llvm.freeze": (translation, op) => translation.held(op.operands[0]),
};
