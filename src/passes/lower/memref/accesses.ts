/** Loads, stores, atomic updates and vector transfers. Each keeps its access groups and its location. */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { atomicCombiner } from "../../../dialects/memref/atomics.js";
import { pick } from "../../../dialects/vector/shuffles.js";
import { inlineBlock } from "../../../edits/blocks.js";
import { required } from "../../../ir/diagnostics.js";
import { range } from "../../../ir/lists.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i64, laneCount, laneType, type Type } from "../../../ir/types.js";
import { dataLayoutOf } from "../../../targets/data-layout.js";
import type { Extent, ExtentMath } from "../extents.js";
import { castSignless, signlessType } from "../lower-index.js";
import { inheritTags } from "../rewrite.js";
import {
  flatType,
  flatten,
  hasListableLanes,
  laneNumber,
  positions,
  rearrange,
  reshape,
  type Shape,
  shapeOf,
} from "../vector/lanes.js";
import {
  type Descriptor,
  elementAddress,
  type MemrefRewrite,
  type MemrefRewrites,
  type Memrefs,
} from "./descriptor.js";
import { isLowerable, lanesPerElement, paddedShape, storedLane } from "./layout.js";
import { type Axis, loadTile, maskedAccess, resizeLanes, storeTile, type Tile, wholeLane } from "./rows.js";

/** A memref and its subscripts, among the operands of an op. */
interface Place {
  readonly op: Operation;
  readonly math: ExtentMath;
  readonly memref: Descriptor;
  readonly subscripts: readonly Value[];
  /** The operands after the subscripts. */
  readonly rest: readonly Value[];
  /** That of a `vector.mask` around the op. */
  readonly outerMask?: Value;
}

type Access = (place: Place) => readonly Value[] | undefined;

function toStored(builder: CoreBuilder, value: Value): Value {
  const flat = reshape(builder, value, flatType(value.type));
  return castSignless(builder, flat, signlessType(flat.type));
}

function fromStored(builder: CoreBuilder, stored: Value, type: Type): Value {
  return reshape(builder, castSignless(builder, stored, flatType(type)), type);
}

/** The tile that goes `size` steps along some dimensions of the memref, and over the lanes of each element. */
function tileAt(place: Place, along: readonly (Omit<Axis, "stride"> & { dim: number })[], mask?: Value): Tile {
  const { op, math, memref, subscripts } = place;
  const { type } = memref;
  const unit = BigInt(lanesPerElement(type));
  const outer = along.map(({ dim, size, room }) => ({ size, room, stride: math.mul(memref.strides[dim] ?? 1n, unit) }));
  const laneStrides = math.rowMajorStrides(paddedShape(type).map(BigInt));
  const inner = shapeOf({ type: memref.type.element }).map((size, dim) => ({ size, stride: laneStrides[dim] }));
  const isInside = !mask && along.every(({ room }) => room === undefined);
  const address = elementAddress(math, memref, subscripts, isInside);
  return { source: op, address, lane: storedLane(type), axes: [...outer, ...inner], mask };
}

/** The dimensions of a vector that go over elements of the memref, and not over the lanes of one. */
function outerShape({ memref }: Place, vector: Value): Shape {
  return shapeOf(vector).slice(0, shapeOf(vector).length - shapeOf({ type: memref.type.element }).length);
}

/** The vector lies along the memref's last dimensions. */
function trailingTile(place: Place, vector: Value, mask?: Value): Tile {
  const shape = outerShape(place, vector);
  const along = shape.map((size, at) => ({ size, dim: place.subscripts.length - shape.length + at }));
  return tileAt(place, along, mask && flatten(place.math.builder, mask));
}

function loadValue(place: Place, like: Value): Value {
  const { op, math, memref, subscripts } = place;
  const { builder } = math;
  if (like.type.kind === "vector") return fromStored(builder, loadTile(math, trailingTile(place, like)), like.type);
  const lane = storedLane(memref.type);
  const loaded = builder.load(lane, elementAddress(math, memref, subscripts), dataLayoutOf(op).alignmentOf(lane));
  inheritTags(op, loaded.op);
  return castSignless(builder, loaded, like.type);
}

