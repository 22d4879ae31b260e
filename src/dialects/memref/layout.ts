/** What a memref's type says about where its elements lie. */

import type { AffineExpr } from "../../ir/affine.js";
import { range } from "../../ir/lists.js";
import { DYNAMIC, type MemRefType } from "../../ir/types.js";
/** Null is `?`. */
export type Entry = bigint | null;

export interface Layout {
  /** Absent when they follow from the sizes, row by row. */
  readonly strides?: readonly Entry[];
  readonly offset: Entry;
}

export const plus = (a: Entry, b: Entry): Entry => (a === null || b === null ? null : a + b);

export function times(a: Entry, b: Entry): Entry {
  if (a === 0n || b === 0n) return 0n;
  return a === null || b === null ? null : a * b;
}

/** The factor of each dimension, then the constant; undefined when the expression is not linear in them. */
function linearForm(expr: AffineExpr, rank: number): Entry[] | undefined {
  const term = (position: number, factor: Entry): Entry[] =>
    range(rank + 1).map((at) => (at === position ? factor : 0n));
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

/** The strides of a row-major memref; null where a dynamic size enters. */
export function rowMajorEntries(shape: readonly number[]): Entry[] {
  const sizes = shape.map((size) => (size === DYNAMIC ? null : BigInt(size)));
  return sizes.map((_, axis) => sizes.slice(axis + 1).reduce((a, b) => (a === null || b === null ? null : a * b), 1n));
}
