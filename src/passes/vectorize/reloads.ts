/**
 * Bounds and bases that a loop reads from memory again in every iteration.
 *
 *   for (i = 0; i < v->n; i++) o[i] = 0;
 *
 * The store may change `v->n`, so the loop has no trip count, and looks like a search that stores. None of that is the
 * cause. To find what follows from it, a copy of the loop reads such values once, in front, and is analyzed again:
 * the blockers that are then gone are consequences. That copy is not legal, and is never run.
 */

import { mayClobber, memoryAccess, mustAlias } from "../../analysis/alias.js";
import type { Blocker } from "../../analysis/blocker.js";
import { describeElement, describeOp, listed, them } from "../../analysis/naming.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { rootCauses, untied, withoutRepeats } from "../../vectorizer/explain/root-causes.js";
import { sourcesOf } from "../../vectorizer/legality/body.js";
import { expressionKey } from "../scalar/expression-key.js";
import { isSpeculatable } from "../scalar/safety.js";

const MOST_NAMED = 4;
/** Each load is compared with each store. */
const MOST_OPS = 4000;

/** The values that addresses, inner bounds and the test of a counter are computed from. */
export function steeringValues(loop: Operation): Set<Value> {
  const steering = new Set<Value>();
  for (const op of loop.nested()) {
    const address = memoryAccess(op)?.address;
    if (address) steering.add(address);
    if (op.name === "scf.condition") steering.add(op.operands[0]);
    if (op.name === "scf.for") for (const bound of op.operands.slice(0, 3)) steering.add(bound);
  }
  return reachable(steering, (value) => (loop.defines(value) ? sourcesOf(value) : []));
}

/** Moves those loads in front of the loop that steer it, and that it does not plainly overwrite. Gives the loads. */
export function readOnce(loop: Operation): Operation[] {
  const steering = steeringValues(loop);
  const stores = loop.nested().filter((op) => memoryAccess(op)?.writes);
  const moved = new Map<string, Operation>();
  const moveAll = (isMovable: (op: Operation) => boolean): Operation[] =>
    loop.nested().filter((op) => {
      if (op.operands.some((operand) => loop.defines(operand)) || !isMovable(op)) return false;
      const twin = moved.get(expressionKey(op));
      if (twin) {
        if (steering.has(op.result)) steering.add(twin.result);
        op.replaceWith(twin.results);
      } else {
        moved.set(expressionKey(op), op);
        op.moveBefore(loop);
      }
      return !twin;
    });
  const isReload = (op: Operation): boolean =>
    memoryAccess(op)?.writes === false && steering.has(op.result) && !stores.some((store) => mustAlias(store, op));

  const loads: Operation[] = [];
  for (;;) {
    moveAll(isSpeculatable);
    const found = moveAll(isReload);
    if (found.length === 0) return loads;
    loads.push(...found);
  }
}

function reloadBlocker(loads: readonly Operation[], loop: Operation, code: string): Blocker {
  const effects = loop.nested().filter((op) => op.regions.length === 0 && !op.has("terminator"));
  const changedBy = (writer: Operation): Operation[] => loads.filter((load) => mayClobber(writer, load));
  const writer = effects.find((op) => changedBy(op).length > 0);
  const concerned = writer ? changedBy(writer) : loads;
  const names = [...new Set(concerned.map(describeElement))];
  const shown = names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED - 1), "more"] : names;
  const common = { code, worthTrying: ["read-once", "restrict"] } as const;
  if (!writer) {
    const message = `${listed(shown)} cannot be read in front of the loop, since not every iteration is sure to read ${them(names)}`;
    return { ...common, message, location: loads[0].location };
  }
  const message = `${describeOp(writer)} may change ${listed(shown)}`;
  return { ...common, message, location: writer.location, other: concerned[0].location };
}

function placeKey({ code, location, other }: Blocker): string {
  return [code, location.line, location.column, other?.line, other?.column].join();
}

/** Blockers, and the loop whose values they speak of: for an `scf.while`, its stand-in. */
export interface Examined {
  readonly loop: Operation;
  readonly blockers: readonly Blocker[];
}

/** The causes of what was found in `loop`. `examine` looks at the copy in the same way. */
export function causesOf(found: Examined, loop: Operation, examine: (copy: Operation) => Examined): Blocker[] {
  const { blockers } = found;
  const loadsAtInvariant = (op: Operation): boolean => op.name === "llvm.load" && !loop.defines(op.operands[0]);
  const nested = loop.nested();
  if (nested.length > MOST_OPS || !nested.some(loadsAtInvariant)) return rootCauses(blockers, found.loop);

  const builder = CoreBuilder.before(loop);
  const never = builder.poison(i1);
  const scratch = builder.ifThen(never, () => []);
  try {
    const copy = CoreBuilder.before(scratch.body.terminator).clone(loop);
    const loads = readOnce(copy);
    const remaining = loads.length > 0 ? examine(copy) : found;
    const stillThere = new Set(remaining.blockers.map(placeKey));
    const gone = blockers.filter((blocker) => !stillThere.has(placeKey(blocker)));
    if (gone.length === 0) return rootCauses(blockers, found.loop);

    // The loop only seemed to leave early, since its bound was not known.
    const consequences = withoutRepeats(gone.filter(({ code }) => code !== "early-exit")).map(untied);
    const isAboutBound = gone.some(({ code }) => code === "trip-count" || code === "early-exit");
    const root = { ...reloadBlocker(loads, copy, isAboutBound ? "trip-count" : gone[0].code), consequences };
    const others = rootCauses(remaining.blockers, remaining.loop);
    const call = others.find(({ code, location }) => code === "call" && location === root.location);
    if (!call) return [root, ...others];
    const explained = [{ ...root, consequences: [] }, ...consequences, ...(call.consequences ?? [])];
    return others.map((other) => (other === call ? { ...call, consequences: explained } : other));
  } finally {
    scratch.erase();
    never.op?.erase();
  }
}
