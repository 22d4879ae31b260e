/**
 * Rewrites an `scf.while` as an `scf.for` when its number of iterations can be computed beforehand.
 *
 *   while (head; test) { body }   =>   for (count) { head; body }; head
 *   do { body } while (test)      =>   for (count + 1) { body }
 *
 * Inductions stay as carried values, and `for i = low to high step s` is used where the source is that simple. When
 * the count rests on an assumption, a check chooses between the new loop and the original, marked `fallback`.
 */

import { holdsLoop } from "../../analysis/loops.js";
import { definedBy } from "../../analysis/patterns.js";
import { cloneAlong, WhileIteration } from "../../analysis/while-iteration.js";
import { constantInteger } from "../../dialects/accessors.js";
import { type CoreBuilder, overflowFlags } from "../../dialects/core-builder.js";
import { copyLoopAttributes, loopVersion } from "../../dialects/loop-attributes.js";
import { expandInteger } from "../../edits/expand.js";
import { version } from "../../edits/rebuild.js";
import { type Comparison, countIterations, type WhileCount } from "../../edits/while-count.js";
import { unitAttr } from "../../ir/attributes.js";
import { Mapping } from "../../ir/clone.js";
import { mayInterrupt } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64, isInteger, laneWidth } from "../../ir/types.js";
import { definePass } from "../pass.js";
import type { Remarks } from "../remarks.js";
import { removeDeadCode } from "../scalar/dce.js";
import { isSpeculatable } from "../scalar/safety.js";

/** Versioning copies inner loops, which would double the code at each level of a deep nest. */
const MOST_VERSIONED_NEST_OPS = 300;

interface Bounds {
  readonly lower: Value;
  readonly upper: Value;
  readonly step: Value;
  readonly isUnsigned: boolean;
  /** The argument of the `scf.while` that the induction variable stands for. */
  readonly argument?: Value;
}

/** The conditions that are decided in the iteration that exits. */
function knownOnExit({ before, tests }: WhileIteration): Map<Value, boolean> {
  const known = new Map([[before.terminator.operands[0], false]]);
  return tests.length === 1 ? known.set(tests[0].value, !tests[0].truth) : known;
}

/** `apart` runs the iteration that exits after the loop, and `within` as its last. */
function placeOfLastIteration(iteration: WhileIteration): "apart" | "within" | undefined {
  const { before, after, known, tests } = iteration;
  const ops = before.ops().slice(0, -1);
  const guards = new Set(ops.filter((op) => op.name === "scf.if" && known.has(op.operands[0])));
  const opsOnExit = (op: Operation): Operation[] =>
    guards.has(op) && (tests.length === 1 || op.operands[0] === before.terminator.operands[0])
      ? (op.regions[known.get(op.operands[0]) ? 1 : 0].blocks[0]?.ops() ?? [])
      : [op];
  const copiesLoop = ops.flatMap(opsOnExit).some(holdsLoop);
  if (after.first !== after.last) return copiesLoop ? undefined : "apart";
  if (guards.size > 0) return copiesLoop ? "within" : "apart";
  const nextValues = new Set(before.args.map((argument) => iteration.next(argument)));
  const givesNextValue = iteration.loop.results.some(
    (result) => result.isUsed && nextValues.has(iteration.resolve(after.args[result.index])),
  );
  return ops.every(isSpeculatable) && !givesNextValue ? "apart" : "within";
}

function sourceBounds(iteration: WhileIteration, comparison: Comparison, builder: CoreBuilder): Bounds | undefined {
  const { predicate, moving, limit } = comparison;
  const argument = iteration.resolve(comparison.tested);
  const { type } = argument;
  if (argument.owner !== iteration.before || !isInteger(type) || type.width < 8) return undefined;
  const step = moving.step.constant;
  if (step === undefined || limit.step.constant !== 0n || predicate[1] !== "l") return undefined;
  const isUnsigned = predicate.startsWith("u");
  const isInclusive = predicate.endsWith("e");
  const cannotWrap = moving.exact[isUnsigned ? "unsigned" : "signed"] && !mayInterrupt(iteration.loop);
  if (!cannotWrap && (isInclusive || step !== 1n)) return undefined;
  const bound = expandInteger(builder, limit.start, type);
  const upper = isInclusive
    ? builder.apply("arith.addi", [bound, 1], overflowFlags(isUnsigned ? "nuw" : "nsw"))
    : bound;
  return { lower: iteration.init(argument), upper, step: builder.constant(step, type), isUnsigned, argument };
}

