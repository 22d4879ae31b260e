/**
 * Vectorizes a search: an `scf.while` that data can end.
 *
 *   while (a[i] != x) i++   =>   while (no lane of a[i : i + 8] is x) i += 8;  while (a[i] != x) i++
 *
 * The vectorizer plans on a stand-in, a counted loop over the iterations that go on. The search itself stays, starts
 * where the vector loop stops, and takes the exit.
 */

import type { Blocker } from "../../analysis/blocker.js";
import { describeElement, describeOp, listed, sourceName } from "../../analysis/naming.js";
import { WhileIteration } from "../../analysis/while-iteration.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes, loopHints, setLoopHints, UNBOUNDED_TRIPS } from "../../dialects/loop-attributes.js";
import { countIterations } from "../../edits/while-count.js";
import { unitAttr } from "../../ir/attributes.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import { rootCauses } from "../../vectorizer/explain/root-causes.js";
import { ingredientsOf } from "../../vectorizer/legality/dependence-blockers.js";
import { EXIT_TIES, type Exit } from "../../vectorizer/legality/exits.js";
import { type Stage, skipAhead } from "../../vectorizer/lower/index.js";
import type { MemorySize } from "../../vectorizer/lower/readable.js";
import { emitReadableBytes } from "../lower/readable-bytes.js";
import type { PassContext } from "../pass.js";
import {
  type Attempt,
  alreadyVectorCode,
  attempt,
  examine,
  needsReasons,
  succeeded,
  type Weighed,
} from "./attempts.js";
import { applyPlan, reportRefusal } from "./outcomes.js";
import { causesOf, type Examined } from "./reloads.js";

interface StandIn {
  /** It ignores the exits, so it is only for planning, and must be erased. */
  readonly loop: Operation;
  readonly exits: readonly Exit[];
  readonly isCounted: boolean;
  /** What the count assumes. */
  readonly conditions: readonly string[];
}

function standInFor(search: Operation): StandIn {
  const iteration = new WhileIteration(search);
  const counted = countIterations(iteration);
  const builder = CoreBuilder.before(search);
  const count = counted ? builder.freeze(counted.count) : builder.constant(UNBOUNDED_TRIPS, i64);
  const trips = counted?.assumption ? builder.select(builder.freeze(counted.assumption), count, 0) : count;

  const copies = new Map<Value, Value>();
  const mapping = new Mapping();
  const loop = builder.forLoop(0, trips, 1, search.operands, (inner, [, ...carried]) => {
    for (const [position, argument] of carried.entries()) argument.name = search.body.args[position].name;
    mapping.setAll(search.body.args, carried);
    return iteration.cloneContinuing(inner, mapping, (original, copy) => copies.set(original, copy));
  });
  loop.attributes.set("unsignedCmp", unitAttr);
  copyLoopAttributes(search, loop);
  const tests = counted?.uncounted ?? iteration.tests;
  const exits = tests.map(({ value, truth }) => ({
    value: copies.get(value) ?? mapping.get(value),
    leavesWhen: !truth,
  }));
  return { loop, exits, isCounted: counted !== undefined, conditions: counted?.conditions ?? [] };
}

/** What an exit test looks at: an element, a call, or failing that a carried value. */
function testedBy({ value }: Pick<Exit, "value">, loop: Operation): string | undefined {
  const ingredients = ingredientsOf(value, loop);
  const source = ingredients.find(({ op }) => op?.name === "llvm.load" || op?.name.endsWith(".call"))?.op;
  if (source) return source.name === "llvm.load" ? describeElement(source) : describeOp(source);
  return ingredients.flatMap((each) => (each.op ? [] : (sourceName(each) ?? []))).at(0);
}

/** `exits` are the tests that cannot be counted. */
export function uncountedLoop(loop: Operation, exits: readonly Pick<Exit, "value">[] = []): Blocker {
  const tested = listed(exits.flatMap((exit) => testedBy(exit, loop) ?? []));
  const message = `its trip count cannot be computed before it starts${tested && `, since it tests ${tested}`}`;
  const obscures = exits.flatMap(({ value }) => ingredientsOf(value, loop)).filter((each) => each.owner === loop.body);
  return { code: "trip-count", message, location: loop.location, ties: { ...EXIT_TIES, obscures } };
}

/** An `scf.while` with no count has that against it, unless it is a search that can be vectorized all the same. */
function withCountBlocker(tried: Attempt, standIn: StandIn): Attempt {
  if (tried.blockers.length === 0 || standIn.isCounted || !tried.legality) return tried;
  return { ...tried, blockers: [uncountedLoop(standIn.loop, standIn.exits), ...tried.blockers] };
}

/** The copy reads its bounds once, and may so have become a counted loop. */
function reexamineSearch(copy: Operation, context: PassContext): Examined {
  const standIn = standInFor(copy);
  const { loop, exits } = standIn;
  const search = exits.length > 0 ? { exits, knowsMemorySize: context.options.target.knowsMemorySize } : undefined;
  return withCountBlocker(examine(loop, context.options, { search }), standIn);
}

function attemptSearch(standIn: StandIn, context: PassContext): Attempt {
  const { loop, exits } = standIn;
  if (exits.length === 0) return { loop, blockers: [alreadyVectorCode(loop) ?? uncountedLoop(loop)], gain: 0 };
  const search = { exits, knowsMemorySize: context.options.target.knowsMemorySize };
  return withCountBlocker(attempt(loop, context.options, { search }), standIn);
}

/** What the search would gain. Its stand-in is gone by then, so the plan cannot be carried out. */
export function weighSearch(search: Operation, context: PassContext): Weighed {
  const standIn = standInFor(search);
  const { gain, blockers } = attemptSearch(standIn, context);
  standIn.loop.erase();
  return { gain, blockers };
}

/** Why a loop that holds others has no trip count, which keeps it from giving them its lanes. */
export function whyUncounted(loop: Operation, context: PassContext): Blocker[] {
  const standIn = standInFor(loop);
  const tried = attemptSearch(standIn, context);
  const causes = tried.legality ? causesOf(tried, loop, (copy) => reexamineSearch(copy, context)) : [];
  standIn.loop.erase();
  const isAboutCount = ({ code }: Blocker): boolean => code === "trip-count";
  return causes
    .filter(isAboutCount)
    .map((cause) => ({ ...cause, consequences: cause.consequences?.filter(isAboutCount) }));
}

export function vectorizeSearch(search: Operation, context: PassContext): void {
  const isExplained = needsReasons(search, context.options);
  const standIn = standInFor(search);
  const tried = attemptSearch(standIn, context);
  if (succeeded(tried)) {
    const memorySize: MemorySize = (builder, pointer) => emitReadableBytes(builder, pointer, search);
    const lower = (stages: readonly Stage[]): Operation[] =>
      skipAhead(stages, search, context.options.target.knowsMemorySize ? memorySize : undefined);
    applyPlan(tried, context, lower, standIn.conditions);
  } else {
    const blockers =
      isExplained && tried.legality?.blockers.length
        ? causesOf(tried, search, (copy) => reexamineSearch(copy, context))
        : rootCauses(tried.blockers, tried.loop);
    reportRefusal({ ...tried, blockers }, context);
    setLoopHints(search, loopHints(standIn.loop));
  }
  standIn.loop.erase();
}
