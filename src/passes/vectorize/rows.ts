/** Prepares an outer loop whose lanes each walk along a row for `transpose-loads`, which then moves the rows in pieces. */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { directionVectors } from "../../analysis/directions.js";
import { loopsWithin } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { ITERATIONS_APART } from "../../dialects/loop-attributes.js";
import { forwardStoresIn } from "../../edits/carry.js";
import { unitAttr } from "../../ir/attributes.js";
import { changesAnything, hasLastingEffect } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import type { Legality } from "../../vectorizer/legality/index.js";

export const isTransposable = (size: number): boolean => size === 4 || size === 8;

const jumps = (access: LoopAccess): boolean => Math.abs(constantStride(access) ?? Infinity) > access.size;

function walksRow(access: LoopAccess): boolean {
  const step = access.linear?.inner.at(0)?.stride.constant;
  return jumps(access) && isTransposable(access.size) && Math.abs(Number(step)) === access.size;
}

/** Whether no two iterations of `inner`, in any lanes, touch a byte that is stored, and within one the loads come first. */
function hasIterationsApart(inner: Operation, { dependences, evolution, accessOf }: Legality): boolean {
  const isHarmless = ({ first, second, forward, backward }: Dependence): boolean => {
    if (!inner.contains(first.op) || !inner.contains(second.op) || Math.min(forward, backward) === Infinity)
      return true;
    const vectors = directionVectors(first, second, evolution);
    return (first === second || !first.writes) && vectors.flat().every((direction) => direction === "=");
  };
  const hasOnlyAccesses = inner.nested().every((op) => accessOf.has(op) || !hasLastingEffect(op));
  return hasOnlyAccesses && dependences.every(isHarmless);
}

const walksRowsIn = (inner: Operation, { accessOf }: Legality): boolean =>
  [...accessOf.values()].some((access) => inner.contains(access.op) && walksRow(access));

/** The inner loops that store, and whose rows may be moved in pieces all the same. */
function transposableLoops(legality: Legality): Operation[] {
  return loopsWithin(legality.loop).filter(
    (inner) => changesAnything(inner) && walksRowsIn(inner, legality) && hasIterationsApart(inner, legality),
  );
}

export function markTransposableLoops(legality: Legality): void {
  for (const inner of transposableLoops(legality)) inner.attributes.set(ITERATIONS_APART, unitAttr);
}

/** Whether the nest is a transposition: the lanes of either loop would jump, and those of the outer one only along rows. */
export function isTransposition(outer: Legality, inner: readonly (Legality | undefined)[]): boolean {
  const jumping = (legality: Legality | undefined): LoopAccess[] =>
    [...(legality?.accessOf.values() ?? [])].filter(jumps);
  const innerLoopsJump = inner.every((legality) => jumping(legality).length > 0);
  return innerLoopsJump && jumping(outer).every(walksRow) && transposableLoops(outer).length === inner.length;
}

/** A copy of the loop, in front of it, whose rows keep in a register what one iteration stores for the next. */
export function withRowsForwarded(legality: Legality): Operation | undefined {
  const { loop } = legality;
  const isSerial = (inner: Operation): boolean => walksRowsIn(inner, legality) && !hasIterationsApart(inner, legality);
  if (!loopsWithin(loop).some(isSerial)) return undefined;
  const copy = CoreBuilder.before(loop).clone(loop);
  if (loopsWithin(copy).flatMap(forwardStoresIn).length > 0) return copy;
  copy.erase();
  return undefined;
}
