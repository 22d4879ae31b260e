/** Where memrefs come from and go: the heap, the stack and globals. */

import { CoreBuilder } from "../../../dialects/core-builder.js";
import { addressOf } from "../../../dialects/llvm/calls.js";
import { accessGroups } from "../../../dialects/loop-attributes.js";
import { layoutOf } from "../../../dialects/memref/layout.js";
import {
  type Attribute,
  boolAttr,
  denseAttr,
  integerAttr,
  numberAttr,
  retypedConstant,
  typeAttr,
  unitAttr,
} from "../../../ir/attributes.js";
import { required } from "../../../ir/diagnostics.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { enclosing, enclosingFunction } from "../../../ir/symbols.js";
import { arrayType, DYNAMIC, i8, type MemRefType, ptr, tensorType } from "../../../ir/types.js";
import { MUST_ALLOCATE } from "../check-allocations.js";
import { type Extent, ExtentMath } from "../extents.js";
import { inheritTags } from "../rewrite.js";
import { createGlobal } from "../runtime.js";
import {
  advance,
  baseAddress,
  type Descriptor,
  elementAddress,
  type MemrefRewrite,
  type MemrefRewrites,
  type Memrefs,
} from "./descriptor.js";
import { contiguousCount, isLowerable, lanesPerElement, storedElement, storedLane } from "./layout.js";

/** What `malloc` gives on every backend. */
const MALLOC_ALIGNMENT = 8;

export function sizesOf(math: ExtentMath, type: MemRefType, dynamics: readonly Value[]): Extent[] {
  let taken = 0;
  return type.shape.map((size) => (size === DYNAMIC ? math.of(dynamics[taken++]) : BigInt(size)));
}

/** Bytes may be viewed as any other type, so they are aligned as the heap would align them. */
function alignmentOf(op: Operation, type: MemRefType): Attribute | undefined {
  return op.attributes.get("alignment") ?? (type.element === i8 ? integerAttr(MALLOC_ALIGNMENT) : undefined);
}

/** Gives the address of a new buffer of so many elements. */
type Allocator = (op: Operation, math: ExtentMath, memrefs: Memrefs, count: Extent) => Value;

const onHeap: Allocator = (op, math, memrefs, count) => {
  const type = op.result.type as MemRefType;
  const bytes = math.mul(count, memrefs.elementBytes(type));
  const alignment = BigInt(op.integer("alignment") ?? memrefs.dataLayout.alignmentOf(storedLane(type)));
  const allocate = (name: string, ...args: Extent[]): Value => {
    const operands = args.map((argument) => math.value(argument));
    const [address] = memrefs.runtime.call(math.builder, name, operands, [ptr]);
    address.op?.attributes.set(MUST_ALLOCATE, unitAttr);
    return address;
  };
  if (alignment <= MALLOC_ALIGNMENT) return allocate("malloc", bytes);
  const padded = math.add(bytes, alignment - 1n);
  const rounded = typeof padded === "bigint" ? padded & -alignment : math.apply("arith.andi", padded, -alignment);
  return allocate("aligned_alloc", alignment, rounded);
};

/** Whether one buffer can serve every time the op runs: it is only read and written, and under no loop's promise. */
function isShortLived(alloca: Operation): boolean {
  const isAccess = (user: Operation): boolean =>
    /^(memref|vector)\.(load|store|transfer_\w+)$/.test(user.name) && accessGroups(user).length === 0;
  const scope = enclosing(alloca, (op) => op.has("loop") || op.name === "memref.alloca_scope");
  return scope !== undefined && alloca.result.users().every(isAccess);
}

/** A short-lived buffer of a fixed size goes to the function's start, so that a loop does not fill the stack. */
const onStack: Allocator = (op, math, _, count) => {
  const entry = enclosingFunction(op)?.body;
  const moves = entry && typeof count === "bigint" && isShortLived(op);
  const place = moves ? new ExtentMath(CoreBuilder.atStart(entry, op)) : math;
  return place.builder.value("llvm.alloca", [place.value(count)], ptr, {
    elem_type: typeAttr(storedElement(op.result.type as MemRefType)),
    alignment: alignmentOf(op, op.result.type as MemRefType),
  });
};

function allocation(allocate: Allocator): MemrefRewrite {
  return (op, math, memrefs) => {
    const type = op.result.type as MemRefType;
    const { strides, offset } = required(layoutOf(type), "layout");
    if (offset === null || strides?.includes(null)) return undefined;
    const sizes = sizesOf(math, type, op.operands);
    if (!strides) return [memrefs.contiguous(math, type, allocate(op, math, memrefs, math.product(sizes)), sizes)];

    const known = strides.map((stride) => stride ?? 0n);
    const lasts = sizes.map((size) => math.apply("arith.maxsi", math.sub(size, 1n), 0n));
    const base = allocate(op, math, memrefs, math.add(math.dot(lasts, known), offset + 1n));
    const address = advance(math, base, storedElement(type), offset);
    return [memrefs.viewAs(type, { address, offset, sizes, strides: known })];
  };
}

