/**
 * Gives each structured GEP its meaning under the module's layout.
 *
 *   sgep T p, 1, i   =>   getelementptr inbounds T, p, 0, 1, zext i
 *
 * In the padded layout every member is the first field of its slot, so a 0 follows each index.
 */
import { CoreBuilder } from "../../dialects/core-builder.js";
import { STRUCTURED_GEP, structuredPath } from "../../dialects/llvm/structured-gep.js";
import type { Operation } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { isPadded, paddedType } from "../../targets/logical-layout.js";
import { defineModulePass } from "../pass.js";
import { padObjects } from "./pad-objects.js";

function lower(op: Operation): void {
  const { base, baseType, steps } = structuredPath(op);
  const layout = dataLayoutOf(op);
  if (!layout.isSized(baseType)) opError(op, "has a base type without a size, so it cannot be laid out");
  const builder = CoreBuilder.before(op);
  const padded = isPadded(op);
  const indices = steps.flatMap((step) => {
    const index = step.kind === "field" ? step.field : builder.resize(step.index, i64, "unsigned");
    return padded && step.aggregate.kind !== "vector" ? [index, 0] : [index];
  });
  const type = padded ? paddedType(baseType, layout) : baseType;
  op.replaceWith([builder.gep(base, type, [0, ...indices], { inbounds: true })]);
}

export const lowerStructuredGep = defineModulePass(
  "lower-structured-gep",
  "Turns structured GEPs into getelementptr, under the module's natural or padded layout.",
  (module, context) => {
    padObjects.run(module, context);
    for (const op of module.nested()) if (op.name === STRUCTURED_GEP) lower(op);
  },
);
