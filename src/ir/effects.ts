import type { Effect } from "./definition.js";
import type { Operation } from "./operation.js";

const ANYTHING: readonly Effect[] = [{ kind: "read" }, { kind: "write" }, { kind: "other" }];

/** What the op itself does, apart from the ops in its regions. An unknown op may do anything. */
export function ownEffects(op: Operation): readonly Effect[] {
  if (op.definition?.effects) return op.definition.effects(op);
  const hasNone = op.has("pure") || op.has("speculatable") || op.has("recursiveEffects") || op.has("constant");
  return hasNone ? [] : ANYTHING;
}

/** What the op and all the ops within it do. */
export function effectsOf(op: Operation): readonly Effect[] {
  return op.regions.length === 0 ? ownEffects(op) : [op, ...op.nested()].flatMap(ownEffects);
}
