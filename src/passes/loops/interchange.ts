/**
 * Swaps two nested loops when the outer one runs along memory and the inner one across it.
 *
 *   for j { for r { c[r * m + j] = ... } }   =>   for r { for j { c[r * m + j] = ... } }
 *
 * It is legal unless a dependence has the directions (<, >), which the swap would turn round.
 */

import { accessesIn, constantStride } from "../../analysis/accesses.js";
import { keepsItsPlace, staticOrderings } from "../../analysis/body-order.js";
import { runsBackWithin } from "../../analysis/directions.js";
import { loopsWithin } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { setParallelGroups } from "../../dialects/loop-attributes.js";
import { emitRuns } from "../../edits/expand.js";
import { rebuild } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation } from "../../ir/operation.js";
import { hasTransformHints } from "../hints/fates.js";
import { defineLoopPass, type PassContext } from "../pass.js";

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

function swap(outer: Operation, inner: Operation): void {
  const mapping = new Mapping();
  const copies = [mapping];
  const emitBody = (builder: CoreBuilder): void => {
    for (const op of outer.body.ops().filter((between) => between.isBefore(inner))) builder.clone(op, mapping);
    builder.cloneBody(inner.body, mapping);
  };
  // If the outer loop does not run, the bounds of the inner one may be poison, or far apart.
  const before = CoreBuilder.before(outer);
  before.ifThen(emitRuns(before, outer), (builder) => {
    const swapped = rebuild(builder, inner, { copies }, (inside) => rebuild(inside, outer, { copies }, emitBody));
    // The new outer loop also orders iterations of the old one, of which its promise said nothing.
    setParallelGroups(swapped, []);
  });
  outer.erase();
}

function interchangeWithParent(inner: Operation, { remarks, options }: PassContext): boolean {
  const outer = inner.parentOp;
  if (options.vf === 1 || inner.isErased || !outer?.has("loop")) return false;
  if (loopsWithin(outer).length !== 1 || !isPerfectNest(outer, inner)) return false;
  if (countJumps(outer, inner.nested()) >= countJumps(inner, inner.nested())) return false;
  if (!staticOrderings(outer, runsBackWithin)?.every(({ backward }) => backward === Infinity)) return false;
  remarks.applied(outer, "interchange", "it changes places with the loop within it, so that memory is walked in order");
  swap(outer, inner);
  return true;
}

export const interchange = defineLoopPass(
  "interchange",
  "Swaps nested loops so that the inner one runs along memory.",
  interchangeWithParent,
);
