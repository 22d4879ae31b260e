/** Gives each structured GEP its meaning under the module's data layout, as a `getelementptr`. */
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { STRUCTURED_GEP, structuredPath } from "../../dialects/llvm/structured-gep.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";

function lower(op: Operation, builder: CoreBuilder): Value {
  const { base, baseType, steps } = structuredPath(op);
  const indices = steps.map((step) =>
    step.kind === "field" ? step.field : builder.resize(step.index, i64, "unsigned"),
  );
  return builder.gep(base, baseType, [0, ...indices]);
}

export const lowerStructuredGep = definePass(
  "lower-structured-gep",
  "Turns structured GEPs into getelementptr, under the module's data layout.",
  (fn) => rewriteOps(fn, { [STRUCTURED_GEP]: lower }),
);
