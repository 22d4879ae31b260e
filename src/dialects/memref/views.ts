/** The `memref` ops that describe memory without touching it. */

import { sameAttribute } from "../../ir/attributes.js";
import { defineOp } from "../../ir/definition.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { DYNAMIC, i8, index, isInteger, type MemRefType, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { mapAttribute, mapOf } from "../declaration/affine-maps.js";
import {
  arrayAttribute,
  type Declaration,
  declare,
  type Groups,
  integersAttribute,
  spellAttribute,
  spellType,
  typeWhere,
} from "../declaration/index.js";
import { mixedPiece, verifyMixed } from "../declaration/mixed-lists.js";
import {
  accesses,
  anyMemref,
  cannotTurn,
  hasIdentityLayout,
  integerList,
  integerListAttribute,
  isPermutation,
  isReduction,
  memrefOf,
  rankedMemref,
  SLICE,
  sameItems,
  shapesAgree,
  sliceOperands,
  sliceSyntax,
  verifyDynamicSizes,
  verifySameElement,
  verifySlice,
} from "../declaration/shapes.js";
import { spellAffineMap } from "../declaration/spell-affine.js";

/** A size, stride or offset; null when only known at run time. */
type Extent = bigint | null;

interface Layout {
  readonly offset: Extent;
  readonly strides: readonly Extent[];
}

const times = (a: Extent, b: Extent): Extent => (a === 0n || b === 0n ? 0n : a === null || b === null ? null : a * b);
const plus = (a: Extent, b: Extent): Extent => (a === null || b === null ? null : a + b);
const agree = (a: Extent, b: Extent): boolean => a === null || b === null || a === b;
/** A type may say less than is known, but never more. */
const fits = (known: Extent, stated: Extent): boolean => stated === null || stated === known;
const sizesOf = ({ shape }: MemRefType): Extent[] => shape.map((size) => (size === DYNAMIC ? null : BigInt(size)));

/** Undefined for an unranked memref and for a layout that is an affine map. */
function layoutOf(type: Type): Layout | undefined {
  if (type.kind !== "memref") return undefined;
  if (type.layout) return type.layout.kind === "strided" ? type.layout : undefined;
  const sizes = sizesOf(type);
  return {
    offset: 0n,
    strides: sizes.map((_, axis) => sizes.slice(axis + 1).reduce((a, b) => times(a || null, b || null), 1n)),
  };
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
  opError(
    op,
    `gives the layout ${spellAttribute({ kind: "strided", ...expected })}, which does not fit ${spellType(type)}`,
  );
}

type ViewCheck = (op: Operation, from: MemRefType, to: MemRefType, groups: Groups) => void;

/** An op from a `source` to a `result` in the same memory space. */
function defineView(name: OpName, doc: string, declaration: Declaration, check: ViewCheck): void {
  defineOp(name, {
    doc,
    ...(name === "memref.reshape" ? { effects: accesses(1, "read") } : { traits: ["pure"] }),
    ...declare({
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
    }),
  });
}

const FROM_TO = "attr-dict : type($source) to type($result)";
const cast: Declaration = {
  operands: { source: anyMemref },
  results: { result: anyMemref },
  format: `$source ${FROM_TO}`,
};

defineView(
  "memref.cast",
  "The same memref, with more or less of its shape and layout in its type.",
  cast,
  (op, from, to) => {
    if (!from.shape && !to.shape) cannotTurn(op, from, to, "both are unranked");
    if (!shapesAgree(from, to)) cannotTurn(op, from, to, "the shapes differ");
    verifyLayout(op, to, layoutOf(from));
  },
);

defineView("memref.memory_space_cast", "The same memref in another memory space.", cast, (op, from, to) => {
  const isSame =
    from.kind === to.kind && sameItems(from.shape ?? [], to.shape ?? []) && sameAttribute(from.layout, to.layout);
  if (!isSame) cannotTurn(op, from, to, "only the memory space may differ");
});

defineView(
  "memref.subview",
  "A slice of a memref, by an offset, a size and a stride on each axis.",
  { ...sliceSyntax, operands: { source: rankedMemref, ...sliceOperands }, format: `$source${SLICE} ${FROM_TO}` },
  (op, from, to, groups) => {
    const slice = verifySlice(op, groups, from, to);
    const [source, actual] = [layoutOf(from), layoutOf(to)];
    if (!source || !actual) return;
    const strides = source.strides.map((stride, axis) => times(stride, slice.strides[axis]));
    const offset = source.strides.reduce(
      (sum, stride, axis) => plus(sum, times(stride, slice.offsets[axis])),
      source.offset,
    );
    const matches = (axis: number, kept: number): boolean =>
      slice.sizes[axis] === sizesOf(to)[kept] && (to.shape[kept] === 1 || fits(strides[axis], actual.strides[kept]));
    const stridesFit = isReduction(
      [...from.shape.keys()],
      [...to.shape.keys()],
      matches,
      (axis) => slice.sizes[axis] === 1n,
    );
    if (!stridesFit || !fits(offset, actual.offset)) refuseLayout(op, to, { offset, strides });
  },
);