function boundsFromZero(iteration: WhileIteration, counted: WhileCount, trips: Value, builder: CoreBuilder): Bounds {
  const countsFromZero = (argument: Value): boolean => {
    const [from, by] = definedBy(iteration.next(argument), "arith.addi")?.operands ?? [];
    const addsOne = from === argument && constantInteger(by) === 1n;
    return addsOne && argument.type === i64 && constantInteger(iteration.loop.operands[argument.index]) === 0n;
  };
  const isNarrow = counted.comparisons.some(({ tested: { type } }) => isInteger(type) && laneWidth(type) < 63);
  const [lower, step] = [0, 1].map((value) => builder.constant(value, i64));
  return { lower, upper: trips, step, isUnsigned: !isNarrow, argument: iteration.before.args.find(countsFromZero) };
}

/** `body` copies one iteration and gives the next values of all that is carried. */
function buildFor(
  { loop, before }: WhileIteration,
  { lower, upper, step, isUnsigned, argument }: Bounds,
  inits: readonly Value[],
  builder: CoreBuilder,
  body: (builder: CoreBuilder, mapping: Mapping) => readonly Value[],
): Operation {
  const raised = builder.forLoop(lower, upper, step, inits, (inside, [counter, ...carried]) => {
    const mapping = new Mapping().setAll(before.args, carried);
    for (const { index, name } of before.args) carried[index].name = name;
    if (argument) mapping.set(argument, counter);
    counter.name = argument?.name;
    return body(inside, mapping);
  });
  if (isUnsigned) raised.attributes.set("unsignedCmp", unitAttr);
  copyLoopAttributes(loop, raised);
  return raised;
}

function raiseWithLastApart(iteration: WhileIteration, counted: WhileCount, builder: CoreBuilder): Value[] {
  const { loop, before, tests } = iteration;
  const isSimple = tests.length === 1 && !counted.assumption;
  const bounds =
    (isSimple ? sourceBounds(iteration, counted.comparisons[0], builder) : undefined) ??
    boundsFromZero(iteration, counted, counted.count, builder);
  const raised = buildFor(iteration, bounds, loop.operands, builder, (inside, mapping) =>
    iteration.cloneContinuing(inside, mapping),
  );
  const mapping = new Mapping().setAll(before.args, raised.results);
  return cloneAlong(before, knownOnExit(iteration), builder, mapping).slice(1);
}

function raiseWithLastWithin(iteration: WhileIteration, counted: WhileCount, builder: CoreBuilder): Value[] {
  const { loop, before, after } = iteration;
  // 2 ** 64 trips wrap to none, which only a loop that can end in some other way would live to show.
  const count = mayInterrupt(loop) ? builder.apply("arith.minui", [counted.count, -2]) : counted.count;
  const bounds = boundsFromZero(iteration, counted, builder.add(count, 1), builder);
  const forwarded = before.terminator.operands.slice(1);
  const carried = after.terminator.operands.map((value, position) => {
    const next = iteration.next(before.args[position]);
    if (next.block === before) return next;
    return value.owner === after ? forwarded[value.index] : value;
  });
  const inits = [...loop.operands];
  for (const value of forwarded) {
    if (carried.includes(value)) continue;
    carried.push(value);
    inits.push(builder.poison(value.type));
  }
  const raised = buildFor(iteration, bounds, inits, builder, (inside, mapping) => {
    inside.cloneBody(before, mapping);
    return mapping.getAll(carried);
  });
  return forwarded.map((value) => raised.results[carried.indexOf(value)]);
}

export function raiseLoop(loop: Operation, remarks: Remarks): void {
  const iteration = new WhileIteration(loop);
  const place = placeOfLastIteration(iteration);
  const counted = place && countIterations(iteration);
  if (!counted || counted.uncounted.length > 0) return;
  const build = (builder: CoreBuilder): Value[] =>
    (place === "apart" ? raiseWithLastApart : raiseWithLastWithin)(iteration, counted, builder);
  if (counted.assumption) {
    const nested = loop.nested();
    if (nested.length > MOST_VERSIONED_NEST_OPS && nested.some((op) => op.has("loop"))) return;
    remarks.recordGuard(loop, { conditions: counted.conditions, aliasChecks: 0, pairs: [] });
  }
  version(loop, counted.assumption, build);
}

export const raiseLoops = definePass(
  "raise-loops",
  "Rewrites loops with a computable trip count as scf.for.",
  (fn, { remarks }) => {
    const loops = fn.nested().filter((op) => op.name === "scf.while" && loopVersion(op) === undefined);
    for (const loop of loops.reverse()) raiseLoop(loop, remarks);
    if (loops.length > 0) removeDeadCode(fn);
  },
);
