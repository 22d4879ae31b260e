/** Dominator trees by the iterative algorithm of Cooper, Harvey and Kennedy. Nothing here recurses. */
import { getOrAdd } from "./lists.js";
import type { Block, Operation, Region, Value } from "./operation.js";

/** The blocks in reverse order of finishing a depth-first search from each root in turn, which stays `within` those. */
export function searchOrder(roots: Iterable<Block>, within?: ReadonlySet<Block>): Block[] {
  const order: Block[] = [];
  const seen = new Set<Block>();
  const stack: { block: Block; pending: Block[] }[] = [];
  const enter = (block: Block): void => {
    if (seen.has(block) || within?.has(block) === false) return;
    seen.add(block);
    stack.push({ block, pending: block.successors() });
  };
  for (const root of roots) {
    enter(root);
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      const next = top.pending.pop();
      if (next) {
        enter(next);
      } else {
        order.push(top.block);
        stack.pop();
      }
    }
  }
  return order.reverse();
}

/** The blocks reachable from `entry`, each before its successors except along back edges. */
export function reversePostorder(entry: Block): Block[] {
  return searchOrder([entry]);
}

export class DominatorTree {
  /** The reachable blocks in reverse postorder. */
  readonly order: readonly Block[];
  private readonly position: Map<Block, number>;
  private readonly parents: number[];
  private readonly childLists: Block[][];
  /** A block dominates those whose preorder number lies in [start, start + size). */
  private readonly start: number[];
  private readonly size: number[];

  constructor(region: Region) {
    this.order = reversePostorder(region.entry);
    this.position = new Map(this.order.map((block, index) => [block, index]));
    this.parents = this.order.map((_, index) => (index === 0 ? 0 : -1));
    while (this.refineParents());

    this.childLists = this.order.map(() => []);
    this.size = this.order.map(() => 1);
    this.start = this.order.map(() => 0);
    for (let index = this.order.length - 1; index > 0; index--) this.size[this.parents[index]] += this.size[index];
    const nextFree = this.order.map(() => 1);
    for (let index = 1; index < this.order.length; index++) {
      const parent = this.parents[index];
      this.childLists[parent].push(this.order[index]);
      this.start[index] = this.start[parent] + nextFree[parent];
      nextFree[parent] += this.size[index];
    }
  }

  private refineParents(): boolean {
    let changed = false;
    for (let index = 1; index < this.order.length; index++) {
      let parent = -1;
      for (const predecessor of this.order[index].predecessors()) {
        const from = this.position.get(predecessor);
        if (from === undefined || this.parents[from] === -1) continue;
        parent = parent === -1 ? from : this.commonAncestor(parent, from);
      }
      changed ||= this.parents[index] !== parent;
      this.parents[index] = parent;
    }
    return changed;
  }

  private commonAncestor(first: number, second: number): number {
    let [a, b] = [first, second];
    while (a !== b) {
      if (a > b) a = this.parents[a];
      else b = this.parents[b];
    }
    return a;
  }

  isReachable(block: Block): boolean {
    return this.position.has(block);
  }

  immediateDominator(block: Block): Block | undefined {
    const index = this.position.get(block);
    return index ? this.order[this.parents[index]] : undefined;
  }

  /** In reverse postorder. */
  children(block: Block): readonly Block[] {
    return this.childLists[this.position.get(block) ?? -1] ?? [];
  }

  /** A block dominates itself, and every block dominates an unreachable one. */
  dominates(dominator: Block, block: Block): boolean {
    const [a, b] = [this.position.get(dominator), this.position.get(block)];
    if (b === undefined) return true;
    return a !== undefined && this.start[a] <= this.start[b] && this.start[b] < this.start[a] + this.size[a];
  }
}

/** Dominance across nested regions. It caches trees, so it lasts until a CFG changes. */
export class Dominance {
  private readonly trees = new Map<Region, DominatorTree>();

  treeOf(region: Region): DominatorTree {
    const tree = getOrAdd(this.trees, region, () => new DominatorTree(region));
    return tree;
  }

  /** Whether `user` may use `value`. */
  isAvailable(value: Value, user: Operation): boolean {
    const home = value.op ? value.op.parent : value.block;
    const region = home?.parent;
    let peer: Operation | undefined = user;
    while (peer && peer.parent?.parent !== region) peer = peer.parentOp;
    if (!peer || !home || !region) return false;
    if (peer.block !== home) return this.treeOf(region).dominates(home, peer.block);
    if (!value.op || value.op.isBefore(peer)) return true;
    const owner = region.parent;
    const isUnordered = !owner?.definition || owner.has("graphRegions");
    return isUnordered || !this.treeOf(region).isReachable(home);
  }
}
