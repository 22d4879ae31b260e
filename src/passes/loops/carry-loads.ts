/**
 * Carries the element at a carried index along with it, which makes a search for the best element an argmax.
 *
 *   for i { if (a[i] > a[at]) at = i }   =>   best = a[at]; for i { if (a[i] > best) { at = i; best = a[i] } }
 */
import { memoryAccess } from "../../analysis/alias.js";
import { addressingOps, definedBy } from "../../analysis/patterns.js";
import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { Mapping } from "../../ir/clone.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { structuralKey } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { addCarried, isInnermostFor, loopsWithin } from "./counted-loops.js";
import { tidy } from "./tidy.js";

/** The ops from the index to the load, if the load's address depends on nothing else that changes. */
function pathTo(load: Operation, index: Value, loop: Operation): Operation[] | undefined {
  const path = [load];
  for (;;) {
    const [varying, ...others] = path[0].operands.filter((operand) => loop.defines(operand));
    if (!varying || others.length > 0) return undefined;
    if (varying === index) return path;
    const step = definedBy(varying, ...addressingOps);
    if (!step) return undefined;
    path.unshift(step);
  }
}

/** Whether the two paths do the same to their indices. */
function areAlike(a: readonly Operation[], b: readonly Operation[], loop: Operation): boolean {
  const signature = (op: Operation): string => {
    const fixed = op.operands.map((operand) => (loop.defines(operand) ? operand.type.key : operand.id));
    return [op.name, op.result.type.key, structuralKey(op.attributes), fixed].join();
  };
  return a.map(signature).join() === b.map(signature).join();
}

function carryLoadAt(index: Value, loop: Operation): boolean {
  const { yields, inits } = forParts(loop);
  const [condition, ...arms] = definedBy(yields[index.index - 1], "arith.select")?.operands ?? [];
  const candidate = arms.includes(index) ? arms.find((arm) => arm !== index) : undefined;
  if (!candidate) return false;
  const loads = loop.body.ops().filter((op) => op.name === "llvm.load" && memoryAccess(op)?.size !== undefined);
  const [held] = loads.flatMap((load) => [pathTo(load, index, loop)].filter((path) => path !== undefined));
  const fresh = held && loads.find((load) => areAlike(pathTo(load, candidate, loop) ?? [], held, loop));
  if (!fresh) return false;

  const load = held[held.length - 1];
  const loadFirst = (builder: CoreBuilder): Value => {
    const mapping = new Mapping().set(index, inits[index.index - 1]);
    for (const op of held) builder.clone(op, mapping);
    return mapping.get(load.result);
  };
  const [ifTrue, ifFalse] = arms.map((arm) => (arm === index ? load : fresh).result);
  const next = CoreBuilder.before(loop.body.terminator).select(condition, ifTrue, ifFalse);
  const element = addCarried(loop, loadFirst, next);
  load.replaceWith([element]);
  element.name = "chosen";
  return true;
}

export const carryLoads = definePass(
  "carry-loads",
  "Carries the element at a chosen index, and loads it no more.",
  (fn, context) => {
    const onlyReads = (loop: Operation): boolean => effectsOf(loop).every(({ kind }) => kind === "read");
    const changed = loopsWithin(fn).filter((loop) => {
      if (!isInnermostFor(loop) || !onlyReads(loop)) return false;
      return forParts(loop).iterArgs.filter((argument) => carryLoadAt(argument, loop)).length > 0;
    });
    for (const loop of changed)
      context.remarks.add("applied", "carry-loads", "the element at the chosen index is kept in a register", {
        at: loop,
        loop,
      });
    if (changed.length > 0) tidy(fn, context);
  },
);
