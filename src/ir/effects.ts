import type { Effect } from "./definition.js";
import type { Operation } from "./operation.js";

const NOTHING: readonly Effect[] = [];
const ANYTHING: readonly Effect[] = [{ kind: "read" }, { kind: "write" }, { kind: "other" }];

/** What the op itself does, apart from the ops in its regions. An unknown op may do anything. */
export function ownEffects(op: Operation): readonly Effect[] {
  if (op.definition?.effects) return op.definition.effects(op);
  const hasNone = op.has("pure") || op.has("speculatable") || op.has("recursiveEffects") || op.has("constant");
  return hasNone ? NOTHING : ANYTHING;
}

/** What the op and all the ops within it do. */
export function effectsOf(op: Operation): readonly Effect[] {
  if (op.regions.length === 0) return ownEffects(op);
  const effects: Effect[] = [];
  for (const inner of op.nested([op])) for (const effect of ownEffects(inner)) effects.push(effect);
  return effects;
}

export const touchesMemory = (op: Operation): boolean =>
  ownEffects(op).some(({ kind }) => kind === "read" || kind === "write");

const lasts = ({ kind }: Effect): boolean => kind !== "read" && kind !== "allocate";

/** Whether it matters that the op itself has run, even if nothing uses its results. The ops within it do not count. */
export const hasLastingEffect = (op: Operation): boolean => ownEffects(op).some(lasts);

/** Whether the op, or one within it, has a lasting effect. */
export const changesAnything = (op: Operation): boolean => effectsOf(op).some(lasts);

/** Whether the op, or one within it, may print, trap or end the program, so that later ops need not run. */
export const mayInterrupt = (op: Operation): boolean => effectsOf(op).some(({ kind }) => kind === "other");
