/** Builds the first plan of a legal loop at one width: every op becomes a recipe, and every branch a mask. */

import { constantStride } from "../../analysis/accesses.js";
import { progressionOf } from "../../analysis/progressions.js";
import { forParts, integerCasts } from "../../dialects/accessors.js";
import { UNTIL_IDLE } from "../../dialects/loop-attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import { choiceOf, type Guard, isBranch, type Step } from "../legality/body.js";
import { type Carried, partialChains } from "../legality/carried.js";
import { inputsOfSteps } from "../legality/collisions.js";
import { waitsAcrossExit } from "../legality/exits.js";
import type { Legality } from "../legality/index.js";
import { findInterleaveGroups } from "../legality/interleave.js";
import { isPacked } from "../legality/memory.js";
import { isHint } from "../legality/operations.js";
import { type InterleaveGroup, schedule, type Task } from "../legality/schedule.js";
import { linkInOrder, PlanBlock, PlanRegion } from "../plan/plan.js";
import type { PlanValue, Recipe, RecipeKind } from "../plan/recipe.js";
import { branchOnAny, branchOnCount, exitIfAny, resume } from "../recipes/control.js";
import { laneByLane } from "../recipes/lane-by-lane.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { canonicalInduction, undecidedPhi } from "../recipes/phis.js";
import { beginCarried, unlessSkipped } from "./carried.js";
import { type CarriedRecipes, PlanContext, type PlanRequest } from "./context.js";
import { buildAccess, buildGroup, buildPackedAccess } from "./memory.js";
import { buildChoice, buildOperation, maskOf } from "./operations.js";

/** LLVM takes apart scalable vectors of no more fields. */
const MOST_SCALABLE_FIELDS = 4;

function closeLoop(
  context: PlanContext,
  counter: Recipe,
  stride: PlanValue,
  end: PlanValue,
  branch = branchOnCount,
): void {
  const next = context.emit("arith.addi", [counter.result, stride]);
  counter.operands.push(next);
  context.emit(branch, [next, end], undefined, { results: [] });
  linkInOrder(context.nodes);
}

class BodyBuilder {
  /** Values whose lanes are not what the scalar loop computes, so that its `nsw` and `inbounds` say nothing of them. */
  private readonly inexact: ReadonlySet<Value>;
  private readonly atCursors: ReadonlySet<Operation>;
  private innerLoops = 0;

  constructor(
    private readonly context: PlanContext,
    private readonly target: Target,
  ) {
    const { carried } = context.legality;
    this.inexact = new Set(carried.flatMap(partialChains).flatMap((chain) => [...chain.reach]));
    this.atCursors = new Set(
      carried.flatMap((value) => (value.kind === "cursor" ? value.cursor.accesses.map(({ op }) => op) : [])),
    );
  }

  build(step: Step): void {
    this.context.factory.at(step.op.location, () => this.buildStep(step));
  }

  private buildStep(step: Step): void {
    const { context } = this;
    const { op, guard, inner } = step;
    const access = context.legality.accessOf.get(op);
    if (isHint(op) || op.name === "arith.constant") return;
    if (inner) this.define(op.results, this.buildInnerLoop(op, inner, guard));
    else if (access && this.atCursors.has(op)) buildPackedAccess(context, step, access);
    else if (access) buildAccess(context, step, access, this.target);
    else this.define(op.results, this.buildResults(op, guard));
  }

  private buildResults(op: Operation, guard: Guard | undefined): readonly PlanValue[] {
    const { context } = this;
    if (isBranch(op) || op.name === "arith.select") return op.results.map((result) => this.buildChoice(result));
    const progression = integerCasts.includes(op.name) && progressionOf(op.result, context.legality.evolution);
    if (progression) return [context.lanesOf(progression, op.result)];
    return buildOperation(context, op, { guard, keepsPoisonFlags: !this.inexact.has(op.result) });
  }

  private buildChoice(value: Value): PlanValue {
    const arms = required(choiceOf(value), "choice").arms.map((arm) => this.context.get(arm));
    return buildChoice(this.context, value, arms);
  }

