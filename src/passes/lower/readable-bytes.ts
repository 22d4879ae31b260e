/**
 * `@lanebook.readable_bytes(pointer)` says how many bytes from the pointer on can be loaded without a fault. The wasm
 * backend answers with the rest of its memory. Everywhere else the answer is 0, which is always true.
 */
import { CoreBuilder } from "../../dialects/core-builder.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, enclosingModule, symbolTable } from "../../ir/symbols.js";
import { i64 } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { Runtime } from "./runtime.js";

const READABLE_BYTES = "lanebook.readable_bytes";

export function emitReadableBytes(builder: CoreBuilder, pointer: Value, near: Operation): Value {
  if (pointer.type.kind !== "pointer" || pointer.type.addressSpace !== 0) return builder.constant(0, i64);
  return new Runtime(enclosingModule(near)).call(builder, READABLE_BYTES, [pointer], [i64])[0];
}

export const defineReadableBytes = defineModulePass(
  "define-readable-bytes",
  "Answers 0 to each question about the size of memory.",
  (module) => {
    const declaration = symbolTable(module).get(READABLE_BYTES);
    if (!declaration) return;
    for (const call of module.nested().filter((op) => calleeName(op) === READABLE_BYTES)) {
      call.replaceWith([CoreBuilder.before(call).constant(0, i64)]);
    }
    declaration.erase();
  },
);
