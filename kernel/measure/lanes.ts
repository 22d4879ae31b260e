/** Watches one trip of a vector loop on the interpreter, value by value. */

import type { LanesPayload } from "../../renderers/payloads/measurements.js";
import { parentLoop } from "../../src/analysis/loops.js";
import { isMeantUnsigned, unsignedType } from "../../src/analysis/signedness.js";
import type { Activation } from "../../src/backends/interpreter/promises.js";
import { Pointer, type RuntimeValue } from "../../src/backends/interpreter/values.js";
import { CoreBuilder } from "../../src/dialects/core-builder.js";
import { firstIteration } from "../../src/dialects/loop-attributes.js";
import { POISON, type Scalar } from "../../src/ir/definition.js";
import { required } from "../../src/ir/diagnostics.js";
import type { Operation, Value } from "../../src/ir/operation.js";
import { i1, type Type } from "../../src/ir/types.js";
import { ownWidthOf } from "../../src/passes/loop-work.js";
import { blocksOf } from "../../src/vectorizer/plan/plan.js";
import type { PlanValue, Recipe } from "../../src/vectorizer/plan/recipe.js";
import { branchOnMask, predicatedPhi, scalarSteps } from "../../src/vectorizer/recipes/control.js";
import { endsOf, loopRegions } from "../../src/vectorizer/recipes/loop-plan.js";
import { broadcast, reverse, unpack } from "../../src/vectorizer/recipes/movement.js";
import { replicate } from "../../src/vectorizer/recipes/operations.js";
import { analyzeUniformity, type Uniformity } from "../../src/vectorizer/recipes/uniformity.js";
import type { PlanRecord } from "../../src/vectorizer/record.js";
import { printRecipe } from "../../src/vectorizer/text/print.js";
import { holds, iterationsBefore, runningStretches, type Stretch } from "./iterations.js";
import { spellScalar } from "./spell.js";

type Row = LanesPayload["rows"][number];

/** An op that gives the value as it is, poison included. The interpreter reports only the results of ops. */
function probe(value: Value): Operation | undefined {
  const builder = value.op ? CoreBuilder.after(value.op) : CoreBuilder.before(value.block.ops()[0]);
  return builder.select(builder.constant(1, i1), value, value).op;
}

function spellLane(lane: RuntimeValue, type: Type | undefined): string {
  if (lane === POISON || !type) return "poison";
  if (!(lane instanceof Pointer)) return spellScalar(lane as Scalar, type);
  return lane.allocation ? `+${lane.address - BigInt(lane.allocation.base)}` : `0x${lane.address.toString(16)}`;
}

function formOf(value: PlanValue, facts: Uniformity): Row["form"] {
  const { recipe } = value;
  if (value.isConstant || recipe?.kind === broadcast) return "uniform";
  const isByLane = recipe && [unpack, replicate, scalarSteps, predicatedPhi].includes(recipe.kind);
  if (facts.of(value).isSingleScalar || isByLane) return "scalar";
  return value.type === i1 ? "mask" : "vector";
}

/** The trip that was watched. */
export interface Trip {
  readonly own: Stretch;
  /** The source loops around it, outermost first. */
  readonly around: readonly Stretch[];
}

export class LaneWatcher {
  trip: Trip | undefined;
  readonly loop: Operation;
  readonly vf: number;
  private readonly recipes: readonly Recipe[];
  private readonly innerRecipes: ReadonlySet<Recipe>;
  private readonly probes = new Map<Value | undefined, Operation | undefined>();
  /** Of the probes that lie outside the loop. */
  private readonly latest = new Map<Operation | undefined, RuntimeValue | undefined>();
  private seen = new Map<Operation | undefined, RuntimeValue | undefined>();
  private readonly counter: Operation | undefined;
  private isInTrip = false;

  /**
   * Adds probes to the module that `record` was traced in. `wanted` has an iteration of the loop last, and before it
   * those of as many loops around it as matter. The first trip that fits is watched.
   */
  constructor(
    private readonly record: PlanRecord,
    private readonly wanted: readonly number[],
  ) {
    const [region] = loopRegions(record.plan.nodes);
    this.recipes = blocksOf(region.nodes).flatMap((block) => block.recipes);
    this.innerRecipes = new Set(blocksOf(loopRegions(region.nodes)).flatMap((block) => block.recipes));
    const [index] = this.lowered(endsOf(region).header.recipes[0].result);
    this.loop = required(index.block.parentOp, "vector loop");
    this.vf = ownWidthOf(this.loop);
    const values = this.recipes.flatMap((recipe) =>
      [...recipe.results, ...recipe.inputs].flatMap((planned) => this.seenFrom(recipe, planned)),
    );
    for (let outer = parentLoop(this.loop); outer; outer = parentLoop(outer))
      values.push(...[iterationsBefore(outer) ?? []].flat());
    for (const value of new Set(values)) {
      const op = value === index ? undefined : probe(value);
      this.probes.set(value, op);
      if (op && !this.loop.contains(op)) this.latest.set(op, undefined);
    }
    // Added last, it runs first.
    this.counter = probe(index);
    this.probes.set(index, this.counter);
  }

