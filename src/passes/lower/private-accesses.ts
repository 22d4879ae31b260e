/**
 * Takes out of their access groups the accesses that may reach a private slot, as `private-slots.ts` defines it.
 *
 *   omp simd reduction(+ : h[:4])
 *   for i { h[p[i] & 3] += 1 }        the load of p[i] stays in the group, and the load and store of h leave it
 *
 * Their dependences are then proved, checked or blocking, like those of any loop. The address is followed forward
 * from the slot. If a scoped op puts it in memory or passes it to a call, any pointer from there may be it too.
 */

import { addressUse } from "../../analysis/objects.js";
import { accessGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { mayBePrivateSlot } from "../../dialects/private-slots.js";
import { ownEffects } from "../../ir/effects.js";
import { definedValues, type Operation, type Use, type Value } from "../../ir/operation.js";
import { i1, laneType } from "../../ir/types.js";

const isScopedOp = (op: Operation): boolean => accessGroups(op).length > 0;

/** The values that may be computed from the one that is used. */
function valuesFedBy(use: Use): readonly Value[] {
  const { op, index } = use;
  const edge = op.successors.find((successor) => successor.uses.includes(use));
  if (edge) return [edge.block.args[index]];
  const owner = op.has("terminator") && op.successors.length === 0 ? op.parentOp : op;
  return !owner || owner.has("function") ? [] : definedValues(owner).filter(({ type }) => type !== i1);
}

function pointersOfUnknownOrigin(ops: readonly Operation[]): Value[] {
  const sources = ops.filter((op) => op.name === "llvm.inttoptr" || ownEffects(op).some(({ kind }) => kind === "read"));
  return sources.flatMap((op) => op.results.filter(({ type }) => !["integer", "float"].includes(laneType(type).kind)));
}

export function unscopePrivateAccesses(fn: Operation): void {
  const ops = fn.nested();
  const scoped = new Set(ops.filter(isScopedOp));
  if (scoped.size === 0) return;
  const reached = new Set(ops.filter(mayBePrivateSlot).map((slot) => slot.result));
  let hasEscaped = false;
  for (const value of reached) {
    for (const use of value.uses) {
      const { op } = use;
      const isAddress = addressUse(use) !== undefined;
      if (isAddress || op.name !== "llvm.store") setAccessGroups(op, []);
      if (isAddress) continue;
      for (const fed of valuesFedBy(use)) reached.add(fed);
      if (hasEscaped || !scoped.has(op)) continue;
      hasEscaped = true;
      for (const pointer of pointersOfUnknownOrigin(ops)) reached.add(pointer);
      for (const call of ops) if (call.name.endsWith(".call")) setAccessGroups(call, []);
    }
  }
}
