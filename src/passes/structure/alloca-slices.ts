/** Cuts an `llvm.alloca` into slices, each of which is only ever read and written whole. */

import { constantOffset } from "../../analysis/patterns.js";
import { constantInteger } from "../../dialects/accessors.js";
import { isOrderedAccess } from "../../dialects/llvm/memory-ops.js";
import type { OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i8, integerType, isInteger, isUnion, laneType, type Type } from "../../ir/types.js";
import type { DataLayout } from "../../targets/data-layout.js";

const MOST_SLICES = 64;

export interface Slice {
  readonly offset: number;
  readonly size: number;
  readonly type: Type;
}

/** One op's access to the alloca. A `memset` or `memcpy` has no type. */
export interface Touch {
  readonly op: Operation;
  readonly address: Value;
  readonly offset: number;
  readonly size: number;
  readonly type?: Type;
}

export interface Partition {
  /** By rising offset. */
  readonly slices: readonly Slice[];
  readonly touches: readonly Touch[];
  /** Lifetime markers, and comparisons with null. */
  readonly markers: readonly Operation[];
  /** The alloca and the addresses made from it. */
  readonly addresses: readonly Value[];
}

const blockOps = new Set<OpName>(["llvm.intr.memcpy", "llvm.intr.memmove", "llvm.intr.memset"]);

function touchOf(op: Operation, address: Value, offset: number, layout: DataLayout): Touch | undefined {
  if (isOrderedAccess(op)) return undefined;
  if (blockOps.has(op.name)) {
    const size = constantInteger(op.operands[2]);
    const hasKnownBytes = op.name !== "llvm.intr.memset" || constantInteger(op.operands[1]) !== undefined;
    return size !== undefined && size >= 0n && hasKnownBytes ? { op, address, offset, size: Number(size) } : undefined;
  }
  const isStoreTo = op.name === "llvm.store" && op.operands[0] !== address;
  if (op.name !== "llvm.load" && !isStoreTo) return undefined;
  const { type } = op.result ?? op.operands[0];
  return layout.isSized(type) ? { op, address, offset, size: layout.storeSizeOf(type), type } : undefined;
}

function isNullTest(op: Operation, alloca: Operation): boolean {
  const { type } = alloca.result;
  const isEquality = op.name === "llvm.icmp" && (op.integer("predicate") ?? 2) < 2;
  const isNeverNull = type.kind === "pointer" && type.addressSpace === 0 && op.operands[0] === alloca.result;
  return isEquality && isNeverNull && op.operands[1].op?.name === "llvm.mlir.zero";
}

/** Undefined when the address escapes, varies, or is used inside a nested region. */
export function collectUses(alloca: Operation, layout: DataLayout): Omit<Partition, "slices"> | undefined {
  const offsets = new Map([[alloca.result, 0]]);
  const touches: Touch[] = [];
  const markers: Operation[] = [];
  for (const [address, offset] of offsets) {
    for (const { op } of address.uses) {
      if (op.block.parent !== alloca.block.parent) return undefined;
      if (op.is("llvm.getelementptr", "llvm.addrspacecast")) {
        const step = op.name === "llvm.getelementptr" ? constantOffset(op, layout) : 0;
        if (step === undefined) return undefined;
        offsets.set(op.result, offset + step);
      } else if (op.name.startsWith("llvm.intr.lifetime.") || isNullTest(op, alloca)) {
        markers.push(op);
      } else {
        const touch = touchOf(op, address, offset, layout);
        if (!touch) return undefined;
        touches.push(touch);
      }
    }
  }
  const copiesOntoItself = new Set(touches.map((touch) => touch.op)).size < touches.length;
  return copiesOntoItself ? undefined : { touches, markers, addresses: [...offsets.keys()] };
}

/** Whether every bit of the type's bytes is part of a number. */
export function isPlainBits(type: Type, layout: DataLayout): boolean {
  const lane = laneType(type);
  return (isInteger(lane) || lane.kind === "float") && lane.kind !== "index" && layout.bitsOf(lane) % 8 === 0;
}

