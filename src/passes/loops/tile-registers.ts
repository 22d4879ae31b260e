/**
 * Unrolls and jams with no hint, where the rows that then run side by side share at least half of their accesses.
 *
 *   for r { for j { for k { s += a[r][k] * b[k][j] } } }   four rows share each load of b
 *   for k { for j { c[j] += x[k] * b[k][j] } }             four rows share one load and one store of c
 *
 * The loop that is jammed lies around the one that will get the lanes, j in both.
 */

import { accessesIn, constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { mayAlias, memoryAccess, mustAlias } from "../../analysis/alias.js";
import { constantTripCount } from "../../analysis/inductions.js";
import { loopsWithin, parentLoop } from "../../analysis/loops.js";
import { counterOf } from "../../analysis/polynomial.js";
import { setLoopVersion } from "../../dialects/loop-attributes.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { hasTransformHints } from "../hints/fates.js";
import { definePass } from "../pass.js";
import { jam, jamFault } from "./unroll-and-jam.js";

export const ROWS = 4;
/** In a longer body, the accesses that are saved count for little. */
const MAX_OPS = 32;

/** The loop whose iterations will be the lanes. One that carries a value leaves that to the loop around it. */
const laneLoopOf = (inner: Operation): Operation | undefined => (inner.results.length > 0 ? parentLoop(inner) : inner);

/** Whether enough accesses of the one innermost loop run along the lanes, and stand still in `outer`. */
function sharesAccesses(outer: Operation): boolean {
  const [inner, ...others] = loopsWithin(outer).filter((loop) => loopsWithin(loop).length === 0);
  const lanes = laneLoopOf(inner);
  if (others.length > 0 || !lanes || parentLoop(lanes) !== outer || inner.nested().length > MAX_OPS) return false;
  const accesses = accessesIn(outer, inner.nested());
  const isShared = (access: LoopAccess): boolean =>
    constantStride(access) === 0 && Math.abs(Number(access.offset.slope(counterOf(lanes))?.constant)) >= access.size;
  const shared = accesses.filter(isShared).length;
  return shared > 0 && 2 * shared >= accesses.length;
}

export function isWorthTiling(outer: Operation): boolean {
  if (outer.name !== "scf.for" || (constantTripCount(outer) ?? Infinity) < ROWS) return false;
  const hasHints = [outer, ...loopsWithin(outer)].some(hasTransformHints);
  return !hasHints && sharesAccesses(outer) && !jamFault(outer, ROWS);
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
      remarks.applied(outer, "register-tiling", message);
      const { main, remainder } = jam(outer, ROWS);
      // Also in a fallback: it goes on with a run, and starts none.
      setLoopVersion(remainder, "remainder");
      return main;
    });
    if (tiles.length > 0) context.cleanUp(fn);
    for (const inner of jammed.filter((loop) => !loop.isErased).flatMap(loopsWithin)) eraseOverwrittenStores(inner);
  },
);
