/**
 * What holds for each of our plans.
 *
 * - A value is defined before it is used, except on the back edge of a header phi.
 * - `onlyFirstLaneUsed` implies `onlyScalarValuesUsed`.
 * - Once broadcasts are explicit, `isSingleScalar` implies `onlyFirstLaneUsed`, except for constants; a single scalar
 *   is computed once; and no lane is taken back out of a broadcast.
 */

import type { Plan } from "./plan/plan.js";
import type { Recipe } from "./plan/recipe.js";
import { isHeaderPhi } from "./recipes/loop-plan.js";
import { broadcast, extractLane, extractLast, unpack } from "./recipes/movement.js";
import { replicate, widen } from "./recipes/operations.js";
import { analyzeUniformity } from "./recipes/uniformity.js";
import { printPlan, printRecipe } from "./text/print.js";

const TAKES_LANES = new Set([unpack, extractLane, extractLast]);

export function verifyPlan(plan: Plan, { hasExplicitBroadcasts }: { hasExplicitBroadcasts: boolean }): void {
  const facts = analyzeUniformity(plan);
  const all = new Set(plan.recipes());
  const earlier = new Set<Recipe>();
  for (const recipe of all) {
    const check = (holds: boolean, rule: string): void => {
      if (!holds) throw new Error(`internal error: ${rule}, at ${printRecipe(recipe)}\n${printPlan(plan)}`);
    };
    for (const [position, input] of recipe.inputs.entries()) {
      const { isSingleScalar, onlyFirstLaneUsed, onlyScalarValuesUsed } = facts.of(input);
      const visible = isHeaderPhi(recipe) && position === 1 ? all : earlier;
      check(!input.recipe || visible.has(input.recipe), `${input.name} is not defined yet`);
      check(
        !onlyFirstLaneUsed || onlyScalarValuesUsed,
        `${input.name} is used in its first lane only, yet as a vector`,
      );
      if (!hasExplicitBroadcasts || input.isConstant) continue;
      check(!isSingleScalar || onlyFirstLaneUsed, `${input.name} is a single scalar, yet is used in other lanes`);
      const isPerLane = input.recipe?.kind === widen || input.recipe?.kind === replicate;
      check(!isSingleScalar || !isPerLane, `${input.name} is a single scalar, yet is computed for each lane`);
      check(!(TAKES_LANES.has(recipe.kind) && input.recipe?.kind === broadcast), "a lane is taken from a broadcast");
    }
    earlier.add(recipe);
  }
}
