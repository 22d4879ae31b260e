/**
 * Turns calls of the C library's math functions into `math` and `arith` ops, so that loops around them vectorize.
 *
 * Only a call of the library's own function, with its signature, counts. `errno` is not set.
 */

import { libraryFunctionOf } from "../../analysis/library-calls.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Replacement } from "../../dialects/facts.js";
import { libmOps, operandCount } from "../../dialects/llvm/equivalents.js";
import type { OpDefinition } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, symbolTable } from "../../ir/symbols.js";
import { f32, f64, type Type } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";

const meanings = new Map<string, { op: OpDefinition; type: Type }>();
for (const [name, op] of libmOps) meanings.set(name, { op, type: f64 }).set(`${name}f`, { op, type: f32 });

export const raiseLibm = defineModulePass("raise-libm", "Turns calls of libm functions into math ops.", (module) => {
  const symbols = symbolTable(module);
  const raise = (call: Operation, builder: CoreBuilder): Replacement => {
    const meaning = meanings.get(libraryFunctionOf(call, symbols.get(calleeName(call) ?? "")) ?? "");
    if (!meaning || call.operands.length !== operandCount(meaning.op) || call.results.length !== 1) return undefined;
    if ([...call.operands, call.result].some(({ type }) => type !== meaning.type)) return undefined;
    return builder.apply(meaning.op.name, call.operands);
  };
  if ([...symbols.keys()].some((name) => meanings.has(name)))
    rewriteOps(module, { "func.call": raise, "llvm.call": raise });
});