function storeValue(place: Place, value: Value): Value[] {
  const { op, math, memref, subscripts } = place;
  const stored = toStored(math.builder, value);
  if (value.type.kind === "vector") {
    storeTile(math, trailingTile(place, value), stored);
  } else {
    const alignment = dataLayoutOf(op).alignmentOf(stored.type);
    inheritTags(op, math.builder.store(stored, elementAddress(math, memref, subscripts), alignment));
  }
  return [];
}

/** Programs have one thread, so an atomic update is a load and a store. */
function atomic(update: (op: Operation, builder: CoreBuilder, old: Value) => Value): Access {
  return (place) => {
    const old = loadValue(place, place.op.result);
    storeValue(place, update(place.op, place.math.builder, old));
    return [old];
  };
}

const maskedLoad: Access = (place) => {
  const { op, math, rest } = place;
  const loaded = loadTile(math, trailingTile(place, op.result, rest[0]), toStored(math.builder, rest[1]));
  return [fromStored(math.builder, loaded, op.result.type)];
};

const maskedStore: Access = (place) => {
  const [mask, value] = place.rest;
  storeTile(place.math, trailingTile(place, value, mask), toStored(place.math.builder, value));
  return [];
};

function bothMasks({ math: { builder }, outerMask }: Place, own: Value | undefined): Value | undefined {
  const masks = [own, outerMask].filter((mask) => mask !== undefined).map((mask) => flatten(builder, mask));
  return masks.length === 2 ? builder.and(masks[0], masks[1]) : masks[0];
}

/** Gathers, scatters, expands and compresses. The operands end with the mask, and the vector to store or fall back on. */
function intrinsic(name: "gather" | "scatter" | "expandload" | "compressstore"): Access {
  return (place) => {
    const { op, math, memref, subscripts, rest } = place;
    const { builder } = math;
    const [ownMask, vector] = rest.slice(-2);
    const lane = storedLane(memref.type);
    const mask = required(bothMasks(place, ownMask), "mask");
    const lanes = resizeLanes(builder, toStored(builder, vector), wholeLane(op, lane));
    let address = elementAddress(math, memref, subscripts, false);
    if (rest.length > 2) address = builder.gep(address, lane, [scaledOffsets(place, toStored(builder, rest[0]))]);
    if (op.results.length === 0) {
      maskedAccess(builder, op, name, [lanes, address, mask]);
      return [];
    }
    const loaded = maskedAccess(builder, op, name, [address, mask, lanes]);
    return [fromStored(builder, resizeLanes(builder, loaded, lane), op.result.type)];
  };
}

function scaledOffsets({ math, memref }: Place, offsets: Value): Value {
  const { builder } = math;
  const stride = memref.strides.at(-1) ?? 1n;
  if (stride === 1n) return offsets;
  const scale = builder.broadcast(math.value(stride), laneCount(offsets.type));
  return builder.mul(builder.resize(offsets, i64, "signed"), scale);
}

/** A transfer moves a tile in the memref's order of dimensions, which is also that of its mask. */
function transferTile(place: Place, vector: Value, ownMask: Value | undefined): { tile: Tile; order: number[] } {
  const { op, math, memref, subscripts } = place;
  const shape = shapeOf(vector);
  const { results } = op.required("permutation_map", "affineMap").map;
  const inBounds = op.elements("in_bounds");
  const roomAlong = (dim: number, at: number): Extent | undefined => {
    const flag = inBounds[at];
    if (flag?.kind === "integer" && flag.value !== 0n) return undefined;
    const room = math.sub(memref.sizes[dim], math.of(subscripts[dim]));
    return typeof room === "bigint" && room >= shape[at] ? undefined : room;
  };
  const along = results
    .flatMap((expr, at) => (expr.kind === "dim" ? [{ at, dim: expr.position, size: shape[at] }] : []))
    .sort((a, b) => a.dim - b.dim)
    .map((axis) => ({ ...axis, room: roomAlong(axis.dim, axis.at) }));
  const order = [...along.map(({ at }) => at), ...range(shape.length).slice(results.length)];
  return { tile: tileAt(place, along, bothMasks(place, ownMask)), order };
}

