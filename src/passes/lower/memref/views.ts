/** The ops that make one descriptor from another, or read from it. None touches the elements. */

import { mixedEntries } from "../../../dialects/declaration/mixed-lists.js";
import { layoutOf } from "../../../dialects/memref/layout.js";
import { numbersIn } from "../../../ir/attributes.js";
import { required } from "../../../ir/diagnostics.js";
import { range } from "../../../ir/lists.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { DYNAMIC, i8, i64, index, type MemRefType } from "../../../ir/types.js";
import { type Extent, ExtentMath } from "../extents.js";
import { trap } from "../runtime.js";
import { sizesOf } from "./buffers.js";
import {
  advance,
  baseAddress,
  type Descriptor,
  elementAddress,
  type MemrefRewrite,
  type MemrefRewrites,
  type Memrefs,
} from "./descriptor.js";
import { storedElement, storedLane } from "./layout.js";

/** `source` is the descriptor of the first operand. */
type View = (op: Operation, math: ExtentMath, source: Descriptor, memrefs: Memrefs) => ReturnType<MemrefRewrite>;

const resultType = (op: Operation): MemRefType => op.result.type as MemRefType;

const asIndex = ({ builder }: ExtentMath, extent: Extent): Value => new ExtentMath(builder, index).value(extent);

function offsetsSizesStrides(op: Operation, math: ExtentMath): Extent[][] {
  const dynamics = op.segments().slice(1);
  return (["static_offsets", "static_sizes", "static_strides"] as const).map((name, at) =>
    mixedEntries(op, name, dynamics[at]).map((extent) => math.of(extent)),
  );
}

/** The dimensions that a subview keeps. Only those of size 1 may go, and where there is a choice the strides decide. */
function keptDimensions(op: Operation, strides: readonly Extent[]): number[] {
  const sizes = op.integers("static_sizes").map((size) => (size < 0n ? DYNAMIC : Number(size)));
  const { shape } = resultType(op);
  const wanted = layoutOf(resultType(op))?.strides;
  const search = (dim: number, kept: number[], byStride: boolean): number[] | undefined => {
    if (dim === sizes.length) return kept.length === shape.length ? kept : undefined;
    const stride = wanted?.[kept.length];
    const strideFits = !byStride || typeof stride !== "bigint" || stride === strides[dim];
    const fits = sizes[dim] === shape[kept.length] && strideFits;
    const keeping = fits ? search(dim + 1, [...kept, dim], byStride) : undefined;
    return keeping ?? (sizes[dim] === 1 ? search(dim + 1, kept, byStride) : undefined);
  };
  return required(search(0, [], true) ?? search(0, [], false), "dimensions of a subview");
}

const subview: View = (op, math, source, memrefs) => {
  const [offsets, sizes, steps] = offsetsSizesStrides(op, math);
  const shift = math.dot(offsets, source.strides);
  const strides = steps.map((step, dim) => math.mul(step, source.strides[dim]));
  const kept = keptDimensions(op, strides);
  // An empty view may start outside the buffer.
  const mayBeEmpty = sizes.some((size) => typeof size !== "bigint" || size === 0n);
  const view = {
    address: advance(math, source.address, storedElement(source.type), shift, !mayBeEmpty),
    offset: math.add(source.offset, shift),
    sizes: kept.map((dim) => sizes[dim]),
    strides: kept.map((dim) => strides[dim]),
  };
  return [memrefs.viewAs(op.result.type, view)];
};

const reinterpretCast: View = (op, math, source, memrefs) => {
  const [[offset], sizes, strides] = offsetsSizesStrides(op, math);
  const address = advance(math, source.address, storedElement(source.type), math.sub(offset, source.offset), false);
  return [memrefs.viewAs(op.result.type, { address, offset, sizes, strides })];
};

const cast: View = (op, _, source, memrefs) => {
  const view = memrefs.viewAs(op.result.type, source);
  return [view.type.kind === "unrankedMemref" ? { ...view, rank: source.rank } : view];
};

const reassociation = (op: Operation): number[][] => op.elements("reassociation").map(numbersIn);

const collapseShape: View = (op, math, source, memrefs) => {
  const groups = reassociation(op);
  const sizes = groups.map((dims) => math.product(dims.map((dim) => source.sizes[dim])));
  // The stride of a dimension of size 1 means nothing, so the innermost longer one counts.
  const innermostStride = (outer: Extent, dim: number): Extent => {
    const [size, stride] = [source.sizes[dim], source.strides[dim]];
    if (typeof size === "bigint") return size === 1n ? outer : stride;
    return math.select(math.compare("eq", size, 1n), outer, stride);
  };
  const strides = layoutOf(resultType(op))?.strides
    ? groups.map(([first, ...rest]) => rest.reduce(innermostStride, source.strides[first]))
    : math.rowMajorStrides(sizes);
  return [memrefs.viewAs(op.result.type, { ...source, sizes, strides })];
};

