/** Two passes that carry a load's value from the iteration before. */

import { isInnermostFor, loopsWithin } from "../../analysis/loops.js";
import { runsInFull } from "../../dialects/loop-attributes.js";
import { carryWhere, forwardStoresIn } from "../../edits/carry.js";
import { defineLoopPass, definePass } from "../pass.js";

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
