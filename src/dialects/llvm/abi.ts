/** A front end builds some of its machine's calling convention into the IR, and then the IR is for that machine alone. */

import type { Operation } from "../../ir/operation.js";
import { calleeName, signatureOf, symbolName } from "../../ir/symbols.js";
import { laneType, type Type } from "../../ir/types.js";
import { architectureOf } from "../../targets/index.js";
import { byValueType, isExternallyVisible } from "./functions.js";
import { instructionName } from "./kept.js";

export interface Tie {
  readonly op: Operation;
  /** Such as `reads variadic arguments as x86_64 passes them`. */
  readonly reason: string;
}

const isLongDouble = (type: Type): boolean => laneType(type).kind === "float" && laneType(type).key === "f80";

/** How a struct or a complex number may have been taken apart for a call. */
function passesPieces(fn: Operation): boolean {
  const { inputs, results } = signatureOf(fn);
  const isPiece = ({ kind }: Type): boolean => kind === "vector" || kind === "struct" || kind === "array";
  return [...inputs, ...results].some(isPiece) || inputs.some((_, position) => byValueType(fn, position));
}

function reasonOf(op: Operation, architecture: string): string | undefined {
  const callee = calleeName(op) ?? "";
  if (callee.startsWith("llvm.va_")) return `reads variadic arguments as ${architecture} passes them`;
  if (/^llvm\.(?:x86|aarch64|riscv)\./.test(callee) || instructionName(op) === "inline assembly")
    return `uses instructions of ${architecture}`;
  if (op.operandsAndResults.some(({ type }) => isLongDouble(type))) return `uses the long double of ${architecture}`;
  if (instructionName(op) === "va_arg") return `reads variadic arguments as ${architecture} passes them`;
  const isInterface = op.name === "llvm.func" && isExternallyVisible(op) && !symbolName(op).startsWith("llvm.");
  return isInterface && passesPieces(op) ? `passes a struct or a vector as ${architecture} does` : undefined;
}

/** What keeps the module from being compiled for another architecture than its own. */
export function tieToOwnMachine(module: Operation, triple: string): Tie | undefined {
  const own = architectureOf(module.text("llvm.target_triple") ?? triple);
  if (own === architectureOf(triple)) return undefined;
  for (const op of module.nested()) {
    const reason = reasonOf(op, own);
    if (reason) return { op, reason };
  }
  return undefined;
}
