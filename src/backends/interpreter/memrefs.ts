/** Views of memory with sizes and strides, and checked access to their elements. */

import { DYNAMIC_ENTRY } from "../../ir/attributes.js";
import { UndefinedBehavior } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import type { Type } from "../../ir/types.js";
import { rowMajorStrides } from "../../runtime/arrays.js";
import { codecOf } from "./codecs.js";
import type { Machine } from "./machine.js";
import { defined, type MaybePoison, type MemRef, type Pointer, type RuntimeValue } from "./values.js";

export type Index = MaybePoison<bigint | number>;

export function contiguous(base: Pointer, sizes: readonly number[]): MemRef {
  return { base, offset: 0, sizes, strides: rowMajorStrides(sizes) };
}

/** How many elements lie before the one at `indices`. Each index must be within its own dimension. */
export function linearize({ offset, sizes, strides }: Omit<MemRef, "base">, indices: readonly Index[]): number {
  let position = offset;
  for (let dimension = 0; dimension < indices.length; dimension++) {
    const index = Number(defined(indices[dimension], "an index"));
    if (index < 0 || index >= sizes[dimension]) {
      const problem = `index ${String(indices[dimension])} is out of bounds`;
      throw new UndefinedBehavior(`${problem} for dimension ${dimension}, of size ${sizes[dimension]}`);
    }
    position += index * strides[dimension];
  }
  return position;
}

export interface ElementAccess {
  load(memref: MaybePoison<MemRef>, indices: readonly Index[]): RuntimeValue;
  store(value: RuntimeValue, memref: MaybePoison<MemRef>, indices: readonly Index[]): void;
}

export function elementAccess(op: Operation, element: Type, machine: Machine): ElementAccess {
  const codec = codecOf(element, machine.layout);
  const size = machine.layout.sizeOf(element);
  return {
    load(source, indices) {
      const memref = defined(source, "the memref");
      return machine.load(op, codec, memref.base, size * linearize(memref, indices));
    },
    store(value, target, indices) {
      const memref = defined(target, "the memref");
      machine.store(op, codec, value, memref.base, size * linearize(memref, indices));
    },
  };
}

/** Fills the entries that equal `marker` from the front of `operands`, which it shortens. */
export function mixed(
  entries: readonly (bigint | number)[],
  operands: Index[],
  marker: bigint | number = DYNAMIC_ENTRY,
): number[] {
  return entries.map((entry) => Number(entry === marker ? defined(operands.shift(), "a size or offset") : entry));
}

export interface Slice {
  readonly offsets: readonly number[];
  readonly sizes: readonly number[];
  readonly strides: readonly number[];
}

/** Reads `static_offsets`, `static_sizes` and `static_strides`, given the operands that fill them in. */
export function sliceReader(op: Operation): (operands: Index[]) => Slice {
  const parts = (["static_offsets", "static_sizes", "static_strides"] as const).map((name) => op.integers(name));
  return (operands) => {
    const [offsets, sizes, strides] = parts.map((entries) => mixed(entries, operands));
    return { offsets, sizes, strides };
  };
}

/** The view of `source` that a slice picks. It may reach past `source`: only an access is checked. */
export function sliced(source: Omit<MemRef, "base">, { offsets, sizes, strides }: Slice): Omit<MemRef, "base"> {
  if (sizes.some((size) => size < 0)) throw new UndefinedBehavior("a size is negative");
  return {
    offset: offsets.reduce((sum, offset, dimension) => sum + offset * source.strides[dimension], source.offset),
    sizes,
    strides: strides.map((stride, dimension) => stride * source.strides[dimension]),
  };
}

/** Drops the dimensions of size 1 that a slice op leaves out of `shape`. */
export function rankReducer(op: Operation, shape: readonly number[]): (list: readonly number[]) => number[] {
  let next = 0;
  const isKept = op.integers("static_sizes").map((size) => {
    const keeps = next < shape.length && (size !== 1n || shape[next] === 1);
    if (keeps) next++;
    return keeps;
  });
  return (list) => list.filter((_, dimension) => isKept[dimension]);
}
