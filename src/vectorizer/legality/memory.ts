/** Gathers a loop's accesses, and finds those that need no mask. */
import { type LoopAccess, loopAccess, type Premises } from "../../analysis/accesses.js";
import { isAlwaysReadable } from "../../analysis/dereferenceable.js";
import { isSameObject } from "../../analysis/objects.js";
import type { Atom } from "../../analysis/polynomial.js";
import type { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import type { Operation } from "../../ir/operation.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { type Guard, guardPath, type Step } from "./body.js";
import { isSafeBet, likelyUnitStrides } from "./guesses.js";

/** Whether an array of the type is laid out as a vector of it is: `i1`, `i24` and `f80` are not. */
export function isPacked({ type, op }: LoopAccess): boolean {
  const layout = dataLayoutOf(op);
  return layout.bitsOf(type) === 8 * layout.sizeOf(type);
}

/** `unitStrides` are assumed to be 1 in the accesses, and must be checked at run time. */
export function gatherAccesses(
  steps: readonly Step[],
  loop: Operation,
  evolution: ScalarEvolution,
  avoidsGuesses = false,
): { accesses: LoopAccess[]; unitStrides: Atom[] } {
  const describe = (premises: Premises): LoopAccess[] =>
    steps.flatMap(({ op }) => loopAccess(op, loop, evolution, premises) ?? []);
  if (avoidsGuesses) return { accesses: describe({ accepts: isSafeBet }), unitStrides: [] };
  const general = describe({});
  const unitStrides = likelyUnitStrides(general, loop, evolution);
  return { accesses: unitStrides.length > 0 ? describe({ units: unitStrides }) : general, unitStrides };
}

/** Whether every way through the branches takes one of the paths. */
function coverAllWays(paths: readonly (readonly Guard[])[]): boolean {
  if (paths.some((path) => path.length === 0)) return true;
  const branches = new Set(paths.map(([first]) => first.branch));
  const below = (branch: Operation, arm: number): Guard[][] =>
    paths.filter(([first]) => first.branch === branch && first.arm === arm).map((path) => path.slice(1));
  return [...branches].some((branch) => branch.regions.every((_, arm) => coverAllWays(below(branch, arm))));
}

/** The guarded loads that cannot fault: every iteration touches their address anyway, or all of it is readable. */
export function speculatableLoads(
  steps: readonly Step[],
  accessOf: ReadonlyMap<Operation, LoopAccess>,
  loop: Operation,
  evolution: ScalarEvolution,
): Set<Operation> {
  const pathsTouching = (load: LoopAccess): Guard[][] =>
    steps.flatMap(({ op, guard }) => {
      const other = accessOf.get(op);
      const covers =
        other && other.size >= load.size && isSameObject(other.base, load.base) && other.offset.key === load.offset.key;
      return covers ? [guardPath(guard)] : [];
    });
  const isSafe = ({ op, guard }: Step): boolean => {
    const load = accessOf.get(op);
    if (!guard || !load?.linear || load.writes) return false;
    return coverAllWays(pathsTouching(load)) || isAlwaysReadable(load, loop, evolution);
  };
  return new Set(steps.filter(isSafe).map((step) => step.op));
}
