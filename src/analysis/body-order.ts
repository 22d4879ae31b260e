/** The order that a loop's effects must keep, as far as it is known without a runtime check. */

import { effectsOf, ownEffects } from "../ir/effects.js";
import type { Operation } from "../ir/operation.js";
import { accessesIn } from "./accesses.js";
import { type Dependence, findDependences } from "./dependences.js";
import { type Direction, directionVectors } from "./directions.js";
import { describeAccess, describeOp } from "./naming.js";
import { evolutionOf } from "./scalar-evolution.js";

/** As in a `Dependence`, between two ops that stand directly in the body. */
export interface Ordering {
  readonly first: Operation;
  readonly second: Operation;
  readonly forward: number;
  readonly backward: number;
  readonly why: string;
}

const MAX_EFFECTS = 400;

/** The op directly in the loop's body that is or holds `op`. */
export function topLevelOp(op: Operation, loop: Operation): Operation {
  let top = op;
  while (top.parentOp && top.parentOp !== loop) top = top.parentOp;
  return top;
}

export const keepsItsPlace = (op: Operation): boolean =>
  !op.has("speculatable") && !op.has("constant") && !op.has("terminator");

/** Adds the effects that are no plain access: each keeps its place among all ops that are not speculatable. */
export function orderingsFrom(
  loop: Operation,
  dependences: readonly Dependence[],
  isAccess: (op: Operation) => boolean,
): Ordering[] {
  const orderings = dependences.map(({ first, second, forward, backward }) => ({
    first: topLevelOp(first.op, loop),
    second: topLevelOp(second.op, loop),
    forward,
    backward,
    why: `the ${describeAccess(first)} and the ${describeAccess(second)} may meet`,
  }));
  const ops = loop.body.ops().filter(keepsItsPlace);
  for (const [position, op] of ops.entries()) {
    const opaque = [op, ...op.nested()].find((inner) => !isAccess(inner) && ownEffects(inner).length > 0);
    if (!opaque) continue;
    const why = `${describeOp(opaque)} has effects that must keep their order`;
    for (const [otherPosition, other] of ops.entries()) {
      const [first, second] = position < otherPosition ? [op, other] : [other, op];
      orderings.push({ first, second, forward: 0, backward: 1, why });
    }
  }
  return orderings;
}

/** Undefined when the loop has too many effects to compare in pairs. A pair counts if one of its directions `matters`. */
export function staticOrderings(
  loop: Operation,
  matters?: (directions: readonly Direction[], pair: Dependence) => boolean,
): Ordering[] | undefined {
  if (effectsOf(loop).length > MAX_EFFECTS) return undefined;
  const evolution = evolutionOf(loop);
  const accesses = accessesIn(loop).map((access) =>
    access.assumptions.length > 0 ? { ...access, linear: undefined } : access,
  );
  const dependences = findDependences(accesses, { loop, evolution });
  const counts = (pair: Dependence): boolean =>
    !matters ||
    pair.backward === Infinity ||
    directionVectors(pair.first, pair.second, evolution).some((vector) => matters(vector, pair));
  const unchecked = dependences
    .map((pair) => (pair.status === "checked" ? { ...pair, forward: 0, backward: 1 } : pair))
    .filter(counts);
  const ops = new Set(accesses.map((access) => access.op));
  return orderingsFrom(loop, unchecked, (op) => ops.has(op));
}
