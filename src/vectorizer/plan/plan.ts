/**
 * A VPlan: a hierarchical CFG whose blocks hold recipes, each of which says how one operation is done for all lanes.
 * Our plans and LLVM's dumps share this model. Only ours know types and source ops, and only ours can be lowered.
 */
import { PlanValue, Recipe } from "./recipe.js";

export class PlanBlock {
  recipes: Recipe[] = [];
  successors: PlanNode[] = [];

  constructor(readonly name: string) {}
}

/** A `loop` region repeats; a `replicate` region runs once for each lane. Its first node is its entry. */
export class PlanRegion {
  nodes: PlanNode[] = [];
  successors: PlanNode[] = [];

  constructor(
    readonly name: string,
    readonly kind: "loop" | "replicate",
  ) {}
}

export type PlanNode = PlanBlock | PlanRegion;

export class Plan {
  /** In printed order, which is an order of execution. */
  nodes: PlanNode[] = [];
  /** The live-ins that the plan names, with what they are: `VF * UF`, `vector-trip-count`. */
  readonly namedLiveIns = new Map<PlanValue, string>();

  /** `title` is what LLVM prints between the quotes: `Initial VPlan for VF={4},UF>=1`. */
  constructor(public title: string) {}

  blocks(): PlanBlock[] {
    return blocksOf(this.nodes);
  }

  recipes(): Recipe[] {
    return ([] as Recipe[]).concat(...this.blocks().map((block) => block.recipes));
  }
}

/** A copy that shares nothing that a transform changes. */
export function clonePlan(plan: Plan): Plan {
  const values = new Map<PlanValue, PlanValue>();
  for (const result of plan.recipes().flatMap((recipe) => recipe.results)) {
    values.set(result, new PlanValue(result.name, result.type, result.source));
  }
  const mapped = (value: PlanValue): PlanValue => values.get(value) ?? value;
  const cloneRecipe = (recipe: Recipe): Recipe => {
    const copy = new Recipe({ ...recipe, results: recipe.results.map(mapped), detail: { ...recipe.detail } });
    copy.mapInputs(mapped);
    copy.cost = recipe.cost;
    return copy;
  };
  const cloneNodes = (nodes: readonly PlanNode[]): PlanNode[] => {
    const copies = nodes.map((node) =>
      node instanceof PlanBlock
        ? Object.assign(new PlanBlock(node.name), { recipes: node.recipes.map(cloneRecipe) })
        : Object.assign(new PlanRegion(node.name, node.kind), { nodes: cloneNodes(node.nodes) }),
    );
    for (const [index, node] of nodes.entries()) {
      copies[index].successors = node.successors.map((successor) => copies[nodes.indexOf(successor)]);
    }
    return copies;
  };

  const copy = new Plan(plan.title);
  copy.nodes = cloneNodes(plan.nodes);
  for (const [value, meaning] of plan.namedLiveIns) copy.namedLiveIns.set(value, meaning);
  return copy;
}

/** Makes each node the successor of the one before it. */
export function linkInOrder(nodes: readonly PlanNode[]): void {
  for (const [index, node] of nodes.entries()) node.successors = nodes.slice(index + 1, index + 2);
}

export function blocksOf(nodes: readonly PlanNode[], into: PlanBlock[] = []): PlanBlock[] {
  for (const node of nodes) {
    if (node instanceof PlanBlock) into.push(node);
    else blocksOf(node.nodes, into);
  }
  return into;
}
