/** Constraints and checks on memrefs, tensors and vectors. Each check expects types that the signature has let through. */

import type { Effect } from "../../ir/definition.js";
import { counted } from "../../ir/diagnostics.js";
import { sameItems } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import {
  DYNAMIC,
  index,
  laneCount,
  type MemRefType,
  type TensorType,
  type Type,
  type VectorType,
} from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { arrayAttribute, type Groups, integerAttribute, integersAttribute, spellType, typeOfKind } from "./index.js";
import { mixedPiece, verifyMixed } from "./mixed-lists.js";
import { type TypeConstraint, typeWhere } from "./type-rules.js";

export const rankedMemref = typeOfKind("a ranked memref", "memref");
export const anyMemref = typeOfKind("a memref", "memref", "unrankedMemref");
export const rankedTensor = typeOfKind("a ranked tensor", "tensor");
export const memrefOrTensor = typeOfKind("a ranked memref or tensor", "memref", "tensor");

export type Shaped = MemRefType | TensorType | VectorType;

export const memrefOf = ([value]: readonly Value[]): MemRefType => value.type as MemRefType;
export const vectorOf = ([value]: readonly Value[]): VectorType => value.type as VectorType;
export const shapedOf = ([value]: readonly Value[]): Shaped => value.type as Shaped;

export function hasIdentityLayout({ layout }: MemRefType): boolean {
  return !layout || (layout.kind === "strided" && layout.offset === 0n && sameItems(layout.strides, [1n]));
}

/** Tensors are values, so only a memref operand is read or written. */
export function accesses(position: number, ...kinds: Effect["kind"][]): (op: Operation) => Effect[] {
  return ({ operands }) => {
    const on = operands[position];
    return on.type.kind === "tensor" ? [] : kinds.map((kind) => ({ kind, on }));
  };
}

export function verifyIndexCount(op: Operation, type: Shaped, count: number): void {
  const { length } = type.shape;
  if (count !== length)
    opError(op, `needs ${length} ${length === 1 ? "index" : "indices"} for ${spellType(type)}, but has ${count}`);
}

/** For a signature with the operands `base` and `indices`. */
export function verifyAccess(op: Operation, { base, indices }: Groups): void {
  verifyIndexCount(op, shapedOf(base), indices.length);
}

export function verifyDynamicSizes(op: Operation, type: Shaped, sizes: readonly Value[]): void {
  const needed = type.shape.filter((size) => size === DYNAMIC).length;
  if (sizes.length !== needed)
    opError(op, `needs ${counted(needed, "size")} for ${spellType(type)}, but has ${sizes.length}`);
}

export function cannotTurn(op: Operation, from: Type, to: Type, why: string): never {
  opError(op, `cannot turn ${spellType(from)} into ${spellType(to)}: ${why}`);
}

export function verifySameElement(op: Operation, from: Shaped, to: Shaped): void {
  if (from.element !== to.element) cannotTurn(op, from, to, "the element types differ");
}

export function isPermutation(positions: readonly number[], length: number): boolean {
  return positions.length === length && positions.toSorted((a, b) => a - b).every((position, at) => position === at);
}

/** Whether the two could be the same at run time. An unranked type could have any shape. */
export function shapesAgree(a: Type, b: Type): boolean {
  if (!("shape" in a) || !("shape" in b)) return true;
  const agrees = (size: number, axis: number): boolean => size === DYNAMIC || [size, DYNAMIC].includes(b.shape[axis]);
  return a.shape.length === b.shape.length && a.shape.every(agrees);
}

/** The parts of a signature that `memref.subview` and the tensor slices share. */
export const sliceOperands = { "offsets*": index, "sizes*": index, "strides*": index };
export const sliceSyntax = {
  attributes: {
    static_offsets: integersAttribute(),
    static_sizes: integersAttribute(),
    static_strides: integersAttribute(),
  },
  custom: {
    offsets: mixedPiece("static_offsets", "offsets"),
    sizes: mixedPiece("static_sizes", "sizes"),
    strides: mixedPiece("static_strides", "strides"),
  },
};
export const SLICE = "[custom(offsets)] [custom(sizes)] [custom(strides)]";

export type Slice = Record<"offsets" | "sizes" | "strides", (bigint | null)[]>;

/** Whether `part` is `whole` less some items that may be dropped. */
export function isReduction<Whole, Part>(
  whole: readonly Whole[],
  part: readonly Part[],
  matches: (a: Whole, b: Part) => boolean,
  mayDrop: (item: Whole) => boolean,
): boolean {
  let matched = 0;
  for (const item of whole) {
    if (matched < part.length && matches(item, part[matched])) matched++;
    else if (!mayDrop(item)) return false;
  }
  return matched === part.length;
}

/** Checks that `part` is the slice of `whole` that the op names, perhaps without some of its axes of size 1. */
export function verifySlice(op: Operation, groups: Groups, whole: Shaped, part: Shaped): Slice {
  const [offsets, sizes, strides] = (["offsets", "sizes", "strides"] as const).map((name) =>
    verifyMixed(op, `static_${name}`, groups[name], whole.shape.length),
  );
  if ([...offsets, ...sizes].some((entry) => entry !== null && entry < 0n))
    opError(op, "has a negative offset or size");
  whole.shape.forEach((extent, axis) => {
    const [offset, size, stride] = [offsets[axis], sizes[axis], strides[axis]];
    if (extent === DYNAMIC || offset === null || !size || stride === null) return;
    if (offset + (size - 1n) * stride >= extent)
      opError(op, `runs past the end of axis ${axis} of ${spellType(whole)}`);
  });
  verifySameElement(op, whole, part);
  const matches = (size: bigint | null, extent: number): boolean => Number(size ?? DYNAMIC) === extent;
  if (!isReduction(sizes, part.shape, matches, (size) => size === 1n)) {
    opError(op, `has sizes [${sizes.map((size) => size ?? "?").join(", ")}], which do not fit ${spellType(part)}`);
  }
  return { offsets, sizes, strides };
}

export const integerListAttribute = arrayAttribute(integerAttribute());

export const vectorWhere = (description: string, accepts: (type: VectorType) => boolean): TypeConstraint =>
  typeWhere(description, (type) => type.kind === "vector" && accepts(type));

export const bufferWhere = (description: string, accepts: (type: MemRefType) => boolean): TypeConstraint =>
  typeWhere(description, (type) => type.kind === "memref" && type.shape.length === 1 && accepts(type));

export const flatVector = vectorWhere("a vector of rank 1", ({ shape }) => shape.length === 1);

/** For an op that has one operand for each lane of its result. */
export function verifyElementCount(op: Operation): void {
  const count = laneCount(op.result.type);
  if (op.operands.length !== count) opError(op, `needs ${count} operands, but has ${op.operands.length}`);
}
