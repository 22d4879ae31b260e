/**
 * Keeps LLVM from moving a masked load behind a store.
 *
 *   x = masked.load(p, mask); store(p + 1); y = select(mask, x, other)
 *
 * LLVM 22's `instcombine` folds the select into the load, and puts the new load where the select was. It also makes such
 * selects out of other ops. It does not look through a `freeze`, which costs no instruction.
 */

import { CoreBuilder } from "../dialects/core-builder.js";
import { changesAnything } from "../ir/effects.js";
import { reachable } from "../ir/lists.js";
import type { Operation } from "../ir/operation.js";
import { definePass } from "./pass.js";

/** Whether lanewise work on what it loads may come after a store. */
function isUsedPastStore(load: Operation): boolean {
  const usersOf = (op: Operation): Operation[] => op.result.users().filter((user) => user.has("lanewise"));
  const users = [...reachable(usersOf(load), usersOf)];
  let store = load.next;
  while (store && !changesAnything(store)) store = store.next;
  return users.some((user) => user.block !== load.block || store?.isBefore(user));
}

export const pinMaskedLoads = definePass(
  "pin-masked-loads",
  "Freezes the masked loads that LLVM could otherwise move behind a store.",
  (fn) => {
    const loads = fn.nested().filter((op) => op.name === "llvm.intr.masked.load" && isUsedPastStore(op));
    for (const load of loads) {
      const frozen = CoreBuilder.after(load).freeze(load.result);
      load.result.replaceUses(frozen, ({ op }) => op !== frozen.op);
    }
  },
);
