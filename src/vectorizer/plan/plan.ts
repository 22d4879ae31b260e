/**
 * A VPlan: a hierarchical CFG whose blocks hold recipes, each of which says how one operation is done for all lanes.
 * Our plans and LLVM's dumps share this model. Only ours know types and source ops, and only ours can be lowered.
 */
import type { Polynomial } from "../../analysis/polynomial.js";
import type { Scalar } from "../../ir/definition.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { Type } from "../../ir/types.js";
import type { Chain } from "../legality/chains.js";

export class PlanValue {
  /** Absent for a live-in. */
  recipe: Recipe | undefined;
  /** The number that a live-in of our own plans is known to be. */
  constant: Scalar | undefined;

  constructor(
    /** As printed: `ir<%x>` or `ir<4>` comes from the input, `vp<%3>` was made by the plan. */
    public name: string,
    /** Of one lane. */
    public type?: Type,
    /** The value of the input that it stands for. */
    readonly source?: Value,
  ) {}

  get isConstant(): boolean {
    return !this.recipe && /^ir<[^%@]/.test(this.name);
  }
}

/** What some recipes need beyond their operands, to be costed and lowered. */
export interface RecipeDetail {
  /** `EXPAND SCEV`: an integer, or with a base, an address. */
  readonly expansion?: { readonly base?: Value; readonly value: Polynomial };
  /** A `getelementptr` of the plan's own: the type that it steps over. */
  readonly element?: Type;
  /** `INTERLEAVE-GROUP`: elements per iteration, and the place of each member among them. */
  readonly group?: { readonly factor: number; readonly positions: readonly number[] };
  /** `WIDEN-REDUCTION-PHI`: how many lanes of the loop share one of its lanes. */
  scale?: number;
  /** `SERIAL`: what it runs for each lane. */
  readonly chain?: Chain;
  /** A memory recipe: the accesses that it stands for. */
  readonly accesses?: readonly Operation[];
}

export interface RecipeParts {
  /** LLVM's keyword: `WIDEN`, `CLONE`, `REPLICATE`, `EMIT`, `WIDEN-REDUCTION-PHI`, `SCALAR-STEPS`, `BLEND`. */
  readonly kind: string;
  /** LLVM's opcode, where the kind has one: `fadd`, `load`, `icmp`, `broadcast`, `branch-on-count`. */
  readonly opcode?: string;
  /** In LLVM's printed order. A header phi has its start value first, and its back edge value second. */
  readonly operands?: readonly PlanValue[];
  readonly results?: readonly PlanValue[];
  /** The lanes that take part. It is not among the operands. */
  readonly mask?: PlanValue;
  /** The words between the opcode and the operands: `nsw`, `slt`, `reverse`. */
  readonly flags?: readonly string[];
  readonly source?: Operation;
  /** The line as it stood in a dump. */
  readonly text?: string;
  readonly detail?: RecipeDetail;
}

export class Recipe {
  kind: string;
  opcode: string;
  operands: PlanValue[];
  readonly results: readonly PlanValue[];
  mask: PlanValue | undefined;
  flags: readonly string[];
  readonly source: Operation | undefined;
  readonly text: string | undefined;
  readonly detail: RecipeDetail;
  /** Per vector iteration, once the plan has been costed. */
  cost: number | undefined;

  constructor({
    kind,
    opcode = "",
    operands = [],
    results = [],
    mask,
    flags = [],
    source,
    text,
    detail = {},
  }: RecipeParts) {
    this.kind = kind;
    this.opcode = opcode;
    this.operands = [...operands];
    this.results = results;
    this.mask = mask;
    this.flags = flags;
    this.source = source;
    this.text = text;
    this.detail = detail;
    for (const result of results) result.recipe = this;
  }

  get result(): PlanValue {
    return this.results[0];
  }

  has(flag: string): boolean {
    return this.flags.includes(flag);
  }

  /** Gives each operand, and the mask, to `replace`, with its position among the `inputs`. */
  mapInputs(replace: (input: PlanValue, position: number) => PlanValue): void {
    const inputs = this.inputs.map(replace);
    this.mask &&= inputs.pop();
    this.operands = inputs;
  }

  /** The operands and the mask. */
  get inputs(): readonly PlanValue[] {
    return this.mask ? [...this.operands, this.mask] : this.operands;
  }
}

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
    return this.blocks().flatMap((block) => block.recipes);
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

export function blocksOf(nodes: readonly PlanNode[]): PlanBlock[] {
  return nodes.flatMap((node) => (node instanceof PlanBlock ? [node] : blocksOf(node.nodes)));
}
