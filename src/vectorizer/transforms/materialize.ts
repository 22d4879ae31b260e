/** Makes each change of form a recipe: scalar to vector, lanes to vector, vector to lanes, and a branch for each lane. */

import { linkInOrder, PlanBlock, type PlanNode, PlanRegion } from "../plan/plan.js";
import { type PlanValue, Recipe, type RecipeKind } from "../plan/recipe.js";
import { branchOnAny, branchOnCount, branchOnMask, predicatedPhi } from "../recipes/control.js";
import { endsOf, isHeaderPhi, type LoopPlan, loopRegions } from "../recipes/loop-plan.js";
import { broadcast, buildVector, unpack } from "../recipes/movement.js";
import { replicate } from "../recipes/operations.js";
import { analyzeUniformity, type Uniformity } from "../recipes/uniformity.js";
import { spellingOf } from "../text/spellings.js";

function conversion(recipe: Recipe, position: number, facts: Uniformity): RecipeKind | undefined {
  const input = recipe.inputs[position];
  const needsVector = facts.demand(recipe, position) === "vector";
  if (input.isConstant) return undefined;
  if (facts.of(input).isSingleScalar) return needsVector ? broadcast : undefined;
  if (input.recipe?.kind.gives === "scalars") return needsVector ? buildVector : undefined;
  return needsVector ? undefined : unpack;
}

/** A conversion stands in front of its first user, or in front of the loop if its operand does. */
export function materializeBroadcastsAndPacks({ plan, factory, preheader }: LoopPlan): void {
  const facts = analyzeUniformity(plan);
  const blocks = plan.blocks();
  const invariant = new Set(preheader.recipes);
  const latchOf = new Map(loopRegions(plan.nodes).map((region) => [endsOf(region).header, endsOf(region).latch]));
  const converted = new Map(blocks.map((block) => [block, new Map<PlanValue, PlanValue>()]));
  const inFrontOf = new Map<Recipe, Recipe[]>();
  const atEndOf = new Map(blocks.map((block) => [block, [] as Recipe[]]));

  for (const [index, block] of blocks.entries()) {
    for (const recipe of block.recipes) {
      const added: Recipe[] = [];
      inFrontOf.set(recipe, added);
      recipe.mapInputs((input, position) => {
        const kind = conversion(recipe, position, facts);
        if (!kind) return input;
        const edgeSource = position === 0 ? blocks[index - 1] : latchOf.get(block);
        const elsewhere =
          !input.recipe || invariant.has(input.recipe) ? preheader : isHeaderPhi(recipe) ? edgeSource : undefined;
        // One that stands at the end of a block cannot serve the recipes within it.
        const known = elsewhere && elsewhere !== preheader ? undefined : converted.get(elsewhere ?? block);
        const place = (made: Recipe): unknown => ((elsewhere && atEndOf.get(elsewhere)) ?? added).push(made);
        const { location } = recipe;
        const result = known?.get(input) ?? factory.emitter(place)(kind, [input], undefined, { location });
        known?.set(input, result);
        return result;
      });
    }
  }
  for (const block of blocks) {
    const recipes = block.recipes.flatMap((recipe) => [...(inFrontOf.get(recipe) ?? []), recipe]);
    const branch = [branchOnCount, branchOnAny].some((kind) => kind === recipes.at(-1)?.kind) ? recipes.splice(-1) : [];
    block.recipes = [...recipes, ...(atEndOf.get(block) ?? []), ...branch];
  }
}

function replicateRegion(recipe: Recipe, mask: PlanValue, loopPlan: LoopPlan): PlanRegion {
  const name = `pred.${spellingOf(recipe).opcode}`;
  const [entry, taken, join] = ["entry", "if", "continue"].map((suffix) => new PlanBlock(`${name}.${suffix}`));
  const results = recipe.results.map((result) => loopPlan.factory.value(result.type, result.source));
  const { location } = recipe;
  entry.recipes = [new Recipe({ kind: branchOnMask, operands: [mask], location })];
  taken.recipes = [new Recipe({ ...recipe, results, mask: undefined })];
  join.recipes = results.map(
    (inner, index) =>
      new Recipe({ kind: predicatedPhi, operands: [inner], results: [recipe.results[index]], location }),
  );
  entry.successors = [taken, join];
  taken.successors = [join];
  return Object.assign(new PlanRegion(name, "replicate"), { nodes: [entry, taken, join] });
}

/** A masked recipe that runs lane by lane gets a branch around each lane. */
export function createReplicateRegions(loopPlan: LoopPlan): void {
  const split = (block: PlanBlock): PlanNode[] => {
    let current = new PlanBlock(block.name);
    const nodes: PlanNode[] = [current];
    for (const recipe of block.recipes) {
      if (recipe.kind === replicate && recipe.mask) {
        current = new PlanBlock(`${block.name}.${(nodes.length - 1) / 2}`);
        nodes.push(replicateRegion(recipe, recipe.mask, loopPlan), current);
      } else current.recipes.push(recipe);
    }
    return nodes;
  };
  for (const region of loopRegions(loopPlan.plan.nodes)) {
    region.nodes = region.nodes.flatMap((node) => (node instanceof PlanBlock ? split(node) : [node]));
    linkInOrder(region.nodes);
  }
}