  /** A scan has defined its next value already. */
  private define(values: readonly Value[], lanes: readonly PlanValue[]): void {
    for (const [index, value] of values.entries()) {
      if (!this.context.values.has(value)) this.context.values.set(value, lanes[index]);
    }
  }

  /** All lanes run the inner loop together, up to its invariant bound or until all of them are idle. */
  private buildInnerLoop(loop: Operation, steps: readonly Step[], guard: Guard | undefined): PlanValue[] {
    const { context } = this;
    const { lower, upper, step, inductionVariable, inits, iterArgs, yields } = forParts(loop);
    const runsUntilIdle = loop.attributes.has(UNTIL_IDLE);
    const starts = inits.map((init) => context.get(init));
    const entering = guard && maskOf(context, guard);
    if (entering) starts[0] = context.emit("logical-and", [entering, starts[0]]);
    const name = `inner${++this.innerLoops}`;
    const region = new PlanRegion(`${name} loop`, "loop");
    const outerNodes = context.nodes;
    context.block = new PlanBlock(`${name}.body`);
    context.nodes = [context.block];
    region.nodes = context.nodes;

    const phi = (argument: Value, start: PlanValue, kind: RecipeKind): Recipe => {
      const results = [context.factory.value(argument.type, argument)];
      context.values.set(argument, context.emit(kind, [start], undefined, { results, source: loop }));
      return required(results[0].recipe, "recipe");
    };
    const counter = phi(inductionVariable, context.get(lower), canonicalInduction);
    if (runsUntilIdle) context.iterations.set(loop, counter.result);
    const phis = iterArgs.map((argument, index) => phi(argument, starts[index], undecidedPhi));
    for (const innerStep of steps) this.build(innerStep);
    for (const [index, recipe] of phis.entries()) recipe.operands.push(context.get(yields[index]));
    if (runsUntilIdle) closeLoop(context, counter, context.get(step), context.get(yields[0]), branchOnAny);
    else closeLoop(context, counter, context.get(step), context.get(upper));

    context.block = new PlanBlock(`${name}.exit`);
    context.nodes = outerNodes;
    outerNodes.push(region, context.block);
    return phis.map((recipe) => recipe.result);
  }
}

/** Without shuffles, a group must run forwards and end with a member. */
function canScale({ factor, members }: InterleaveGroup): boolean {
  const last = members.get(factor - 1);
  return factor <= MOST_SCALABLE_FIELDS && last !== undefined && (constantStride(last) ?? 0) > 0;
}

function interleaveGroups(legality: Legality, request: PlanRequest): InterleaveGroup[] {
  const { width, foldsTail } = request;
  if (foldsTail) return [];
  const { steps, speculatable, accessOf, laneByLane: serial = [], aheadOfExit } = legality;
  const unmasked = steps.filter((step) => (!step.guard || speculatable.has(step.op)) && !serial.includes(step));
  const candidates = unmasked.flatMap(({ op }) => accessOf.get(op) ?? []).filter(isPacked);
  const isOnOneSide = ({ members }: InterleaveGroup): boolean =>
    new Set(Array.from(members.values(), ({ op }) => aheadOfExit?.has(op))).size === 1;
  const groups = findInterleaveGroups(candidates, legality, request).filter(isOnOneSide);
  return width.isScalable ? groups.filter(canScale) : groups;
}

function buildLaneByLane(context: PlanContext, steps: readonly Step[]): void {
  const accesses = steps.map(({ op }) => op).filter((op) => context.legality.accessOf.has(op));
  const inputs = inputsOfSteps(steps).map((input) => context.get(input));
  context.emit(laneByLane, inputs, undefined, { results: [], source: accesses.at(-1), detail: { steps, accesses } });
}

/** For a value that is only used after the loop and repeats a reduction: the argument whose final value it shares. */
function sharedResult(carried: Carried, legality: Legality): Value | undefined {
  if (carried.kind !== "recurrence") return undefined;
  return legality.carried.flatMap(partialChains).find((chain) => chain.next === carried.chain.next)?.argument;
}

