/** The `memref` ops that describe memory without touching it. */

import { numbersIn, sameAttribute } from "../../ir/attributes.js";
import { range, sameItems } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { DYNAMIC, i8, index, isInteger, type MemRefType, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { mapAttribute, mapOf } from "../declaration/affine-maps.js";
import {
  arrayAttribute,
  type Declaration,
  type DeclaredOp,
  declareOp,
  type Groups,
  integersAttribute,
  spellAttribute,
  spellType,
} from "../declaration/index.js";
import { mixedPiece, verifyMixed } from "../declaration/mixed-lists.js";
import {
  accesses,
  anyMemref,
  bufferWhere,
  cannotTurn,
  hasIdentityLayout,
  integerListAttribute,
  isPermutation,
  isReduction,
  memrefOf,
  rankedMemref,
  SLICE,
  shapesAgree,
  sliceOperands,
  sliceSyntax,
  verifyDynamicSizes,
  verifySameElement,
  verifySlice,
} from "../declaration/shapes.js";
import { spellAffineMap } from "../declaration/spell-affine.js";
import { type Entry, plus, rowMajorEntries, times } from "./layout.js";

interface Layout {
  readonly offset: Entry;
  readonly strides: readonly Entry[];
}

const agree = (a: Entry, b: Entry): boolean => a === null || b === null || a === b;
/** A type may say less than is known, but never more. */
const fits = (known: Entry, stated: Entry): boolean => stated === null || stated === known;
const sizesOf = ({ shape }: MemRefType): Entry[] => shape.map((size) => (size === DYNAMIC ? null : BigInt(size)));

/** Undefined for an unranked memref and for a layout that is an affine map. */
function layoutOf(type: Type): Layout | undefined {
  if (type.kind !== "memref") return undefined;
  if (type.layout) return type.layout.kind === "strided" ? type.layout : undefined;
  // MLIR takes the stride above an empty axis for unknown.
  return { offset: 0n, strides: rowMajorEntries(type.shape).map((stride) => stride || null) };
}

/** The stride of an axis of size 1 is never used. */
function verifyLayout(op: Operation, type: MemRefType, expected: Layout | undefined): void {
  const actual = layoutOf(type);
  if (!actual || !expected) return;
  const stridesAgree = actual.strides.every(
    (stride, axis) => type.shape[axis] === 1 || agree(stride, expected.strides[axis]),
  );
  if (stridesAgree && agree(actual.offset, expected.offset)) return;
  refuseLayout(op, type, expected);
}

function refuseLayout(op: Operation, type: MemRefType, expected: Layout): never {
  const layout = spellAttribute({ kind: "strided", ...expected });
  opError(op, `gives the layout ${layout}, which does not fit ${spellType(type)}`);
}

interface View extends DeclaredOp {
  check(op: Operation, from: MemRefType, to: MemRefType, groups: Groups): void;
}

/** An op from a `source` to a `result` in the same memory space. */
function defineView(name: OpName, { check, ...declaration }: View): void {
  declareOp(name, {
    ...(name === "memref.reshape" ? { effects: accesses(1, "read") } : { traits: ["pure"] }),
    results: { result: rankedMemref },
    ...declaration,
    verify(op, groups) {
      const [from, to] = [memrefOf(groups.source), memrefOf(groups.result)];
      if (name !== "memref.view") verifySameElement(op, from, to);
      if (name !== "memref.memory_space_cast" && !sameAttribute(from.memorySpace, to.memorySpace)) {
        cannotTurn(op, from, to, "the memory spaces differ");
      }
      check(op, from, to, groups);
    },
  });
}

const FROM_TO = "attr-dict : type($source) to type($result)";
const cast: Declaration = {
  operands: { source: anyMemref },
  results: { result: anyMemref },
  format: `$source ${FROM_TO}`,
};

defineView("memref.cast", {
  doc: "The same memref, with more or less of its shape and layout in its type.",
  ...cast,
  check(op, from, to) {
    if (!from.shape && !to.shape) cannotTurn(op, from, to, "both are unranked");
    if (!shapesAgree(from, to)) cannotTurn(op, from, to, "the shapes differ");
    verifyLayout(op, to, layoutOf(from));
  },
});

defineView("memref.memory_space_cast", {
  doc: "The same memref in another memory space.",
  ...cast,
  check(op, from, to) {
    const isSame =
      from.kind === to.kind && sameItems(from.shape ?? [], to.shape ?? []) && sameAttribute(from.layout, to.layout);
    if (!isSame) cannotTurn(op, from, to, "only the memory space may differ");
  },
});

defineView("memref.subview", {
  doc: "A slice of a memref, by an offset, a size and a stride on each axis.",
  ...sliceSyntax,
  operands: { source: rankedMemref, ...sliceOperands },
  format: `$source${SLICE} ${FROM_TO}`,
  check(op, from, to, groups) {
    const slice = verifySlice(op, groups, from, to);
    const [source, actual] = [layoutOf(from), layoutOf(to)];
    if (!source || !actual) return;
    const strides = source.strides.map((stride, axis) => times(stride, slice.strides[axis]));
    const offset = source.strides.map((stride, axis) => times(stride, slice.offsets[axis])).reduce(plus, source.offset);
    const matches = (axis: number, kept: number): boolean =>
      slice.sizes[axis] === sizesOf(to)[kept] && (to.shape[kept] === 1 || fits(strides[axis], actual.strides[kept]));
    const mayDrop = (axis: number): boolean => slice.sizes[axis] === 1n;
    const stridesFit = isReduction(range(from.shape.length), range(to.shape.length), matches, mayDrop);
    if (!stridesFit || !fits(offset, actual.offset)) refuseLayout(op, to, { offset, strides });
  },
});

defineView("memref.reinterpret_cast", {
  doc: "The allocation of a memref, with a new offset, sizes and strides.",
  ...sliceSyntax,
  operands: { source: anyMemref, ...sliceOperands },
  format: `$source to offset: [custom(offsets)], sizes: [custom(sizes)], strides: [custom(strides)] ${FROM_TO}`,
  check(op, _, to, groups) {
    const [offset] = verifyMixed(op, "static_offsets", groups.offsets, 1);
    const sizes = verifyMixed(op, "static_sizes", groups.sizes, to.shape.length);
    const strides = verifyMixed(op, "static_strides", groups.strides, to.shape.length);
    if (!sizesOf(to).every((size, axis) => fits(sizes[axis], size)))
      opError(op, `has sizes that do not fit ${spellType(to)}`);
    verifyLayout(op, to, { offset, strides });
  },
});

function verifyNoLayout(op: Operation, from: MemRefType, to: MemRefType): void {
  if (!hasIdentityLayout(from) || !hasIdentityLayout(to)) cannotTurn(op, from, to, "neither may have a layout");
}

const bytes = bufferWhere("a memref of i8 with rank 1", (type) => type.element === i8);

defineView("memref.view", {
  doc: "A buffer of bytes, from an offset on, as a memref of any type.",
  operands: { source: bytes, shift: index, "sizes*": index },
  format: `$source[$shift][$sizes] ${FROM_TO}`,
  check(op, from, to, { sizes }) {
    verifyNoLayout(op, from, to);
    verifyDynamicSizes(op, to, sizes);
  },
});

const shapeBuffer = bufferWhere("a memref of integers with rank 1", (type) => isInteger(type.element));

defineView("memref.reshape", {
  doc: "The same elements, in a shape that is read from another memref.",
  operands: { source: anyMemref, shape: shapeBuffer },
  results: { result: anyMemref },
  format: "$source($shape) attr-dict : functional-type",
  check(op, from, to, { shape }) {
    verifyNoLayout(op, from, to);
    if (to.shape && memrefOf(shape).shape[0] !== to.shape.length)
      opError(op, `needs a shape of length ${to.shape.length}`);
  },
});

defineView("memref.transpose", {
  doc: "The same elements, with the axes in another order.",
  operands: { source: rankedMemref },
  attributes: {
    permutation: {
      ...mapAttribute,
      parse: (parser) => ({ kind: "affineMap", map: parser.affineMap() }),
      print: (attribute) => (attribute.kind === "affineMap" ? spellAffineMap(attribute.map) : ""),
    },
  },
  format: `$source $permutation ${FROM_TO}`,
  check(op, from, to) {
    const axes = mapOf(op, "permutation").results.map((expr) => (expr.kind === "dim" ? expr.position : -1));
    if (!isPermutation(axes, from.shape.length)) opError(op, `needs a permutation of ${from.shape.length} axes`);
    const permuted = axes.map((axis) => from.shape[axis]);
    if (!sameItems(permuted, to.shape)) cannotTurn(op, from, to, "the permutation gives another shape");
    const source = layoutOf(from);
    verifyLayout(op, to, source && { offset: source.offset, strides: axes.map((axis) => source.strides[axis]) });
  },
});

/** Each axis of `collapsed` stands for a run of axes of `expanded`. */
function verifyReassociation(op: Operation, expanded: MemRefType, collapsed: MemRefType): void {
  const runs = op.attribute("reassociation", "array")?.elements.map(numbersIn) ?? [];
  const coversAll =
    runs.length === 0 ? expanded.shape.every((size) => size === 1) : sameItems(runs.flat(), [...expanded.shape.keys()]);
  if (runs.length !== collapsed.shape.length || !coversAll || runs.some((run) => run.length === 0)) {
    opError(op, `needs ${collapsed.shape.length} groups that list the ${expanded.shape.length} axes in order`);
  }
  const sizes = sizesOf(expanded);
  sizesOf(collapsed).forEach((size, axis) => {
    const product = runs[axis].map((member) => sizes[member]).reduce(times);
    if (!agree(size, product)) opError(op, `has a group of size ${product} for an axis of size ${size}`);
  });
}

const reassociation = arrayAttribute(integerListAttribute);
const FROM_INTO = "attr-dict : type($source) into type($result)";

defineView("memref.collapse_shape", {
  doc: "The same elements, with neighboring axes merged.",
  operands: { source: rankedMemref },
  attributes: { reassociation },
  format: `$source $reassociation ${FROM_INTO}`,
  check: (op, from, to) => verifyReassociation(op, from, to),
});

defineView("memref.expand_shape", {
  doc: "The same elements, with axes split into several.",
  operands: { source: rankedMemref, "sizes*": index },
  attributes: { reassociation, static_output_shape: integersAttribute() },
  format: `$source $reassociation output_shape [custom(sizes)] ${FROM_INTO}`,
  custom: { sizes: mixedPiece("static_output_shape", "sizes") },
  check(op, from, to, groups) {
    verifyReassociation(op, to, from);
    const sizes = verifyMixed(op, "static_output_shape", groups.sizes, to.shape.length);
    if (!sizesOf(to).every((size, axis) => agree(size, sizes[axis])))
      opError(op, `has sizes that do not fit ${spellType(to)}`);
  },
});
