/** Loads and stores a block of a memref, one row at a time. Every vector access but a gather comes down to this. */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { concatenate, slice } from "../../../dialects/vector/shuffles.js";
import { integerAttr } from "../../../ir/attributes.js";
import { checkLimit } from "../../../ir/limits.js";
import { range } from "../../../ir/lists.js";
import type { Suffix } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i1, i32, i64, integerType, laneType, type Type, vectorType } from "../../../ir/types.js";
import { dataLayoutOf } from "../../../targets/data-layout.js";
import type { Extent, ExtentMath } from "../extents.js";
import { inheritTags } from "../rewrite.js";
import { positions } from "../vector/lanes.js";
import { advance } from "./descriptor.js";

export interface Axis {
  readonly size: number;
  /** In scalars. */
  readonly stride: Extent;
  /** How many steps stay within the memref, unless all surely do. */
  readonly room?: Extent;
}

export interface Tile {
  readonly source: Operation;
  /** Of the first lane. */
  readonly address: Value;
  readonly lane: Type;
  /** Outermost first. */
  readonly axes: readonly Axis[];
  /** Flat. */
  readonly mask?: Value;
}

interface Row {
  /** A pointer, or a vector of pointers when the lanes are not neighbours. */
  readonly address: Value;
  readonly mask: Value | undefined;
  readonly first: number;
  readonly length: number;
}

/** Lanes such as `i1` are packed in a vector, but take whole bytes in a memref. */
export function wholeLane(source: Operation, lane: Type): Type {
  return lane.kind === "integer" ? integerType(8 * dataLayoutOf(source).sizeOf(lane)) : lane;
}

export function resizeLanes(builder: CoreBuilder, vector: Value, lane: Type): Value {
  return lane.kind === "integer" ? builder.resize(vector, lane, "unsigned") : vector;
}

/** Builds one of LLVM's masked accesses. */
export function maskedAccess(
  builder: CoreBuilder,
  source: Operation,
  name: Suffix<"llvm.intr.masked.">,
  operands: readonly Value[],
): Value {
  const isLoad = /load|gather/.test(name);
  const { type } = operands[isLoad ? 2 : 0];
  const isAligned = !/expand|compress/.test(name);
  const alignment = isAligned ? integerAttr(dataLayoutOf(source).alignmentOf(laneType(type)), i32) : undefined;
  const state = { operands, resultTypes: isLoad ? [type] : [], attributes: { alignment } };
  const access = builder.create(`llvm.intr.masked.${name}`, state);
  inheritTags(source, access);
  return access.result;
}

function rowsOf(math: ExtentMath, tile: Tile): Row[] {
  const { builder } = math;
  const outer = tile.axes.slice(0, -1);
  const { size: length, stride, room } = tile.axes.at(-1) ?? { size: 1, stride: 1n };
  const inRow = room === undefined ? undefined : math.firstLanes(room, length);
  const spread =
    stride === 1n || length === 1
      ? undefined
      : builder.mul(builder.constantVector(range(length), i64), builder.broadcast(math.value(stride), length));
  const starts = positions(outer.map((axis) => axis.size));
  checkLimit("unrollGrowth", starts.length, tile.source.location);

  return starts.map((at, row) => {
    const first = row * length;
    const inOuter = outer.flatMap(({ room }, dim) =>
      room === undefined ? [] : builder.broadcast(math.compare("slt", BigInt(at[dim]), room), length),
    );
    const own = tile.mask && slice(builder, tile.mask, first, length);
    const conditions = [own, inRow, ...inOuter].filter((mask) => mask !== undefined);
    if (spread && conditions.length === 0) conditions.push(builder.constant(1, vectorType([length], i1)));
    const mask = builder.all(conditions);
    const strides = outer.map((axis) => axis.stride);
    const start = advance(math, tile.address, tile.lane, math.dot(at.map(BigInt), strides), !mask);
    return { address: spread ? builder.gep(start, tile.lane, [spread]) : start, mask, first, length };
  });
}

/** A flat vector. Lanes that are masked off or out of bounds come from `fallback`. */
export function loadTile(math: ExtentMath, tile: Tile, fallback?: Value): Value {
  const { builder } = math;
  const { source } = tile;
  const lane = wholeLane(source, tile.lane);
  const others = fallback && resizeLanes(builder, fallback, lane);
  const rows = rowsOf(math, tile).map(({ address, mask, first, length }) => {
    const type = vectorType([length], lane);
    if (mask) {
      const passthru = others ? slice(builder, others, first, length) : builder.poison(type);
      const name = address.type.kind === "vector" ? "gather" : "load";
      return maskedAccess(builder, source, name, [address, mask, passthru]);
    }
    const row = builder.load(type, address, dataLayoutOf(source).alignmentOf(lane));
    inheritTags(source, row.op);
    return row;
  });
  return resizeLanes(builder, concatenate(builder, rows), tile.lane);
}

export function storeTile(math: ExtentMath, tile: Tile, flat: Value): void {
  const { builder } = math;
  const { source } = tile;
  const lane = wholeLane(source, tile.lane);
  const lanes = resizeLanes(builder, flat, lane);
  for (const { address, mask, first, length } of rowsOf(math, tile)) {
    const row = slice(builder, lanes, first, length);
    if (mask) maskedAccess(builder, source, address.type.kind === "vector" ? "scatter" : "store", [row, address, mask]);
    else inheritTags(source, builder.store(row, address, dataLayoutOf(source).alignmentOf(lane)));
  }
}
