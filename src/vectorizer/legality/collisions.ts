/**
 * Accesses that may collide between lanes run lane by lane, in the order of the source, while the rest of the loop
 * stays vector code.
 *
 *   k = bin(x[i]); counts[k] += 1   =>   ks = bin(x[i : i + 8]); for each lane: counts[ks[lane]] += 1
 *
 * Whatever is computed from those accesses runs with them, so no value has to go back into a vector.
 */

import type { Dependence } from "../../analysis/dependences.js";
import { forParts } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { guardPath, inputsOf, isBranch, type Step } from "./body.js";
import type { Carried } from "./carried.js";

/** Undefined where the pairs cannot be set apart like that. */
export function stepsLaneByLane(
  { steps, carried }: { steps: readonly Step[]; carried: readonly Carried[] },
  colliding: readonly Dependence[],
  loop: Operation,
): Step[] | undefined {
  const ops = new Set(colliding.flatMap(({ first, second }) => [first.op, second.op]));
  const isMade = ({ op }: Value): boolean => op !== undefined && ops.has(op);
  const doesWork = ({ op }: Step): boolean => !isBranch(op) || op.results.length > 0;
  for (const step of steps.filter(doesWork)) if (inputsOf(step).some(isMade)) ops.add(step.op);

  const apart = steps.filter(({ op }) => ops.has(op));
  const isPlain = ({ op, guard, inner }: Step): boolean =>
    !inner && op.name !== "scf.index_switch" && guardPath(guard).every(({ branch }) => branch.name === "scf.if");
  // A cursor has one value for all lanes.
  const atCursors = carried.flatMap((value) => (value.kind === "cursor" ? value.cursor.accesses : []));
  const isClosed = !forParts(loop).yields.some(isMade) && !atCursors.some(({ op }) => ops.has(op));
  return apart.length === ops.size && apart.every(isPlain) && isClosed ? apart : undefined;
}

/** What the steps take from the rest of the loop, and from in front of it. */
export function inputsOfSteps(steps: readonly Step[]): Value[] {
  const ops = new Set(steps.map(({ op }) => op));
  return [...new Set(steps.flatMap(inputsOf))].filter(({ op }) => !op || !ops.has(op));
}

/** The pairs, of which those among `steps` now keep their order at any width. */
export function keptInOrder(dependences: readonly Dependence[], steps: readonly Step[]): Dependence[] {
  const ops = new Set(steps.map(({ op }) => op));
  const reason = "both run lane by lane, in the order of the source";
  return dependences.map((pair) => {
    const { first, second, status, forward, backward } = pair;
    const neverMeet = status === "safe" && Math.min(forward, backward) === Infinity;
    const isSettled = ops.has(first.op) && ops.has(second.op) && !neverMeet;
    return isSettled ? { first, second, status: "safe", reason, forward: 0, backward: Infinity } : pair;
  });
}
