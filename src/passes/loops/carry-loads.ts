/** Two passes that carry a load's value from the iteration before, where `analysis/next-contents.ts` finds it there. */

import { isInnermostFor, loopsWithin } from "../../analysis/loops.js";
import { type NextContents, nextContents } from "../../analysis/next-contents.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { shareResult } from "../../dialects/llvm/promises.js";
import { runsInFull } from "../../dialects/loop-attributes.js";
import { carryLoad } from "../../edits/registers.js";
import type { Operation, Value } from "../../ir/operation.js";
import { defineLoopPass, definePass } from "../pass.js";

/** Each load is compared with each access. */
const MAX_LOADS = 64;

const isStore = (access: Operation): boolean => access.name === "llvm.store";

/** Gives the values that are now carried. */
function carryWhere(loop: Operation, isWanted: (next: NextContents) => boolean): Value[] {
  const loads = loop.body.ops().filter((op) => op.name === "llvm.load");
  return (loads.length > MAX_LOADS ? [] : loads).flatMap((load) => {
    const next = nextContents(load, loop);
    if (!next || !isWanted(next)) return [];
    for (const source of next.sources.filter((access) => !isStore(access))) shareResult(source, load);
    const [first, second] = next.sources.map((access) => (isStore(access) ? access.operands[0] : access.result));
    const value = next.condition
      ? CoreBuilder.before(loop.body.terminator).select(next.condition, first, second)
      : first;
    return carryLoad(loop, load, value);
  });
}

/**
 * Makes a search for the best element an argmax.
 *
 *   for i { if (a[i] > a[at]) at = i }   =>   best = a[at]; for i { if (a[i] > best) { at = i; best = a[i] } }
 */
export const carryLoads = defineLoopPass(
  "carry-loads",
  "Carries the element at a chosen index, and loads it no more.",
  (loop, { remarks }) => {
    const chooses = isInnermostFor(loop) && loop.body.terminator.operands.some(({ op }) => op?.name === "arith.select");
    const carried = chooses ? carryWhere(loop, ({ condition }) => condition !== undefined) : [];
    for (const element of carried) element.name = "chosen";
    if (carried.length > 0)
      remarks.applied(loop, "carry-loads", "the element at the chosen index is kept in a register");
    return carried.length > 0;
  },
);

/** Gives the values that are now carried. */
export function forwardStoresIn(loop: Operation): Value[] {
  const stores = isInnermostFor(loop) && loop.body.ops().some(isStore);
  return stores ? carryWhere(loop, ({ sources }) => sources.every(isStore)) : [];
}

/**
 * For loops that stay scalar. It runs after the vectorizer, so that verdicts speak of the accesses as they were written.
 *
 *   for i { c[i] = f(c[i - 1]) }   =>   t = c[0]; for i { t = f(t); c[i] = t }
 */
export const forwardStores = definePass(
  "forward-stores",
  "Keeps in a register what a loop stores and soon loads again.",
  (fn) => {
    for (const loop of loopsWithin(fn).filter(runsInFull)) forwardStoresIn(loop);
  },
);
