/**
 * Makes several loops of one that chooses in each iteration, where the choice is the same for long stretches.
 *
 *   for k in a..b { j = k < 0 ? k + n : k }   =>   for k in a..0 { j = k + n }; for k in 0..b { j = k }
 *   for k { x = p[np == 1 ? 0 : k] }          =>   if (np == 1) { for k { x = p[0] } } else { for k { x = p[k] } }
 *
 * A test of the counter against an invariant splits the range, and an invariant test that an address depends on gets
 * a loop for each outcome. Either is done only if the loops that result are estimated to be a fifth cheaper.
 */

import { isInnermostFor, loopsWithin } from "../../analysis/loops.js";
import { choiceOf, swappedPredicates } from "../../analysis/patterns.js";
import { evolutionOf } from "../../analysis/scalar-evolution.js";
import { constantInteger, forParts, integerPredicate } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { expandInteger } from "../../edits/expand.js";
import { Mapping } from "../../ir/clone.js";
import { sum } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, i64, laneWidth } from "../../ir/types.js";
import { costToBeat } from "../../vectorizer/cost/margins.js";
import { hasTransformHints } from "../hints/fates.js";
import { defineLoopPass, type PassContext, type PassOptions } from "../pass.js";
import { foldWithin } from "../scalar/canonicalize.js";
import { bestCost } from "../vectorize/estimates.js";
import { steeringValues } from "../vectorize/reloads.js";

const MOST_OPS = 200;
/** Each test doubles the loops. */
const MOST_TESTS = 3;

interface Test {
  readonly value: Value;
  /** For a test of the counter: the outcome in the early iterations, and the counter's first value with the other one. */
  readonly turn?: { readonly early: boolean; readonly emit: (builder: CoreBuilder) => Value };
}

function counterTest(op: Operation, loop: Operation): Test | undefined {
  const { inductionVariable, lower, upper, step, isUnsigned } = forParts(loop);
  if (op.name !== "arith.cmpi" || !integerPredicate(op).startsWith("s") || isUnsigned || constantInteger(step) !== 1n)
    return undefined;
  const position = op.operands.findIndex((operand) => loop.defines(operand));
  const [moving, fixed] = [op.operands[position], op.operands[1 - position]];
  if (position < 0 || loop.defines(fixed) || laneWidth(inductionVariable.type) > 64) return undefined;
  const [tested, counter] = [moving, inductionVariable].map((value) => evolutionOf(loop).exact(value, "signed"));
  const lead = tested.value.minus(counter.value);
  // With 64 bits there is no room to take the lead off the limit.
  const fits = laneWidth(moving.type) <= 32 ? evolutionOf(loop).isInvariant(lead) : moving === inductionVariable;
  if (!fits || tested.assumptions.length + counter.assumptions.length > 0) return undefined;
  const predicate = position === 0 ? integerPredicate(op) : swappedPredicates[integerPredicate(op)];
  const emit = (builder: CoreBuilder): Value => {
    const [start, end, bound] = [lower, upper, builder.freeze(fixed)].map((value) =>
      builder.resize(value, i64, "signed"),
    );
    const limit = builder.sub(bound, builder.freeze(expandInteger(builder, lead)));
    const first = predicate === "slt" || predicate === "sge" ? limit : builder.add(limit, 1);
    const turn = builder.apply("arith.maxsi", [start, builder.select(builder.cmpi("slt", limit, end), first, end)]);
    return builder.resize(turn, lower.type, "signed");
  };
  return { value: op.result, turn: { early: predicate === "slt" || predicate === "sle", emit } };
}

/** The tests that choose among the loop's addresses. */
function testsIn(loop: Operation): Test[] {
  const selectors = new Set(
    [...steeringValues(loop)].flatMap((value) => (loop.defines(value) && choiceOf(value)?.[0]) || []),
  );
  const guards = loop
    .nested()
    .flatMap((op) => (op.name === "scf.if" && loop.defines(op.operands[0]) ? [op.operands[0]] : []));
  return [...new Set([...selectors, ...guards])].flatMap((value) => {
    if (value.type !== i1) return [];
    return loop.defines(value) ? ((value.op && counterTest(value.op, loop)) ?? []) : [{ value }];
  });
}

/** A copy of the loop in which the test has that outcome. */
function copyWhere(builder: CoreBuilder, loop: Operation, { value }: Test, outcome: boolean): Operation {
  const constant = builder.constant(Number(outcome), i1);
  const mapping = new Mapping();
  const copy = builder.clone(loop, mapping);
  mapping.get(value).replaceUses(constant, ({ op }) => op !== copy && copy.contains(op));
  foldWithin(copy);
  return copy;
}

/** The mean over the loops that result, if up to `depth` tests are decided wherever that pays. */
function leastCost(loop: Operation, depth: number, options: PassOptions): { cost: number; test?: Test } {
  const cost = bestCost(loop, options);
  const [test] = depth > 0 ? testsIn(loop) : [];
  if (!test) return { cost };
  const costs = [true, false].map((outcome) => {
    const copy = copyWhere(CoreBuilder.before(loop), loop, test, outcome);
    const least = leastCost(copy, depth - 1, options).cost;
    copy.erase();
    return least;
  });
  return sum(costs) / 2 < costToBeat("split", cost) ? { cost: sum(costs) / 2, test } : { cost };
}

function splitRange(loop: Operation, test: Test, { early, emit }: NonNullable<Test["turn"]>): Operation[] {
  const builder = CoreBuilder.before(loop);
  const { lower, upper, step, inits } = forParts(loop);
  const turn = emit(builder);
  const [first, second] = [early, !early].map((outcome) => copyWhere(builder, loop, test, outcome));
  first.setOperands([lower, turn, step, ...inits]);
  second.setOperands([turn, upper, step, ...first.results]);
  loop.replaceWith(second.results);
  return [first, second];
}

function unswitchOn(loop: Operation, test: Test): Operation[] {
  const builder = CoreBuilder.before(loop);
  const [then, otherwise] = [true, false].map(
    (outcome) => (arm: CoreBuilder) => copyWhere(arm, loop, test, outcome).results,
  );
  const branch = builder.ifThen(builder.freeze(test.value), then, otherwise);
  loop.replaceWith(branch.results);
  return [...loopsWithin(branch)];
}

function specialize(loop: Operation, context: PassContext, depth = MOST_TESTS): boolean {
  const { test } = leastCost(loop, depth, context.options);
  if (!test) return false;
  const message = test.turn
    ? "its range is split where a test of the counter changes its outcome"
    : "it has a copy for each outcome of a test that does not change while it runs";
  if (depth === MOST_TESTS) context.remarks.applied(loop, test.turn ? "split-range" : "unswitch", message);
  for (const part of test.turn ? splitRange(loop, test, test.turn) : unswitchOn(loop, test))
    specialize(part, context, depth - 1);
  return true;
}

export const specializeLoops = defineLoopPass(
  "specialize",
  "Gives each outcome of a steady test a loop of its own.",
  (loop, context) => {
    const isEligible =
      context.options.vf !== 1 && isInnermostFor(loop) && !loopVersion(loop) && !hasTransformHints(loop);
    return isEligible && loop.nested().length <= MOST_OPS && testsIn(loop).length > 0 && specialize(loop, context);
  },
);
