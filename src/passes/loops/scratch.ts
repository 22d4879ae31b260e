/** The buffers on the stack that the transforms of nests work in. */

import { LINE_BYTES } from "../../analysis/accesses.js";
import { libraryFunctionOf } from "../../analysis/library-calls.js";
import { constantInteger } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { lookUpSymbol } from "../../dialects/declaration/symbol-lookup.js";
import { integerAttr, typeAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { changesAnything } from "../../ir/effects.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, enclosingFunction, hasBody, symbolName } from "../../ir/symbols.js";
import { i64, laneWidth, ptr, type Type } from "../../ir/types.js";

export interface Scratch {
  readonly address: Value;
  readonly type: Type;
}

const CALLS_NOTHING = new Set<string | undefined>(["malloc", "calloc", "aligned_alloc", "free", "printf", "puts"]);
/** No two nests with buffers run at once, so those of one function share them. */
const scratchSlots = new WeakSet<Operation>();

const functionOf = (nest: Operation): Operation => required(enclosingFunction(nest), "function");

export const bytesOf = ({ type }: { readonly type: Type }): number => laneWidth(type) / 8;

export const fitsBuffer = ({ type }: Value): boolean =>
  (type.kind === "float" || type.kind === "integer") && [8, 16, 32, 64].includes(laneWidth(type));

/** Each level of a recursion would have buffers of its own on the stack. Code that we do not see may call anything but `main`. */
export function mayRecurse(nest: Operation): boolean {
  const fn = functionOf(nest);
  const targetsOf = (call: Operation): Operation[] => {
    const name = calleeName(call) ?? "";
    const callee = lookUpSymbol(call, name);
    if (callee && hasBody(callee)) return [callee];
    const isKnown =
      name.startsWith("llvm.") || CALLS_NOTHING.has(libraryFunctionOf(call, callee)) || !changesAnything(call);
    return isKnown || symbolName(fn) === "main" ? [] : [fn];
  };
  const calleesOf = (caller: Operation): Operation[] =>
    caller
      .nested()
      .filter((op) => op.is("llvm.call", "func.call", "func.call_indirect"))
      .flatMap(targetsOf);
  return reachable(calleesOf(fn), calleesOf).has(fn);
}

export const hasScratch = (fn: Operation): boolean => fn.nested().some((op) => scratchSlots.has(op));

/** Each call of the result gives the nest another buffer of `count` elements, in its function's frame. */
export function scratchFor(nest: Operation): (name: string, type: Type, count: number) => Scratch {
  const frame = CoreBuilder.atStart(functionOf(nest).body, nest);
  const free = new Set(frame.block.ops().filter((op) => scratchSlots.has(op)));
  return (name, type, count) => {
    const fits = (slot: Operation): boolean =>
      slot.required("elem_type", "type").type === type && constantInteger(slot.operands[0]) === BigInt(count);
    const attributes = { elem_type: typeAttr(type), alignment: integerAttr(LINE_BYTES) };
    const create = (): Operation =>
      frame.create("llvm.alloca", { operands: [frame.constant(count, i64)], resultTypes: [ptr], attributes });
    const slot = [...free].find(fits) ?? create();
    free.delete(slot);
    scratchSlots.add(slot);
    slot.result.name = name;
    return { address: slot.result, type };
  };
}
