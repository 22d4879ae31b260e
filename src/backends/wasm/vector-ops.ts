/** Constants, and the ops that move lanes and members about. */
import { combinerOf } from "../../dialects/llvm/equivalents.js";
import { DYNAMIC_ENTRY, type NumberAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, i32, laneType, type VectorType } from "../../ir/types.js";
import type { Node } from "./code.js";
import { constantVector, laneOf, scalarLoadOpcode, splat } from "./lanes.js";
import { alignMasks, ruleFor } from "./lanewise.js";
import { maskLane, maskWords, testMask } from "./masks.js";
import { pickLane, rearrange } from "./shuffle.js";
import { type Handler, type Handlers, type Translation, unsupported } from "./translation.js";
import { Unit } from "./unit.js";
import {
  type Aggregate,
  buildHeld,
  type Held,
  isMask,
  lanesPerPart,
  makeVector,
  type Shape,
  shapeBits,
  shapeOf,
  type Vector,
} from "./values.js";

const bitsIn = (number: NumberAttr): bigint => (number.kind === "float" ? number.bits : number.value);

const constant: Handler = (translation, op) => {
  const value = op.attributes.get("value");
  const { type } = op.result;
  if (value?.kind === "dense" && type.kind === "vector") {
    const bitsAt = (lane: number): bigint => bitsIn(value.elements[lane % value.elements.length]);
    return constantVector(translation.code, shapeOf(type), type.shape[0], bitsAt);
  }
  if (value?.kind !== "integer" && value?.kind !== "float") return unsupported(op, "this kind of constant");
  const unit = translation.unit(type);
  return Number.isNaN(value.value) ? unit.fromBits(bitsIn(value)) : unit.constant(value.value);
};

const zero: Handler = (translation, op) =>
  buildHeld(op.result.type, (_, scalar) =>
    scalar ? translation.unit(scalar).constant(0) : translation.code.vector(0n),
  );

function laneFor(translation: Translation, scalar: Value, shape: Shape): Node {
  const node = translation.scalar(scalar);
  return scalar.type === i1 ? maskLane(translation.code, node, shape) : node;
}

const broadcast: Handler = (translation, { operands: [source], result }) => {
  const type = result.type as VectorType;
  if (source.type === type) return translation.held(source);
  if (source.type.kind !== "vector")
    return splat(translation.code, shapeOf(type), type.shape[0], laneFor(translation, source, shapeOf(type)));
  const vector = translation.vector(source);
  return rearrange(translation.code, vector.shape, type.shape[0], () => pickLane(vector, 0));
};

/** A position that is out of range gives poison, so any lane will do. */
function staticLane(op: Operation, vector: Vector): number | undefined {
  const [position] = op.integers("static_position");
  return position === DYNAMIC_ENTRY ? undefined : Math.max(0, Math.min(Number(position), vector.lanes - 1));
}

const extract: Handler = (translation, op) => {
  const { code, linker } = translation;
  const [source, position] = op.operands;
  const vector = translation.vector(source);
  if (op.result.type.kind === "vector") return vector;
  const lane = staticLane(op, vector);
  if (lane !== undefined) return translation.lane(source, lane);
  const room = 2 ** Math.ceil(Math.log2(vector.lanes));
  const size = shapeBits(vector.shape) / 8;
  const spill = linker.data.reserve(Math.max(16, room * size));
  for (const [at, part] of vector.parts.entries()) code.access("v128.store", [code.integer(spill), part], 16 * at);
  const words = translation.unit(i32);
  const bounded = words.op(
    "and",
    translation.resize(translation.scalar(position), position.type, i32, "u"),
    words.constant(room - 1),
  );
  const opcode = isMask(source.type) ? "i32.load8_u" : scalarLoadOpcode(vector.shape);
  return code.access(opcode, [words.shift("shl", bounded, Math.log2(size))], spill);
};

const insert: Handler = (translation, op) => {
  const { code } = translation;
  const [scalar, target, position] = op.operands;
  if (scalar.type.kind === "vector") return translation.held(scalar);
  const vector = translation.vector(target);
  const { shape, lanes, parts } = vector;
  const value = laneFor(translation, scalar, shape);
  const lane = staticLane(op, vector);
  const count = lanesPerPart(shape);
  if (lane !== undefined) {
    const replaced = code.pure(`${shape}.replace_lane`, [parts[Math.floor(lane / count)], value], lane % count);
    return makeVector(shape, lanes, (part) => (part === Math.floor(lane / count) ? replaced : parts[part]));
  }
  const index = translation.resize(translation.scalar(position), position.type, i32, "u");
  const numbers = constantVector(code, "i8x16", 16, (byte) => BigInt(Math.floor((byte * count) / 16)));
  const unit = Unit.vector(code, "i8x16");
  return makeVector(shape, lanes, (part) => {
    const within = code.pure("i32.sub", [index, code.integer(part * count)]);
    const clamped = code.select(code.pure("i32.lt_u", [within, code.integer(count)]), within, code.integer(count));
    return unit.select(
      unit.op("eq", numbers.parts[0], unit.op("splat", clamped)),
      code.pure(`${shape}.splat`, [value]),
      parts[part],
    );
  });
};

