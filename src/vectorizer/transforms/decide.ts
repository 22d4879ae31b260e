/** Turns the facts of `uniformity.ts` into a decision for each recipe: single scalar, replicate, or widen. */
import { i64 } from "../../ir/types.js";
import { isLanewise } from "../lane-rules.js";
import { isCast, isIntrinsic } from "../opcodes.js";
import { endsOf, hasVectorForm, isHeaderPhi, type LoopPlan, loopRegions } from "../plan/loop-plan.js";
import { blocksOf, type PlanValue, type Recipe } from "../plan/plan.js";
import { analyzeUniformity, type Uniformity } from "../plan/uniformity.js";
import { rewrite } from "./rewrite.js";

/** Ops that only move lanes about, and so leave a single scalar as it is. */
const LANE_MOVES = new Set(["reverse", "extract-last-lane", "splat-last-lane"]);

export function dropMovesOfSingleScalars(loopPlan: LoopPlan): void {
  const facts = analyzeUniformity(loopPlan.plan);
  rewrite(loopPlan, ({ opcode, operands: [value] }) =>
    LANE_MOVES.has(opcode) && facts.of(value).isSingleScalar ? value : undefined,
  );
}

function wideKind(opcode: string): string {
  if (opcode === "getelementptr") return "WIDEN-GEP";
  if (isCast(opcode)) return "WIDEN-CAST";
  return isIntrinsic(opcode) ? "WIDEN-INTRINSIC" : "WIDEN";
}

function decide(recipe: Recipe, facts: Uniformity): string {
  const { isSingleScalar, onlyFirstLaneUsed, onlyScalarValuesUsed } = facts.of(recipe.result);
  const isOneScalar = isSingleScalar || onlyFirstLaneUsed;
  if (recipe.opcode === "phi") return isOneScalar ? "EMIT-SCALAR" : "WIDEN-PHI";
  if (isOneScalar) return "CLONE";
  const readsScalars = recipe.inputs.every((_, position) => facts.demand(recipe, position) !== "vector");
  const isScalarOnly = recipe.source !== undefined && !hasVectorForm(recipe.source);
  return isScalarOnly || (onlyScalarValuesUsed && readsScalars) ? "REPLICATE" : wideKind(recipe.opcode);
}

export function narrowToSingleScalars({ plan }: LoopPlan): void {
  const facts = analyzeUniformity(plan);
  const undecided = plan.recipes().filter((recipe) => recipe.kind === "EMIT" && isLanewise(recipe));
  const kinds = undecided.map((recipe) => decide(recipe, facts));
  for (const [index, recipe] of undecided.entries()) {
    recipe.kind = kinds[index];
    if (recipe.kind === "WIDEN-PHI") recipe.opcode = "";
  }
}

/** Whatever reads scalars of an induction computes them from the counter, so that the vector phi can often go. */
export function scalarizeInductions({ plan, factory }: LoopPlan): void {
  const facts = analyzeUniformity(plan);
  const { header } = endsOf(loopRegions(plan.nodes)[0]);
  const index = header.recipes[0].result;
  const added: Recipe[] = [];
  const emit = factory.emitter((recipe) => added.push(recipe));
  const stepsOf = new Map<PlanValue, PlanValue>();
  const scalarSteps = ({ operands: [start, step], result }: Recipe): PlanValue => {
    const isCounter = start.constant === 0n && step.constant === 1n && result.type === index.type;
    const first = isCounter ? index : emit("", [start, index, step], result.type, { kind: "DERIVED-IV" });
    return emit("", [first, step], result.type, { kind: "SCALAR-STEPS" });
  };

  for (const recipe of plan.recipes()) {
    recipe.mapInputs((input, position) => {
      if (input.recipe?.kind !== "WIDEN-INDUCTION" || facts.demand(recipe, position) === "vector") return input;
      const steps = stepsOf.get(input) ?? scalarSteps(input.recipe);
      stepsOf.set(input, steps);
      return steps;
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
      recipe.kind === "WIDEN" && recipe.opcode === "load" && !recipe.mask && recipe.flags.length === 0;
    if (!isPlainLoad || !facts.of(recipe.result).onlyScalarValuesUsed) return undefined;
    const { factory } = loopPlan;
    const { source, detail, result } = recipe;
    const lanes = emit("", [factory.constant(0n, i64), factory.constant(1n, i64)], i64, { kind: "SCALAR-STEPS" });
    const address = emit("getelementptr", [recipe.operands[0], lanes], undefined, {
      kind: "REPLICATE",
      detail: { element: result.type },
    });
    return emit("load", [address], undefined, { kind: "REPLICATE", results: [result], source, detail });
  });
}

/** Single scalars that depend on nothing in the loop move in front of it, unless they could fault. */
export function hoistInvariants({ plan, preheader }: LoopPlan): void {
  const hoisted = new Set(preheader.recipes);
  const isOutside = ({ recipe }: PlanValue): boolean => !recipe || hoisted.has(recipe);
  for (const block of blocksOf(loopRegions(plan.nodes)[0].nodes)) {
    for (const recipe of block.recipes) {
      const isSafe = !recipe.source || recipe.source.has("speculatable") || recipe.source.has("constant");
      if (recipe.kind === "CLONE" && isSafe && recipe.inputs.every(isOutside)) hoisted.add(recipe);
    }
    block.recipes = block.recipes.filter((recipe) => !hoisted.has(recipe));
  }
  preheader.recipes = [...hoisted];
}
