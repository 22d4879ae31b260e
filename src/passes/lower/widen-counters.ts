/**
 * Counts in 64 bits where the step past a loop's upper bound could wrap around and start the loop again.
 *
 *   scf.for %i = 0 to 127 step 50 : i8   =>   scf.for %wide = 0 to 127 step 50 : i64 { %i = trunci %wide }
 *
 * Only loops that were written as `scf.for` can do that: one that was raised from LLVM IR, or made by the vectorizer,
 * is known to stop in time.
 */
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";
import { i64, laneWidth } from "../../ir/types.js";
import { definePass } from "../pass.js";

/** Whether the counter surely does not overflow. At 64 bits, as in MLIR, the loop must see to that itself. */
export function stopsInTime(loop: Operation): boolean {
  const { upper, step } = forParts(loop);
  const width = laneWidth(step.type);
  const [knownStep, knownUpper] = [constantInteger(step), constantInteger(upper)];
  const room = knownUpper === undefined || knownUpper < 0n ? 1n : 2n ** BigInt(width - 1) - knownUpper;
  return width >= 64 || (knownStep !== undefined && knownStep > 0n && knownStep <= room);
}

function widen(loop: Operation): void {
  const { lower, upper, step, inits, isUnsigned, inductionVariable, body } = forParts(loop);
  const outside = CoreBuilder.before(loop);
  const bounds = [lower, upper, step].map((bound) => outside.resize(bound, i64, isUnsigned ? "unsigned" : "signed"));
  loop.setOperands([...bounds, ...inits]);
  inductionVariable.setType(i64);
  const narrow = CoreBuilder.atStart(body, loop).resize(inductionVariable, lower.type, "signed");
  inductionVariable.replaceUses(narrow, (use) => use.op !== narrow.op);
}

export const widenCounters = definePass("widen-counters", "Counts in 64 bits where a step could wrap around.", (fn) => {
  if (fn.name !== "func.func") return;
  for (const op of fn.nested()) {
    const isVectorLoop = loopVersion(op) === "vector" || loopVersion(op) === "epilogue";
    if (op.name === "scf.for" && !isVectorLoop && !stopsInTime(op)) widen(op);
  }
});
