/** Linkage, and the attributes of functions and calls. */

import { type Attribute, arrayAttr, stringAttr, textOf } from "../../ir/attributes.js";
import type { Effect } from "../../ir/definition.js";
import type { AttributeName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { argumentAttribute, calleeName, hasBody, signatureOf, symbolName } from "../../ir/symbols.js";
import { isVariadic, type Type } from "../../ir/types.js";
import { isPointerLike } from "./checks.js";
import { isKept } from "./kept.js";

/** On a function or call: its attributes as LLVM spells them, such as `nounwind` and `memory(argmem: read)`. */
export const FUNCTION_ATTRIBUTES = "lanebook.attributes";
/** On a call: the cases of `CallEffect` that its own attributes and its callee's leave. Without it, all. */
export const CALL_EFFECTS = "lanebook.effects";

export type CallEffect = "read" | "write" | "read-arguments" | "write-arguments" | "other";

export function stringsAttr(texts: readonly string[]): Attribute {
  return arrayAttr(texts.map(stringAttr));
}

export function stringsOf(op: Operation, name: AttributeName): string[] {
  const elements = op.elements(name);
  return elements.flatMap((element) => (element.kind === "string" ? [textOf(element)] : []));
}

/** The case of an attribute like `#llvm.linkage<internal>`. */
export function caseOf(op: Operation, name: AttributeName): string | undefined {
  const attribute = op.attributes.get(name);
  return attribute?.kind === "opaque" ? /<\s*"?(\w+)/.exec(attribute.text)?.[1] : op.cases(name)[0];
}

// biome-ignore format: a list of words
export const linkages = [
  "private", "internal", "available_externally", "linkonce", "weak", "common", "appending", "extern_weak",
  "linkonce_odr", "weak_odr", "external",
];

export function linkageOf(symbol: Operation): string {
  const isPrivate = (symbol.text("sym_visibility") ?? "public") !== "public";
  const isDeclaration = symbol.has("function") && !hasBody(symbol);
  return caseOf(symbol, "linkage") ?? (isPrivate && !isDeclaration ? "internal" : "external");
}

/** Whether code outside the module may name this function or global, of any dialect. */
export function isExternallyVisible(symbol: Operation): boolean {
  const isPublic = (symbol.text("sym_visibility") ?? "public") === "public";
  return isPublic && !["private", "internal"].includes(linkageOf(symbol));
}

/** The type of which the callee gets its own copy, when the parameter is `byval`. */
export function byValueType(fnOrCall: Operation, position: number): Type | undefined {
  const attribute = argumentAttribute(fnOrCall, position, "llvm.byval");
  return attribute?.kind === "type" ? attribute.type : undefined;
}

const interposable = ["weak", "linkonce", "extern_weak", "common"];
const inliningBarriers = ["noinline", "optnone", "naked", "returns_twice", "strictfp", "presplitcoroutine"];
const copiedParameters = ["llvm.byval", "llvm.inalloca", "llvm.preallocated"];

function forbidsInlining(op: Operation): boolean {
  const isMarked = stringsOf(op, FUNCTION_ATTRIBUTES).some((name) => inliningBarriers.includes(name));
  return isMarked || op.attributes.has("no_inline");
}

/** Tied to the frame of the function that it is in. */
function needsOwnFrame(op: Operation): boolean {
  if (isKept(op)) return op.has("terminator") || op.text("opcode") === "va_arg";
  if (op.name === "llvm.alloca") return op.operands[0].op?.name !== "arith.constant";
  if (op.name !== "llvm.call") return false;
  const isFrameIntrinsic = /^llvm\.(localescape|returnaddress|frameaddress|va_start)/.test(calleeName(op) ?? "");
  return isFrameIntrinsic || caseOf(op, "TailCallKind") === "musttail" || /setjmp/.test(calleeName(op) ?? "");
}

/** Whether a copy of the body of `callee` may stand for `call`. */
export function mayInline(call: Operation, callee: Operation): boolean {
  const signature = signatureOf(callee);
  if (!hasBody(callee) || isVariadic(signature)) return false;
  if (forbidsInlining(call) || forbidsInlining(callee) || interposable.includes(linkageOf(callee))) return false;
  const isCopied = (_: Type, position: number): boolean =>
    copiedParameters.some((name) => argumentAttribute(callee, position, name));
  return !signature.inputs.some(isCopied) && !callee.nested().some(needsOwnFrame);
}

/** An indirect call has the function's address as its first operand. */
export function callArguments(call: Operation): readonly Value[] {
  return calleeName(call) === undefined ? call.operands.slice(1) : call.operands;
}

export function callEffects(call: Operation): Effect[] {
  const names = call.attributes.has(CALL_EFFECTS) ? stringsOf(call, CALL_EFFECTS) : ["read", "write", "other"];
  return names.flatMap((name): Effect[] => {
    if (name === "read" || name === "write") return [{ kind: name }];
    if (name !== "read-arguments" && name !== "write-arguments") return [{ kind: "other" }];
    const kind = name === "read-arguments" ? "read" : "write";
    const pointers = callArguments(call).filter((argument) => isPointerLike(argument.type));
    return pointers.map((on) => (on.type.kind === "pointer" ? { kind, on } : { kind }));
  });
}

/** On a function of C++ or Rust: its symbol, demangled. */
export const SOURCE_NAME = "lanebook.source_name";

export function demangledName(fn: Operation): string {
  return fn.text(SOURCE_NAME) ?? symbolName(fn);
}
