/** Turns the facts of `uniformity.ts` into a decision for each recipe: single scalar, replicate, or widen. */

import { getOrAdd } from "../../ir/lists.js";
import { blocksOf } from "../plan/plan.js";
import type { PlanValue, Recipe, RecipeKind } from "../plan/recipe.js";
import { derivedInduction, scalarSteps } from "../recipes/control.js";
import { endsOf, hasVectorForm, isHeaderPhi, type LoopPlan, loopRegions } from "../recipes/loop-plan.js";
import { consecutive, indexed, loadIfAny } from "../recipes/memory.js";
import { extractLast, reverse, splatLast } from "../recipes/movement.js";
import { replicate, single, undecided, widen } from "../recipes/operations.js";
import { scalarPhi, undecidedPhi, wideInduction, widePhi } from "../recipes/phis.js";
import { analyzeUniformity, type Uniformity } from "../recipes/uniformity.js";
import { laneAddresses, rewrite } from "./rewrite.js";

/** Recipes that only move lanes about, and so leave a single scalar as it is. */
const LANE_MOVES = new Set([reverse, extractLast, splatLast]);
const GATHERS = new Set([indexed, replicate]);

export function dropMovesOfSingleScalars(loopPlan: LoopPlan): void {
  const facts = analyzeUniformity(loopPlan.plan);
  rewrite(loopPlan, ({ kind, operands: [value] }) =>
    LANE_MOVES.has(kind) && facts.of(value).isSingleScalar ? value : undefined,
  );
}

/** A masked load whose lanes share their address is made once. */
export function shareMaskedLoads(loopPlan: LoopPlan): void {
  const masked = loopPlan.plan
    .recipes()
    .filter(({ op, kind, mask }) => op === "llvm.load" && mask && GATHERS.has(kind));
  if (masked.length === 0) return;
  const facts = analyzeUniformity(loopPlan.plan);
  rewrite(loopPlan, (recipe, emit) => {
    const {
      operands: [address],
      mask,
      result,
      source,
      detail,
    } = recipe;
    if (!mask || !masked.includes(recipe) || !facts.of(address).isSingleScalar) return undefined;
    return emit(loadIfAny, [address, mask], undefined, { results: [result], source, detail });
  });
}

function decide(recipe: Recipe, facts: Uniformity): RecipeKind {
  const { isSingleScalar, onlyFirstLaneUsed, onlyScalarValuesUsed } = facts.of(recipe.result);
  const isOneScalar = isSingleScalar || onlyFirstLaneUsed;
  if (recipe.kind === undecidedPhi) return isOneScalar ? scalarPhi : widePhi;
  if (isOneScalar) return single;
  const readsScalars = recipe.inputs.every((_, position) => facts.demand(recipe, position) !== "vector");
  const isScalarOnly = recipe.source !== undefined && !hasVectorForm(recipe.source);
  return isScalarOnly || (onlyScalarValuesUsed && readsScalars) ? replicate : widen;
}

export function narrowToSingleScalars({ plan }: LoopPlan): void {
  const facts = analyzeUniformity(plan);
  const open = plan.recipes().filter(({ kind }) => kind === undecided || kind === undecidedPhi);
  const kinds = open.map((recipe) => decide(recipe, facts));
  for (const [index, recipe] of open.entries()) recipe.kind = kinds[index];
}

/** Whatever reads scalars of an induction computes them from the counter, so that the vector phi can often go. */
export function scalarizeInductions({ plan, factory }: LoopPlan): void {
  const facts = analyzeUniformity(plan);
  const { header } = endsOf(loopRegions(plan.nodes)[0]);
  const index = header.recipes[0].result;
  const added: Recipe[] = [];
  const emit = factory.emitter((recipe) => added.push(recipe));
  const stepsOf = new Map<PlanValue, PlanValue>();
  const stepsFor = ({ operands: [start, step], result }: Recipe): PlanValue => {
    const isCounter = start.constant === 0n && step.constant === 1n && result.type === index.type;
    const first = isCounter ? index : emit(derivedInduction, [start, index, step], result.type);
    return emit(scalarSteps, [first, step], result.type);
  };

  for (const recipe of plan.recipes()) {
    recipe.mapInputs((input, position) => {
      if (input.recipe?.kind !== wideInduction || facts.demand(recipe, position) === "vector") return input;
      const { recipe: induction } = input;
      return getOrAdd(stepsOf, input, () => factory.at(induction.location, () => stepsFor(induction)));
    });
  }
  const afterPhis = header.recipes.findLastIndex(isHeaderPhi) + 1;
  header.recipes.splice(afterPhis, 0, ...added);
}

/** Indices that only ever serve as scalars are loaded as scalars, which is cheaper than taking a vector apart. */
export function scalarizeLoads(loopPlan: LoopPlan): void {
  const facts = analyzeUniformity(loopPlan.plan);
  rewrite(loopPlan, (recipe, emit) => {
    const isPlainLoad =
      recipe.kind === consecutive && recipe.op === "llvm.load" && !recipe.mask && recipe.flags.length === 0;
    if (!isPlainLoad || !facts.of(recipe.result).onlyScalarValuesUsed) return undefined;
    const { source, detail, result } = recipe;
    const address = laneAddresses(loopPlan, emit, recipe.operands[0], result.type);
    return emit("llvm.load", [address], undefined, { kind: replicate, results: [result], source, detail });
  });
}

/** Single scalars that depend on nothing in the loop move in front of it, unless they could fault. */
export function hoistInvariants({ plan, preheader }: LoopPlan): void {
  const hoisted = new Set(preheader.recipes);
  const isOutside = ({ recipe }: PlanValue): boolean => !recipe || hoisted.has(recipe);
  for (const block of blocksOf(loopRegions(plan.nodes)[0].nodes)) {
    for (const recipe of block.recipes) {
      const isSafe = !recipe.source || recipe.source.has("speculatable") || recipe.source.has("constant");
      if (recipe.kind === single && isSafe && recipe.inputs.every(isOutside)) hoisted.add(recipe);
    }
    block.recipes = block.recipes.filter((recipe) => !hoisted.has(recipe));
  }
  preheader.recipes = [...hoisted];
}
