/**
 * Moves loop-invariant work in front of its loop. Inner loops go first, so one run lifts an op out of a whole nest.
 *
 *   for i { a[i] = x * y + *p }   =>   if (the loop runs) { t = x * y + *p; for i { a[i] = t } }
 *   for i { *p += a[i] }          =>   if (the loop runs) { *p = for i carrying s = *p { s + a[i] } }
 *
 * A speculatable op moves from anywhere. A load or a division moves only if the first iteration is sure to reach it,
 * so no fault is invented. An address is carried in a register only if every iteration stores to it.
 */

import { mayAlias, mayClobber, memoryAccess, mustAlias } from "../../analysis/alias.js";
import { topLevelOp } from "../../analysis/body-order.js";
import { innermostFirst } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { typesAreApart } from "../../dialects/llvm/alias-tags.js";
import { shareAccess, shareResult } from "../../dialects/llvm/promises.js";
import { SIMD } from "../../dialects/loop-attributes.js";
import { promoteCell } from "../../edits/registers.js";
import { mayInterrupt, ownEffects } from "../../ir/effects.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { definePass } from "../pass.js";
import { EntryGuards } from "./entry-guards.js";
import { isPure, isSpeculatable, openRegions } from "./safety.js";

/** Memory is left alone in a loop with more accesses than this, since every pair may be compared. */
const MOST_ACCESSES = 160;

const hasInvariant = (operands: readonly Value[], loop: Operation): boolean =>
  operands.every((operand) => !loop.defines(operand));

/** The ops that the first iteration is sure to reach, if there is one. */
function certainOps(body: Block): Set<Operation> {
  const ops = body.ops().slice(0, -1);
  const mayNotFinish = (op: Operation): boolean =>
    mayInterrupt(op) || [op, ...op.nested()].some(({ name }) => name === "scf.while");
  const stop = ops.findIndex(mayNotFinish);
  return new Set(stop < 0 ? ops : ops.slice(0, stop));
}

const touchesMemory = (op: Operation): boolean => !op.has("terminator") && ownEffects(op).length > 0;

/** The ops of the loop that are not within an inner loop, which has had its turn. */
function ownOps(op: Operation, into: Operation[] = []): Operation[] {
  for (const block of openRegions(op).flatMap((region) => (region.blocks.length === 1 ? region.blocks : []))) {
    for (const inner of block.ops()) {
      into.push(inner);
      if (!inner.has("loop")) ownOps(inner, into);
    }
  }
  return into;
}

interface LoopSummary {
  readonly loop: Operation;
  readonly certain: ReadonlySet<Operation>;
  /** The ops within it that have any effect. */
  readonly accesses: readonly Operation[];
}

function hoistInvariants({ loop, certain, accesses }: LoopSummary, guards: EntryGuards): void {
  const readsInvariant = (op: Operation): boolean =>
    memoryAccess(op)?.writes === false &&
    accesses.length <= MOST_ACCESSES &&
    !accesses.some((other) => mayClobber(other, op));
  for (const op of ownOps(loop)) {
    if (!hasInvariant(op.operands, loop)) continue;
    if (!isSpeculatable(op)) {
      if (!certain.has(op) || !(isPure(op) || readsInvariant(op))) continue;
      guards.ensureRuns(loop);
    }
    op.moveBefore(loop);
  }
}

/** The loop's loads and stores of the store's address, if nothing else in the loop may touch it. */
function soleAccesses(store: Operation, loop: Operation, accesses: readonly Operation[]): Operation[] | undefined {
  const isPeer = (op: Operation): boolean =>
    op.parent === loop.body && mustAlias(op, store) && memoryAccess(op)?.type === store.operands[0].type;
  const peers = accesses.filter(isPeer);
  const lastStore = peers.findLast((op) => op.results.length === 0) ?? store;
  // An access of another type cannot see the cell's value. Only a store after the last could outlast the one that sinks.
  const disturbs = (op: Operation, peer: Operation): boolean => {
    const writes = memoryAccess(op)?.writes;
    const isOutlasted = writes === false || (writes && topLevelOp(op, loop).isBefore(lastStore));
    return mayAlias(op, peer) && !(isOutlasted && typesAreApart(op, peer));
  };
  const isDisturbed = accesses.some((op) => !peers.includes(op) && peers.some((peer) => disturbs(op, peer)));
  const [first] = peers;
  return !isDisturbed && first.results.length > 0 && hasInvariant(first.operands, loop) ? peers : undefined;
}

/** The first load and one store move out of the loop, and stand for all the others. */
function carryInRegister(loop: Operation, accesses: readonly Operation[], store: Operation): void {
  const [load, ...others] = accesses;
  for (const op of others) {
    if (op.results.length > 0) shareResult(load, op);
    else shareAccess(store, op);
  }
  const first = CoreBuilder.before(loop).clone(load).result;
  promoteCell(loop, accesses, first, (builder, last) => builder.clone(store).setOperand(0, last));
}

function promoteAddresses({ loop, certain, accesses }: LoopSummary, guards: EntryGuards): void {
  for (const store of accesses) {
    if (store.parent !== loop.body || !certain.has(store)) continue;
    if (!memoryAccess(store)?.writes || !hasInvariant(store.operands.slice(1), loop)) continue;
    // Carried, the cell would count among the loop's own variables, which a simd mark lets be reordered.
    if (loop.attributes.has(SIMD) && store.operands[0].type.kind === "float") continue;
    const remaining = accesses.filter((op) => loop.contains(op));
    const peers = soleAccesses(store, loop, remaining);
    if (!peers) continue;
    guards.ensureRuns(loop);
    carryInRegister(loop, peers, store);
  }
}

function optimizeLoop(loop: Operation, guards: EntryGuards): void {
  const isSequential = loop.is("scf.for", "scf.while");
  const certain = isSequential ? certainOps(loop.body) : new Set<Operation>();
  const accesses = loop.nested().filter(touchesMemory);
  hoistInvariants({ loop, certain, accesses }, guards);
  if (loop.name === "scf.for" && accesses.length <= MOST_ACCESSES)
    promoteAddresses({ loop, certain, accesses }, guards);
}

function moveInvariantCode(fn: Operation): void {
  const guards = new EntryGuards(fn);
  for (const loop of innermostFirst(fn)) optimizeLoop(loop, guards);
}

export const licm = definePass("licm", "Moves work that does not change out of its loop.", moveInvariantCode);
