/** Small readings and changes of a CFG that several passes share. */

import { instructionName } from "../../dialects/llvm/kept.js";
import { required } from "../../ir/diagnostics.js";
import { reversePostorder } from "../../ir/dominance.js";
import type { ByOp, OpName } from "../../ir/names.js";
import type { Block, Operation, Region, Successor } from "../../ir/operation.js";

/** By the name of an op that holds a CFG, the terminator that leaves it. */
export const returnNames: ByOp<OpName> = {
  "func.func": "func.return",
  "llvm.func": "llvm.return",
  "scf.execute_region": "scf.yield",
};
export const deadEnds: readonly OpName[] = ["llvm.unreachable", "ub.unreachable"];
const branches: readonly OpName[] = ["cf.br", "cf.cond_br", "cf.switch"];
const knownTerminators = new Set([...branches, ...Object.values(returnNames), ...deadEnds]);

interface Blocks {
  readonly blocks: Iterable<Block>;
}

/** One whose edges cannot be changed or given arguments, as those of an `indirectbr`. An `invoke` is none. */
export function pinningTerminator({ blocks }: Blocks): Operation | undefined {
  const isMovable = (op: Operation): boolean =>
    knownTerminators.has(op.name) || /^(llvm\.)?(invoke|resume)$/.test(instructionName(op));
  return Array.from(blocks, (block) => block.terminator).find((op) => !isMovable(op));
}

/** One that has no structured form. */
export function unknownTerminator({ blocks }: Blocks): Operation | undefined {
  return Array.from(blocks, (block) => block.terminator).find((op) => !knownTerminators.has(op.name));
}

export function regionOf(block: Block): Region {
  return required(block.parent, "region around a block");
}

/** Whether the op's region is a CFG of any number of blocks. */
export function holdsCfg(op: Operation | undefined): boolean {
  return op !== undefined && op.name in returnNames;
}

/** The regions of a function that have several blocks. */
export function cfgRegions(fn: Operation): Region[] {
  const owners = [fn, ...fn.nested()].filter((op) => op.regions[0]?.blocks.length > 1 && holdsCfg(op));
  return owners.map((op) => op.regions[0]);
}

/** Moves the ops of `from`, starting at `first`, to the end of `to`. */
export function moveOps(from: Block, to: Block, first = from.first): void {
  for (let op = first; op; ) {
    const { next } = op;
    to.insert(op);
    op = next;
  }
}

export function eraseUnreachableBlocks(region: Region): void {
  const reachable = new Set(reversePostorder(region.entry));
  const doomed = new Set(region.blocks.filter((block) => !reachable.has(block)));
  if (doomed.size > 0) region.eraseBlocks(doomed);
}

export function sameJump(a: Successor, b: Successor): boolean {
  return a.block === b.block && a.args.every((value, index) => value === b.args[index]);
}
