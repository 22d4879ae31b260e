/**
 * Takes apart the loads and stores that move several parts of an alloca at once, as calling conventions do when they
 * pass a small struct as an integer, a vector or another struct. The packing cancels once the callee is inlined.
 */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { integersAttr } from "../../ir/attributes.js";
import type { Operation, Value } from "../../ir/operation.js";
import { isAggregate, memberTypes, type Type, vectorType } from "../../ir/types.js";
import type { DataLayout } from "../../targets/data-layout.js";
import { collectUses, isPlainBits, type Touch } from "./alloca-slices.js";

const MOST_PARTS = 8;
const MOST_LEVELS = 4;

export function bitcast(builder: CoreBuilder, value: Value, type: Type): Value {
  return value.type === type ? value : builder.value("llvm.bitcast", [value], type);
}

function unpackAggregate({ op, address }: Touch, type: Type, layout: DataLayout): boolean {
  if (!isAggregate(type) || (type.kind === "array" && type.count > MOST_PARTS)) return false;
  const members = memberTypes(type);
  if (members.length === 0) return false;
  const builder = CoreBuilder.before(op);
  let whole = op.result ? builder.value("llvm.mlir.undef", [], type) : op.operands[0];
  members.forEach((member, index) => {
    const attributes = { position: integersAttr([index]) };
    const place = builder.offsetBytes(address, layout.memberOffset(type, index));
    if (op.result) whole = builder.apply("llvm.insertvalue", [whole, builder.load(member, place, 1)], attributes);
    else builder.store(builder.value("llvm.extractvalue", [whole], member, attributes), place, 1);
  });
  op.replaceWith([whole]);
  return true;
}

/** Into lanes of the type of a narrower access within it. */
function unpackBits(touch: Touch, type: Type, scalars: readonly Touch[], layout: DataLayout): boolean {
  const { op, address, offset, size } = touch;
  const inner = scalars.find((other) => other.size < size && other.offset >= offset && other.offset < offset + size);
  const count = inner ? size / inner.size : 0;
  if (!inner?.type || !Number.isInteger(count) || count > MOST_PARTS || !isPlainBits(type, layout)) return false;
  const lane = inner.type;
  const builder = CoreBuilder.before(op);
  const places = Array.from({ length: count }, (_, index) => builder.offsetBytes(address, index * inner.size));
  if (op.result) {
    op.result.replaceUses(
      bitcast(builder, builder.fromElements(places.map((place) => builder.load(lane, place, 1))), type),
    );
  } else {
    const lanes = bitcast(builder, op.operands[0], vectorType([count], lane));
    for (const [index, place] of places.entries()) builder.store(builder.extractLane(lanes, index), place, 1);
  }
  op.erase();
  return true;
}

/** Returns whether anything changed. */
export function unpackAccesses(alloca: Operation, layout: DataLayout): boolean {
  for (let level = 0; ; level++) {
    const touches = level < MOST_LEVELS ? (collectUses(alloca, layout)?.touches ?? []) : [];
    const isScalar = ({ type }: Touch): boolean =>
      type !== undefined && type.kind !== "vector" && isPlainBits(type, layout);
    const scalars = [
      ...new Map(touches.filter(isScalar).map((touch) => [`${touch.offset} ${touch.size}`, touch])).values(),
    ];
    const unpacked = touches.filter(
      (touch) =>
        touch.type && (unpackAggregate(touch, touch.type, layout) || unpackBits(touch, touch.type, scalars, layout)),
    );
    if (unpacked.length === 0) return level > 0;
  }
}