const transferRead: Access = (place) => {
  const { op, math, rest } = place;
  const { builder } = math;
  const { tile, order } = transferTile(place, op.result, rest[1]);
  const tileShape = tile.axes.map((axis) => axis.size);
  const padding = flatten(builder, toStored(builder, rest[0]));
  const paddingLanes = positions(tileShape).map((_, lane) => lane % laneCount(padding.type));
  const isWhole = !tile.mask && tile.axes.every(({ room }) => room === undefined);
  const loaded = loadTile(math, tile, isWhole ? undefined : pick(builder, padding, paddingLanes));
  const inTile = (at: Shape): Shape => order.map((dim) => at[dim]);
  const lanes = positions(shapeOf(op.result)).map((at) => laneNumber(tileShape, inTile(at)));
  return [fromStored(builder, pick(builder, loaded, lanes), op.result.type)];
};

const transferWrite: Access = (place) => {
  const { op, math, rest } = place;
  const [vector] = op.operands;
  const { tile, order } = transferTile(place, vector, rest[0]);
  const tileShape = tile.axes.map((axis) => axis.size);
  const lanes = rearrange(math.builder, vector, tileShape, (at) => at.map((_, dim) => at[order.indexOf(dim)]));
  storeTile(math, tile, toStored(math.builder, lanes));
  return [];
};

const load: Access = (place) => [loadValue(place, place.op.result)];
const store: Access = (place) => storeValue(place, place.op.operands[0]);

const accesses: ByOp<Access> = {
  "memref.load": load,
  "memref.store": store,
  "memref.atomic_rmw": atomic((op, builder, old) =>
    builder.combine(atomicCombiner(required(op.integer("kind"), "kind")), old, op.operands[0]),
  ),
  "memref.generic_atomic_rmw": atomic((op, builder, old) => inlineBlock(builder, op.body, [old])[0]),
  "vector.load": load,
  "vector.store": store,
  "vector.maskedload": maskedLoad,
  "vector.maskedstore": maskedStore,
  "vector.gather": intrinsic("gather"),
  "vector.scatter": intrinsic("scatter"),
  "vector.expandload": intrinsic("expandload"),
  "vector.compressstore": intrinsic("compressstore"),
  "vector.transfer_read": transferRead,
  "vector.transfer_write": transferWrite,
};

function lowerAccess(op: Operation, math: ExtentMath, memrefs: Memrefs, outerMask?: Value): ReturnType<Access> {
  const at = op.operands.findIndex(({ type }) => isLowerable(type));
  const access = accesses[op.name];
  if (!access || at < 0 || !hasListableLanes(op)) return undefined;
  const memref = memrefs.of(math, op.operands[at]);
  // A transfer that reinterprets the bits of its lanes has no lowering.
  const moved = op.results[0] ?? (at > 0 ? op.operands[0] : undefined);
  if (moved && laneType(moved.type) !== laneType(memref.type.element)) return undefined;
  const rest = op.operands.slice(at + 1);
  const subscripts = rest.splice(0, memref.sizes.length);
  return access({ op, math, memref, subscripts, rest, outerMask });
}

const masked: MemrefRewrite = (op, math, memrefs) => {
  const [mask, passthru] = op.operands;
  const results = lowerAccess(required(op.body.first, "masked op"), math, memrefs, mask);
  return results && passthru ? [math.builder.select(mask, results[0], passthru)] : results;
};

export const accessRewrites: MemrefRewrites = {
  ...Object.fromEntries(Object.keys(accesses).map((name) => [name, lowerAccess])),
  "vector.mask": masked,
};