const expandShape: View = (op, math, source, memrefs) => {
  const sizes = mixedEntries(op, "static_output_shape", op.operands.slice(1)).map((size) => math.of(size));
  const strides = reassociation(op).flatMap((dims, group) => {
    const groupSizes = dims.map((dim) => sizes[dim]);
    return math.rowMajorStrides(groupSizes, source.strides[group]);
  });
  return [memrefs.viewAs(op.result.type, { ...source, sizes, strides: sizes.map((_, dim) => strides[dim] ?? 1n) })];
};

const transpose: View = (op, _, source, memrefs) => {
  const { results } = op.required("permutation", "affineMap").map;
  const order = results.map((expr) => ("position" in expr ? expr.position : 0));
  const [sizes, strides] = [source.sizes, source.strides].map((extents) => order.map((dim) => extents[dim]));
  return [memrefs.viewAs(op.result.type, { ...source, sizes, strides })];
};

const reshape: View = (op, math, source, memrefs) => {
  const shape = memrefs.of(math, op.operands[1]);
  const { type } = op.result;
  const read = (place: ExtentMath, dim: number): Value =>
    place.value(place.builder.load(storedLane(shape.type), elementAddress(place, shape, [BigInt(dim)])));
  if (type.kind === "memref") {
    const sizes = type.shape.map((size, dim) => (size === DYNAMIC ? read(math, dim) : BigInt(size)));
    return [memrefs.contiguous(math, type, source.address, sizes)];
  }
  const [rank] = shape.sizes;
  const { length } = memrefs.contiguous(math, type, source.address, []).sizes;
  math.when(math.compare("sgt", rank, BigInt(length)), ({ builder }) => trap(builder, `a rank above ${length}`));
  const readIfPresent = (dim: number): Value =>
    math.builder.ifThen(
      math.compare("slt", BigInt(dim), rank),
      (inner) => [read(new ExtentMath(inner), dim)],
      (inner) => [inner.constant(1, i64)],
    ).result;
  return [{ ...memrefs.contiguous(math, type, source.address, range(length).map(readIfPresent)), rank }];
};

const byteView: View = (op, math, source, memrefs) => {
  const [, shift, ...dynamics] = op.operands;
  const address = advance(math, source.address, i8, math.of(shift));
  return [memrefs.contiguous(math, op.result.type, address, sizesOf(math, resultType(op), dynamics))];
};

const dim: View = (op, math, { sizes }) => {
  const which = math.of(op.operands[1]);
  if (typeof which === "bigint") return [asIndex(math, sizes[Number(which)] ?? math.builder.poison(i64))];
  const choose = (others: Extent, size: Extent, at: number): Extent =>
    math.select(math.compare("eq", which, BigInt(at)), size, others);
  return [asIndex(math, sizes.reduce(choose, 0n))];
};

const stridedMetadata: View = (op, math, source, memrefs) => [
  memrefs.contiguous(math, op.result.type, baseAddress(math, source), []),
  ...[source.offset, ...source.sizes, ...source.strides].map((extent) => asIndex(math, extent)),
];

const views: ByOp<View> = {
  "memref.subview": subview,
  "memref.reinterpret_cast": reinterpretCast,
  "memref.cast": cast,
  "memref.memory_space_cast": cast,
  "memref.assume_alignment": cast,
  "memref.distinct_objects": (op, math, _, memrefs) => op.operands.map((memref) => memrefs.of(math, memref)),
  "memref.collapse_shape": collapseShape,
  "memref.expand_shape": expandShape,
  "memref.transpose": transpose,
  "memref.reshape": reshape,
  "memref.view": byteView,
  "vector.type_cast": (op, math, source, memrefs) => [memrefs.contiguous(math, op.result.type, source.address, [])],
  "memref.dim": dim,
  "memref.rank": (_, math, source) => [asIndex(math, source.rank)],
  "memref.extract_strided_metadata": stridedMetadata,
  "memref.extract_aligned_pointer_as_index": (_, math, source) => [
    asIndex(math, math.builder.cast("llvm.ptrtoint", baseAddress(math, source), i64)),
  ],
};

export const viewRewrites: MemrefRewrites = Object.fromEntries(
  Object.entries(views).map(([name, view]): [string, MemrefRewrite] => [
    name,
    (op, math, memrefs) => view(op, math, memrefs.of(math, op.operands[0]), memrefs),
  ]),
);
