/**
 * How a verdict speaks of values, accesses and ops: as the author of the source would. IR has its own names, `%x` and
 * `arith.addi`. For C they are variables and expressions, and a name that only clang made up is never shown.
 */

import { instructionName, isKept } from "../dialects/llvm/kept.js";
import { sourceLine } from "../ir/location.js";
import type { ByOp } from "../ir/names.js";
import type { Operation, Value } from "../ir/operation.js";
import { calleeName, enclosingFunction } from "../ir/symbols.js";
import { globalName, parameterOwner, underlyingObject } from "./objects.js";

const C_OPS: ByOp<string> = {
  "llvm.intr.memcpy": "a memcpy or a struct assignment",
  "llvm.intr.memmove": "memmove",
  "llvm.intr.memset": "a memset or the zeroing of an array or a struct",
  "llvm.alloca": "an array of variable length",
  "llvm.intr.trap": "a trap",
  "scf.for": "an inner loop",
  "scf.while": "an inner loop",
  "arith.divsi": "a division",
  "arith.divui": "a division",
  "arith.remsi": "a remainder",
  "arith.remui": "a remainder",
};

/** By opcode. */
const KEPT_C_OPS: Record<string, string | undefined> = {
  atomicrmw: "an atomic update",
  cmpxchg: "an atomic update",
  fence: "a fence",
  va_arg: "va_arg",
  "inline assembly": "inline assembly",
  indirectbr: "a computed goto",
  callbr: "asm goto",
  invoke: "a call that may throw",
};

export function isFromC(op: Operation | undefined): boolean {
  return (op?.location.language ?? (op && enclosingFunction(op)?.location.language)) !== undefined;
}

/** Clang names temporaries too, and numbers a name that it has used before. A variable is spelled where it is used. */
function variableName(value: Value): string | undefined {
  // LLVM's passes add such endings as `.i` and `.07` to the names of C++ and Rust.
  const name = value.name?.replace(value.definer?.location.language === "c" ? /\.addr\w*$/ : /\..*/, "");
  if (!name) return undefined;
  if (parameterOwner(value) && !name.includes(".")) return name;
  const lines = [value.definer, ...value.users()].flatMap((op) => (op && sourceLine(op.location)) ?? []);
  const words = lines.join(" ").match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];
  const spellings = words.filter((word) => name.startsWith(word) && /^\d*$/.test(name.slice(word.length)));
  return spellings.sort((a, b) => b.length - a.length).at(0);
}

/** What a loop starts a carried value with. */
function startOf(value: Value): Value | undefined {
  const loop = value.op ? undefined : value.block.parentOp;
  return loop?.name === "scf.for" && value.index > 0 ? loop.operands[value.index + 2] : undefined;
}

function nameInC(value: Value): string | undefined {
  const global = globalName(value);
  // A static local is `function.name`.
  if (global !== undefined)
    return global.startsWith(".") ? undefined : global.split(".").findLast((part) => /^\D/.test(part));
  if (value.op?.name === "llvm.load") return value.op.location.expression ?? variableName(value);
  if (value.op?.name.match(/^arith\.(ext|trunc)|^llvm\.freeze/)) return nameInC(value.op.operands[0]);
  return variableName(value) ?? startOf(value)?.op?.location.expression;
}

/** Undefined where the source has no name for it. */
export function sourceName(value: Value): string | undefined {
  if (isFromC(value.definer)) {
    const name = nameInC(value);
    return name && /^[\p{L}\p{N}_$]+$/u.test(name) ? `\`${name}\`` : name;
  }
  const global = globalName(value);
  return global === undefined ? value.name && `%${value.name}` : `@${global}`;
}

export function nameOf(value: Value): string {
  return sourceName(value) ?? "an unnamed value";
}

/** The array that a load or a store is in. */
export function describeArray(access: Operation): string {
  const { expression } = access.location;
  const subscripted = expression?.match(/^([\w$]+)\[[^[\]]*\]$/)?.[1];
  return (
    sourceName(underlyingObject(addressOf(access))) ?? (subscripted ? `\`${subscripted}\`` : expression) ?? "memory"
  );
}

const addressOf = (access: Operation): Value => access.operands[access.results.length > 0 ? 0 : 1];

/** What a load or a store touches: `o[i]` in C, and in IR the array. */
export function describeElement(access: Operation): string {
  return access.location.expression ?? describeArray(access);
}

/** Such as `store to o[i]`. */
export function describeAccess({ op }: { readonly op: Operation }): string {
  return `${op.results.length > 0 ? "load from" : "store to"} ${describeElement(op)}`;
}

function describeCall(call: Operation): string {
  const callee = calleeName(call);
  if (!isFromC(call)) return callee ? `the call of @${callee}` : "an indirect call";
  const name = callee && !callee.startsWith("llvm.") ? callee : call.location.expression;
  if (name) return `the call of ${name}`;
  return callee ? "a built-in function" : "a call through a pointer";
}

/** A noun phrase, such as `the call of printf`. */
export function describeOp(op: Operation): string {
  if (op.is("llvm.load", "llvm.store")) return `the ${describeAccess({ op })}`;
  if (op.is("llvm.call", "func.call")) return describeCall(op);
  const name = isKept(op) ? instructionName(op) : op.name;
  if (!isFromC(op)) return name;
  if (name.startsWith("llvm.intr.lifetime")) return `the local ${sourceName(op.operands[0]) ?? "temporary"}`;
  return C_OPS[op.name] ?? KEPT_C_OPS[name] ?? op.location.expression ?? "an operation";
}

/** Such as `a, b and c`. */
export function listed(words: readonly string[], junction: "and" | "or" = "and"): string {
  const distinct = [...new Set(words)];
  return distinct.length > 1
    ? `${distinct.slice(0, -1).join(", ")} ${junction} ${distinct.at(-1)}`
    : (distinct[0] ?? "");
}

export const them = (names: readonly string[]): string => (new Set(names).size > 1 ? "them" : "it");

/** A loop in a sentence: by its counter, or else by its line. */
export function counterName(loop: Operation): string {
  const counter = loop.name === "scf.for" ? sourceName(loop.body.args[0]) : undefined;
  return counter ?? `the loop on line ${loop.location.line}`;
}
