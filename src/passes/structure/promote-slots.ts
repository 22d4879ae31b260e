/**
 * Builds SSA form for stack slots that are only loaded and stored whole, at one type, by ops directly in one region.
 * A block gets an argument where stores meet (the iterated dominance frontier) and the slot is live.
 */

import { CoreBuilder } from "../../dialects/core-builder.js";
import { DominatorTree } from "../../ir/dominance.js";
import { addTo, getOrAdd, reachable } from "../../ir/lists.js";
import type { Block, Operation, Region, Value } from "../../ir/operation.js";
import type { Type } from "../../ir/types.js";

export interface Slot {
  readonly address: Value;
  readonly type: Type;
  /** What a load gives before any store. */
  readonly initial: Value;
}

/** A slot that lives only until `promoteSlots` has run. */
export function createSlot(region: Region, initial: Value, address: Type, name?: string): Slot {
  const slot = CoreBuilder.atStart(region.entry, region.entry.terminator).value("llvm.alloca", [], address);
  slot.name = name;
  return { address: slot, type: initial.type, initial };
}

function dominanceFrontiers(tree: DominatorTree): Map<Block, Set<Block>> {
  const frontiers = new Map<Block, Set<Block>>();
  for (const block of tree.order) {
    const dominator = tree.immediateDominator(block);
    for (const predecessor of block.predecessors()) {
      let runner: Block | undefined = predecessor;
      while (runner && runner !== dominator && !frontiers.get(runner)?.has(block)) {
        getOrAdd(frontiers, runner, () => new Set<Block>()).add(block);
        runner = tree.immediateDominator(runner);
      }
    }
  }
  return frontiers;
}

/** The blocks at whose start the slot's value may still be read. */
function liveBlocks({ address }: Slot, stored: ReadonlySet<Block>): Set<Block> {
  const firstAccess = new Map<Block, Operation>();
  for (const { op } of address.uses) {
    const earlier = firstAccess.get(op.block);
    if (!earlier || op.isBefore(earlier)) firstAccess.set(op.block, op);
  }
  const loading = [...firstAccess.values()].filter((op) => op.name === "llvm.load").map((op) => op.block);
  return reachable(loading, (block) => block.predecessors().filter((predecessor) => !stored.has(predecessor)));
}

function joinBlocks(slot: Slot, frontiers: ReadonlyMap<Block, Set<Block>>): Block[] {
  const stores = slot.address.users().filter((op) => op.name === "llvm.store");
  const stored = new Set(stores.map((op) => op.block));
  if (![...stored].some((block) => frontiers.has(block))) return [];
  const live = liveBlocks(slot, stored);
  const joinsOf = (block: Block): Block[] => [...(frontiers.get(block) ?? [])].filter((join) => live.has(join));
  return [...new Set([...reachable(stored, joinsOf)].flatMap(joinsOf))];
}

/** Every block of the region must be reachable. The slots and their accesses are erased. */
export function promoteSlots(region: Region, slots: readonly Slot[]): void {
  const tree = new DominatorTree(region);
  const frontiers = dominanceFrontiers(tree);
  const joined = new Map<Block, Slot[]>();
  for (const slot of slots) {
    for (const block of joinBlocks(slot, frontiers)) addTo(joined, block, slot);
  }

  const current = new Map(slots.map((slot) => [slot.address, slot.initial]));
  const valueAt = (address: Value): Value => current.get(address) as Value;
  /** Returns what the slots held before each of the block's stores. */
  const rename = (block: Block): [Value, Value][] => {
    const overwritten: [Value, Value][] = [];
    const assign = (address: Value, value: Value): void => {
      overwritten.push([address, valueAt(address)]);
      current.set(address, value);
    };
    for (const { address, type } of joined.get(block) ?? []) {
      const argument = block.addArgument(type);
      argument.name = address.name;
      assign(address, argument);
    }
    for (const op of block.ops()) {
      if (op.name === "llvm.load" && current.has(op.operands[0])) {
        op.result.replaceUses(valueAt(op.operands[0]));
        op.erase();
      } else if (op.name === "llvm.store" && current.has(op.operands[1])) {
        assign(op.operands[1], op.operands[0]);
        op.erase();
      }
    }
    for (const edge of block.terminator.successors) {
      const passed = (joined.get(edge.block) ?? []).map((slot) => valueAt(slot.address));
      if (passed.length > 0) edge.setArgs([...edge.args, ...passed]);
    }
    return overwritten;
  };

  const steps: (Block | [Value, Value][])[] = [region.entry];
  for (let step = steps.pop(); step; step = steps.pop()) {
    if (Array.isArray(step)) {
      for (const [address, value] of step.reverse()) current.set(address, value);
    } else {
      steps.push(rename(step));
      for (const child of tree.children(step)) steps.push(child);
    }
  }
  for (const { address } of slots) address.op?.erase();
}
