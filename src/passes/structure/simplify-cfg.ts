/**
 * Removes the control flow that decides nothing: constant branches, unreachable blocks, straight chains of blocks, and
 * arguments that get one value. A block that switches on its own argument, as clang's clean-up blocks do, is copied
 * for each edge that passes a constant. Loop headers are never copied, so loops keep their shape.
 */

import { findCfgLoops } from "../../analysis/cfg-loops.js";
import { edgeTaken } from "../../analysis/patterns.js";
import { constantInteger } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes } from "../../dialects/loop-attributes.js";
import { Mapping } from "../../ir/clone.js";
import { reversePostorder } from "../../ir/dominance.js";
import type { Block, Operation, Region, Successor, Value } from "../../ir/operation.js";
import { ptr } from "../../ir/types.js";
import { definePass } from "../pass.js";
import { cfgRegions, eraseUnreachableBlocks, moveOps, pinningTerminator, regionOf, sameJump } from "./cfg-edits.js";
import { createSlot, promoteSlots, type Slot } from "./promote-slots.js";

const MOST_ROUNDS = 10;
const MOST_THREADED_OPS = 12;

interface LoopEdges {
  readonly entries: ReadonlySet<Block>;
  /** For each latch's terminator, the entry of the innermost loop that it closes. */
  readonly closes: ReadonlyMap<Operation, Block>;
}

function loopEdges(region: Region): LoopEdges {
  const { loops } = findCfgLoops(region);
  const closes = new Map(loops.flatMap((loop) => loop.backEdges.map((edge) => [edge.op, edge.block] as const)));
  return { entries: new Set(loops.flatMap((loop) => loop.entries)), closes };
}

/** Ends `block` with a jump along `edge`. Loop attributes stay with the back edge. */
function jumpAlong(edge: Successor, block: Block, { closes }: LoopEdges, mapping = new Mapping()): void {
  const jump = new CoreBuilder(edge.op, block).jump(edge.block, mapping.getAll(edge.args));
  if (closes.get(edge.op) === edge.block) copyLoopAttributes(edge.op, jump);
}

function foldBranch(block: Block, loops: LoopEdges): boolean {
  const branch = block.terminator;
  if (branch.name !== "cf.cond_br" && branch.name !== "cf.switch") return false;
  const value = constantInteger(branch.operands[0]);
  if (value === undefined && !branch.successors.every((edge) => sameJump(edge, branch.successors[0]))) return false;
  jumpAlong(edgeTaken(branch, value ?? 0n), block, loops);
  branch.erase();
  return true;
}

function removeTrivialArguments(block: Block): boolean {
  const edges = [...block.incoming];
  if (edges.length === 0) return false;
  const trivial = new Set<number>();
  for (const argument of block.args) {
    const incoming = new Set(edges.map((edge) => edge.args[argument.index]));
    incoming.delete(argument);
    if (incoming.size !== 1) continue;
    const [only] = incoming;
    argument.replaceUses(only);
    trivial.add(argument.index);
  }
  if (trivial.size === 0) return false;
  for (const edge of edges) edge.setArgs(edge.args.filter((_, index) => !trivial.has(index)));
  for (const index of [...trivial].reverse()) block.removeArgument(index);
  return true;
}

function mergeChains(region: Region): boolean {
  const merged = new Set<Block>();
  let changed = false;
  for (const block of reversePostorder(region.entry)) {
    changed = removeTrivialArguments(block) || changed;
    const [edge] = block.incoming;
    if (block.incoming.size !== 1 || edge.op.name !== "cf.br") continue;
    const predecessor = edge.op.block;
    edge.op.erase();
    moveOps(block, predecessor);
    merged.add(block);
  }
  region.eraseBlocks(merged);
  return changed || merged.size > 0;
}

/** Passes a value to its users in other blocks through a slot, so that its block can be copied. */
function demote(value: Value, block: Block): Slot[] {
  const region = regionOf(block);
  const outside = [...value.uses].filter((use) => use.op.block !== block);
  if (outside.length === 0) return [];
  const poison = CoreBuilder.before(region.entry.first as Operation).poison(value.type);
  const slot = createSlot(region, poison, ptr, value.name);
  for (const use of outside) {
    use.set(CoreBuilder.before(use.op.within(region) ?? use.op).load(value.type, slot.address));
  }
  CoreBuilder.before(block.terminator).store(value, slot.address);
  return [slot];
}

/** Returns the slots that it made, or undefined when it changed nothing. */
function threadSwitch(block: Block, loops: LoopEdges): Slot[] | undefined {
  const branch = block.terminator;
  if (branch.name !== "cf.switch" || branch.operands[0].owner !== block || loops.entries.has(block)) return undefined;
  const constantOn = (edge: Successor): bigint | undefined => constantInteger(edge.args[branch.operands[0].index]);
  const edges = [...block.incoming].filter((edge) => constantOn(edge) !== undefined);
  const ops = block.ops();
  if (edges.length === 0 || ops.length > MOST_THREADED_OPS || ops.some((op) => op.regions.length > 0)) return undefined;

  const slots = [...block.args, ...ops.flatMap((op) => op.results)].flatMap((value) => demote(value, block));
  for (const edge of edges) {
    const copy = regionOf(block).append();
    const mapping = new Mapping().setAll(block.args, edge.args);
    new CoreBuilder(branch, copy).cloneBody(block, mapping);
    jumpAlong(edgeTaken(branch, constantOn(edge) ?? 0n), copy, loops, mapping);
    edge.redirect(copy, []);
  }
  return slots;
}

function simplifyOnce(region: Region): boolean {
  const loops = loopEdges(region);
  const folded = region.blocks.filter((block) => foldBranch(block, loops));
  const threaded = reversePostorder(region.entry)
    .map((block) => threadSwitch(block, loops))
    .filter((slots) => slots !== undefined);
  eraseUnreachableBlocks(region);
  if (threaded.length > 0) promoteSlots(region, threaded.flat());
  return mergeChains(region) || folded.length > 0 || threaded.length > 0;
}

export const simplifyCfg = definePass("simplify-cfg", "Removes branches and blocks that decide nothing.", (fn) => {
  for (const region of cfgRegions(fn).reverse()) {
    if (pinningTerminator(region)) continue;
    for (let round = 0; round < MOST_ROUNDS && simplifyOnce(region); round++);
  }
});
