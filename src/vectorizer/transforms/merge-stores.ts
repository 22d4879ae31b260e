/**
 * Makes one store of the two in the arms of a branch, where masked stores are slow.
 *
 *   store p, x, mask m;  store q, y, mask not m   =>   for each lane: store (m ? p : q) + lane, (m ? x : y)
 *
 * The first store moves down to the second, so whatever it passes must touch another object. Both stores must carry
 * the same alignment and tags, since the new one takes those of the first.
 */

import { memoryAccess } from "../../analysis/alias.js";
import { areDistinctObjects } from "../../analysis/objects.js";
import { structuralKey } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import type { PlanBlock } from "../plan/plan.js";
import type { PlanValue, Recipe, RecipeKind } from "../plan/recipe.js";
import { laneByLane } from "../recipes/lane-by-lane.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { consecutive, interleaveGroup } from "../recipes/memory.js";
import { isAccess, replicate, widen } from "../recipes/operations.js";
import { laneAddresses } from "./rewrite.js";

const isMaskedStore = ({ kind, op, mask, flags }: Recipe): boolean =>
  kind === consecutive && op === "llvm.store" && mask !== undefined && flags.length === 0;

function areApart(first: Recipe, second: Recipe): boolean {
  const [a, b] = [first, second].map(({ source }) => source && memoryAccess(source)?.address);
  const isOneAccess = second.kind !== interleaveGroup && second.kind !== laneByLane;
  return a !== undefined && b !== undefined && isOneAccess && areDistinctObjects(a, b);
}

const negates = (a: Recipe, b: Recipe): boolean => a.mask?.recipe?.op === "not" && a.mask.recipe.operands[0] === b.mask;

function areComplementary(first: Recipe, second: Recipe): boolean {
  const hasSameTypes = first.operands.every((operand, position) => operand.type === second.operands[position].type);
  const hasSameTags = structuralKey(first.source?.attributes) === structuralKey(second.source?.attributes);
  return (negates(first, second) || negates(second, first)) && hasSameTypes && hasSameTags;
}

function partnerOf(first: Recipe, later: readonly Recipe[]): Recipe | undefined {
  for (const recipe of later) {
    const hasEffects = recipe.source !== undefined && !recipe.source.has("pure") && !recipe.source.has("speculatable");
    if ((hasEffects || isAccess(recipe)) && !areApart(first, recipe)) return undefined;
    if (isMaskedStore(recipe) && areComplementary(first, recipe)) return recipe;
  }
  return undefined;
}

function merge(loopPlan: LoopPlan, block: PlanBlock, first: Recipe, second: Recipe): void {
  const added: Recipe[] = [];
  const emit = loopPlan.factory.emitter((recipe) => added.push(recipe));
  const [on, off] = negates(first, second) ? [second, first] : [first, second];
  const choose = (at: number, kind: RecipeKind): PlanValue =>
    emit("arith.select", [on.inputs[2], on.operands[at], off.operands[at]], on.operands[at].type, { kind });
  const [start, value] = [choose(0, replicate), choose(1, widen)];
  const accesses = [first, second].flatMap(({ detail }) => detail.accesses ?? []);
  const parts = { kind: replicate, results: [], source: first.source, detail: { accesses } };
  emit("llvm.store", [laneAddresses(loopPlan, emit, start, value.type), value], undefined, parts);
  block.recipes = block.recipes.flatMap((recipe) => (recipe === second ? added : recipe === first ? [] : recipe));
}

export function mergeComplementaryStores(loopPlan: LoopPlan, target: Target): void {
  const { maskedStore, store } = target.cpu.costs;
  if (target.maskedLaneBits !== undefined && maskedStore <= 4 * store) return;
  for (const block of loopPlan.plan.blocks()) {
    for (const first of block.recipes.filter(isMaskedStore)) {
      const position = block.recipes.indexOf(first);
      const second = position < 0 ? undefined : partnerOf(first, block.recipes.slice(position + 1));
      if (second) loopPlan.factory.at(first.location, () => merge(loopPlan, block, first, second));
    }
  }
}
