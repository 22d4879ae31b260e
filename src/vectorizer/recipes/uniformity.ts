/**
 * Three facts about each value of a plan, ours or a pasted one.
 *
 * `isSingleScalar` flows forward through operands; `onlyFirstLaneUsed` and `onlyScalarValuesUsed` flow backward
 * through users. Each starts out true and is struck off along the def-use edges. That takes linear time, and a cycle
 * of phis keeps a fact unless something outside it says otherwise.
 */

import { addTo, reachable } from "../../ir/lists.js";
import { entryOf } from "../legality/operators.js";
import { blocksOf, type Plan, type PlanNode, PlanRegion } from "../plan/plan.js";
import type { LaneDemand, Lanes, PlanValue, Recipe } from "../plan/recipe.js";
import { scalarSteps } from "./control.js";
import { broadcast } from "./movement.js";
import { blend, undecided } from "./operations.js";
import { wideInduction } from "./phis.js";

/** In LLVM a broadcast of a single scalar is itself one, although it is a vector. For us it is not. */
export type BroadcastRule = "lanebook" | "llvm";

export interface LaneFacts {
  readonly isSingleScalar: boolean;
  readonly onlyFirstLaneUsed: boolean;
  readonly onlyScalarValuesUsed: boolean;
}

export interface Uniformity {
  of(value: PlanValue): LaneFacts;
  /** What the recipe reads of one of its `inputs`. */
  demand(recipe: Recipe, position: number): Exclude<LaneDemand, "own">;
}

function replicatedRecipes(nodes: readonly PlanNode[]): Recipe[] {
  return nodes.flatMap((node) => {
    if (!(node instanceof PlanRegion)) return [];
    return node.kind === "loop"
      ? replicatedRecipes(node.nodes)
      : blocksOf(node.nodes).flatMap((block) => block.recipes);
  });
}

const lanesOf = ({ kind, detail }: Recipe): Lanes => detail.pasted?.lanes ?? kind;

/** The operand of a select, or of a blend, that chooses. */
function isCondition({ kind, op, operands }: Recipe, position: number): boolean {
  if (kind === blend) return position > 0 && position % 2 === 0 && operands.length % 2 === 1;
  return op === "arith.select" && position === 0;
}

/** Whoever reads each lane of a single scalar, or chooses by one, reads its first lane. */
function laneDemand(recipe: Recipe, position: number, isSingleScalar: boolean): LaneDemand {
  const { reads } = lanesOf(recipe);
  const demand = reads[Math.min(position, reads.length - 1)];
  return isSingleScalar && (demand === "scalars" || isCondition(recipe, position)) ? "first" : demand;
}

export function usersByValue(recipes: readonly Recipe[]): Map<PlanValue, Recipe[]> {
  const users = new Map<PlanValue, Recipe[]>();
  for (const recipe of recipes) for (const input of recipe.inputs) addTo(users, input, recipe);
  return users;
}

/**
 * Our recipes that are not yet decided, and that are as cheap lane by lane as they are wide: what an addressing mode
 * absorbs, and integer arithmetic on inductions. They pass a demand for scalars on to their operands.
 */
function addressArithmetic(recipes: readonly Recipe[], varying: ReadonlySet<PlanValue>): Set<Recipe> {
  const found = new Set<Recipe>();
  const fromInductions = new Set<PlanValue>();
  for (const recipe of recipes) {
    if (recipe.kind === wideInduction || recipe.kind === scalarSteps) fromInductions.add(recipe.result);
    if (recipe.kind !== undecided || recipe.detail.pasted) continue;
    const followsInductions = recipe.operands.every((operand) => !varying.has(operand) || fromInductions.has(operand));
    if (followsInductions) fromInductions.add(recipe.result);
    if (followsInductions || (entryOf(recipe.op)?.cost === "addressing" && recipe.op !== "arith.trunci"))
      found.add(recipe);
  }
  return found;
}

export function analyzeUniformity(
  plan: Plan,
  { broadcastRule = "lanebook" }: { broadcastRule?: BroadcastRule } = {},
): Uniformity {
  const recipes = plan.recipes();
  const users = usersByValue(recipes);
  const replicated = new Set(replicatedRecipes(plan.nodes));
  const follows = (recipe: Recipe): boolean =>
    recipe.kind === broadcast
      ? broadcastRule === "llvm"
      : !replicated.has(recipe) && lanesOf(recipe).followsOperands?.(recipe) === true;
  const resultsOf = (some: readonly Recipe[]): PlanValue[] => some.flatMap((recipe) => recipe.results);
  const alwaysVary = recipes.filter((recipe) => lanesOf(recipe).gives !== "one scalar" && !follows(recipe));
  const varying = reachable(resultsOf(alwaysVary), (value) => resultsOf(users.get(value)?.filter(follows) ?? []));

  const isSingle = (recipe: Recipe): boolean => recipe.results.length > 0 && !varying.has(recipe.result);
  const rawDemand = (recipe: Recipe, position: number): LaneDemand => {
    const demand = laneDemand(recipe, position, !varying.has(recipe.inputs[position]));
    return demand === "own" && isSingle(recipe) ? "first" : demand;
  };
  const inputsWhere = (recipe: Recipe | undefined, ...demands: LaneDemand[]): PlanValue[] =>
    recipe?.inputs.filter((_, position) => demands.includes(rawDemand(recipe, position))) ?? [];

  const cheapPerLane = addressArithmetic(recipes, varying);
  const beyondFirst = new Set<PlanValue>();
  const asVector = new Set<PlanValue>();
  const demand = (recipe: Recipe, position: number): Exclude<LaneDemand, "own"> => {
    const raw = rawDemand(recipe, position);
    if (raw !== "own") return raw;
    if (!beyondFirst.has(recipe.result)) return "first";
    if (asVector.has(recipe.result) || !cheapPerLane.has(recipe)) return "vector";
    return varying.has(recipe.inputs[position]) ? "scalars" : "first";
  };

  // A value moves at most twice, from first lane to scalars to vector, and each move revisits only its own recipe.
  const pending = recipes.filter((recipe) => inputsWhere(recipe, "scalars", "vector").length > 0);
  for (let recipe = pending.pop(); recipe; recipe = pending.pop()) {
    for (const [position, input] of recipe.inputs.entries()) {
      const needed = demand(recipe, position);
      if (needed === "first" || asVector.has(input) || (needed === "scalars" && beyondFirst.has(input))) continue;
      beyondFirst.add(input);
      if (needed === "vector") asVector.add(input);
      if (input.recipe) pending.push(input.recipe);
    }
  }

  return {
    of: (value) => ({
      isSingleScalar: !varying.has(value),
      onlyFirstLaneUsed: !beyondFirst.has(value),
      onlyScalarValuesUsed: !asVector.has(value),
    }),
    demand,
  };
}
