/** When a callee's name says what a call does: only where the name can mean nothing but the C library's function. */
import { FUNCTION_ATTRIBUTES, stringsOf } from "../dialects/llvm/functions.js";
import { isDefinition, isWeakReference, libraryName } from "../dialects/llvm/linking.js";
import type { Operation } from "../ir/operation.js";
import { enclosingFunction, symbolName } from "../ir/symbols.js";

/** The library's name for `callee`, unless the module defines it or `-fno-builtin` covers the call. Types are not checked. */
export function libraryFunctionOf(call: Operation, callee: Operation | undefined): string | undefined {
  if (!callee?.has("function") || isDefinition(callee) || isWeakReference(callee)) return undefined;
  const name = libraryName(symbolName(callee));
  if (stringsOf(call, FUNCTION_ATTRIBUTES).includes("builtin")) return name;
  const caller = enclosingFunction(call);
  const ofCaller = caller ? stringsOf(caller, FUNCTION_ATTRIBUTES) : [];
  const isOptedOut =
    [call, callee].some((op) => stringsOf(op, FUNCTION_ATTRIBUTES).includes("nobuiltin")) ||
    ofCaller.some((attribute) => attribute === '"no-builtins"' || attribute === `"no-builtin-${name}"`);
  return isOptedOut ? undefined : name;
}