defineView(
  "memref.reinterpret_cast",
  "The allocation of a memref, with a new offset, sizes and strides.",
  {
    ...sliceSyntax,
    operands: { source: anyMemref, ...sliceOperands },
    format: `$source to offset: [custom(offsets)], sizes: [custom(sizes)], strides: [custom(strides)] ${FROM_TO}`,
  },
  (op, _, to, groups) => {
    const [offset] = verifyMixed(op, "static_offsets", groups.offsets, 1);
    const sizes = verifyMixed(op, "static_sizes", groups.sizes, to.shape.length);
    const strides = verifyMixed(op, "static_strides", groups.strides, to.shape.length);
    if (!sizesOf(to).every((size, axis) => fits(sizes[axis], size)))
      opError(op, `has sizes that do not fit ${spellType(to)}`);
    verifyLayout(op, to, { offset, strides });
  },
);

function verifyNoLayout(op: Operation, from: MemRefType, to: MemRefType): void {
  if (!hasIdentityLayout(from) || !hasIdentityLayout(to)) cannotTurn(op, from, to, "neither may have a layout");
}

const bytes = typeWhere(
  "a memref of i8 with rank 1",
  (type) => type.kind === "memref" && type.shape.length === 1 && type.element === i8,
);

defineView(
  "memref.view",
  "A buffer of bytes, from an offset on, as a memref of any type.",
  { operands: { source: bytes, shift: index, "sizes*": index }, format: `$source[$shift][$sizes] ${FROM_TO}` },
  (op, from, to, { sizes }) => {
    verifyNoLayout(op, from, to);
    verifyDynamicSizes(op, to, sizes);
  },
);

const shapeBuffer = typeWhere(
  "a memref of integers with rank 1",
  (type) => type.kind === "memref" && type.shape.length === 1 && isInteger(type.element),
);

defineView(
  "memref.reshape",
  "The same elements, in a shape that is read from another memref.",
  {
    operands: { source: anyMemref, shape: shapeBuffer },
    results: { result: anyMemref },
    format: "$source($shape) attr-dict : functional-type",
  },
  (op, from, to, { shape }) => {
    verifyNoLayout(op, from, to);
    if (to.shape && memrefOf(shape).shape[0] !== to.shape.length)
      opError(op, `needs a shape of length ${to.shape.length}`);
  },
);

defineView(
  "memref.transpose",
  "The same elements, with the axes in another order.",
  {
    operands: { source: rankedMemref },
    attributes: {
      permutation: {
        ...mapAttribute,
        parse: (parser) => ({ kind: "affineMap", map: parser.affineMap() }),
        print: (attribute) => (attribute.kind === "affineMap" ? spellAffineMap(attribute.map) : ""),
      },
    },
    format: `$source $permutation ${FROM_TO}`,
  },
  (op, from, to) => {
    const axes = mapOf(op, "permutation").results.map((expr) => (expr.kind === "dim" ? expr.position : -1));
    if (!isPermutation(axes, from.shape.length)) opError(op, `needs a permutation of ${from.shape.length} axes`);
    if (
      !sameItems(
        axes.map((axis) => from.shape[axis]),
        to.shape,
      )
    )
      cannotTurn(op, from, to, "the permutation gives another shape");
    const source = layoutOf(from);
    verifyLayout(op, to, source && { offset: source.offset, strides: axes.map((axis) => source.strides[axis]) });
  },
);

/** Each axis of `collapsed` stands for a run of axes of `expanded`. */
function verifyReassociation(op: Operation, expanded: MemRefType, collapsed: MemRefType): void {
  const runs = op.attribute("reassociation", "array")?.elements.map(integerList) ?? [];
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

defineView(
  "memref.collapse_shape",
  "The same elements, with neighboring axes merged.",
  { operands: { source: rankedMemref }, attributes: { reassociation }, format: `$source $reassociation ${FROM_INTO}` },
  (op, from, to) => verifyReassociation(op, from, to),
);

defineView(
  "memref.expand_shape",
  "The same elements, with axes split into several.",
  {
    operands: { source: rankedMemref, "sizes*": index },
    attributes: { reassociation, static_output_shape: integersAttribute() },
    format: `$source $reassociation output_shape [custom(sizes)] ${FROM_INTO}`,
    custom: { sizes: mixedPiece("static_output_shape", "sizes") },
  },
  (op, from, to, groups) => {
    verifyReassociation(op, to, from);
    const sizes = verifyMixed(op, "static_output_shape", groups.sizes, to.shape.length);
    if (!sizesOf(to).every((size, axis) => agree(size, sizes[axis])))
      opError(op, `has sizes that do not fit ${spellType(to)}`);
  },
);
