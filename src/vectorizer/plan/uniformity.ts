/**
 * Three facts about each value of a plan, ours or a pasted one.
 *
 * `isSingleScalar` flows forward through operands; `onlyFirstLaneUsed` and `onlyScalarValuesUsed` flow backward
 * through users. Each starts out true and is struck off along the def-use edges. That takes linear time, and a cycle
 * of phis keeps a fact unless something outside it says otherwise.
 */
import { type BroadcastRule, type LaneDemand, laneDemand, singleScalarRule } from "../lane-rules.js";
import { blocksOf, type Plan, type PlanNode, PlanRegion, type PlanValue, type Recipe } from "./plan.js";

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

export function usersByValue(recipes: readonly Recipe[]): Map<PlanValue, Recipe[]> {
  const users = new Map<PlanValue, Recipe[]>();
  for (const recipe of recipes) {
    for (const input of recipe.inputs) {
      const list = users.get(input) ?? [];
      users.set(input, list);
      list.push(recipe);
    }
  }
  return users;
}

function spread(seeds: readonly PlanValue[], next: (value: PlanValue) => readonly PlanValue[]): Set<PlanValue> {
  const reached = new Set(seeds);
  for (const value of reached) {
    for (const other of next(value)) reached.add(other);
  }
  return reached;
}

const INDUCTION_KINDS = new Set(["WIDEN-INDUCTION", "SCALAR-STEPS"]);
const FOLDS_INTO_ADDRESS = new Set(["getelementptr", "lanebook.structured_gep", "sext", "zext"]);

/**
 * Our recipes that are not yet decided, and that are as cheap lane by lane as they are wide: what an addressing mode
 * absorbs, and integer arithmetic on inductions. They pass a demand for scalars on to their operands.
 */
function addressArithmetic(recipes: readonly Recipe[], varying: ReadonlySet<PlanValue>): Set<Recipe> {
  const found = new Set<Recipe>();
  const fromInductions = new Set<PlanValue>();
  for (const recipe of recipes) {
    if (INDUCTION_KINDS.has(recipe.kind)) fromInductions.add(recipe.result);
    if (recipe.kind !== "EMIT" || recipe.text !== undefined || recipe.opcode === "phi") continue;
    const followsInductions = recipe.operands.every((operand) => !varying.has(operand) || fromInductions.has(operand));
    if (followsInductions) fromInductions.add(recipe.result);
    if (followsInductions || FOLDS_INTO_ADDRESS.has(recipe.opcode)) found.add(recipe);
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
  const ruleOf = (recipe: Recipe): string => singleScalarRule(recipe, replicated.has(recipe), broadcastRule);
  const resultsUnder = (rule: string, among: readonly Recipe[]): PlanValue[] =>
    among.flatMap((recipe) => (ruleOf(recipe) === rule ? recipe.results : []));
  const varying = spread(resultsUnder("never", recipes), (value) =>
    resultsUnder("if operands are", users.get(value) ?? []),
  );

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
