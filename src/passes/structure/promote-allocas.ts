/**
 * Turns stack memory into SSA values.
 *
 *   p = alloca {i32, f32}; store x, p; ...; y = load p   =>   y is x, or a block argument where stores meet
 *
 * An alloca whose address does not escape is cut into slices at constant offsets. A `memcpy` or `memset` becomes one
 * access for each slice, which may free another alloca, so the pass repeats. Memory that nothing has written is undef.
 */

import { constantInteger, integerPredicate } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { copyAccessTags } from "../../dialects/llvm/alias-tags.js";
import { accessGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { addTo, getOrAdd } from "../../ir/lists.js";
import type { Operation, Region, Value } from "../../ir/operation.js";
import { i1, ptr, type Type } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { definePass } from "../pass.js";
import { bitsType, type Partition, partition, type Slice, type Touch } from "./alloca-slices.js";
import { bitcast, unpackAccesses } from "./alloca-unpacking.js";
import { eraseUnreachableBlocks, holdsCfg, pinningTerminator, regionOf } from "./cfg-edits.js";
import { freeChosenSlot } from "./chosen-slots.js";
import { createSlot, promoteSlots, type Slot } from "./promote-slots.js";

const MOST_ROUNDS = 8;

type SlicedSlot = Slice & Slot;

function filledWith(builder: CoreBuilder, byte: bigint, slot: SlicedSlot): Value {
  if (slot.type.kind === "pointer") return builder.value("llvm.mlir.zero", [], slot.type);
  if (byte === 0n) return builder.constant(0, slot.type);
  const ones = (256n ** BigInt(slot.size) - 1n) / 255n;
  return bitcast(builder, builder.constant(BigInt.asUintN(8, byte) * ones, bitsType(slot)), slot.type);
}

function copySlice(builder: CoreBuilder, { op, address, offset }: Touch, slot: SlicedSlot): void {
  const [destination, source] = op.operands;
  const other = builder.offsetBytes(address === destination ? source : destination, slot.offset - offset);
  const value = builder.load(slot.type, address === destination ? other : slot.address, 1);
  const store = builder.store(value, address === destination ? slot.address : other, 1);
  const remaining = address === destination ? (value.op as Operation) : store;
  copyAccessTags(op, remaining);
  setAccessGroups(remaining, accessGroups(op));
}

/** Replaces an access to the alloca by accesses to the slots of its slices. */
function rewriteTouch(touch: Touch, slots: ReadonlyMap<number, SlicedSlot>): void {
  const { op, offset, size } = touch;
  const builder = CoreBuilder.before(op);
  if (touch.type) {
    const slot = slots.get(offset) as SlicedSlot;
    if (op.result) op.result.replaceUses(bitcast(builder, builder.load(slot.type, slot.address), touch.type));
    else builder.store(bitcast(builder, op.operands[0], slot.type), slot.address);
  } else {
    for (const slot of slots.values()) {
      if (slot.offset < offset || slot.offset >= offset + size) continue;
      if (op.name !== "llvm.intr.memset") copySlice(builder, touch, slot);
      else builder.store(filledWith(builder, constantInteger(op.operands[1]) ?? 0n, slot), slot.address);
    }
  }
  op.erase();
}

function split(alloca: Operation, parts: Partition, undef: (type: Type) => Value): Slot[] {
  const { slices, touches, markers, addresses } = parts;
  const region = alloca.block.parent as Region;
  const name = alloca.result.name?.replace(/\.addr$/, "");
  const slots = new Map(
    slices.map((slice) => [slice.offset, { ...slice, ...createSlot(region, undef(slice.type), ptr, name) }]),
  );
  for (const touch of touches) rewriteTouch(touch, slots);
  for (const marker of markers) {
    const builder = CoreBuilder.before(marker);
    if (marker.result) marker.result.replaceUses(builder.constant(integerPredicate(marker) === "ne" ? -1 : 0, i1));
    else for (const slot of slots.values()) builder.store(slot.initial, slot.address);
    marker.erase();
  }
  for (const address of addresses) address.op?.erase();
  return [...slots.values()];
}

function promoteOnce(region: Region, allocas: readonly Operation[]): boolean {
  const layout = dataLayoutOf(region.entry.terminator);
  const undefs = new Map<Type, Value>();
  const atEntry = (): CoreBuilder => CoreBuilder.before(region.entry.first as Operation);
  const undef = (type: Type): Value => getOrAdd(undefs, type, () => atEntry().value("llvm.mlir.undef", [], type));
  const slots = allocas.flatMap((alloca) => {
    if (!alloca.parent) return [];
    const parts = partition(alloca, layout) ?? (unpackAccesses(alloca, layout) ? partition(alloca, layout) : undefined);
    return parts ? split(alloca, parts, undef) : [];
  });
  if (slots.length > 0) promoteSlots(region, slots);
  for (const value of undefs.values()) if (!value.isUsed) value.op?.erase();
  return slots.length > 0;
}

export const promoteAllocas = definePass("promote-allocas", "Turns stack slots into SSA values.", (fn) => {
  const allocas = new Map<Region, Operation[]>();
  for (const op of fn.nested()) if (op.name === "llvm.alloca") addTo(allocas, regionOf(op.block), op);
  for (const [region, candidates] of allocas) {
    if (!holdsCfg(region.parent) || region.parent?.isErased || pinningTerminator(region)) continue;
    eraseUnreachableBlocks(region);
    for (const alloca of candidates) if (alloca.parent) freeChosenSlot(alloca);
    for (let round = 0; round < MOST_ROUNDS && promoteOnce(region, candidates); round++);
  }
});
