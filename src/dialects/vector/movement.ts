/** The `vector` ops that build vectors, take them apart and move their lanes. */

import { sameItems } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { index, laneCount, laneType, type Type, type VectorType, vectorType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { same } from "../arith/range-rules.js";
import {
  anyType,
  anyVector,
  type DeclaredOp,
  declareOp,
  derivedFrom,
  elementTypeOf,
  integersAttribute,
  sameAs,
  spellType,
  typeWhere,
} from "../declaration/index.js";
import { mixedPiece, verifyMixed } from "../declaration/mixed-lists.js";
import {
  cannotTurn,
  integerListAttribute,
  isPermutation,
  vectorOf,
  vectorWhere,
  verifyElementCount,
  verifySameElement,
} from "../declaration/shapes.js";
import type { KnownTypes } from "../declaration/type-rules.js";

export function defineValueOp(name: OpName, doc: string, entry: Omit<DeclaredOp, "doc">): void {
  declareOp(name, { doc, traits: ["speculatable"], ...entry });
}

/** The vector of the given axes of `type`, or its element when there are none. */
export function ofAxes(type: VectorType, axes: readonly number[]): Type {
  if (axes.length === 0) return type.element;
  const picked = <T>(list: readonly T[]): T[] => axes.map((axis) => list[axis]);
  return vectorType(picked(type.shape), type.element, picked(type.scalable));
}

export function expectType(op: Operation, what: string, [{ type }]: readonly Value[], expected: Type): void {
  if (type !== expected) opError(op, `${what} must have type ${spellType(expected)}, but has type ${spellType(type)}`);
}

function resized(type: VectorType, shape: readonly number[]): VectorType {
  const scalable = shape.map((_, axis) => type.scalable[axis] ?? false);
  return vectorType(shape, type.element, scalable);
}

const FROM_TO = "attr-dict : type($source) to type($result)";
const fixedVector = vectorWhere("a vector of fixed size", (type) => !type.scalable.includes(true));

defineValueOp("vector.broadcast", "Repeats a scalar or a smaller vector.", {
  range: same,
  operands: { source: anyType },
  results: { result: anyVector },
  format: `$source ${FROM_TO}`,
  verify(op, { source: [{ type: from }], result }) {
    const to = vectorOf(result);
    if ((from.kind === "vector" ? from.element : from) !== to.element)
      cannotTurn(op, from, to, "the element types differ");
    if (from.kind !== "vector") return;
    const added = to.shape.length - from.shape.length;
    const fits = (size: number, axis: number): boolean =>
      (size === 1 && !from.scalable[axis]) ||
      (size === to.shape[added + axis] && from.scalable[axis] === to.scalable[added + axis]);
    if (added < 0 || !from.shape.every(fits)) cannotTurn(op, from, to, "each axis must keep its size or have size 1");
  },
});

/** Position -1 gives poison. A scalar and a vector of one lane may stand for each other. */
function verifyPosition(op: Operation, whole: VectorType, dynamic: readonly Value[], part: readonly Value[]): void {
  const position = verifyMixed(op, "static_position", dynamic);
  const isInside = (entry: bigint | null, axis: number): boolean =>
    entry === null || (entry >= -1n && entry < whole.shape[axis]);
  if (position.length > whole.shape.length || !position.every(isInside))
    opError(op, `has a position outside ${spellType(whole)}`);
  const expected = ofAxes(whole, [...whole.shape.keys()].slice(position.length));
  const isOneLane = (type: Type): boolean => laneType(type) === whole.element && laneCount(type) === 1;
  if (!isOneLane(expected) || !isOneLane(part[0].type)) expectType(op, "the value at this position", part, expected);
}

const positioned = {
  attributes: { static_position: integersAttribute() },
  custom: { position: mixedPiece("static_position", "position") },
};

defineValueOp("vector.extract", "The lane or smaller vector at a position, or poison outside the vector.", {
  ...positioned,
  operands: { source: anyVector, "position*": index },
  results: { result: anyType },
  format: "$source[custom(position)] attr-dict : type($result) from type($source)",
  verify: (op, { source, position, result }) => verifyPosition(op, vectorOf(source), position, result),
});

defineValueOp("vector.insert", "A vector with the lane or smaller vector at a position replaced.", {
  ...positioned,
  operands: { value: anyType, dest: anyVector, "position*": index },
  results: { result: sameAs("dest") },
  format: "$value, $dest[custom(position)] attr-dict : type($value) into type($dest)",
  verify: (op, { value, dest, position }) => verifyPosition(op, vectorOf(dest), position, value),
});

defineValueOp("vector.from_elements", "A vector of the operands, in row-major order.", {
  operands: { "elements*": elementTypeOf("result") },
  results: { result: fixedVector },
  format: "$elements attr-dict : type($result)",
  verify: verifyElementCount,
});

/** More results than any text could name; the limit keeps a huge type from exhausting memory. */
const MAX_ELEMENTS = 2 ** 16;

const listable = typeWhere(
  `a vector of at most ${MAX_ELEMENTS} lanes`,
  (type) => fixedVector.accepts(type) && laneCount(type) <= MAX_ELEMENTS,
);
const allLanes = (type: Type): Type[] => Array(Math.min(Math.abs(laneCount(type)), MAX_ELEMENTS)).fill(laneType(type));

defineValueOp("vector.to_elements", "The lanes of a vector, in row-major order.", {
  operands: { source: listable },
  results: { "elements*": derivedFrom("source", allLanes) },
  format: "$source attr-dict : type($source)",
});

function shuffledType(known: KnownTypes): Type | undefined {
  const [type, mask] = [known.types("first")?.[0], known.attribute("mask")];
  if (type?.kind !== "vector" || mask?.kind !== "denseArray") return undefined;
  return vectorType([mask.elements.length, ...type.shape.slice(1)], type.element);
}

defineValueOp("vector.shuffle", "Picks rows, or lanes, from one vector followed by another. Entry -1 is poison.", {
  operands: { first: fixedVector, second: fixedVector },
  results: { result: { derive: shuffledType } },
  attributes: { mask: integersAttribute() },
  format: "$first, $second $mask attr-dict : type($first), type($second)",
  verify(op, { first, second }) {
    const [a, b] = [vectorOf(first), vectorOf(second)];
    const sameRows = a.shape.length === b.shape.length && sameItems(a.shape.slice(1), b.shape.slice(1));
    if (a.element !== b.element || !sameRows) opError(op, "needs vectors that differ in their first size at most");
    const rows = (a.shape[0] ?? 1) + (b.shape[0] ?? 1);
    const mask = op.integers("mask");
    if (mask.length === 0 || mask.some((row) => row < -1n || row >= rows))
      opError(op, `needs a mask with entries from -1 to ${rows - 1}`);
  },
});

function scaledLastAxis(type: Type, factor: number): Type | undefined {
  if (type.kind !== "vector") return undefined;
  const size = (type.shape.at(-1) ?? 1) * factor;
  return Number.isInteger(size) ? resized(type, [...type.shape.slice(0, -1), size]) : undefined;
}

defineValueOp("vector.interleave", "The lanes of two vectors in turn, along the last axis.", {
  operands: { first: anyVector, second: sameAs("first") },
  results: { result: derivedFrom("first", (type) => scaledLastAxis(type, 2)) },
  format: "$first, $second attr-dict : type($first) -> type($result)",
});

defineValueOp("vector.deinterleave", "The even lanes and the odd lanes, along the last axis.", {
  operands: { source: anyVector },
  results: { even: derivedFrom("source", (type) => scaledLastAxis(type, 0.5)), odd: sameAs("even") },
  format: "$source attr-dict : type($source) -> type($even)",
});

defineValueOp("vector.shape_cast", "The same lanes in another shape.", {
  operands: { source: anyVector },
  results: { result: anyVector },
  format: `$source ${FROM_TO}`,
  verify(op, { source, result }) {
    const [from, to] = [vectorOf(source), vectorOf(result)];
    verifySameElement(op, from, to);
    const scalableAxes = (type: VectorType): number => type.scalable.filter(Boolean).length;
    if (laneCount(from) !== laneCount(to) || scalableAxes(from) !== scalableAxes(to))
      cannotTurn(op, from, to, "the numbers of lanes differ");
  },
});

defineValueOp("vector.bitcast", "The same bits as lanes of another type, along the last axis.", {
  operands: { source: anyVector },
  results: { result: anyVector },
  format: `$source ${FROM_TO}`,
  verify(op, { source, result }) {
    const [from, to] = [vectorOf(source), vectorOf(result)];
    const rowBits = ({ shape, element }: VectorType): number =>
      (shape.at(-1) ?? 1) * ("width" in element ? element.width : 64);
    const sameRows = from.shape.length === to.shape.length && sameItems(from.shape.slice(0, -1), to.shape.slice(0, -1));
    if (!sameRows || rowBits(from) !== rowBits(to)) cannotTurn(op, from, to, "each row must keep its number of bits");
  },
});

defineValueOp("vector.transpose", "The same lanes with the axes in another order.", {
  operands: { source: anyVector },
  results: { result: anyVector },
  attributes: { permutation: integersAttribute() },
  format: `$source, $permutation ${FROM_TO}`,
  verify(op, { source, result }) {
    const from = vectorOf(source);
    const axes = op.numbers("permutation");
    if (!isPermutation(axes, from.shape.length)) opError(op, `needs a permutation of ${from.shape.length} axes`);
    expectType(op, "the result", result, axes.length > 0 ? ofAxes(from, axes) : from);
  },
});

function verifyWindow(op: Operation, whole: VectorType, offsets: readonly number[], sizes: readonly number[]): void {
  const fits = (offset: number, axis: number): boolean =>
    offset >= 0 && sizes[axis] >= 1 && offset + sizes[axis] <= whole.shape[axis];
  if (offsets.length !== sizes.length || !offsets.every(fits))
    opError(op, `names a slice that is not inside ${spellType(whole)}`);
  if (op.numbers("strides").some((stride) => stride !== 1)) opError(op, "needs strides of 1");
}

defineValueOp("vector.extract_strided_slice", "A window of a vector.", {
  operands: { source: anyVector },
  results: { result: anyVector },
  attributes: { offsets: integerListAttribute, sizes: integerListAttribute, strides: integerListAttribute },
  format: `$source ${FROM_TO}`,
  verify(op, { source, result }) {
    const from = vectorOf(source);
    const [offsets, sizes] = (["offsets", "sizes"] as const).map((name) => op.numbers(name));
    verifyWindow(op, from, offsets, sizes);
    const shape = from.shape.map((size, axis) => sizes[axis] ?? size);
    expectType(op, "the result", result, resized(from, shape));
  },
});

defineValueOp("vector.insert_strided_slice", "A vector with a window replaced.", {
  operands: { value: anyVector, dest: anyVector },
  results: { result: sameAs("dest") },
  attributes: { offsets: integerListAttribute, strides: integerListAttribute },
  format: "$value, $dest attr-dict : type($value) into type($dest)",
  verify(op, { value, dest }) {
    const [part, whole] = [vectorOf(value), vectorOf(dest)];
    verifySameElement(op, part, whole);
    const sizes = [...whole.shape.slice(part.shape.length).map(() => 1), ...part.shape];
    verifyWindow(op, whole, op.numbers("offsets"), sizes);
  },
});
