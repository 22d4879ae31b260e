/**
 * A memref as SSA values.
 *
 * Where it is passed on, it is a list of parts: the address of its first element, then the sizes, strides and offset
 * that its type leaves open. An unranked memref has its rank too, and as many sizes and strides as the module's highest
 * rank; those past its own rank are 1 and 0, so they reach no further element.
 */

import { CoreBuilder } from "../../../dialects/core-builder.js";
import { layoutOf, rowMajorEntries } from "../../../dialects/memref/layout.js";
import { required } from "../../../ir/diagnostics.js";
import { range } from "../../../ir/lists.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { DYNAMIC, i64, ptr, type Type } from "../../../ir/types.js";
import { type DataLayout, dataLayoutOf } from "../../../targets/data-layout.js";
import { type Extent, ExtentMath } from "../extents.js";
import { Runtime } from "../runtime.js";
import { type AnyMemRef, isLowerable, storedElement } from "./layout.js";

/** Sizes, strides and the offset count elements. */
export interface Descriptor {
  readonly type: AnyMemRef;
  /** Of the first element: the offset is applied already. */
  readonly address: Value;
  readonly offset: Extent;
  readonly rank: Extent;
  readonly sizes: readonly Extent[];
  readonly strides: readonly Extent[];
}

/** Signatures leave the offset out, unless the program can observe it. */
export type Convention = "with offset" | "without offset";

/** For each result, a descriptor if it is a memref. Undefined, with nothing built, leaves the op as it is. */
export type MemrefRewrite = (op: Operation, math: ExtentMath, memrefs: Memrefs) => Lowered | undefined;
export type Lowered = readonly (Value | Descriptor)[];
export type MemrefRewrites = ByOp<MemrefRewrite>;

/** Only an address that is surely within the buffer may be `inbounds`. */
export function advance(math: ExtentMath, address: Value, element: Type, count: Extent, inbounds = true): Value {
  return count === 0n ? address : math.builder.gep(address, element, [math.value(count)], { inbounds });
}

export function elementAddress(math: ExtentMath, memref: Descriptor, subscripts: readonly Extent[], inbounds = true) {
  const known = subscripts.map((subscript) => math.of(subscript));
  return advance(math, memref.address, storedElement(memref.type), math.dot(known, memref.strides), inbounds);
}

/** The start of the buffer. */
export function baseAddress(math: ExtentMath, memref: Descriptor): Value {
  return advance(math, memref.address, storedElement(memref.type), math.sub(0n, memref.offset));
}

/** The lowering of one module: the descriptor of each memref value that has been reached. */
export class Memrefs {
  readonly runtime: Runtime;
  readonly dataLayout: DataLayout;
  private readonly descriptors = new Map<Value, Descriptor>();

  constructor(
    module: Operation,
    private readonly highestRank: number,
  ) {
    this.runtime = new Runtime(module);
    this.dataLayout = dataLayoutOf(module);
  }

  elementBytes(type: AnyMemRef): bigint {
    return BigInt(this.dataLayout.sizeOf(storedElement(type)));
  }

  /** A memref that comes from an op without a lowering is taken apart by an unrealized cast. */
  of(math: ExtentMath, memref: Value): Descriptor {
    const known = this.descriptors.get(memref);
    if (known) return known;
    const type = memref.type as AnyMemRef;
    const state = { operands: [memref], resultTypes: this.partTypes(type, "with offset") };
    return this.fromParts(math, type, math.builder.create("builtin.unrealized_conversion_cast", state).results);
  }

  /** A value of the memref's old type, for its users until their turn comes. */
  standIn(builder: CoreBuilder, descriptor: Descriptor): Value {
    const value = builder.value("builtin.unrealized_conversion_cast", [], descriptor.type);
    this.descriptors.set(value, descriptor);
    return value;
  }

