/**
 * Clang passes and returns `union { void *p; long n; }` as a pointer, whichever member it holds, and on wasm a pointer
 * has 32 bits. So such a function and its calls use an integer instead, which natively travels in the same register.
 *
 *   %v = load ptr, ptr %u; call @f(ptr %v)   =>   %v = load i64, ptr %u; call @f(i64 %v)
 *
 * Clang loads each such value right before it is passed and stores it right after, so only types change.
 */

import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { isExternallyVisible } from "../../dialects/llvm/functions.js";
import { typeAttr } from "../../ir/attributes.js";
import { type Operation, typesOf, type Value } from "../../ir/operation.js";
import { calleeName, definedFunctions, signatureOf, symbolName } from "../../ir/symbols.js";
import { integerType, isUnion, llvmFunctionType, structType, type Type } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";

function hasPointerInUnion(type: Type | undefined, isWithin = false): boolean {
  if (type?.kind === "array") return hasPointerInUnion(type.element, isWithin);
  if (type?.kind === "struct") return type.fields.some((field) => hasPointerInUnion(field, isWithin || isUnion(type)));
  return isWithin && type?.kind === "pointer";
}

const isLoadedForOneUse = (value: Value): boolean => value.op?.name === "llvm.load" && value.hasOneUse;

/** The value and the members that are taken from it, if they are all only stored. */
function storedParts(value: Value): Value[] | undefined {
  const parts = [value];
  for (const { op, index } of value.uses) {
    const members = op.name === "llvm.extractvalue" ? storedParts(op.result) : undefined;
    if (!members && (op.name !== "llvm.store" || index !== 0)) return undefined;
    parts.push(...(members ?? []));
  }
  return parts;
}

function retype(senders: readonly Value[], receivers: readonly Value[], fn: Operation): void {
  const received = receivers.map(storedParts);
  if (!senders.every(isLoadedForOneUse) || !received.every((parts) => parts !== undefined)) return;
  const asInteger = (type: Type): Type => {
    if (type.kind === "struct" && !type.name) return structType(type.fields.map(asInteger), type);
    return type.kind === "pointer" ? integerType(dataLayoutOf(fn).bitsOf(type)) : type;
  };
  for (const value of [...senders, ...received.flat()]) value.setType(asInteger(value.type));
}

/** Clang names the slot of the result `retval`, that of a parameter `x` after it, and the parts that arrive `x.coerce`. */
function retypeFunction(fn: Operation, slots: ReadonlySet<string | undefined>, calls: readonly Operation[]): void {
  for (const parameter of fn.body.args) {
    const [, slot] = /^(.*)\.coerce\d?$/.exec(parameter.name ?? "") ?? [];
    const passed = calls.map((call) => call.operands[parameter.index]);
    if (slot !== undefined && slots.has(slot)) retype(passed, [parameter], fn);
  }
  const returned = fn.nested().flatMap((op) => (op.name === "llvm.return" ? op.operands : []));
  const results = calls.flatMap((call) => call.results);
  if (slots.has("retval") && returned.length > 0) retype(returned, results, fn);
  const inputs = typesOf(fn.body.args);
  const outputs = returned.length > 0 ? [returned[0].type] : signatureOf(fn).results;
  fn.attributes.set("function_type", typeAttr(llvmFunctionType(inputs, outputs)));
}

/**
 * A function keeps its signature if some of its calls cannot be found: when its address is taken, or when it is visible
 * to a later cell, since the module is not the whole program.
 */
export function passUnionsAsIntegers(module: Operation, { isWhole }: { isWhole: boolean }): void {
  for (const fn of definedFunctions(module).filter((each) => isWhole || !isExternallyVisible(each))) {
    const unions = fn.body
      .ops()
      .filter((op) => op.name === "llvm.alloca" && hasPointerInUnion(op.attribute("elem_type", "type")?.type));
    const signature = signatureOf(fn);
    if (unions.length === 0 || (signature.kind !== "function" && signature.variadic)) continue;
    const name = symbolName(fn);
    const users = module.nested().filter((op) => !op.has("function") && referencedSymbols(op).has(name));
    const isPlainCall = (op: Operation): boolean =>
      calleeName(op) === name && op.operands.length === signature.inputs.length;
    if (users.length > 0 && users.every(isPlainCall))
      retypeFunction(fn, new Set(unions.map(({ result }) => result.name)), users);
  }
}
