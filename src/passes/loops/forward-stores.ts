/**
 * In a loop that stays scalar, hands what one iteration stores to the load of the next, in a register.
 *
 *   for i { c[i] = f(c[i - 1]) }   =>   t = c[0]; for i { t = f(t); c[i] = t }
 *
 * It runs after the vectorizer, so that verdicts speak of the accesses as they were written.
 */
import { constantStride, type LoopAccess, loopAccess } from "../../analysis/accesses.js";
import { findDependences } from "../../analysis/dependences.js";
import { isSameObject } from "../../analysis/objects.js";
import { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { ownEffects } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { emitRuns, expandAddress } from "../../vplan/lower/expand.js";
import { definePass } from "../pass.js";
import { loopsWithin } from "./counted-loops.js";

const MAX_ACCESSES = 64;

/** Whether the load reads exactly what the store wrote one iteration earlier. */
function readsPrevious(load: LoopAccess, store: LoopAccess): boolean {
  const stride = constantStride(store) ?? 0;
  const isAlike = load.type === store.type && isSameObject(load.base, store.base) && Math.abs(stride) >= store.size;
  return isAlike && store.offset.minus(load.offset).constant === BigInt(stride);
}

function carry(loop: Operation, load: LoopAccess, store: LoopAccess): void {
  const { type, base, op, linear } = load;
  const builder = new CoreBuilder(op, loop.block, loop);
  const first = builder.ifThen(
    emitRuns(builder, loop),
    (inner) => [inner.load(type, expandAddress(inner, base, linear?.start ?? load.offset), op.integer("alignment"))],
    (inner) => [inner.poison(type)],
  ).result;
  const { terminator } = loop.body;
  loop.setOperands([...loop.operands, first]);
  loop.addResult(type);
  terminator.setOperands([...terminator.operands, store.op.operands[0]]);
  op.replaceWith([loop.body.addArgument(type)]);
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
      ({ status, forward, backward }) => status === "safe" && Math.min(forward, backward) === Infinity,
    );
    if (isUndisturbed) carry(loop, load, store);
  }
}

export const forwardStores = definePass(
  "forward-stores",
  "Keeps in a register what a scalar loop stores and loads again in its next iteration.",
  (fn) => {
    const isScalar = (loop: Operation): boolean => (loopVersion(loop) ?? "fallback") === "fallback";
    for (const loop of loopsWithin(fn)) {
      if (loop.name === "scf.for" && isScalar(loop) && loopsWithin(loop).length === 0) forwardIn(loop);
    }
  },
);
