/**
 * Lays out what a pointer argument points to: a struct `{N, a}`, a table `[a, b]`, or a string.
 *
 * Fields follow each other as in C. A number takes the type that the function reads at its place. An array, a string
 * or a struct is held by a pointer, unless the function finds the array's elements in the struct itself.
 */

import type { Pointee } from "../../src/analysis/pointees.js";
import { spellType } from "../../src/dialects/declaration/spell.js";
import type { Scalar } from "../../src/ir/definition.js";
import { fail } from "../../src/ir/diagnostics.js";
import { getOrAdd } from "../../src/ir/lists.js";
import { ptr, type Type } from "../../src/ir/types.js";
import { createArray, readElements, writeScalar } from "../../src/runtime/arrays.js";
import type { ArrayValue, HeldPointer } from "../../src/runtime/program.js";
import type { DataLayout } from "../../src/targets/data-layout.js";
import { elementType, elementValue } from "./arrays.js";
import { locate } from "./cursor.js";
import type { Fragment } from "./state.js";
import { BoundArray, BoundStruct, type BoundValue, isList, TypedScalar } from "./values.js";

const alignUp = (offset: number, alignment: number): number => Math.ceil(offset / alignment) * alignment;

interface Placed {
  readonly offset: number;
  readonly type: Type;
  readonly content: Scalar | ArrayValue;
}

export function plainArray({ buffer, byteOffset, element, shape }: BoundArray): ArrayValue {
  return { buffer, byteOffset, element, shape };
}

export function isPointedTo(value: BoundValue): boolean {
  if (isList(value)) return value.some((item) => !isList(item) && isPointedTo(item));
  return typeof value === "string" || value instanceof BoundArray || value instanceof BoundStruct;
}

export class Pointees {
  /** So that `@f(s, s)` aliases. */
  private readonly built = new Map<BoundValue, ArrayValue>();

  constructor(private readonly layout: DataLayout) {}

  build(value: BoundValue, pointee: Pointee, at: Fragment): ArrayValue {
    return getOrAdd(this.built, value, () => {
      if (value instanceof BoundArray) return plainArray(value);
      if (value instanceof BoundStruct) return this.structs([value], pointee);
      if (isList(value)) return this.table(value, pointee, at);
      const { buffer, length } = new TextEncoder().encode(`${value}\0`);
      return { buffer, byteOffset: 0, element: elementType("u8"), shape: [length] };
    });
  }

  private table(items: readonly BoundValue[], pointee: Pointee, at: Fragment): ArrayValue {
    if (pointee.size !== undefined && items.every((item) => item instanceof BoundStruct))
      return this.structs(items, pointee);
    const size = this.layout.sizeOf(ptr);
    const placed = items.map((item, position) => ({
      offset: position * size,
      type: ptr,
      content: this.pointer(item, pointee.behind(0), at),
    }));
    return this.assemble(placed, items.length * size);
  }

  private pointer(value: BoundValue, pointee: Pointee, at: Fragment): Placed["content"] {
    if (isPointedTo(value)) return this.build(value, pointee, at);
    return value === 0n ? value : fail(locate(at), "a pointer stands here, so give an array, a struct, text, or 0");
  }

  /** One struct, or an array of them. Fields that are left out at the end are zero. */
  private structs(structs: readonly BoundStruct[], pointee: Pointee): ArrayValue {
    const laidOut = structs.map((struct) => this.fields(struct, pointee));
    const reached = [...pointee.fields].map(([offset, type]) => offset + this.layout.sizeOf(type));
    const size = pointee.size ?? Math.max(laidOut[0].end, ...reached);
    const placed = laidOut.flatMap(({ fields }, position) =>
      fields.map((field) => ({ ...field, offset: field.offset + position * size })),
    );
    return this.assemble(placed, size * structs.length);
  }

  private fields(struct: BoundStruct, pointee: Pointee): { fields: Placed[]; end: number } {
    const { layout } = this;
    const known = [...pointee.fields].sort(([a], [b]) => a - b);
    const fields: Placed[] = [];
    let end = 0;
    for (const { value, at } of struct.fields) {
      const [place, found] = known.find(([offset]) => offset >= end) ?? [];
      const isNext = found && (pointee.size !== undefined || alignUp(end, layout.alignmentOf(found)) === place);
      const used = isNext ? found : undefined;
      const isInline = value instanceof BoundArray && used !== undefined && used.kind !== "pointer";
      const type = isInline ? used : value instanceof TypedScalar ? value.type : isPointedTo(value) ? ptr : used;
      if (!type && end >= (pointee.size ?? Infinity)) fail(locate(at), "the struct has no more fields");
      if (!type)
        fail(locate(at), "the function does not show the type of this field, so name it, as in i32(5) or f64(0.5)");
      const isSame = (other: Type): boolean => other.kind === type.kind && layout.sizeOf(other) === layout.sizeOf(type);
      const offset = used && isSame(used) && place !== undefined ? place : alignUp(end, layout.alignmentOf(type));
      if (used && offset === place && !isSame(isInline ? value.element : used))
        fail(locate(at), `the function has ${spellType(used)} at byte ${place} of the struct, and this is none`);
      const contents = isInline
        ? readElements(value)
        : [type.kind === "pointer" ? this.pointer(value, pointee.behind(offset), at) : elementValue(value, type, at)];
      const size = layout.sizeOf(type);
      for (const [position, content] of contents.entries())
        fields.push({ offset: offset + position * size, type, content });
      end = offset + contents.length * size;
      if (end > (pointee.size ?? Infinity))
        fail(locate(at), `this does not fit in the struct, which has ${pointee.size} bytes`);
    }
    return { fields, end };
  }

  private assemble(placed: readonly Placed[], size: number): ArrayValue {
    const array = createArray(elementType("u8"), [size]);
    const pointers: HeldPointer[] = [];
    for (const { offset, type, content } of placed) {
      if (typeof content === "object") pointers.push({ offset, bytes: this.layout.sizeOf(ptr), target: content });
      else if (type.kind !== "pointer") writeScalar(new DataView(array.buffer), offset, type, content);
    }
    return { ...array, pointers };
  }
}