function buildResumeValues(context: PlanContext, recipes: Iterable<CarriedRecipes>): void {
  const { legality, result } = context;
  const finals = new Map([...recipes].flatMap((carried) => carried.finish()));
  for (const carried of legality.carried) {
    const shared = finals.get(sharedResult(carried, legality) as Value);
    if (shared && "chain" in carried)
      finals.set(carried.chain.argument, unlessSkipped(context, carried.chain.argument, shared));
  }
  const emit = context.factory.emitter((recipe) => result.scalarPreheader.recipes.push(recipe));
  for (const argument of forParts(legality.loop).iterArgs) {
    const final = finals.get(argument) ?? context.startOf(argument);
    emit(resume, [final], argument.type, { location: final.recipe?.location });
  }
}

/** Lanes after the first exit may be poison. What they freeze to does not matter, since the vector is given up. */
function buildExit(context: PlanContext): void {
  const { emit } = context;
  const masks = context.legality.exits.map(({ value, leavesWhen }) => {
    const lanes = context.get(value);
    if (leavesWhen === "NaN") return emit("arith.cmpf", [lanes, lanes], i1, { flags: ["uno"] });
    return leavesWhen ? lanes : emit("not", [lanes]);
  });
  const leaving = masks.map((mask) => emit("llvm.freeze", [mask])).reduce((a, b) => emit("arith.ori", [a, b]));
  emit(exitIfAny, [leaving], undefined, { results: [] });
}

function subjectOf(task: Task): Operation | Value {
  if (task.kind === "carried") return task.carried.chain.argument;
  return task.kind === "step" ? task.step.op : task.steps[0].op;
}

function fillPlan(context: PlanContext, order: readonly Task[], target: Target): void {
  const { legality } = context;
  const { aheadOfExit } = legality;
  const { inductionVariable } = forParts(legality.loop);
  const progression = required(progressionOf(inductionVariable, legality.evolution), "progression of the counter");
  context.values.set(inductionVariable, context.lanesOf(progression, inductionVariable));

  const isLeftToScalarTail = (carried: Carried): boolean =>
    legality.needsScalarTail && carried.kind === "recurrence" && !carried.chain.argument.isUsed;
  const planned = legality.carried.filter(
    (carried) => !sharedResult(carried, legality) && !isLeftToScalarTail(carried),
  );
  const recipes = new Map(planned.map((carried) => [carried, beginCarried(context, carried)]));
  const body = new BodyBuilder(context, target);
  const buildTask = (task: Task): void => {
    if (task.kind === "step") body.build(task.step);
    else if (task.kind === "group")
      context.factory.at(task.steps[0].op.location, () => buildGroup(context, task.group));
    else if (task.kind === "lane-by-lane") buildLaneByLane(context, task.steps);
    else recipes.get(task.carried)?.computeLanes?.();
  };
  const isAhead = (task: Task): boolean => aheadOfExit?.has(subjectOf(task)) ?? true;
  for (const task of order.filter(isAhead)) buildTask(task);
  if (aheadOfExit) {
    buildExit(context);
    context.block = new PlanBlock("vector.stay");
    context.nodes.push(context.block);
  }
  for (const task of order) if (!isAhead(task)) buildTask(task);
  buildResumeValues(context, recipes.values());
  if (legality.exits.length > 0 && !aheadOfExit) buildExit(context);

  const { plan, bounds, preheader, scalarPreheader } = context.result;
  closeLoop(context, required(context.index.recipe, "counter"), bounds.stride, bounds.end);
  const region = Object.assign(new PlanRegion("vector loop", "loop"), { nodes: context.nodes });
  plan.nodes = [preheader, region, context.middle, scalarPreheader];
  linkInOrder(plan.nodes);
}

/** Undefined when a dependence forbids this width. */
export function buildPlan(legality: Legality, request: PlanRequest): LoopPlan | undefined {
  const scheduled = schedule(legality, request.mostLanes, interleaveGroups(legality, request));
  const { aheadOfExit, dependences } = legality;
  const crossesExit = aheadOfExit && dependences.some((pair) => waitsAcrossExit(pair, aheadOfExit, request.mostLanes));
  if ("cycle" in scheduled || crossesExit) return undefined;
  const context = new PlanContext(legality, request);
  // What serves no one statement, such as the counter, belongs to the loop.
  context.factory.at(legality.loop.location, () => fillPlan(context, scheduled.order, request.target));
  return context.result;
}
