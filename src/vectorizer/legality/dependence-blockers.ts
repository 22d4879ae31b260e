/** Words for a pair of accesses that keeps a loop scalar. */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { mustAlias } from "../../analysis/alias.js";
import type { Blocker } from "../../analysis/blocker.js";
import type { Dependence } from "../../analysis/dependences.js";
import { parentLoop } from "../../analysis/loops.js";
import { describeAccess, describeElement, sourceName } from "../../analysis/naming.js";
import { isSameObject, underlyingObject } from "../../analysis/objects.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { choiceOf, sourcesOf } from "./body.js";

/** Whether both are one address that no iteration changes. */
export function isOneCell({ first, second }: Dependence): boolean {
  return [first, second].every((access) => constantStride(access) === 0) && mustAlias(first.op, second.op);
}

/** The values within one iteration that `value` is computed from, nearest first, up to loads. */
export function ingredientsOf(value: Value, loop: Operation): Value[] {
  const found = reachable([value], (each) =>
    each.op?.name === "llvm.load" || !loop.defines(each) ? [] : sourcesOf(each),
  );
  return [...found].filter((each) => loop.defines(each));
}

/** Why the address is no linear function of the iteration. */
function irregularity({ op, pointer }: LoopAccess, loop: Operation): string {
  const address = `the address of ${describeElement(op)}`;
  const object = underlyingObject(pointer);
  if (loop.defines(object) && choiceOf(object)) return `${address} is chosen anew in each iteration`;
  const ingredients = ingredientsOf(pointer, loop);
  const loaded = ingredients.find((value) => value.op?.name === "llvm.load")?.op;
  if (loaded) return `${address} depends on what is loaded from ${describeElement(loaded)}`;
  const inner = parentLoop(op);
  const followsInnerLoop = inner !== loop && ingredients.some(({ owner }) => owner === inner?.body);
  if (followsInnerLoop) return `${address} follows an inner loop whose range is not known in front of the nest`;
  const carried = ingredients.find((value) => value.owner === loop.body && value.index > 0);
  const name = carried && sourceName(carried);
  return name ? `${address} follows ${name}, which has no fixed step` : `${address} does not move by a fixed step`;
}

function atDistance({ first, second }: Dependence, distance: number): Pick<Blocker, "message" | "worthTrying"> {
  const [a, b] = [describeAccess(first), describeAccess(second)];
  const effect = first.writes
    ? `overwrites what the ${b} ${second.writes ? "wrote" : "read"}`
    : `reads what the ${b} wrote`;
  const message = `the ${a} ${effect} ${distance} iteration${distance === 1 ? "" : "s"} earlier`;
  return { message, worthTrying: !first.writes && distance === 1 ? ["carry-previous", "restrict", "reassociate"] : [] };
}

export function dependenceBlocker(pair: Dependence, loop: Operation): Blocker {
  const { first, second, distance } = pair;
  const stored = first.writes ? first : second;
  const subject = underlyingObject(stored.pointer);
  const common = { code: "dependence", location: first.op.location, other: second.op.location, ties: { subject } };
  if (distance !== undefined) return { ...common, ...atDistance(pair, distance) };

  if (isOneCell(pair)) {
    const message = `${describeElement(stored.op)} is updated in memory, at the same address in every iteration`;
    const obscures = [first, second].flatMap(({ op }) => op.results);
    const worthTrying = ["local-variable", "restrict", "reassociate"] as const;
    return { ...common, message, ties: { subject, obscures }, worthTrying };
  }
  const [a, b] = [describeAccess(first), describeAccess(second)];
  const meeting = a === b ? `the ${a} may meet itself in another iteration` : `the ${a} and the ${b} may meet`;
  const irregular = [stored, first, second].filter(({ linear }) => !linear);
  const reason = irregular.length > 0 ? `${irregularity(irregular[0], loop)}, so no check can bound it` : pair.reason;
  return {
    ...common,
    message: `${meeting}: ${reason}`,
    ties: { subject, restsOn: irregular.map(({ pointer }) => pointer) },
    worthTrying: isSameObject(first.base, second.base) ? ["ivdep"] : ["restrict", "ivdep"],
  };
}