const shuffle: Handler = (translation, op) => {
  const [a, b] = alignMasks(translation, op.operands.map(translation.vector, translation));
  const picks = op.numbers("mask");
  return rearrange(translation.code, a.shape, picks.length, (lane) => {
    const pick = picks[lane];
    if (pick < 0) return undefined;
    return pick < a.lanes ? pickLane(a, pick) : pickLane(b, pick - a.lanes);
  });
};

function reduceMask({ code }: Translation, mask: Vector, kind: string): Node {
  if (["or", "maxui", "minsi"].includes(kind)) return testMask(code, mask, "any");
  if (kind !== "add" && kind !== "xor") return testMask(code, mask, "all");
  return code.pure("i32.popcnt", [maskWords(code, mask).reduce((a, b) => code.pure("i32.xor", [a, b]))]);
}

type Combine = (unit: Unit, a: Node, b: Node) => Node;

/** Folds the upper half onto the lower for as long as the count is even, and gives the lanes that are left. */
function foldHalves({ code }: Translation, source: Vector, combine: Combine): Node[] {
  const unit = Unit.vector(code, source.shape);
  let vector = source;
  while (vector.lanes % 2 === 0) {
    const whole = vector;
    const half = whole.lanes / 2;
    const upper = rearrange(code, whole.shape, half, (lane) => pickLane(whole, half + lane));
    vector = makeVector(whole.shape, half, (part) => combine(unit, whole.parts[part], upper.parts[part]));
  }
  return range(vector.lanes).map((lane) => laneOf(code, vector, lane));
}

const reduction: Handler = (translation, op) => {
  const [source, start] = op.operands;
  const [kind] = op.cases("kind");
  const lane = laneType(source.type);
  const rule = ruleFor(combinerOf(kind, lane).name) ?? unsupported(op, `the reduction '${kind}'`);
  const combine: Combine = (unit, a, b) => required(rule(unit, [a, b], op), "instruction of a reduction");
  const vector = translation.vector(source);
  const mayReorder = op.cases("fastmath").some((flag) => flag === "reassoc" || flag === "fast");
  const isOrdered = lane.kind === "float" && (kind === "add" || kind === "mul") && !mayReorder;
  let lanes: Node[];
  if (lane === i1) lanes = [reduceMask(translation, vector, kind)];
  else if (isOrdered) lanes = range(vector.lanes).map((position) => translation.lane(source, position));
  else lanes = foldHalves(translation, vector, combine);
  const unit = translation.unit(lane);
  return (start ? [translation.scalar(start), ...lanes] : lanes).reduce((a, b) => combine(unit, a, b));
};

function withMember(whole: Held, path: readonly bigint[], member: Held): Held {
  if (path.length === 0) return member;
  const { members } = whole as Aggregate;
  const position = Number(path[0]);
  return { kind: "aggregate", members: members.with(position, withMember(members[position], path.slice(1), member)) };
}

export const vectorHandlers: Handlers = {
  "arith.constant": constant,
  "llvm.mlir.constant": constant,
  "llvm.mlir.zero": zero,
  "llvm.mlir.undef": zero,
  "llvm.mlir.poison": zero,
  "ub.poison": zero,
  "vector.broadcast": broadcast,
  "vector.extract": extract,
  "vector.insert": insert,
  "vector.shuffle": shuffle,
  "vector.reduction": reduction,
  "lanes.dot": (translation, op) => {
    const [a, b] = op.operands.map((factor) => translation.vector(factor));
    return makeVector("i32x4", a.lanes / 2, (part) =>
      translation.code.pure("i32x4.dot_i16x8_s", [a.parts[part], b.parts[part]]),
    );
  },
  "vector.step": ({ code }, { result }) =>
    constantVector(code, shapeOf(result.type as VectorType), (result.type as VectorType).shape[0], BigInt),
  "vector.from_elements": (translation, op) =>
    translation.fromLanes(op.result.type, op.operands.map(translation.scalar, translation)),
  "llvm.extractvalue": (translation, op) =>
    op
      .integers("position")
      .reduce((held, position) => (held as Aggregate).members[Number(position)], translation.held(op.operands[0])),
  "llvm.insertvalue": (translation, op) =>
    withMember(translation.held(op.operands[0]), op.integers("position"), translation.held(op.operands[1])),
};
