/**
 * A memref has no null, so a program cannot look whether its allocation has failed. On wasm it would go on, and write
 * over its globals.
 *
 *   p = malloc(n)   =>   p = malloc(n); if (p == null && n != 0) trap
 *
 * It runs late, so that no loop transform meets the branch.
 */
import { CoreBuilder } from "../../dialects/core-builder.js";
import { stringAttr } from "../../ir/attributes.js";
import { ptr } from "../../ir/types.js";
import { definePass } from "../pass.js";

/** On a call of an allocator whose last argument is the size. */
export const MUST_ALLOCATE = "lanebook.must_allocate";

export const checkAllocations = definePass(
  "check-allocations",
  "Stops the program where a memref finds no memory.",
  (fn) => {
    for (const call of fn.nested()) {
      if (!call.attributes.delete(MUST_ALLOCATE)) continue;
      const builder = CoreBuilder.after(call);
      const size = call.operands[call.operands.length - 1];
      const isNull = builder.cmpi("eq", call.result, builder.value("llvm.mlir.zero", [], ptr));
      builder.ifThen(builder.and(isNull, builder.cmpi("ne", size, 0)), (inside) => {
        const attributes = { "lanebook.fault": stringAttr("out of memory: there is no room for this memref") };
        return inside.create("llvm.intr.trap", { attributes }).results;
      });
    }
  },
);
