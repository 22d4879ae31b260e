/** What a memref's type says about where its elements lie. */
import type { AffineExpr } from "../../../ir/affine.js";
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

/** Null is `?`. */
type Entry = bigint | null;

export interface Layout {
  /** Absent when they follow from the sizes, row by row. */
  readonly strides?: readonly Entry[];
  readonly offset: Entry;
}

const plus = (a: Entry, b: Entry): Entry => (a === null || b === null ? null : a + b);

function times(a: Entry, b: Entry): Entry {
  if (a === 0n || b === 0n) return 0n;
  return a === null || b === null ? null : a * b;
}

/** The factor of each dimension, then the constant; undefined when the expression is not linear in them. */
function linearForm(expr: AffineExpr, rank: number): Entry[] | undefined {
  const term = (position: number, factor: Entry): Entry[] =>
    Array<Entry>(rank + 1)
      .fill(0n)
      .with(position, factor);
  if (expr.kind === "constant") return term(rank, expr.value);
  if (!("lhs" in expr)) return expr.kind === "dim" ? term(expr.position, 1n) : term(rank, null);
  const [lhs, rhs] = [linearForm(expr.lhs, rank), linearForm(expr.rhs, rank)];
  if (!lhs || !rhs) return undefined;
  if (expr.kind === "add") return lhs.map((factor, at) => plus(factor, rhs[at]));
  if (expr.kind !== "mul") return undefined;
  const [scale, scaled] = rhs.slice(0, rank).every((factor) => factor === 0n) ? [rhs, lhs] : [lhs, rhs];
  return scaled.map((factor) => times(factor, scale[rank]));
}

/** Undefined for a layout that strides cannot express. */
export function layoutOf({ layout, shape }: MemRefType): Layout | undefined {
  if (!layout) return { offset: 0n };
  if (layout.kind === "strided") return layout;
  if (layout.kind !== "affineMap") return undefined;
  const { results } = layout.map;
  const isIdentity = results.every((expr, dim) => expr.kind === "dim" && expr.position === dim);
  if (isIdentity && results.length === shape.length) return { offset: 0n };
  const form = results.length === 1 ? linearForm(results[0], shape.length) : undefined;
  return form && { strides: form.slice(0, -1), offset: form[shape.length] };
}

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
