/**
 * Cuts a loop's body into parts that can run as loops of their own, in an order that keeps every dependence.
 *
 * A part is some effects and results with all that they are computed from. Arithmetic, loads and inductions are
 * repeated in each part that needs them; any other carried value ties its users into one part.
 */

import { type Ordering, orderingsFrom, topLevelOp } from "../../analysis/body-order.js";
import { isCarriedFlow } from "../../analysis/dependences.js";
import { readBy } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import { effectsOf } from "../../ir/effects.js";
import { reachable } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { argumentsOf } from "../../vectorizer/legality/carried.js";
import type { Legality } from "../../vectorizer/legality/index.js";
import { blockerOf } from "../../vectorizer/legality/operations.js";

/** Ops that stand directly in the body, and carried arguments. */
export type Part = ReadonlySet<Operation | Value>;

/** A load this few iterations behind its store would wait for it in a vector loop. */
const STALLING_DISTANCE = 64;
const MAX_ROOTS = 64;

function sliceOf(root: Operation | Value, loop: Operation): Part {
  return reachable([root], (member) => readBy(member, loop).map((value) => value.op ?? value));
}

const union = (parts: readonly Part[]): Part => new Set(parts.flatMap((part) => [...part]));

/** Merges the parts that lie on a cycle, and orders the rest. */
function orderParts(parts: readonly Part[], mustPrecede: (a: Part, b: Part) => boolean): Part[] {
  const reaches = parts.map((a) => parts.map((b) => a === b || mustPrecede(a, b)));
  for (const via of parts.keys()) {
    for (const row of reaches.filter((candidate) => candidate[via])) {
      for (const to of parts.keys()) row[to] ||= reaches[via][to];
    }
  }
  const leaders = [...parts.keys()].filter(
    (a) => reaches[a].findIndex((isReached, b) => isReached && reaches[b][a]) === a,
  );
  const ancestors = (part: number): number => reaches.filter((row) => row[part]).length;
  leaders.sort((a, b) => ancestors(a) - ancestors(b));
  return leaders.map((a) => union(parts.filter((_, b) => reaches[a][b] && reaches[b][a])));
}

function isSerial(part: Part, { loop, steps, dependences, carried }: Legality): boolean {
  const holds = (op: Operation): boolean => part.has(topLevelOp(op, loop));
  const understood = new Set(carried.flatMap(argumentsOf));
  const isOrdered = carried.some((value) => value.kind === "ordered" && part.has(value.chain.argument));
  return (
    isOrdered ||
    forParts(loop).iterArgs.some((argument) => part.has(argument) && !understood.has(argument)) ||
    steps.some((step) => holds(step.op) && blockerOf(step, loop)) ||
    dependences.some(({ first, second, status }) => status === "blocking" && holds(first.op) && holds(second.op))
  );
}

/** The pairs of a store and a later load that a vector loop would stall on. */
export function stallingPairs({ dependences }: Legality): Legality["dependences"] {
  return dependences.filter((pair) => isCarriedFlow(pair) && (pair.distance ?? 0) < STALLING_DISTANCE);
}

export function partition(legality: Legality): Part[] {
  const { loop, dependences, accessOf, carried } = legality;
  const hasEffect = (op: Operation): boolean => effectsOf(op).some(({ kind }) => kind !== "read");
  const effects = loop.body.ops().slice(0, -1).filter(hasEffect);
  const results = forParts(loop).iterArgs.filter((argument) => loop.results[argument.index - 1].isUsed);
  if (effects.length + results.length > MAX_ROOTS) return [];

  const inductions = new Set(carried.flatMap((value) => (value.kind === "induction" ? [value.argument] : [])));
  const unrepeatable = [...effects, ...forParts(loop).iterArgs.filter((argument) => !inductions.has(argument))];
  const orderings = orderingsFrom(loop, dependences, (op) => accessOf.has(op));
  const runsFirst = (a: Part, b: Part, { first, second, forward, backward }: Ordering): boolean =>
    (forward < Infinity && a.has(first) && b.has(second)) || (backward < Infinity && a.has(second) && b.has(first));
  const mustPrecede = (a: Part, b: Part): boolean =>
    unrepeatable.some((member) => a.has(member) && b.has(member)) ||
    orderings.some((ordering) => runsFirst(a, b, ordering));
  const slices = [...effects, ...results].map((root) => sliceOf(root, loop));
  const ordered = orderParts(slices, mustPrecede);

  const stalls = stallingPairs(legality).map(({ first, second }) =>
    [first, second].map(({ op }) => topLevelOp(op, loop)),
  );
  const wouldStall = (a: Part, b: Part): boolean =>
    stalls.some((ends) => ends.some((op) => a.has(op)) && ends.some((op) => b.has(op)));
  const parts: Part[] = [];
  for (const part of ordered) {
    const last = parts.at(-1);
    const serial = isSerial(part, legality);
    const isOnlyCounting = (candidate: Part): boolean => !unrepeatable.some((member) => candidate.has(member));
    const joins =
      last &&
      (isOnlyCounting(last) ||
        isOnlyCounting(part) ||
        (isSerial(last, legality) === serial && (serial || !wouldStall(last, part))));
    if (last && joins) parts[parts.length - 1] = union([last, part]);
    else parts.push(part);
  }
  return parts;
}
