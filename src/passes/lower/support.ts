/** Keeps the part of a module that is needed, and refuses what a backend cannot be given. */

import { isCoreOp } from "../../dialects/core.js";
import { spellType } from "../../dialects/declaration/index.js";
import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { instructionName, isKept } from "../../dialects/llvm/kept.js";
import { moduleAssembly, sectionBoundedBy } from "../../dialects/llvm/linking.js";
import { fail } from "../../ir/diagnostics.js";
import { addTo, reachable } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import { type Operation, typesOf } from "../../ir/operation.js";
import { signatureOf, symbolName } from "../../ir/symbols.js";
import type { Type } from "../../ir/types.js";
import { flatType, isFixed } from "./vector/lanes.js";

/** These neither define nor run anything. C++'s headers put the first into every module. */
const HARMLESS_ASSEMBLY = /^(?:\s|\\09)*(?:\.(?:globl|global|extern|ident|file|symver)\b[^;]*|#.*)?$/;

/** Assembly has no op, so its place is that of the first `asm` that starts a line. */
function locateAssembly({ location }: Operation): Location {
  const lines = location.source.text.split(/\r?\n/);
  const line = lines.findIndex((text) => /^(?:\s*module asm|_{0,2}asm_{0,2})\b/.test(text));
  return line < 0 ? location : { ...location, line: line + 1, column: 1 };
}

/** Throws for what takes a real assembler or linker. */
export function checkLinkable(module: Operation, needed: Iterable<Operation>, backend: string): void {
  const refuse = (location: Location, what: string, needs: string): never =>
    fail(location, `${what} cannot be lowered for ${backend}: only the native backend has ${needs}`);
  const hasAssembly = !moduleAssembly(module).every((line) => HARMLESS_ASSEMBLY.test(line));
  if (hasAssembly) refuse(locateAssembly(module), "assembly outside a function", "an assembler");
  const bound = [...needed].find((symbol) => sectionBoundedBy(symbol) !== undefined);
  if (bound) refuse(bound.location, `@${symbolName(bound)}`, "a linker that lays out sections");
}

/** Erases symbols, and whatever refers to them. */
export function dropSymbols(module: Operation, symbols: readonly Operation[]): void {
  if (symbols.length === 0) return;
  const users = new Map<string | undefined, Operation[]>();
  for (const op of module.body.ops()) for (const name of referencedSymbols(op)) addTo(users, name, op);
  for (const op of reachable(symbols, (symbol) => users.get(symbol.text("sym_name")) ?? [])) op.erase();
}

function isCoreType(type: Type): boolean {
  const isHighLevel = ["memref", "unrankedMemref", "function", "complex", "tuple"].includes(type.kind);
  return !isHighLevel && flatType(type) === type;
}

const CAST = "builtin.unrealized_conversion_cast";

/** Why the op cannot be compiled. LLVM's own text can still spell what came from it. */
function obstacle(op: Operation, backend: string): string | undefined {
  const isForLlvm = backend === "llvm";
  if (op.name === "llvm.mlir.ifunc") return undefined;
  if (isKept(op)) return backend === "wasm" ? "only the native backend can compile this instruction" : undefined;
  const signature = op.has("function") ? signatureOf(op) : undefined;
  const types = signature ? [...signature.inputs, ...signature.results] : typesOf([...op.results, ...op.operands]);
  const isAllowed = (type: Type): boolean =>
    isCoreType(type) && (isFixed(type) || (backend !== "wasm" && type.kind === "vector" && type.shape.length === 1));
  if (!op.definition && !(isForLlvm && op.name.startsWith("llvm."))) return "Lanebook does not know this op";
  const odd = types.find((type) => !isAllowed(type));
  if (odd) return `there is no lowering for it on ${spellType(odd)}`;
  return isCoreOp(op) || !op.definition ? undefined : "there is no lowering for it";
}

/** Throws at the first op of a function or global that is outside the core. */
export function checkCore(symbol: Operation, backend: string): void {
  const faults = [...symbol.nested(), symbol].flatMap((op) => {
    const why = obstacle(op, backend);
    return why ? [{ op, why }] : [];
  });
  // The casts around an op without a lowering are only its symptoms.
  const fault = faults.find(({ op }) => op.name !== CAST && op.name !== "vector.shape_cast") ?? faults.at(0);
  if (!fault) return;
  const within = symbol.has("function") && fault.op !== symbol ? ` in @${symbolName(symbol)}` : "";
  fail(fault.op.location, `'${instructionName(fault.op)}'${within} cannot be lowered for ${backend}: ${fault.why}`);
}

/** Throws at the first op that has a type which wasm lacks. The casts around such an op are only its symptoms. */
export function refuseTypes(ops: readonly Operation[], isLacking: (type: Type) => boolean): void {
  for (const op of ops.filter(({ name }) => name !== "builtin.unrealized_conversion_cast")) {
    const lacking = op.operandsAndResults.find(({ type }) => isLacking(type));
    const what = lacking && spellType(lacking.type);
    if (what) fail(op.location, `'${op.name}' cannot be lowered for wasm: there is no lowering for it on ${what}`);
  }
}
