/**
 * Unrolls and jams with no hint, where several iterations of the outer loop can then share their accesses:
 *
 *   for r { for j { for k { s += a[r][k] * b[k][j] } } }   four rows share each load of b
 *   for k { for j { c[j] += x[k] * b[k][j] } }             four rows share one load and one store of c
 */

import { constantStride, counterOf, loopAccess } from "../../analysis/accesses.js";
import { mayAlias, memoryAccess, mustAlias } from "../../analysis/alias.js";
import { constantTripCount } from "../../analysis/inductions.js";
import { loopsWithin, parentLoop } from "../../analysis/loops.js";
import { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { hasTransformHints } from "../hints/fates.js";
import { definePass } from "../pass.js";
import { jam, jamFault, sweepsOneRow } from "./unroll-and-jam.js";

const ROWS = 4;
/** In a longer body, the accesses that are saved count for little. */
const MAX_UPDATE_OPS = 32;

/** Three loops, the innermost a sum with a load that runs along the middle loop and stands still in the outer one. */
function reusesRows(outer: Operation): boolean {
  const [middle, inner, ...more] = loopsWithin(outer);
  const isNest =
    inner &&
    more.length === 0 &&
    middle.contains(inner) &&
    [outer, middle, inner].every((loop) => loop.name === "scf.for");
  if (!isNest || inner.results.length === 0) return false;
  const [fromOuter, fromMiddle] = [new ScalarEvolution(outer), new ScalarEvolution(middle)];
  return inner.body.ops().some((op) => {
    const [across, along] = [loopAccess(op, outer, fromOuter), loopAccess(op, middle, fromMiddle)];
    return (
      across?.linear &&
      along &&
      !along.writes &&
      !across.offset.mentions(counterOf(outer)) &&
      constantStride(along) === along.size
    );
  });
}

/** Two loops, the inner one a short update of the same row in every outer iteration. */
function updatesOneRow(outer: Operation): boolean {
  const [inner, ...more] = loopsWithin(outer);
  if (more.length > 0 || inner.name !== "scf.for" || inner.nested().length > MAX_UPDATE_OPS) return false;
  const evolution = new ScalarEvolution(outer);
  const stores = inner
    .nested()
    .flatMap((op) => loopAccess(op, outer, evolution) ?? [])
    .filter(({ writes }) => writes);
  return inner.results.length === 0 && stores.length > 0 && stores.every((store) => sweepsOneRow(store, outer));
}

function isWorthTiling(outer: Operation): boolean {
  if (outer.name !== "scf.for" || (constantTripCount(outer) ?? Infinity) < ROWS) return false;
  const hasHints = [outer, ...loopsWithin(outer)].some(hasTransformHints);
  return !hasHints && (reusesRows(outer) || updatesOneRow(outer)) && !jamFault(outer, ROWS);
}

/** Erases each store that a later one of the same iteration overwrites before anything can read it. */
function eraseOverwrittenStores(loop: Operation): void {
  let unread: Operation[] = [];
  for (const op of loop.body.ops().filter((member) => member.regions.length > 0 || effectsOf(member).length > 0)) {
    const access = memoryAccess(op);
    const overwritten = access?.writes ? unread.find((store) => mustAlias(store, op)) : undefined;
    unread = unread.filter((store) => !mayAlias(store, op));
    overwritten?.erase();
    if (access?.writes) unread.push(op);
  }
}

export const tileRegisters = definePass(
  "tile-registers",
  "Computes several rows of a matrix product at once.",
  (fn, context) => {
    const { remarks, options } = context;
    const parentOf = (loop: Operation): Operation[] => [parentLoop(loop) ?? []].flat();
    const parents = options.vf === 1 ? [] : loopsWithin(fn).flatMap(parentOf);
    const tiles = [...new Set([...parents, ...parents.flatMap(parentOf)])].filter(isWorthTiling);
    const jammed = tiles.map((outer) => {
      const message = `${ROWS} iterations run side by side, and share their loads`;
      remarks.add("applied", "register-tiling", message, { at: outer, loop: outer });
      return jam(outer, ROWS).main;
    });
    if (tiles.length > 0) context.cleanUp(fn);
    for (const inner of jammed.filter((loop) => !loop.isErased).flatMap(loopsWithin)) eraseOverwrittenStores(inner);
  },
);
