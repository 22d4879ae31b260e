/**
 * In a loop that stays scalar, hands what one iteration stores to the load of the next, in a register.
 *
 *   for i { c[i] = f(c[i - 1]) }   =>   t = c[0]; for i { t = f(t); c[i] = t }
 *
 * It runs after the vectorizer, so that verdicts speak of the accesses as they were written. `forward-lanes.ts`
 * does the same for vector loops.
 */
import { constantStride, type LoopAccess, loopAccess } from "../../analysis/accesses.js";
import { findDependences } from "../../analysis/dependences.js";
import { isSameObject } from "../../analysis/objects.js";
import { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { typesAreApart } from "../../dialects/llvm/alias-tags.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { ownEffects } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { definePass } from "../pass.js";
import { carryLoad, isInnermostFor, loopsWithin } from "./counted-loops.js";

const MAX_ACCESSES = 64;

/** Whether the load reads exactly what the store wrote one iteration earlier. */
function readsPrevious(load: LoopAccess, store: LoopAccess): boolean {
  const stride = constantStride(store) ?? 0;
  const isAlike = load.type === store.type && isSameObject(load.base, store.base) && Math.abs(stride) >= store.size;
  return isAlike && store.offset.minus(load.offset).constant === BigInt(stride);
}

function forwardIn(loop: Operation): void {
  const effectful = loop.nested().filter((op) => ownEffects(op).length > 0);
  const evolution = new ScalarEvolution(loop);
  const accesses =
    effectful.length > MAX_ACCESSES ? [] : effectful.flatMap((op) => loopAccess(op, loop, evolution) ?? []);
  if (accesses.length < effectful.length || accesses.some((access) => access.assumptions.length > 0)) return;
  const always = accesses.filter(({ op, linear }) => linear && op.parent === loop.body);
  const pairs = always.flatMap((load) =>
    always
      .filter((store) => store.writes && !load.writes && readsPrevious(load, store))
      .map((store) => ({ load, store })),
  );
  const dependences = pairs.length > 0 ? findDependences(accesses, { loop, evolution }) : [];
  for (const { load, store } of pairs) {
    const others = dependences.filter(
      ({ first, second }) => (first === load && second !== store) || (second === load && first !== store),
    );
    const isUndisturbed = others.every(
      ({ first, second, status, forward, backward }) =>
        typesAreApart(first.op, second.op) || (status === "safe" && Math.min(forward, backward) === Infinity),
    );
    if (isUndisturbed) load.op.replaceWith([carryLoad(loop, load, store.op.operands[0])]);
  }
}

export const forwardStores = definePass(
  "forward-stores",
  "Keeps in a register what a loop stores and soon loads again.",
  (fn) => {
    for (const loop of loopsWithin(fn).filter(isInnermostFor)) {
      const version = loopVersion(loop) ?? "fallback";
      if (version === "fallback") forwardIn(loop);
    }
  },
);
