/** Moves the ops of a block out of the op that holds it. */

import type { Builder } from "../ir/builder.js";
import { type Block, type Operation, replaceValues, type Value } from "../ir/operation.js";
/** Moves the ops, up to the terminator, to the builder's place, and gives the terminator's operands. */
export function inlineBlock(builder: Builder, block: Block, args: readonly Value[] = []): Value[] {
  replaceValues(block.args, args);
  for (const op of block.ops().slice(0, -1)) builder.insert(op);
  return [...block.terminator.operands];
}

/** For an `scf.execute_region` that is one block which yields. */
export function dissolveRegion(op: Operation, builder: Builder): Value[] | undefined {
  const isStraight = op.regions[0].blocks.length === 1 && op.body.terminator.name === "scf.yield";
  return isStraight ? inlineBlock(builder, op.body) : undefined;
}
