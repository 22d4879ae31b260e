/** Carries a load's value from the iteration before, where `analysis/next-contents.ts` finds it there. */

import { isInnermostFor } from "../analysis/loops.js";
import { type NextContents, nextContents } from "../analysis/next-contents.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import { shareResult } from "../dialects/llvm/promises.js";
import type { Operation, Value } from "../ir/operation.js";
import { carryLoad } from "./registers.js";

/** Each load is compared with each access. */
const MAX_LOADS = 64;

const isStore = (access: Operation): boolean => access.name === "llvm.store";

/** Gives the values that are now carried. */
export function carryWhere(loop: Operation, isWanted: (next: NextContents) => boolean): Value[] {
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

/** For the loads of what the iteration before has stored. */
export function forwardStoresIn(loop: Operation): Value[] {
  const stores = isInnermostFor(loop) && loop.body.ops().some(isStore);
  return stores ? carryWhere(loop, ({ sources }) => sources.every(isStore)) : [];
}
