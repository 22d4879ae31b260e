/**
 * Removes what no effect and no result of the function depends on.
 *
 * Everything is dead until it is shown to be needed, so cycles through block arguments and loop-carried values go too.
 * An `scf.while` always stays, since it may not end. Stack memory that is never read goes with the stores to it.
 */

import { addressUse } from "../../analysis/objects.js";
import { SCOPE_DECLARATION } from "../../dialects/llvm/alias-tags.js";
import { isOrderedAccess } from "../../dialects/llvm/memory-ops.js";
import { hasLastingEffect } from "../../ir/effects.js";
import type { OpName } from "../../ir/names.js";
import { type Block, definedValues, Operation, type Value } from "../../ir/operation.js";
import { definePass } from "../pass.js";
import { openRegions } from "./safety.js";

/** A position in a list of operands or values. */
type OperandAt = readonly [op: Operation, index: number];
const operandAt = (op: Operation, index: number): OperandAt => [op, index];

/** A value that an op with regions passes around: the operands that feed it and the values that receive it. */
interface Channel {
  readonly sources: readonly OperandAt[];
  readonly targets: readonly Value[];
}

const terminatorsOf = (op: Operation): Operation[] => op.blocks.map((block) => block.terminator);

function resultChannel(op: Operation, value: Value): Channel | undefined {
  if (!value.op) return undefined;
  const yields = terminatorsOf(op).filter((terminator) => terminator.name === "scf.yield");
  return { sources: yields.map((terminator) => [terminator, value.index]), targets: [value] };
}

function forChannel(op: Operation, value: Value): Channel | undefined {
  const index = value.op ? value.index : value.index - 1;
  if (index < 0) return undefined;
  const sources = [operandAt(op, index + 3), operandAt(op.body.terminator, index)];
  return { sources, targets: [op.results[index], op.body.args[index + 1]] };
}

function whileChannel(op: Operation, value: Value): Channel {
  const { index } = value;
  const after = op.regions[1].entry;
  if (value.owner === op.body)
    return { sources: [op, after.terminator].map((user) => [user, index]), targets: [value] };
  return { sources: [[op.body.terminator, index + 1]], targets: [op.results[index], after.args[index]] };
}

/** The ops whose channels can be removed one by one, and how many leading operands steer them. */
const prunable = new Map<OpName | undefined, { channelOf: typeof resultChannel; controls: number }>([
  ["scf.if", { channelOf: resultChannel, controls: 1 }],
  ["scf.index_switch", { channelOf: resultChannel, controls: 1 }],
  ["scf.execute_region", { channelOf: resultChannel, controls: 0 }],
  ["scf.for", { channelOf: forChannel, controls: 3 }],
  ["scf.while", { channelOf: whileChannel, controls: 0 }],
]);

function channelOf(value: Value): Channel | undefined {
  const owner = value.definer;
  return owner?.regions.length ? prunable.get(owner.name)?.channelOf(owner, value) : undefined;
}

/** The operands that a live op needs, whichever of its channels are live. */
function controlOperands(op: Operation): readonly Value[] {
  if (op.name === "scf.condition") return op.operands.slice(0, 1);
  if (op.name === "scf.yield" && prunable.has(op.parentOp?.name)) return [];
  return op.regions.length > 0 ? op.operands.slice(0, prunable.get(op.name)?.controls) : op.operands;
}

function isRoot(op: Operation): boolean {
  if (op.name === "scf.while" || op.regions.some((region) => region.blocks.length > 1)) return true;
  if (op.has("terminator") && op.name !== "llvm.unreachable") return false;
  return hasLastingEffect(op);
}

const hasPrunableArguments = (block: Block): boolean =>
  block.incoming.size > 0 && [...block.incoming].every((edge) => edge.op.name.startsWith("cf."));

function findLive(fn: Operation, ops: readonly Operation[]): Set<Operation | Value> {
  const live = new Set<Operation | Value>([fn]);
  const visitOp = (op: Operation): void => {
    if (op !== fn) live.add(op.parentOp as Operation);
    for (const operand of controlOperands(op)) live.add(operand);
    for (const { block } of op.successors) {
      if (!op.name.startsWith("cf.")) for (const argument of block.args) live.add(argument);
    }
    if (op.regions.length === 0) return;
    const isWhole = op !== fn && (op.has("terminator") || openRegions(op).length === 0);
    for (const inner of isWhole ? op.nested() : terminatorsOf(op)) live.add(inner);
  };
  const visitValue = (value: Value): void => {
    if (value.op) live.add(value.op);
    else for (const edge of value.block.incoming) live.add(edge.args[value.index] ?? value);
    const channel = channelOf(value);
    if (!channel) return;
    for (const [op, index] of channel.sources) live.add(op.operands[index]);
    for (const target of channel.targets) live.add(target);
  };
  for (const op of ops) if (isRoot(op)) live.add(op);
  for (const item of live) {
    if (item instanceof Operation) visitOp(item);
    else visitValue(item);
  }
  return live;
}

function pruneChannels(op: Operation, live: ReadonlySet<Operation | Value>): boolean {
  const channels = definedValues(op).flatMap((value) => (live.has(value) ? [] : (channelOf(value) ?? [])));
  const dropped = new Map<Operation, Set<number>>();
  for (const [user, index] of channels.flatMap((channel) => channel.sources)) {
    dropped.set(user, (dropped.get(user) ?? new Set<number>()).add(index));
  }
  for (const [user, indices] of dropped) user.setOperands(user.operands.filter((_, index) => !indices.has(index)));
  for (const value of [...new Set(channels.flatMap((channel) => channel.targets))].reverse()) {
    if (value.op) value.op.removeResult(value.index);
    else value.block.removeArgument(value.index);
  }
  return channels.length > 0;
}

function pruneArguments(block: Block, live: ReadonlySet<Operation | Value>): boolean {
  const dead = block.args.filter((argument) => !live.has(argument));
  if (dead.length === 0 || !hasPrunableArguments(block)) return false;
  for (const edge of block.incoming) edge.setArgs(edge.args.filter((_, index) => live.has(block.args[index])));
  for (const argument of dead.reverse()) block.removeArgument(argument.index);
  return true;
}

function eraseUnreadStores(alloca: Operation): void {
  const addresses = [alloca.result];
  const writers: Operation[] = [];
  for (const address of addresses) {
    for (const use of address.uses) {
      if (use.op.name === "llvm.getelementptr") addresses.push(use.op.result);
      else if (addressUse(use) === "write" && !isOrderedAccess(use.op)) writers.push(use.op);
      else return;
    }
  }
  for (const writer of writers) writer.erase();
}

/** Returns whether it removed anything but constants. */
export function removeDeadCode(fn: Operation): boolean {
  const all = fn.nested();
  for (const op of all) if (op.is("llvm.alloca", "memref.alloca")) eraseUnreadStores(op);
  const ops = all.filter((op) => op.parent);
  const live = findLive(fn, ops);
  let changed = false;
  for (const op of [fn, ...ops]) {
    if (live.has(op)) {
      if (prunable.has(op.name)) changed = pruneChannels(op, live) || changed;
      const blocks = op.regions[0]?.blocks.length > 1 ? op.regions[0].blocks : [];
      for (const block of blocks) changed = pruneArguments(block, live) || changed;
    } else if (op.name !== SCOPE_DECLARATION && live.has(op.parentOp as Operation)) {
      changed ||= !op.has("constant");
      op.erase();
    }
  }
  return changed;
}

export const dce = definePass("dce", "Removes code whose results and effects nothing needs.", removeDeadCode);
