/** Whether two accesses touch the same bytes, with each value as it is at one moment. For loops, see `dependences.ts`. */
import { constantInteger } from "../dialects/accessors.js";
import { tagsProveNoAlias } from "../dialects/llvm/alias-tags.js";
import { sameAttribute } from "../ir/attributes.js";
import { effectsOf, ownEffects } from "../ir/effects.js";
import type { Operation, Value } from "../ir/operation.js";
import type { Type } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { areDistinctObjects, escapes, isLocalObject, isSameObject, underlyingObject } from "./objects.js";
import { ScalarEvolution } from "./scalar-evolution.js";

export interface MemoryAccess {
  /** A pointer, or a memref with its `subscripts`. */
  readonly address: Value;
  readonly subscripts: readonly Value[];
  readonly type: Type;
  /** In bytes, for an access through a pointer. */
  readonly size?: number;
  readonly writes: boolean;
}

const LOADS = new Set(["llvm.load", "memref.load", "affine.load"]);
const STORES = new Set(["llvm.store", "memref.store", "affine.store"]);

/** Describes a plain load or store. A volatile or atomic one is not plain. */
export function memoryAccess(op: Operation): MemoryAccess | undefined {
  const writes = STORES.has(op.name);
  if (!writes && !LOADS.has(op.name)) return undefined;
  if (ownEffects(op).some((effect) => effect.kind === "other")) return undefined;
  const [address, ...subscripts] = op.operands.slice(writes ? 1 : 0);
  const { type } = writes ? op.operands[0] : op.result;
  const layout = dataLayoutOf(op);
  const size = address.type.kind === "pointer" && layout.isSized(type) ? layout.storeSizeOf(type) : undefined;
  return { address, subscripts, type, size, writes };
}

/** How many bytes `second` lies after `first`, if that is a constant. */
function constantDistance(first: Value, second: Value): bigint | undefined {
  if (first === second) return 0n;
  if (!isSameObject(underlyingObject(first), underlyingObject(second))) return undefined;
  const evolution = new ScalarEvolution();
  const [a, b] = [evolution.address(first), evolution.address(second)];
  return isSameObject(a.base, b.base) ? b.value.minus(a.value).constant : undefined;
}

function differInSubscript(first: Operation, a: MemoryAccess, second: Operation, b: MemoryAccess): boolean {
  const isDense = a.address.type.kind === "memref" && !a.address.type.layout;
  if (a.address !== b.address || !isDense || first.attributes.has("map") || second.attributes.has("map")) return false;
  return a.subscripts.some((subscript, position) => {
    const [x, y] = [constantInteger(subscript), constantInteger(b.subscripts[position])];
    return x !== undefined && y !== undefined && x !== y;
  });
}

/** True unless both ops are plain accesses that are known not to overlap. */
export function mayAlias(first: Operation, second: Operation): boolean {
  const [a, b] = [memoryAccess(first), memoryAccess(second)];
  if (!a || !b) return true;
  if (areDistinctObjects(a.address, b.address)) return false;
  if (a.size !== undefined && b.size !== undefined) {
    const distance = constantDistance(a.address, b.address);
    if (distance !== undefined) return distance < a.size && -distance < b.size;
  }
  return !differInSubscript(first, a, second, b) && !tagsProveNoAlias(first, second);
}

/** Whether both ops are plain accesses of exactly the same bytes. Their types may still differ. */
export function mustAlias(first: Operation, second: Operation): boolean {
  const [a, b] = [memoryAccess(first), memoryAccess(second)];
  if (!a || !b) return false;
  if (a.size !== undefined) return a.size === b.size && constantDistance(a.address, b.address) === 0n;
  return (
    a.address === b.address &&
    a.type === b.type &&
    a.subscripts.length === b.subscripts.length &&
    a.subscripts.every((subscript, position) => subscript === b.subscripts[position]) &&
    sameAttribute(first.attributes.get("map"), second.attributes.get("map"))
  );
}

/** Whether `writer`, or an op within it, may change or free what the plain access `access` touches. */
export function mayClobber(writer: Operation, access: Operation): boolean {
  if (writer.regions.length > 0 && writer.has("recursiveEffects")) {
    return writer.nested().some((op) => !op.has("recursiveEffects") && mayClobber(op, access));
  }
  const plain = memoryAccess(writer);
  if (plain) return plain.writes && mayAlias(writer, access);

  const address = memoryAccess(access)?.address;
  return effectsOf(writer).some(({ kind, on }) => {
    if (kind === "read" || kind === "allocate") return false;
    if (!address) return true;
    if (on) return !areDistinctObjects(on, address);
    const object = underlyingObject(address);
    return !isLocalObject(object) || escapes(object);
  });
}
