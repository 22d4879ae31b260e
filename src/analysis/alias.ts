/**
 * Whether two accesses touch the same bytes, with each value as it is at one moment. For loops, see `dependences.ts`.
 *
 * In C, a store gives allocated memory its own type. So type tags say that a load does not read what a store of another
 * type left, but not that such a store misses what was loaded or stored before it. With `ip` and `fp` equal:
 *
 *   *ip = 1; *fp = 2; x = *fp;   is defined, and the stores keep their order
 *   x = *ip; *fp = 2;            is defined, and the load stays first
 *   *fp = 2; x = *ip;            is undefined, so the load may move up
 */

import { constantInteger } from "../dialects/accessors.js";
import { hasChangeableType, scopesAreApart, typePath, typesAreApart } from "../dialects/llvm/alias-tags.js";
import { isOrderedAccess } from "../dialects/llvm/memory-ops.js";
import { sameAttribute } from "../ir/attributes.js";
import { cachedUntilEdit } from "../ir/edit-count.js";
import { effectsOf, hasLastingEffect } from "../ir/effects.js";
import type { OpName } from "../ir/names.js";
import type { Operation, Value } from "../ir/operation.js";
import type { Type } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import {
  areDistinctObjects,
  escapes,
  hasDeclaredType,
  isLocalObject,
  isSameObject,
  underlyingObject,
} from "./objects.js";
import { evolutionOf } from "./scalar-evolution.js";

export interface MemoryAccess {
  /** A pointer, or a memref with its `subscripts`. */
  readonly address: Value;
  readonly subscripts: readonly Value[];
  readonly type: Type;
  /** In bytes, for an access through a pointer. */
  readonly size?: number;
  readonly writes: boolean;
}

const LOADS = new Set<OpName>(["llvm.load", "memref.load", "affine.load"]);
const STORES = new Set<OpName>(["llvm.store", "memref.store", "affine.store"]);

/** Describes a plain load or store. A volatile or atomic one is not plain. */
export function memoryAccess(op: Operation): MemoryAccess | undefined {
  const writes = STORES.has(op.name);
  if (!writes && !LOADS.has(op.name)) return undefined;
  if (isOrderedAccess(op)) return undefined;
  const address = op.operands[writes ? 1 : 0];
  const subscripts = op.operands.slice(writes ? 2 : 1);
  const { type } = writes ? op.operands[0] : op.result;
  const layout = dataLayoutOf(op);
  const size = address.type.kind === "pointer" && layout.isSized(type) ? layout.storeSizeOf(type) : undefined;
  return { address, subscripts, type, size, writes };
}

/** How many bytes `second` lies after `first`, if that is a constant. */
function constantDistance(first: Value, second: Value): bigint | undefined {
  if (first === second) return 0n;
  if (!isSameObject(underlyingObject(first), underlyingObject(second))) return undefined;
  const evolution = evolutionOf(undefined);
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

/** Whether the types of two plain accesses keep them apart in either order, since no store can change the type there. */
export function typesNeverMeet(first: Operation, second: Operation): boolean {
  if (!typesAreApart(first, second)) return false;
  if (!hasChangeableType(first)) return true;
  // Two objects of one struct type are taken to be the same or disjoint.
  const [outer, other] = [typePath(first)[0], typePath(second)[0]];
  if (outer.isStruct && outer.name === other.name) return true;
  return [first, second].some((op) => {
    const address = memoryAccess(op)?.address;
    return address !== undefined && hasDeclaredType(underlyingObject(address));
  });
}

type TypeRule = (first: Operation, second: Operation) => boolean;

function mayMeet(first: Operation, second: Operation, areApartByType: TypeRule): boolean {
  const [a, b] = [memoryAccess(first), memoryAccess(second)];
  if (!a || !b) return true;
  if (areDistinctObjects(a.address, b.address)) return false;
  if (a.size !== undefined && b.size !== undefined) {
    const distance = constantDistance(a.address, b.address);
    if (distance !== undefined) return distance < a.size && -distance < b.size;
  }
  return !differInSubscript(first, a, second, b) && !areApartByType(first, second) && !scopesAreApart(first, second);
}

/** True unless both ops are plain accesses that are known not to overlap. */
export function mayAlias(first: Operation, second: Operation): boolean {
  return mayMeet(first, second, typesNeverMeet);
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

const writersWithin = cachedUntilEdit((outer: Operation): Operation[] =>
  outer.nested().filter((op) => !op.has("recursiveEffects") && hasLastingEffect(op)),
);

function mayWrite(writer: Operation, access: Operation, areApartByType: TypeRule): boolean {
  const isContainer = writer.regions.length > 0 && writer.has("recursiveEffects");
  if (isContainer) return writersWithin(writer).some((op) => mayWrite(op, access, areApartByType));
  const plain = memoryAccess(writer);
  if (plain) return plain.writes && mayMeet(writer, access, areApartByType);

  const address = memoryAccess(access)?.address;
  return effectsOf(writer).some(({ kind, on }) => {
    if (kind === "read" || kind === "allocate") return false;
    if (!address) return true;
    if (on) return !areDistinctObjects(on, address);
    const object = underlyingObject(address);
    return !isLocalObject(object) || escapes(object);
  });
}

/** Whether `writer`, or an op within it, may change or free what a later load with the place and tags of `access` reads. */
export function mayClobber(writer: Operation, access: Operation): boolean {
  return mayWrite(writer, access, typesAreApart);
}

/** Whether `writer`, or an op within it, may change or free the bytes of `access`, whatever type it leaves them with. */
export function mayOverwrite(writer: Operation, access: Operation): boolean {
  return mayWrite(writer, access, typesNeverMeet);
}