  /** Erases the stand-ins. One that an op without a lowering still uses becomes a cast of its parts. */
  finish(): void {
    for (const [value, descriptor] of this.descriptors) {
      const cast = required(value.op, "stand-in");
      descriptor.address.name ??= value.name;
      if (value.isUsed) cast.setOperands(this.toParts(new ExtentMath(CoreBuilder.before(cast)), descriptor));
      else cast.erase();
    }
  }

  /** The descriptor as one of `type`, taking from the type what it fixes. */
  viewAs(type: Type, view: Omit<Descriptor, "type" | "rank">): Descriptor {
    const memref = type as AnyMemRef;
    const { address } = view;
    if (memref.kind === "unrankedMemref") {
      const sizes = range(this.highestRank).map((dim) => view.sizes[dim] ?? 1n);
      const strides = range(this.highestRank).map((dim) => view.strides[dim] ?? 0n);
      return { type: memref, address, offset: view.offset, rank: BigInt(view.sizes.length), sizes, strides };
    }
    const layout = required(layoutOf(memref), "layout");
    const sizes = memref.shape.map((size, dim) => (size === DYNAMIC ? view.sizes[dim] : BigInt(size)));
    const fixed = layout.strides ?? rowMajorEntries(memref.shape);
    const strides = fixed.map((stride, dim) => stride ?? view.strides[dim]);
    return { type: memref, address, offset: layout.offset ?? view.offset, rank: BigInt(sizes.length), sizes, strides };
  }

  /** The descriptor of a row-major memref. */
  contiguous(math: ExtentMath, type: Type, address: Value, sizes: readonly Extent[]): Descriptor {
    return this.viewAs(type, { address, offset: 0n, sizes, strides: math.rowMajorStrides(sizes) });
  }

  /** Which entries of a descriptor its type leaves open. */
  private openEntries(type: AnyMemRef, convention: Convention) {
    if (type.kind === "unrankedMemref") {
      return { sizes: range(this.highestRank), strides: range(this.highestRank), hasOffset: true, hasRank: true };
    }
    const { strides, offset } = required(layoutOf(type), "layout");
    const dims = range(type.shape.length);
    return {
      sizes: dims.filter((dim) => type.shape[dim] === DYNAMIC),
      strides: dims.filter((dim) => strides?.[dim] === null),
      hasOffset: offset === null && convention === "with offset",
      hasRank: false,
    };
  }

  /** Any other type is its own only part. */
  partTypes(type: Type, convention: Convention): Type[] {
    if (!isLowerable(type)) return [type];
    const { sizes, strides, hasOffset, hasRank } = this.openEntries(type, convention);
    return [ptr, ...Array(sizes.length + strides.length + Number(hasOffset) + Number(hasRank)).fill(i64)];
  }

  toParts(math: ExtentMath, memref: Descriptor, convention: Convention = "with offset"): Value[] {
    const open = this.openEntries(memref.type, convention);
    const extents = [
      ...open.sizes.map((dim) => memref.sizes[dim]),
      ...open.strides.map((dim) => memref.strides[dim]),
      ...(open.hasOffset ? [memref.offset] : []),
      ...(open.hasRank ? [memref.rank] : []),
    ];
    return [memref.address, ...extents.map((extent) => math.value(extent))];
  }

  fromParts(math: ExtentMath, type: AnyMemRef, parts: readonly Value[]): Descriptor {
    const [address, ...extents] = parts;
    const take = (): Extent => extents.shift() ?? 0n;
    if (type.kind === "unrankedMemref") {
      const [sizes, strides] = [range(this.highestRank).map(take), range(this.highestRank).map(take)];
      return { type, address, sizes, strides, offset: take(), rank: take() };
    }
    const layout = required(layoutOf(type), "layout");
    const sizes = type.shape.map((size) => (size === DYNAMIC ? take() : BigInt(size)));
    const strides = layout.strides?.map((stride) => stride ?? take()) ?? math.rowMajorStrides(sizes);
    return { type, address, sizes, strides, offset: layout.offset ?? take(), rank: BigInt(sizes.length) };
  }
}