/** The scalar or vector that starts at an offset in an array of `element`, and whether a union holds that offset. */
function leafAt(element: Type, start: number, layout: DataLayout): { leaf?: Type; isInUnion: boolean } {
  let [type, offset, isInUnion] = [element, start % (layout.sizeOf(element) || 1), false];
  while (type.kind === "struct" || type.kind === "array") {
    isInUnion ||= isUnion(type);
    if (type.kind === "array") {
      type = type.element;
      offset %= layout.sizeOf(type) || 1;
    } else {
      const struct = type;
      const field = struct.fields.findLastIndex((_, index) => layout.fieldOffset(struct, index) <= offset);
      if (field < 0) return { isInUnion };
      offset -= layout.fieldOffset(struct, field);
      type = struct.fields[field];
    }
  }
  return { leaf: offset === 0 ? type : undefined, isInUnion };
}

const isCopyable = (type: Type, layout: DataLayout): boolean => type.kind === "pointer" || isPlainBits(type, layout);

/** Adds slices for the bytes that only a `memset` or `memcpy` touches. False when there would be too many. */
function fillGaps(slices: Map<number, Slice>, touch: Touch, element: Type, layout: DataLayout): boolean {
  const end = touch.offset + touch.size;
  for (let offset = touch.offset; offset < end; ) {
    if (slices.size > MOST_SLICES) return false;
    let slice = slices.get(offset);
    if (!slice) {
      const room = Math.min(end, ...[...slices.keys()].filter((start) => start > offset)) - offset;
      const { leaf } = leafAt(element, offset, layout);
      const type = leaf && isCopyable(leaf, layout) && layout.storeSizeOf(leaf) <= room ? leaf : i8;
      slice = { offset, size: layout.storeSizeOf(type), type };
      slices.set(offset, slice);
    }
    offset += slice.size;
    const setsPointer = slice.type.kind === "pointer" && touch.op.name === "llvm.intr.memset";
    if (setsPointer && constantInteger(touch.op.operands[1]) !== 0n) return false;
    if (offset > end || !isCopyable(slice.type, layout)) return false;
  }
  return true;
}

/**
 * A union may hold the bits of another member than the one that gives a slice its type. Only an integer carries all of
 * them: a pointer has 32 bits on wasm, and a NaN may lose its payload. Undefined if the slice cannot be an integer.
 */
function keepingAllBits(slice: Slice, touches: readonly Touch[], layout: DataLayout): Slice | undefined {
  const { offset, size, type } = slice;
  const own = touches.filter((touch) => touch.offset < offset + size && offset < touch.offset + touch.size);
  if (own.every((touch) => touch.type === type)) return slice;
  const canBitcast = own.every((touch) => !touch.type || isPlainBits(touch.type, layout));
  return canBitcast ? { ...slice, type: type.kind === "vector" ? type : bitsType(slice) } : undefined;
}

function sliceUp(touches: readonly Touch[], element: Type, layout: DataLayout): Slice[] | undefined {
  const slices = new Map<number, Slice>();
  for (const { offset, size, type } of touches) {
    if (!type) continue;
    const slice = slices.get(offset) ?? { offset, size, type };
    const canBitcast = slice.size === size && isPlainBits(slice.type, layout) && isPlainBits(type, layout);
    if (slice.type !== type && !canBitcast) return undefined;
    slices.set(offset, slice);
  }
  if (!touches.every((touch) => touch.type || fillGaps(slices, touch, element, layout))) return undefined;
  const sorted = [...slices.values()].sort((a, b) => a.offset - b.offset);
  const overlaps = sorted.some((slice, index) => slice.offset + slice.size > (sorted[index + 1]?.offset ?? Infinity));
  const kept = sorted.map((slice) =>
    leafAt(element, slice.offset, layout).isInUnion ? keepingAllBits(slice, touches, layout) : slice,
  );
  return !overlaps && kept.every((slice) => slice !== undefined) ? kept : undefined;
}

export function partition(alloca: Operation, layout: DataLayout): Partition | undefined {
  const element = alloca.attribute("elem_type", "type")?.type;
  const count = constantInteger(alloca.operands[0]);
  if (!element || count === undefined || !layout.isSized(element)) return undefined;
  const uses = collectUses(alloca, layout);
  const bytes = Number(count) * layout.sizeOf(element);
  if (!uses?.touches.every(({ offset, size }) => offset >= 0 && offset + size <= bytes)) return undefined;
  const slices = sliceUp(uses.touches, element, layout);
  return slices && { ...uses, slices };
}

/** The integer type that has the slice's bytes. */
export function bitsType({ size }: Slice): Type {
  return integerType(8 * size);
}
