/**
 * Swaps two nested loops when the outer one runs along memory and the inner one across it.
 *
 *   for j { for r { c[r * m + j] = ... } }   =>   for r { for j { c[r * m + j] = ... } }
 *
 * It is legal unless a dependence has the directions (<, >), which the swap would turn round. The inner loop may hold
 * innermost loops. The outer one then comes to lie directly around those, where it can give each lane a column.
 */

import { accessesIn, constantStride } from "../../analysis/accesses.js";
import { keepsItsPlace, staticOrderings } from "../../analysis/body-order.js";
import { type Direction, runsBackWithin } from "../../analysis/directions.js";
import { isInnermostFor, loopsWithin } from "../../analysis/loops.js";
import { analyzeNest } from "../../analysis/nest.js";
import { evolutionOf } from "../../analysis/scalar-evolution.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { setParallelGroups } from "../../dialects/loop-attributes.js";
import { emitRuns } from "../../edits/expand.js";
import { rebuild } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { hasTransformHints } from "../hints/fates.js";
import { defineLoopPass, type PassContext } from "../pass.js";
import type { Remarks } from "../remarks.js";
import { isOpenToNestTransforms, replaceNest } from "./nest-guard.js";

/** Whether the two loops have nothing between them that matters, and bounds that do not depend on each other. */
function isPerfectNest(outer: Operation, inner: Operation): boolean {
  const isPlain = (loop: Operation): boolean =>
    loop.name === "scf.for" && loop.results.length === 0 && !hasTransformHints(loop);
  if (!isPlain(outer) || !isPlain(inner) || inner.operands.some((bound) => outer.defines(bound))) return false;
  return outer.body.ops().every((op) => op === inner || !keepsItsPlace(op));
}

/** How many accesses jump through memory from one iteration of the loop to the next. */
function countJumps(loop: Operation, ops: readonly Operation[]): number {
  return accessesIn(loop, ops).filter((access) => Math.abs(constantStride(access) ?? Infinity) > access.size).length;
}

function emitSwapped(before: CoreBuilder, outer: Operation, inner: Operation): void {
  const mapping = new Mapping();
  const copies = [mapping];
  const emitBody = (builder: CoreBuilder): void => {
    for (const op of outer.body.ops().filter((between) => between.isBefore(inner))) builder.clone(op, mapping);
    builder.cloneBody(inner.body, mapping);
  };
  // If the outer loop does not run, the bounds of the inner one may be poison, or far apart.
  before.ifThen(emitRuns(before, outer), (builder) => {
    const swapped = rebuild(builder, inner, { copies }, (inside) => rebuild(inside, outer, { copies }, emitBody));
    // The new outer loop also orders iterations of the old one, of which its promise said nothing.
    setParallelGroups(swapped, []);
  });
}

const MESSAGE = "it changes places with the loop within it, so that memory is walked in order";

/** Whether lanes over `outer` would read memory in order, where neither `inner` nor the loops within it do. */
function wouldTakeTheLanes(outer: Operation, inner: Operation): boolean {
  const within = loopsWithin(inner);
  const isSharedByLanes = (loop: Operation): boolean =>
    isInnermostFor(loop) &&
    !hasTransformHints(loop) &&
    loop.operands.slice(0, 3).every((bound) => !variesWith(bound, outer));
  const jumps = (loop: Operation): boolean => countJumps(loop, loop.nested()) > 0;
  return within.every(isSharedByLanes) && [inner, ...within].every(jumps) && !jumps(outer);
}

function variesWith(value: Value, loop: Operation): boolean {
  const { atoms } = evolutionOf(loop).modular(value).value;
  return atoms.some((atom) => (atom.kind === "counter" ? atom.loop === loop : loop.defines(atom.value)));
}

function interchangeAroundLoops(outer: Operation, inner: Operation, remarks: Remarks): boolean {
  const analysis = isOpenToNestTransforms(outer) && wouldTakeTheLanes(outer, inner) ? analyzeNest(outer) : undefined;
  const isTurnedRound = (vector: readonly Direction[]): boolean => runsBackWithin(vector.slice(0, 2));
  if (!analysis || analysis.dependences.some(({ vectors }) => vectors.some(isTurnedRound))) return false;
  remarks.applied(outer, "interchange", MESSAGE);
  replaceNest(analysis, [], remarks, (builder) => {
    emitSwapped(builder, outer, inner);
    return [];
  });
  return true;
}

function interchangeWithParent(inner: Operation, { remarks, options }: PassContext): boolean {
  const outer = inner.parentOp;
  if (options.vf === 1 || inner.isErased || !outer?.has("loop")) return false;
  if (loopsWithin(outer).length !== loopsWithin(inner).length + 1 || !isPerfectNest(outer, inner)) return false;
  if (loopsWithin(inner).length > 0) return interchangeAroundLoops(outer, inner, remarks);
  if (countJumps(outer, inner.nested()) >= countJumps(inner, inner.nested())) return false;
  if (!staticOrderings(outer, runsBackWithin)?.every(({ backward }) => backward === Infinity)) return false;
  remarks.applied(outer, "interchange", MESSAGE);
  emitSwapped(CoreBuilder.before(outer), outer, inner);
  outer.erase();
  return true;
}

export const interchange = defineLoopPass(
  "interchange",
  "Swaps nested loops so that the inner one runs along memory.",
  interchangeWithParent,
);
