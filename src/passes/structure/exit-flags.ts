/**
 * Makes a loop that ends through a flag end where the flag is set, so that its real exit test can be counted.
 *
 *   while (!stop) { if (k < n) k++; else stop = 1; }   =>   do { goesOn = k < n; if (goesOn) k++; } while (goesOn)
 *
 * A flag is a carried value with a constant start, on which one of the loop's tests depends alone. That test is now made
 * on the flag's next value. The iteration that would have found it false runs after the loop.
 */

import { choiceOf, definedBy, negated } from "../../analysis/patterns.js";
import { cloneAlong, type ExitTest, WhileIteration } from "../../analysis/while-iteration.js";
import { constantInteger } from "../../dialects/accessors.js";
import { laneFunctionOf } from "../../dialects/arith/meaning.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { recompute } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { defineLoopPass } from "../pass.js";
import { isSpeculatable } from "../scalar/safety.js";

const MOST_OPS = 600;
const LONGEST_TEST = 3;

/** The value where the flag is `held`, if it depends on nothing else. */
function valueWhen(value: Value, flag: Value, held: bigint, depth = LONGEST_TEST): bigint | undefined {
  if (value === flag) return held;
  const { op } = value;
  if (!op || op.operands.length === 0 || depth === 0 || !isSpeculatable(op) || op.results.length > 1)
    return constantInteger(value);
  const [a, b, c] = op.operands.map((operand) => valueWhen(operand, flag, held, depth - 1));
  const isKnown = [a, b, c].slice(0, op.operands.length).every((operand) => operand !== undefined);
  const result = isKnown ? laneFunctionOf(op)?.(a ?? 0n, b ?? 0n, c ?? 0n) : undefined;
  return typeof result === "bigint" ? result : undefined;
}

/** A counter is no flag. */
function isSetOrKept(next: Value, flag: Value): boolean {
  const arms = choiceOf(next)?.slice(1);
  if (arms) return arms.every((arm) => isSetOrKept(arm, flag));
  const source = definedBy(next, "arith.extui")?.operands[0] ?? next;
  return source === flag || source.type === i1 || source.op?.operands.length === 0;
}

/** Whether the test would pass for this value of the flag, given that it does for the present one. */
function passesFor(value: Value, flag: Value, test: ExitTest, loop: Operation, builder: CoreBuilder): Value {
  const { op, index } = value;
  if (value === flag || op?.name === "ub.poison") return builder.constant(1, i1);
  if (op?.name === "arith.select") {
    const [ifTrue, ifFalse] = op.operands.slice(1).map((arm) => passesFor(arm, flag, test, loop, builder));
    return builder.select(op.operands[0], ifTrue, ifFalse);
  }
  if (op?.name === "scf.if" && loop.contains(op)) {
    for (const { terminator } of op.blocks) {
      const passes = passesFor(terminator.operands[index], flag, test, loop, CoreBuilder.before(terminator));
      terminator.setOperands([...terminator.operands, passes]);
    }
    return op.addResult(i1);
  }
  const outcome = recompute(builder, test.value, loop, new Mapping().set(flag, value));
  return test.truth ? outcome : builder.not(outcome);
}

function testEarlier({ loop, before, after }: WhileIteration, flag: Value, test: ExitTest): void {
  const { terminator } = before;
  const [goesOn, ...forwarded] = terminator.operands;
  const nextOf = (values: readonly Value[]): Value[] =>
    new Mapping().setAll(after.args, values).getAll(after.terminator.operands);
  const results = [...loop.results];
  const users = new Set(results.flatMap((result) => result.users()));
  const isFlagged = loop.addResult(i1);
  after.addArgument(i1);
  const lastIteration = (builder: CoreBuilder): Value[] => {
    const mapping = new Mapping().setAll(before.args, nextOf(results));
    return cloneAlong(before, new Map([[test.value, !test.truth]]), builder, mapping).slice(1);
  };
  const finals = CoreBuilder.after(loop).ifThen(isFlagged, lastIteration, () => results).results;
  for (const [position, result] of results.entries()) result.replaceUses(finals[position], ({ op }) => users.has(op));

  const builder = CoreBuilder.before(terminator);
  const passes = passesFor(nextOf(forwarded)[flag.index], flag, test, loop, builder);
  terminator.setOperands([builder.select(goesOn, passes, 0), ...forwarded, goesOn]);
  const known = CoreBuilder.before(loop).constant(Number(test.truth), i1);
  test.value.replaceUses(known);
  if (flag.type === i1) flag.replaceUses(loop.operands[flag.index]);
}

/** LLVM folds such a flag into `k += (k < n)`. As a choice between `k + 1` and `k`, it is seen to be a counter. */
function stepWhileGoingOn(loop: Operation): boolean {
  const addsTruth = (op: Operation): boolean =>
    op.name === "arith.addi" && op.operands.some((addend) => definedBy(addend, "arith.extui")?.operands[0].type === i1);
  const sums = loop.body.ops().filter(addsTruth);
  const { known } = sums.length > 0 ? new WhileIteration(loop) : {};
  let hasChanged = false;
  for (const sum of sums) {
    const [counter, step] = sum.operands[0].op ? sum.operands.toReversed() : sum.operands;
    const test = definedBy(step, "arith.extui")?.operands[0];
    const opposite = test && negated(test);
    if (!test || !(known?.get(test) === true || (opposite && known?.get(opposite) === false))) continue;
    const builder = CoreBuilder.before(sum);
    const next = builder.apply("arith.addi", [counter, 1], sum.attributes);
    sum.replaceWith([opposite ? builder.select(opposite, counter, next) : builder.select(test, next, counter)]);
    hasChanged = true;
  }
  return hasChanged;
}

function removeFlag(loop: Operation): boolean {
  if (loop.name !== "scf.while" || loopVersion(loop) || loop.nested().length > MOST_OPS) return false;
  if (stepWhileGoingOn(loop)) return true;
  const starts = loop.operands.map(constantInteger);
  if (starts.every((start) => start === undefined)) return false;
  const iteration = new WhileIteration(loop);
  const { before, after, tests } = iteration;
  if (after.first !== after.last) return false;
  for (const flag of before.args) {
    const start = starts[flag.index];
    const test =
      start === undefined
        ? undefined
        : tests.find(({ value, truth }) => valueWhen(value, flag, start) === -BigInt(truth));
    const next = after.terminator.operands[flag.index];
    if (!test || next.owner !== after || !isSetOrKept(before.terminator.operands[next.index + 1], flag)) continue;
    testEarlier(iteration, flag, test);
    return true;
  }
  return false;
}

export const removeExitFlags = defineLoopPass(
  "remove-exit-flags",
  "Ends a loop where its flag is set, and not at its next test.",
  removeFlag,
);
