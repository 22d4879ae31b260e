/** When a load cannot fault in any iteration, so that it may run where the input did not run it. */

import { constantInteger, gepParts } from "../dialects/accessors.js";
import { lookUpSymbol } from "../dialects/declaration/symbol-lookup.js";
import { linkageOf } from "../dialects/llvm/functions.js";
import { effectsOf } from "../ir/effects.js";
import type { Operation, Value } from "../ir/operation.js";
import { argumentAttribute } from "../ir/symbols.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { extentOf, type LoopAccess } from "./accesses.js";
import { memoryAccess } from "./alias.js";
import { globalName, parameterOwner } from "./objects.js";
import { Polynomial } from "./polynomial.js";
import type { ScalarEvolution } from "./scalar-evolution.js";

function parameterNumber(parameter: Value, name: string): bigint | undefined {
  const fn = parameterOwner(parameter);
  const attribute = fn && argumentAttribute(fn, parameter.index, name);
  return attribute?.kind === "integer" ? attribute.value : undefined;
}

/** How many bytes from the pointer on are known to be readable, where that is a constant. */
export function knownSize(pointer: Value): bigint | undefined {
  const { op } = pointer;
  if (!op) return parameterNumber(pointer, "llvm.dereferenceable");
  const name = globalName(pointer);
  const global = name === undefined ? undefined : lookUpSymbol(op, name);
  if (global && linkageOf(global) === "extern_weak") return undefined;
  const isSlot = op.name === "llvm.alloca";
  const type = (isSlot ? op.attribute("elem_type", "type") : global?.attribute("global_type", "type"))?.type;
  const count = isSlot ? constantInteger(op.operands[0]) : 1n;
  const layout = dataLayoutOf(op);
  return type && count && layout.isSized(type) ? BigInt(layout.sizeOf(type)) * count : undefined;
}

function readableBytes(pointer: Value, evolution: ScalarEvolution): Polynomial | undefined {
  const size = knownSize(pointer);
  if (size !== undefined) return Polynomial.of(size);
  const count = pointer.block.args[Number(parameterNumber(pointer, "lanebook.count_argument"))];
  return count && evolution.modular(count).value.scaled(parameterNumber(pointer, "lanebook.element_size") ?? 0n);
}

export function isAlwaysReadable(access: LoopAccess, loop: Operation, evolution: ScalarEvolution): boolean {
  const size = readableBytes(access.base, evolution);
  const extent = extentOf(access, loop, (counted) => evolution.lastIteration(counted));
  if (!size || !extent) return false;
  return (extent.low.constant ?? -1n) >= 0n && (size.minus(extent.high).constant ?? -1n) >= 0n;
}

/** How far back from a loop to look for accesses, and the least that such an access must prove to be of use. */
const MAX_LOOKBACK = 200;
const MIN_USEFUL_BYTES = 256n;

export function isReachedInBounds(pointer: Value, base: Value): boolean {
  let value = pointer;
  while (value !== base && value.op?.name === "llvm.getelementptr" && gepParts(value.op).inbounds)
    value = value.op.operands[0];
  return value === base;
}

/** The ops that have run when `loop` starts, nearest first, back to one that may free memory. */
function opsBefore(loop: Operation): Operation[] {
  const mayFree = (op: Operation): boolean =>
    effectsOf(op).some(({ kind, on }) => kind === "free" || (kind !== "read" && !on));
  const ops: Operation[] = [];
  for (let op: Operation | undefined = loop; op && !op.has("function") && ops.length < MAX_LOOKBACK; ) {
    const earlier: Operation | undefined = op.previous ?? op.parentOp;
    // An enclosing loop may free in one iteration what it read in front of the first.
    const runsBetween = op.previous !== undefined || earlier?.has("loop");
    if (!earlier || (runsBetween && mayFree(earlier))) break;
    if (op.previous) ops.push(earlier);
    op = earlier;
  }
  return ops;
}

/**
 * Sizes in bytes, each known to be readable from `base` on while the loop runs. Besides the size of the object, an
 * earlier access through `inbounds` arithmetic shows that everything from the base up to it is one object.
 */
export function readableSizes(base: Value, loop: Operation, evolution: ScalarEvolution): Polynomial[] {
  const size = readableBytes(base, evolution);
  if (size) return [size];
  return opsBefore(loop).flatMap((op) => {
    const access = memoryAccess(op);
    if (access?.size === undefined || !isReachedInBounds(access.address, base)) return [];
    const address = evolution.address(access.address);
    const reach = address.value.plus(access.size);
    return address.base === base && (reach.constant ?? MIN_USEFUL_BYTES) >= MIN_USEFUL_BYTES ? [reach] : [];
  });
}
