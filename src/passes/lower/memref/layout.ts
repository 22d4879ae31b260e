/** How the elements of a memref are stored. */

import { layoutOf } from "../../../dialects/memref/layout.js";
import {
  arrayType,
  DYNAMIC,
  isInteger,
  laneType,
  type MemRefType,
  type Type,
  type UnrankedMemRefType,
} from "../../../ir/types.js";
import { signlessType } from "../lower-index.js";
import { isFixed } from "../vector/lanes.js";

export type AnyMemRef = MemRefType | UnrankedMemRefType;

export function isLowerable(type: Type): type is AnyMemRef {
  if (type.kind !== "memref" && type.kind !== "unrankedMemref") return false;
  const lane = laneType(type.element);
  const isPlain = isInteger(lane) || lane.kind === "pointer" || (lane.kind === "float" && /^b?f\d\d+$/.test(lane.name));
  return isPlain && isFixed(type.element) && (type.kind === "unrankedMemref" || layoutOf(type) !== undefined);
}

/** The type of a scalar in the memref's memory. */
export function storedLane(type: AnyMemRef): Type {
  return signlessType(laneType(type.element));
}

/** The shape that a vector element takes up. As in MLIR, its rows are padded to a power of two. */
export function paddedShape({ element }: AnyMemRef): number[] {
  if (element.kind !== "vector" || element.shape.length === 0) return [];
  const { shape } = element;
  return shape.with(-1, 2 ** Math.ceil(Math.log2(shape[shape.length - 1])));
}

export function lanesPerElement(type: AnyMemRef): number {
  return paddedShape(type).reduce((a, b) => a * b, 1);
}

/** What one step of a `getelementptr` goes over. */
export function storedElement(type: AnyMemRef): Type {
  return type.element.kind === "vector" ? arrayType(lanesPerElement(type), storedLane(type)) : storedLane(type);
}

/** The number of elements, if it is known and they follow each other without gaps. */
export function contiguousCount(type: MemRefType): number | undefined {
  if (type.shape.includes(DYNAMIC)) return undefined;
  const strides = layoutOf(type)?.strides;
  let count = 1;
  for (let dim = type.shape.length - 1; dim >= 0; dim--) {
    if (strides && type.shape[dim] !== 1 && strides[dim] !== BigInt(count)) return undefined;
    count *= type.shape[dim];
  }
  return count;
}
