import { swappedPredicates } from "../../../analysis/patterns.js";
import { evolutionOf } from "../../../analysis/scalar-evolution.js";
import { forParts, type IntegerPredicate, integerPredicate } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import type { EndEffect, Ends } from "../../../edits/iterations.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i1 } from "../../../ir/types.js";

/**
 * A signed comparison, minimum or maximum of the counter that comes out one way in between the ends.
 *
 *   a[i > 0 ? i - 1 : 0]          after the first iteration:   a[i - 1]
 */
const MOST_PEELED = 16n;

const TRUE_WHEN_ABOVE: readonly IntegerPredicate[] = ["ne", "sgt", "sge"];

const TRUE_WHEN_BELOW: readonly IntegerPredicate[] = ["ne", "slt", "sle"];

/** Whether `moving`, which gains 1 on `fixed` in each iteration, lies above it or below it in all but a few. */
function sideOf(moving: Value, fixed: Value, loop: Operation): (Ends & { isAbove: boolean }) | undefined {
  const evolution = evolutionOf(loop);
  const { lower, upper } = forParts(loop);
  const read = [moving, fixed, lower, upper].map((value) => evolution.exact(value, "signed"));
  const [from, to, first, end] = read.map(({ value }) => value);
  const lead = read.every(({ assumptions }) => assumptions.length === 0) ? evolution.linear(from.minus(to)) : undefined;
  if (lead?.step.constant !== 1n) return undefined;
  const head = lead.start.scaled(-1).plus(1).constant;
  const tail = lead.start.plus(end).minus(first).constant;
  if (head !== undefined && head <= MOST_PEELED) return { isAbove: true, head: Math.max(0, Number(head)), tail: 0 };
  if (tail !== undefined && tail <= MOST_PEELED) return { isAbove: false, head: 0, tail: Math.max(0, Number(tail)) };
  return undefined;
}

export function decidedTest(op: Operation, loop: Operation): EndEffect[] {
  const isComparison = op.name === "arith.cmpi" && !integerPredicate(op).startsWith("u");
  if (!isComparison && op.name !== "arith.minsi" && op.name !== "arith.maxsi") return [];
  return [0, 1].flatMap((position) => {
    const [moving, fixed] = [op.operands[position], op.operands[1 - position]];
    const side = sideOf(moving, fixed, loop);
    if (!side) return [];
    const outcome = (): Value => {
      if (!isComparison) return op.operands[side.isAbove === (op.name === "arith.maxsi") ? position : 1 - position];
      const predicate = position === 0 ? integerPredicate(op) : swappedPredicates[integerPredicate(op)];
      const holds = (side.isAbove ? TRUE_WHEN_ABOVE : TRUE_WHEN_BELOW).includes(predicate);
      return CoreBuilder.before(op).constant(-holds, i1);
    };
    return { ...side, remove: () => op.replaceWith([outcome()]) };
  });
}
