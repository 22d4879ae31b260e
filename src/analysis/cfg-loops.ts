/**
 * The loop forest of a region's CFG.
 *
 * A loop is a strongly connected set of reachable blocks. Its entries are the blocks with an edge from outside, and its
 * inner loops are the cycles that remain without the edges back to an entry. With one entry, it is a natural loop.
 */
import { reversePostorder, searchOrder } from "../ir/dominance.js";
import type { Block, Region, Successor } from "../ir/operation.js";

export interface CfgLoop {
  /** The first of the entries. */
  readonly header: Block;
  /** More than one makes the loop irreducible. */
  readonly entries: readonly Block[];
  /** In reverse postorder, those of inner loops included. */
  readonly blocks: ReadonlySet<Block>;
  /** The edges from inside to an entry. */
  readonly backEdges: readonly Successor[];
  /** The blocks that back edges leave, each once. */
  readonly latches: readonly Block[];
  readonly parent: CfgLoop | undefined;
  readonly children: CfgLoop[];
  /** 1 for an outermost loop. */
  readonly depth: number;
}

export interface LoopForest {
  /** Each loop comes before its inner loops. */
  readonly loops: readonly CfgLoop[];
  /** The innermost loop around each block that lies in one. */
  readonly loopOf: ReadonlyMap<Block, CfgLoop>;
}

/** Kosaraju's algorithm: in search order, what still reaches a block is its component. */
function cyclesAmong(blocks: ReadonlySet<Block>, position: ReadonlyMap<Block, number>): Set<Block>[] {
  const taken = new Set<Block>();
  const cycles: Set<Block>[] = [];
  for (const root of searchOrder(blocks, blocks)) {
    if (taken.has(root)) continue;
    taken.add(root);
    const members = [root];
    for (const member of members) {
      for (const predecessor of member.predecessors()) {
        if (!blocks.has(predecessor) || taken.has(predecessor)) continue;
        taken.add(predecessor);
        members.push(predecessor);
      }
    }
    if (members.length === 1 && !root.successors().includes(root)) continue;
    cycles.push(new Set(members.sort((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0))));
  }
  return cycles;
}

function describeLoop(
  blocks: Set<Block>,
  parent: CfgLoop | undefined,
  isReachable: (block: Block) => boolean,
): CfgLoop {
  const isOutside = (block: Block): boolean => isReachable(block) && !blocks.has(block);
  const entries = [...blocks].filter((block) => block.predecessors().some(isOutside));
  const backEdges = entries.flatMap((entry) => [...entry.incoming].filter((edge) => blocks.has(edge.op.block)));
  const latches = [...new Set(backEdges.map((edge) => edge.op.block))];
  const depth = (parent?.depth ?? 0) + 1;
  return { header: entries[0], entries, blocks, backEdges, latches, parent, children: [], depth };
}

export function findCfgLoops(region: Region): LoopForest {
  const loops: CfgLoop[] = [];
  const loopOf = new Map<Block, CfgLoop>();
  if (region.blocks.length < 2) return { loops, loopOf };
  const order = reversePostorder(region.entry);
  const position = new Map(order.map((block, index) => [block, index]));

  const addLoopsAmong = (candidates: ReadonlySet<Block>, parent?: CfgLoop): void => {
    for (const blocks of cyclesAmong(candidates, position)) {
      const loop = describeLoop(blocks, parent, (block) => position.has(block));
      parent?.children.push(loop);
      loops.push(loop);
      for (const block of blocks) loopOf.set(block, loop);
    }
  };
  addLoopsAmong(new Set(order));
  for (const loop of loops) {
    const entries = new Set(loop.entries);
    addLoopsAmong(new Set([...loop.blocks].filter((block) => !entries.has(block))), loop);
  }
  return { loops, loopOf };
}