function moveBytes(math: ExtentMath, source: Operation, to: Value, from: Value, bytes: Extent): void {
  const state = { operands: [to, from, math.value(bytes)], attributes: { isVolatile: boolAttr(false) } };
  inheritTags(source, math.builder.create("llvm.intr.memmove", state));
}

const realloc: MemrefRewrite = (op, math, memrefs) => {
  const old = memrefs.of(math, op.operands[0]);
  const sizes = sizesOf(math, op.result.type as MemRefType, op.operands.slice(1));
  const address = onHeap(op, math, memrefs, sizes[0]);
  const kept = math.apply("arith.minsi", sizes[0], old.sizes[0]);
  moveBytes(math, op, address, old.address, math.mul(kept, memrefs.elementBytes(old.type)));
  memrefs.runtime.call(math.builder, "free", [old.address]);
  return [memrefs.contiguous(math, op.result.type, address, sizes)];
};

function isContiguous({ type }: Descriptor): boolean {
  if (type.kind !== "memref") return false;
  const strides = layoutOf(type)?.strides;
  return !strides || contiguousCount(type) !== undefined || (strides.length === 1 && strides[0] === 1n);
}

const copy: MemrefRewrite = (op, math, memrefs) => {
  const [from, to] = op.operands.map((memref) => memrefs.of(math, memref));
  const { sizes } = from.type.kind === "memref" ? from : to;
  const bytes = memrefs.elementBytes(from.type);
  if (isContiguous(from) && isContiguous(to)) {
    moveBytes(math, op, to.address, from.address, math.mul(math.product(sizes), bytes));
    return [];
  }
  const copyFrom = (outer: ExtentMath, subscripts: readonly Value[]): void => {
    if (subscripts.length < sizes.length) {
      outer.repeat(sizes[subscripts.length], (inner, counter) => copyFrom(inner, [...subscripts, counter]));
      return;
    }
    const [source, target] = [from, to].map((memref) => elementAddress(outer, memref, subscripts));
    if (from.type.element.kind === "vector") moveBytes(outer, op, target, source, bytes);
    else outer.builder.store(outer.builder.load(storedLane(from.type), source), target);
  };
  copyFrom(math, []);
  return [];
};

/** The transfer is over at once, so there is nothing to wait for. One with a stride has no lowering. */
const dmaStart: MemrefRewrite = (op, math, memrefs) => {
  const rest = [...op.operands];
  const takeAccess = (): Value[] => rest.splice(0, 1 + (rest[0].type as MemRefType).shape.length);
  const [source, target, [count]] = [takeAccess(), takeAccess(), rest.splice(0, 1), takeAccess()];
  if (rest.length > 0) return undefined;
  const [from, to] = [source, target].map(([memref, ...at]) => elementAddress(math, memrefs.of(math, memref), at));
  moveBytes(math, op, to, from, math.mul(math.of(count), memrefs.elementBytes(source[0].type as MemRefType)));
  return [];
};

const getGlobal: MemrefRewrite = (op, math, memrefs) => {
  const { name } = op.required("name", "symbol");
  if (memrefs.runtime.symbols.get(name)?.name !== "llvm.mlir.global") return undefined;
  const type = op.result.type as MemRefType;
  return [memrefs.contiguous(math, type, addressOf(math.builder, name), type.shape.map(BigInt))];
};

/** A global becomes a flat array. One that is `uninitialized`, or private and without a value, starts as zeros. */
export function lowerGlobal(op: Operation, memrefs: Memrefs): void {
  const { type } = op.required("type", "type");
  const initial = op.attributes.get("initial_value");
  if (!isLowerable(type) || type.kind !== "memref" || type.layout || initial?.kind === "opaque") return;
  const lane = storedLane(type);
  if (lane.kind === "pointer") return;
  const count = (contiguousCount(type) ?? 0) * lanesPerElement(type);
  const flat = tensorType([count], lane);
  const isPrivate = op.text("sym_visibility") === "private";
  const zeros = initial || isPrivate ? denseAttr(flat, [numberAttr(0, lane)]) : undefined;
  const value = initial?.kind === "dense" ? retypedConstant(initial, flat) : zeros;
  const global = createGlobal(CoreBuilder.before(op), isPrivate, {
    sym_name: op.attributes.get("sym_name"),
    global_type: typeAttr(arrayType(count, lane)),
    value,
    constant: op.attributes.get("constant"),
    alignment: alignmentOf(op, type),
  });
  memrefs.runtime.symbols.set(required(op.text("sym_name"), "name"), global);
  op.erase();
}

export const bufferRewrites: MemrefRewrites = {
  "memref.alloc": allocation(onHeap),
  "memref.alloca": allocation(onStack),
  "memref.realloc": realloc,
  "memref.dealloc": (op, math, memrefs) =>
    memrefs.runtime.call(math.builder, "free", [baseAddress(math, memrefs.of(math, op.operands[0]))]),
  "memref.get_global": getGlobal,
  "memref.copy": copy,
  "memref.dma_start": dmaStart,
  "memref.dma_wait": () => [],
  "memref.prefetch": () => [],
};
