/** Every op on a vector of odd or wide integers, as ops on its lanes. */

import { constantOf } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { DYNAMIC_ENTRY } from "../../../ir/attributes.js";
import { range } from "../../../ir/lists.js";
import type { OpName } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i8, i64, integerType, laneCount, laneType, laneWidth, type Type, vectorType } from "../../../ir/types.js";
import type { Rewrites } from "../rewrite.js";
import { lanesOf } from "./scalarize.js";
import { fromWords, isOddVector, isWide, toWords } from "./words.js";

/** A scalar is its own only lane. */
function unpack(builder: CoreBuilder, value: Value): Value[] {
  if (value.type.kind !== "vector") return [value];
  if (!isOddVector(value.type)) return lanesOf(builder, value);
  const words = toWords(builder, value);
  const lane = value.type.element;
  return range(laneCount(value.type)).map((at) =>
    isWide(lane)
      ? fromWords(builder, words.slice(2 * at, 2 * at + 2), lane)
      : builder.resize(words[at], lane, "unsigned"),
  );
}

function pack(builder: CoreBuilder, lanes: readonly Value[], type: Type): Value {
  if (type.kind !== "vector") return lanes[0];
  if (!isOddVector(type)) return builder.fromElements(lanes);
  const words = lanes.flatMap((lane) =>
    isWide(lane.type) ? toWords(builder, lane) : builder.resize(lane, i64, "unsigned"),
  );
  return fromWords(builder, words, type);
}

/** The same bits in lanes of another width, lowest first. Missing bits are zeros. */
function regroup(builder: CoreBuilder, value: Value, type: Type): Value {
  const [from, to] = [laneWidth(value.type), laneWidth(type)];
  const recast = (lane: Value, as: Type): Value => (lane.type === as ? lane : builder.cast("arith.bitcast", lane, as));
  const sources = unpack(builder, value).map((lane) => recast(lane, integerType(from)));
  const shift = (name: OpName, lane: Value, by: number): Value => (by > 0 ? builder.apply(name, [lane, by]) : lane);
  const lanes = range(laneCount(type)).map((at) => {
    const first = Math.floor((at * to) / from);
    const pieces = sources.slice(first, Math.ceil(((at + 1) * to) / from)).map((source, piece) => {
      const distance = (first + piece) * from - at * to;
      const resized = builder.resize(shift("arith.shrui", source, -distance), integerType(to), "unsigned");
      return shift("arith.shli", resized, distance);
    });
    const bits = pieces.reduce((a, b) => builder.or(a, b));
    return recast(bits, laneType(type));
  });
  return pack(builder, lanes, type);
}

const bytesOf = (type: Type): Type => vectorType([Math.ceil((laneCount(type) * laneWidth(type)) / 8)], i8);

/** For each lane, whether an extract or insert means it: known now, or as a value. */
function meantLanes(op: Operation, builder: CoreBuilder, count: number): (boolean | Value)[] {
  const [position] = op.integers("static_position");
  if (position !== DYNAMIC_ENTRY) return range(count).map((lane) => lane === Number(position));
  const dynamic = op.operands[op.operands.length - 1];
  return range(count).map((lane) => builder.cmpi("eq", dynamic, lane));
}

function choose(builder: CoreBuilder, condition: boolean | Value, ifTrue: Value, ifFalse: Value): Value {
  if (typeof condition !== "boolean") return builder.select(condition, ifTrue, ifFalse);
  return condition ? ifTrue : ifFalse;
}

const bitcast = (op: Operation, builder: CoreBuilder): Value => regroup(builder, op.operands[0], op.result.type);

/** The ops that are left once lanewise ones are scalarized. Bitcasts serve for a wide scalar too. */
export const laneMoves: Rewrites = {
  "arith.constant": ({ result }, builder) => {
    const constant = constantOf(result);
    if (constant?.kind !== "dense") return undefined;
    const lanes = range(laneCount(result.type)).map((lane) => constant.elements[lane] ?? constant.elements[0]);
    const values = lanes.map((lane) => builder.constantFrom(lane, lane.type));
    return pack(builder, values, result.type);
  },
  "vector.broadcast": ({ operands: [scalar], result: { type } }, builder) =>
    pack(builder, Array(laneCount(type)).fill(scalar), type),
  "vector.from_elements": (op, builder) => pack(builder, op.operands, op.result.type),
  "vector.extract": (op, builder) => {
    const lanes = unpack(builder, op.operands[0]);
    const meant = meantLanes(op, builder, lanes.length);
    return lanes.reduce((others, lane, at) => choose(builder, meant[at], lane, others));
  },
  "vector.insert": (op, builder) => {
    const [scalar, vector] = op.operands;
    const meant = meantLanes(op, builder, laneCount(vector.type));
    const lanes = unpack(builder, vector).map((lane, at) => choose(builder, meant[at], scalar, lane));
    return pack(builder, lanes, vector.type);
  },
  "vector.shuffle": (op, builder) => {
    const lanes = op.operands.flatMap((vector) => unpack(builder, vector));
    const picked = op.integers("mask").map((lane) => lanes[Number(lane)] ?? lanes[0]);
    return pack(builder, picked, op.result.type);
  },
  "vector.bitcast": bitcast,
  "llvm.bitcast": bitcast,
  "llvm.load": ({ operands: [address], result: { type } }, builder) =>
    type.kind === "vector" ? regroup(builder, builder.load(bytesOf(type), address, 1), type) : undefined,
  "llvm.store": ({ operands: [value, address] }, builder) =>
    value.type.kind === "vector"
      ? builder.store(regroup(builder, value, bytesOf(value.type)), address, 1).results
      : undefined,
};
