/** The vector ops that only move lanes around, as shuffles of flat vectors. */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { mixedEntries } from "../../../dialects/declaration/mixed-lists.js";
import { pick, pickFromBoth, slice } from "../../../dialects/vector/shuffles.js";
import { range } from "../../../ir/lists.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i1, index, laneCount } from "../../../ir/types.js";
import { type Extent, ExtentMath } from "../extents.js";
import {
  flatType,
  flatten,
  laneAt,
  laneNumber,
  lanePosition,
  positions,
  rearrange,
  type Shape,
  shapeOf,
} from "./lanes.js";

/** Gives each result as a flat vector, or as the scalar that it is. */
type FlatRewrite = (op: Operation, builder: CoreBuilder) => Value | readonly Value[];

function broadcast({ operands: [source], result }: Operation, builder: CoreBuilder): Value {
  if (source.type.kind !== "vector") return builder.broadcast(source, laneCount(result.type));
  const from = shapeOf(source);
  const added = shapeOf(result).length - from.length;
  return rearrange(builder, source, shapeOf(result), (at) => from.map((size, dim) => at[added + dim] % size));
}

/** The first lane of the part that an extract or insert names; undefined for a poison position. */
function firstLane(math: ExtentMath, op: Operation, whole: Value, dynamics: readonly Value[]): Extent | undefined {
  const position = mixedEntries(op, "static_position", dynamics);
  if (position.includes(-1n)) return undefined;
  return math.dot(position, math.rowMajorStrides(shapeOf(whole).map(BigInt)));
}

function extract(op: Operation, builder: CoreBuilder): Value {
  const [whole, ...dynamics] = op.operands;
  const { type } = op.result;
  const math = new ExtentMath(builder, index);
  const first = firstLane(math, op, whole, dynamics);
  if (first === undefined) return builder.poison(flatType(type));
  const lanes = flatten(builder, whole);
  if (type.kind !== "vector") return laneAt(builder, lanes, first);
  if (typeof first === "bigint") return slice(builder, lanes, Number(first), laneCount(type));
  const picked = range(laneCount(type)).map((lane) => laneAt(builder, lanes, math.add(first, BigInt(lane))));
  return builder.fromElements(picked);
}

/** `whole`, with the lanes of `part` at `targets`. */
function overwrite(builder: CoreBuilder, whole: Value, part: Value, targets: readonly number[]): Value {
  const lanes = range(laneCount(whole.type));
  for (const [lane, target] of targets.entries()) lanes[target] = lanes.length + lane;
  return pickFromBoth(builder, flatten(builder, whole), flatten(builder, part), lanes);
}

function insert(op: Operation, builder: CoreBuilder): Value {
  const [part, whole, ...dynamics] = op.operands;
  const math = new ExtentMath(builder, index);
  const first = firstLane(math, op, whole, dynamics);
  if (first === undefined) return builder.poison(flatType(whole.type));
  if (part.type.kind !== "vector")
    return builder.insertLane(part, flatten(builder, whole), lanePosition(builder, first));
  const lanes = range(laneCount(part.type));
  if (typeof first === "bigint") {
    const targets = lanes.map((lane) => Number(first) + lane);
    return overwrite(builder, whole, part, targets);
  }
  const source = flatten(builder, part);
  const insertOne = (into: Value, lane: number): Value =>
    builder.insertLane(builder.extractLane(source, lane), into, lanePosition(builder, math.add(first, BigInt(lane))));
  return lanes.reduce(insertOne, flatten(builder, whole));
}

function extractSlice(op: Operation, builder: CoreBuilder): Value {
  const offsets = op.numbers("offsets");
  const shifted = (at: Shape): Shape => at.map((position, dim) => position + (offsets[dim] ?? 0));
  return rearrange(builder, op.operands[0], shapeOf(op.result), shifted);
}

function insertSlice(op: Operation, builder: CoreBuilder): Value {
  const [part, whole] = op.operands;
  const offsets = op.numbers("offsets");
  const added = offsets.length - shapeOf(part).length;
  const shifted = (at: Shape): Shape => offsets.map((offset, dim) => offset + (at[dim - added] ?? 0));
  const targets = positions(shapeOf(part)).map((at) => laneNumber(shapeOf(whole), shifted(at)));
  return overwrite(builder, whole, part, targets);
}

function shuffle(op: Operation, builder: CoreBuilder): Value {
  const rows = op.numbers("mask");
  const rowLanes = laneCount(op.result.type) / rows.length;
  const lanes = rows.flatMap((row) => range(rowLanes).map((lane) => (row < 0 ? -1 : row * rowLanes + lane)));
  return pickFromBoth(builder, flatten(builder, op.operands[0]), flatten(builder, op.operands[1]), lanes);
}

function transpose(op: Operation, builder: CoreBuilder): Value {
  const permutation = op.numbers("permutation");
  const from = (at: Shape): Shape => at.map((_, dim) => at[permutation.indexOf(dim)]);
  return rearrange(builder, op.operands[0], shapeOf(op.result), from);
}

function interleave({ operands: [even, odd] }: Operation, builder: CoreBuilder): Value {
  const count = laneCount(even.type);
  const lanes = range(count).flatMap((lane) => [lane, count + lane]);
  return pickFromBoth(builder, flatten(builder, even), flatten(builder, odd), lanes);
}

function deinterleave({ operands: [source], results }: Operation, builder: CoreBuilder): Value[] {
  const flat = flatten(builder, source);
  return results.map(({ type }, parity) => {
    const lanes = range(laneCount(type)).map((lane) => 2 * lane + parity);
    return pick(builder, flat, lanes);
  });
}

function constantMask(op: Operation, builder: CoreBuilder): Value {
  const bounds = op.numbers("mask_dim_sizes");
  const isSet = (at: Shape): boolean => bounds.every((bound, dim) => (at[dim] ?? 0) < bound);
  return builder.constantVector(positions(shapeOf(op.result)).map(isSet).map(Number), i1);
}

function createMask({ operands, result }: Operation, builder: CoreBuilder): Value {
  const math = new ExtentMath(builder);
  const all = positions(shapeOf(result));
  const along = (dim: number): number[] => all.map((at) => at[dim] ?? 0);
  return operands.map((bound, dim) => math.below(along(dim), bound)).reduce((a, b) => builder.and(a, b));
}

export const movements: ByOp<FlatRewrite> = {
  "vector.broadcast": broadcast,
  "vector.extract": extract,
  "vector.insert": insert,
  "vector.extract_strided_slice": extractSlice,
  "vector.insert_strided_slice": insertSlice,
  "vector.shuffle": shuffle,
  "vector.transpose": transpose,
  "vector.interleave": interleave,
  "vector.deinterleave": deinterleave,
  "vector.constant_mask": constantMask,
  "vector.create_mask": createMask,
  "vector.from_elements": (op, builder) => builder.fromElements(op.operands),
  "vector.to_elements": ({ operands: [source], results }, builder) => {
    const flat = flatten(builder, source);
    return results.map((_, lane) => builder.extractLane(flat, lane));
  },
};
