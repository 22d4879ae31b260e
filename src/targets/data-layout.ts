/** Sizes, alignments and field offsets in bytes, from an LLVM data layout string. */

import { getOrAdd } from "../ir/lists.js";
import type { Operation } from "../ir/operation.js";
import { type ArrayType, isInteger, laneCount, type StructType, type Type } from "../ir/types.js";

/** What a module without a layout gets: the natural one of 64-bit hosts. */
const HOST_LAYOUT = "e-i64:64-i128:128-f80:128";

const alignUp = (offset: number, alignment: number): number => Math.ceil(offset / alignment) * alignment;
const powerOfTwoAtLeast = (bytes: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, bytes)));

export class DataLayout {
  readonly isBigEndian: boolean;
  /** By specification name, such as `i64` or `p1`: the numbers that follow it, in bits. */
  private readonly specs = new Map<string, number[]>([
    ["p", [64, 64]],
    ["i8", [8]],
    ["i16", [16]],
    ["i32", [32]],
    ["i64", [32]],
  ]);
  private readonly alignments = new Map<Type, number>();
  private readonly structs = new Map<StructType, { offsets: number[]; size: number; alignment: number }>();

  constructor(readonly text: string) {
    for (const spec of text.split("-")) {
      const [name, ...numbers] = spec.split(":");
      this.specs.set(name === "p0" ? "p" : name, numbers.map(Number));
    }
    this.isBigEndian = this.specs.has("E");
  }

  private pointerSpec(addressSpace: number): number[] {
    return this.specs.get(`p${addressSpace}`) ?? this.specs.get("p") ?? [];
  }

  pointerBits(addressSpace = 0): number {
    return this.pointerSpec(addressSpace)[0];
  }

  /** The width at which `getelementptr` computes offsets. */
  indexBits(addressSpace = 0): number {
    return this.pointerSpec(addressSpace)[3] ?? this.pointerBits(addressSpace);
  }

  /** Whether the type has a size that is known at compile time. */
  /** Of a struct or an array. */
  memberOffset(type: ArrayType | StructType, position: number): number {
    return type.kind === "struct" ? this.fieldOffset(type, position) : position * this.sizeOf(type.element);
  }

  isSized(type: Type): boolean {
    if (type.kind === "vector") return !type.scalable.includes(true);
    if (type.kind === "array" || type.kind === "complex") return this.isSized(type.element);
    if (type.kind === "struct")
      return this.structs.has(type) || (!type.opaque && type.fields.every((field) => this.isSized(field)));
    return isInteger(type) || type.kind === "float" || type.kind === "pointer";
  }

  bitsOf(type: Type): number {
    switch (type.kind) {
      case "integer":
      case "index":
      case "float":
        return type.width;
      case "pointer":
        return this.pointerBits(type.addressSpace);
      case "vector":
        return laneCount(type) * this.bitsOf(type.element);
      case "array":
        return 8 * type.count * this.sizeOf(type.element);
      case "complex":
        return 16 * this.sizeOf(type.element);
      case "struct":
        return 8 * this.structLayout(type).size;
      default:
        throw new Error(`internal error: a ${type.kind} has no size`);
    }
  }

  /** The bytes that a load or store touches. */
  storeSizeOf(type: Type): number {
    return Math.ceil(this.bitsOf(type) / 8);
  }

  /** The distance between neighbours in an array. */
  sizeOf(type: Type): number {
    return alignUp(this.storeSizeOf(type), this.alignmentOf(type));
  }

  alignmentOf(type: Type): number {
    const alignment = this.alignments.get(type) ?? this.findAlignment(type);
    this.alignments.set(type, alignment);
    return alignment;
  }

  private findAlignment(type: Type): number {
    switch (type.kind) {
      case "integer":
      case "index":
        return this.integerAlignment(type.width);
      case "pointer":
        return this.pointerSpec(type.addressSpace)[1] / 8;
      case "array":
      case "complex":
        return this.alignmentOf(type.element);
      case "struct":
        return this.structLayout(type).alignment;
      default: {
        const bits = this.specs.get(`${type.kind === "vector" ? "v" : "f"}${this.bitsOf(type)}`)?.[0];
        return bits ? bits / 8 : powerOfTwoAtLeast(this.storeSizeOf(type));
      }
    }
  }

  fieldOffset(type: StructType, field: number): number {
    return this.structLayout(type).offsets[field];
  }

  /** That of the next wider integer that the layout names, or of the widest. */
  private integerAlignment(width: number): number {
    const names = [...this.specs.keys()].filter((name) => /^i\d+$/.test(name));
    const widths = names.map((name) => Number(name.slice(1))).sort((a, b) => a - b);
    const chosen = widths.find((named) => named >= width) ?? widths.at(-1);
    return Math.max(1, (this.specs.get(`i${chosen}`)?.[0] ?? 8) / 8);
  }

  private structLayout(type: StructType): { offsets: number[]; size: number; alignment: number } {
    const known = this.structs.get(type);
    if (known) return known;
    const layout = { offsets: [] as number[], size: 0, alignment: 1 };
    for (const field of type.fields) {
      const alignment = type.packed ? 1 : this.alignmentOf(field);
      const offset = alignUp(layout.size, alignment);
      layout.offsets.push(offset);
      layout.size = offset + this.sizeOf(field);
      layout.alignment = Math.max(layout.alignment, alignment);
    }
    layout.size = alignUp(layout.size, layout.alignment);
    this.structs.set(type, layout);
    return layout;
  }
}

const layouts = new Map<string, DataLayout>();

/** The layout of the outermost module around `op`, from its `llvm.data_layout`. */
export function dataLayoutOf(op: Operation): DataLayout {
  let root = op;
  while (root.parentOp) root = root.parentOp;
  const text = root.attribute("llvm.data_layout", "string")?.bytes ?? HOST_LAYOUT;
  return getOrAdd(layouts, text, () => new DataLayout(text));
}
