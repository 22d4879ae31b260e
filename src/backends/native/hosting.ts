/** Points a module's printing and its ways of stopping at the runtime, so that neither reaches this process. */

import { addFunction, CoreBuilder } from "../../dialects/core-builder.js";
import { forwardAddress } from "../../dialects/llvm/calls.js";
import { renameSymbols } from "../../dialects/llvm/linking.js";
import { symbolAttr } from "../../ir/attributes.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, hasBody, symbolTable } from "../../ir/symbols.js";
import { words } from "../../ir/text.js";
import { i32, i64 } from "../../ir/types.js";
import { hostLayout } from "../../runtime/arrays.js";
import { isTrap } from "../../runtime/faults.js";
import { printFunctions } from "../../runtime/printing.js";
import { cWidthsOf } from "../../targets/c-widths.js";
import { hideOwnNames } from "./own-names.js";
import { exits, RUNTIME_PREFIX, STACK_SIZE } from "./runtime-source.js";

const replaced = [...printFunctions.keys(), ...words("rtclock printFlops write writev dprintf vdprintf fileno")];

/** Only a direct call can tell the runtime where it is, so a pointer to `exit` becomes one to a function that calls it. */
function callDirectly(module: Operation): void {
  const symbols = symbolTable(module);
  for (const name of [...exits, "abort"]) {
    const fn = symbols.get(name);
    if (fn?.name === "llvm.func" && !hasBody(fn)) forwardAddress(module, fn);
  }
}

/**
 * A large object could reach past the guard below the stack, into the memory of this process. `reserve` gets the count
 * and the size of its elements. One that can never fit is shrunk, or the function's prologue would make room for it first.
 */
function guardAlloca(alloca: Operation, reserve: (sizes: Value[]) => void): void {
  const { type } = alloca.required("elem_type", "type");
  if (!hostLayout.isSized(type)) return;
  const [count] = alloca.operands;
  const size = hostLayout.sizeOf(type);
  const fixed = count.op?.name === "arith.constant" ? count.op.integer("value") : undefined;
  if (fixed !== undefined && fixed >= 0 && fixed * size < STACK_SIZE / 2) return;
  const builder = CoreBuilder.before(alloca);
  reserve([builder.resize(count, i64, "unsigned"), builder.constant(BigInt(size), i64)]);
  if (fixed !== undefined) alloca.setOperand(0, builder.constant(0, count.type));
}

/** Gives the ops at which the program can stop. The runtime reports a position in this list. */
export function connectToRuntime(module: Operation): Operation[] {
  hideOwnNames(module);
  callDirectly(module);
  const symbols = symbolTable(module);
  const isExternal = (name: string): boolean => {
    const symbol = symbols.get(name);
    return symbol?.has("function") === true && !hasBody(symbol);
  };
  const isLongNarrow = cWidthsOf(module).long === 32;
  const runtimeName = (name: string): string => {
    if (name !== "printf" || !isLongNarrow) return RUNTIME_PREFIX + name;
    return `${RUNTIME_PREFIX}printf_${cWidthsOf(module).size === 32 ? "ilp32" : "llp64"}`;
  };
  if (replaced.some(isExternal)) {
    renameSymbols(module, (name) => (replaced.includes(name) && isExternal(name) ? runtimeName(name) : undefined));
  }
  addFunction(module, `${RUNTIME_PREFIX}stop`, [i32]);
  addFunction(module, `${RUNTIME_PREFIX}exit`, [i32, i32]);
  addFunction(module, `${RUNTIME_PREFIX}reserve`, [i32, i64, i64]);

  const sites: Operation[] = [];
  const stopAt = (op: Operation, name: string, extra: readonly Value[] = []): void => {
    const builder = CoreBuilder.before(op);
    const site = builder.constant(sites.push(op) - 1, i32);
    const attributes = { callee: symbolAttr(RUNTIME_PREFIX + name) };
    builder.create("func.call", { operands: [site, ...extra], attributes });
  };
  for (const op of module.nested()) {
    const name = calleeName(op) ?? "";
    const callee = isExternal(name) ? name : "";
    if (isTrap(op) || callee === "abort" || callee === "__assert_fail") stopAt(op, "stop");
    else if (exits.includes(callee) && op.operands[0]?.type === i32) stopAt(op, "exit", op.operands);
    else if (op.name === "llvm.alloca") guardAlloca(op, (sizes) => stopAt(op, "reserve", sizes));
  }
  return sites;
}
