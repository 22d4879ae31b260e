import { i64, type Type } from "../../ir/types.js";
import type { LaneOp } from "../legality/operators.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import { scalarSteps } from "../recipes/control.js";
import type { Emit } from "../recipes/factory.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { replicate, undecided } from "../recipes/operations.js";

/**
 * Visits each recipe in order. `replace` may emit recipes in front of it, and may return a value that takes the
 * place of its result. Operands that come earlier in the plan have been replaced by then.
 */
export function rewrite(
  { plan, factory }: LoopPlan,
  replace: (recipe: Recipe, emit: Emit) => PlanValue | undefined,
): void {
  const replacements = new Map<PlanValue, PlanValue>();
  const current = (value: PlanValue): PlanValue => replacements.get(value) ?? value;
  for (const block of plan.blocks()) {
    const recipes: Recipe[] = [];
    const emit = factory.emitter((recipe) => recipes.push(recipe));
    for (const recipe of block.recipes) {
      recipe.mapInputs(current);
      const replacement = factory.at(recipe.location, () => replace(recipe, emit));
      if (replacement) replacements.set(recipe.result, replacement);
      else recipes.push(recipe);
    }
    block.recipes = recipes;
  }
  for (const recipe of plan.recipes()) recipe.mapInputs(current);
}

/** The undecided recipe that gives the value, if it has one of the ops. */
export function producer<Op extends LaneOp>(
  value: PlanValue | undefined,
  ...ops: Op[]
): (Recipe & { op: Op }) | undefined {
  const recipe = value?.recipe;
  return recipe?.kind === undecided && ops.includes(recipe.op as Op) ? (recipe as Recipe & { op: Op }) : undefined;
}

export function integerConstant(value: PlanValue | undefined): bigint | undefined {
  return typeof value?.constant === "bigint" ? value.constant : undefined;
}

/** 0 for a value that is no integer. */
export function widthOf(value: PlanValue | undefined): number {
  return value?.type?.kind === "integer" ? value.type.width : 0;
}

/** The address of each lane of a wide access at `start`, as scalars. */
export function laneAddresses({ factory }: LoopPlan, emit: Emit, start: PlanValue, element?: Type): PlanValue {
  const lanes = emit(scalarSteps, [factory.constant(0n, i64), 1n]);
  return emit("llvm.getelementptr", [start, lanes], undefined, { kind: replicate, detail: { element } });
}