  private lowered({ name }: PlanValue): readonly Value[] {
    return this.record.trace?.get(name) ?? [];
  }

  /** Behind a loop within, what that loop carries has its final value. */
  private seenFrom(user: Recipe, value: PlanValue): readonly Value[] {
    const isFinal = value.recipe && this.innerRecipes.has(value.recipe) && !this.innerRecipes.has(user);
    return this.lowered(value).map(
      (lowered) => (isFinal && lowered.block.parentOp?.results[lowered.index - 1]) || lowered,
    );
  }

  /** A search tests its bound in a trip of its own, in which nothing else runs. */
  get hasWatchedWork(): boolean {
    return this.trip !== undefined && [...this.seen.keys()].some((op) => op !== this.counter && !this.latest.has(op));
  }

  /** Whether some vectors are in the order of memory, and so against that of the iterations. */
  get reverses(): boolean {
    return this.recipes.some((recipe) => recipe.kind === reverse);
  }

  observe(op: Operation, [value]: readonly RuntimeValue[], stack: readonly Readonly<Activation>[]): void {
    if (this.latest.has(op)) this.latest.set(op, value);
    if (op === this.counter) this.isInTrip = !this.trip && this.begin(Number(value), stack);
    if (this.isInTrip && !this.seen.has(op)) this.seen.set(op, value);
  }

  /** Whether the trip that starts at this index is the one to watch. */
  private begin(index: number, stack: readonly Readonly<Activation>[]): boolean {
    const own = { loop: this.loop, first: firstIteration(this.loop) + index, count: this.vf };
    const numberOf = (value: Value | undefined) => value && Number(this.latest.get(this.probes.get(value)));
    const around = runningStretches(stack, numberOf).filter(({ loop }) => loop !== this.loop);
    const outwards = [own, ...around.toReversed()];
    if (!this.wanted.toReversed().every((iteration, at) => outwards[at] && holds(outwards[at], iteration)))
      return false;
    this.trip = { own, around };
    this.seen = new Map(this.latest);
    return true;
  }

  private lanesOf(user: Recipe, value: PlanValue): RuntimeValue[] {
    return this.seenFrom(user, value).flatMap((lowered) => this.seen.get(this.probes.get(lowered)) ?? []);
  }

  private shownType(
    value: PlanValue,
    { op: work, source }: Recipe,
    unsignedAccesses: ReadonlySet<Operation>,
  ): Type | undefined {
    const [lowered] = this.lowered(value);
    // A constant has no op to ask, so the store speaks for it.
    const isUnsigned =
      (work === "llvm.store" &&
        [...unsignedAccesses].some((op) => op.results.length === 0 && op.location === source?.location)) ||
      (lowered && isMeantUnsigned(lowered, unsignedAccesses));
    return value.type && isUnsigned ? unsignedType(value.type) : value.type;
  }

  private rowsOf(
    recipe: Recipe,
    mask: PlanValue | undefined,
    facts: Uniformity,
    unsignedAccesses: ReadonlySet<Operation>,
  ): Row[] {
    const active = mask ? this.lanesOf(recipe, mask).map((lane) => lane !== 0n) : [];
    const shown = recipe.op === "llvm.store" ? recipe.operands.slice(1) : recipe.results;
    const lines = printRecipe(recipe).split("\n");
    return shown.map((value, member) => {
      const lanes = value.constant === undefined ? this.lanesOf(recipe, value) : [value.constant];
      const type = this.shownType(value, recipe, unsignedAccesses);
      const isOneScalar = facts.of(value).onlyFirstLaneUsed && value.recipe?.kind === scalarSteps;
      return {
        text: (lines[member + 1] ?? lines[0]).trim(),
        form: formOf(value, facts),
        values: lanes.slice(0, isOneScalar ? 1 : undefined).map((lane) => spellLane(lane, type)),
        active: active.length > 1 ? active : undefined,
        line: recipe.source?.location.line,
      };
    });
  }

  /** `unsignedAccesses` are the loads and stores of unsigned arrays. */
  rows(unsignedAccesses: ReadonlySet<Operation>): Row[] {
    const facts = analyzeUniformity(this.record.plan);
    const rows = this.recipes.flatMap((recipe, position) => {
      // A replicate region is a branch, a recipe and its phis; a result shows at its phi.
      const branch = this.recipes.findLast((earlier, at) => at < position && earlier.kind === branchOnMask);
      const isGuarded = branch !== undefined && branch === this.recipes[position - 1];
      if (isGuarded && recipe.results.length > 0) return [];
      const isPredicated = isGuarded || recipe.kind === predicatedPhi;
      return this.rowsOf(recipe, isPredicated ? branch?.operands[0] : recipe.mask, facts, unsignedAccesses);
    });
    return rows.filter(({ values }) => values.length > 0);
  }
}
