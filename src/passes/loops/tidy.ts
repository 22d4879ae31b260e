import type { Operation } from "../../ir/operation.js";
import type { PassContext } from "../pass.js";
import { cleanupPasses } from "../scalar/index.js";

/** Cleans up after a transform, so that the next one sees plain bounds and addresses. */
export function tidy(fn: Operation, context: PassContext): void {
  for (const pass of cleanupPasses) pass.runOnFunction?.(fn, context);
}
