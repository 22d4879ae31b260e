/** Watches one trip of a vector loop on the interpreter, value by value. */

import type { LanesPayload } from "../../renderers/payloads/measurements.js";
import { Pointer, type RuntimeValue } from "../../src/backends/interpreter/values.js";
import { CoreBuilder } from "../../src/dialects/core-builder.js";
import { POISON, type Scalar } from "../../src/ir/definition.js";
import type { Operation, Value } from "../../src/ir/operation.js";
import { i1 } from "../../src/ir/types.js";
import { endsOf, loopRegions } from "../../src/vplan/loop-plan.js";
import { blocksOf, type PlanValue, type Recipe } from "../../src/vplan/plan.js";
import { printRecipe } from "../../src/vplan/print.js";
import type { PlanRecord } from "../../src/vplan/record.js";
import { analyzeUniformity, type Uniformity } from "../../src/vplan/uniformity.js";
import { spellScalar } from "./spell.js";

type Row = LanesPayload["rows"][number];

/** An op that gives the value as it is, poison included. The interpreter reports only the results of ops. */
function probe(value: Value): Operation | undefined {
  const builder = value.op ? CoreBuilder.after(value.op) : CoreBuilder.before(value.block.ops()[0]);
  return builder.select(builder.constant(1, i1), value, value).op;
}

function spellLane(lane: RuntimeValue, { type }: PlanValue): string {
  if (lane === POISON || !type) return "poison";
  if (!(lane instanceof Pointer)) return spellScalar(lane as Scalar, type);
  return lane.allocation ? `+${lane.address - BigInt(lane.allocation.base)}` : `0x${lane.address.toString(16)}`;
}

const PER_LANE = /^(REPLICATE|SCALAR-STEPS|PHI-PREDICATED-INSTRUCTION)$/;

function formOf(value: PlanValue, facts: Uniformity): Row["form"] {
  const { recipe } = value;
  if (value.isConstant || recipe?.opcode === "broadcast") return "uniform";
  if (facts.of(value).isSingleScalar || recipe?.opcode === "unpack" || PER_LANE.test(recipe?.kind ?? ""))
    return "scalar";
  return value.type === i1 ? "mask" : "vector";
}

export class LaneWatcher {
  private readonly recipes: readonly Recipe[];
  private readonly probes = new Map<Value, Operation | undefined>();
  private readonly seen = new Map<Operation | undefined, RuntimeValue>();
  private readonly counter: Operation | undefined;
  private trips = 0;

  /** Adds probes to the module that `record` was traced in. `trip` counts from 0. */
  constructor(
    private readonly record: PlanRecord,
    private readonly trip: number,
  ) {
    const [region] = loopRegions(record.plan.nodes);
    this.recipes = blocksOf(region.nodes).flatMap((block) => block.recipes);
    const shown = this.recipes.flatMap((recipe) => [...recipe.results, ...recipe.inputs]);
    const [index] = this.lowered(endsOf(region).header.recipes[0].result);
    for (const value of new Set(shown.flatMap((planned) => this.lowered(planned)))) {
      if (value !== index) this.probes.set(value, probe(value));
    }
    // Added last, it runs first.
    this.counter = probe(index);
    this.probes.set(index, this.counter);
  }

  private lowered({ name }: PlanValue): readonly Value[] {
    return this.record.trace?.get(name) ?? [];
  }

  observe(op: Operation, [value]: readonly RuntimeValue[]): void {
    if (op === this.counter) this.trips++;
    if (this.trips === this.trip + 1 && !this.seen.has(op)) this.seen.set(op, value);
  }

  private lanesOf(value: PlanValue): RuntimeValue[] {
    return this.lowered(value).flatMap((lowered) => this.seen.get(this.probes.get(lowered)) ?? []);
  }

  private rowsOf(recipe: Recipe, mask: PlanValue | undefined, facts: Uniformity): Row[] {
    const active = mask ? this.lanesOf(mask).map((lane) => lane !== 0n) : [];
    const shown = recipe.opcode === "store" ? recipe.operands.slice(1) : recipe.results;
    const lines = printRecipe(recipe).split("\n");
    return shown.map((value, member) => {
      const lanes = value.constant === undefined ? this.lanesOf(value) : [value.constant];
      const isOneScalar = facts.of(value).onlyFirstLaneUsed && value.recipe?.kind === "SCALAR-STEPS";
      return {
        text: (lines[member + 1] ?? lines[0]).trim(),
        form: formOf(value, facts),
        values: lanes.slice(0, isOneScalar ? 1 : undefined).map((lane) => spellLane(lane, value)),
        active: active.length > 1 ? active : undefined,
        line: recipe.source?.location.line,
      };
    });
  }

  /** Empty if the trip did not run. */
  rows(): Row[] {
    if (this.trips <= this.trip) return [];
    const facts = analyzeUniformity(this.record.plan);
    const rows = this.recipes.flatMap((recipe, position) => {
      // A replicate region is a branch, a recipe and its phis; a result shows at its phi.
      const branch = this.recipes.findLast((earlier, at) => at < position && earlier.kind === "BRANCH-ON-MASK");
      const isGuarded = branch !== undefined && branch === this.recipes[position - 1];
      if (isGuarded && recipe.results.length > 0) return [];
      const isPredicated = isGuarded || recipe.kind === "PHI-PREDICATED-INSTRUCTION";
      return this.rowsOf(recipe, isPredicated ? branch?.operands[0] : recipe.mask, facts);
    });
    return rows.filter(({ values }) => values.length > 0);
  }
}
