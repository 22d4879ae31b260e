/**
 * Finds what a counted loop does only in its first or last few iterations, and how the others can do without it.
 *
 *   a[i > 0 ? i - 1 : 0]          after the first iteration:   a[i - 1]
 *   x = b[j]; j = i               after the first iteration:   x = b[i - 1]
 *   out[k] = x; k += keeps        before the last iteration:   if (keeps) out[k] = x; k += keeps
 */
import { memoryAccess } from "../../analysis/alias.js";
import { areDistinctObjects } from "../../analysis/objects.js";
import { addressingOps, definedBy, swappedPredicates } from "../../analysis/patterns.js";
import {
  constantInteger,
  forParts,
  hasOverflowFlag,
  type IntegerPredicate,
  integerPredicate,
} from "../../dialects/accessors.js";
import { CoreBuilder, overflowFlags } from "../../dialects/core-builder.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, isInteger } from "../../ir/types.js";

export interface EndEffect {
  /** The iterations at the start and at the end that must run as they were written. */
  readonly head: number;
  readonly tail: number;
  /** Changes the loop, which is right once it runs none of those. */
  remove(): void;
}

const MOST_PEELED = 16n;

/** The signed value is exactly `root + offset`. A constant has no root. */
interface Offset {
  readonly root: Value | undefined;
  readonly offset: bigint;
}

function offsetOf(value: Value): Offset {
  let [root, offset] = [value, 0n];
  for (let op = root.op; op; op = root.op) {
    const constant = constantInteger(root);
    if (constant !== undefined) return { root: undefined, offset: offset + constant };
    const added = op.name === "arith.addi" && hasOverflowFlag(op, "nsw") ? constantInteger(op.operands[1]) : undefined;
    if (added === undefined && op.name !== "arith.extsi") break;
    [root, offset] = [op.operands[0], offset + (added ?? 0n)];
  }
  return { root, offset };
}

/** Whether `moving`, which follows the counter, lies above `fixed` or below it in all but a few iterations. */
function sideOf(
  moving: Value,
  fixed: Value,
  loop: Operation,
): { isAbove: boolean; head: number; tail: number } | undefined {
  const { inductionVariable, lower, upper } = forParts(loop);
  const [from, to] = [moving, fixed].map(offsetOf);
  if (from.root !== inductionVariable) return undefined;
  // The two are equal when the counter is `to.root + meeting`.
  const meeting = to.offset - from.offset;
  const [first, end] = [lower, upper].map(offsetOf);
  const head = first.root === to.root ? meeting - first.offset + 1n : undefined;
  const tail = end.root === to.root ? end.offset - meeting : undefined;
  if (head !== undefined && head <= MOST_PEELED) return { isAbove: true, head: Math.max(0, Number(head)), tail: 0 };
  if (tail !== undefined && tail <= MOST_PEELED) return { isAbove: false, head: 0, tail: Math.max(0, Number(tail)) };
  return undefined;
}

const TRUE_WHEN_ABOVE: readonly IntegerPredicate[] = ["ne", "sgt", "sge"];
const TRUE_WHEN_BELOW: readonly IntegerPredicate[] = ["ne", "slt", "sle"];

/** A signed comparison, minimum or maximum of the counter that comes out one way in between the ends. */
function decidedOp(op: Operation, loop: Operation): EndEffect[] {
  const isComparison = op.name === "arith.cmpi" && !integerPredicate(op).startsWith("u");
  if (!isComparison && op.name !== "arith.minsi" && op.name !== "arith.maxsi") return [];
  return [0, 1].flatMap((position) => {
    const [moving, fixed] = [op.operands[position], op.operands[1 - position]];
    const side = sideOf(moving, fixed, loop);
    if (!side) return [];
    const outcome = (): Value => {
      if (!isComparison) return op.operands[side.isAbove === (op.name === "arith.maxsi") ? position : 1 - position];
      const predicate = position === 0 ? integerPredicate(op) : swappedPredicates[integerPredicate(op)];
      const holds = (side.isAbove ? TRUE_WHEN_ABOVE : TRUE_WHEN_BELOW).includes(predicate);
      return CoreBuilder.before(op).constant(-holds, i1);
    };
    return { ...side, remove: () => op.replaceWith([outcome()]) };
  });
}

/** A carried value that is the counter of the iteration before. */
function laggingCounter(argument: Value, loop: Operation): EndEffect[] {
  const { inductionVariable, yields, body } = forParts(loop);
  if (!argument.isUsed || yields[argument.index - 1] !== inductionVariable) return [];
  const remove = (): void => {
    const builder = new CoreBuilder(loop, body, body.first);
    const minusOne = builder.constant(-1, argument.type);
    argument.replaceUses(builder.apply("arith.addi", [inductionVariable, minusOne], overflowFlags("nsw")));
  };
  return [{ head: 1, tail: 0, remove }];
}

/** The store, if the value leads to nothing but its address, by way of invariants. */
function storeAt(value: Value, loop: Operation): Operation | undefined {
  const [user, ...others] = value.users();
  if (!user || others.length > 0 || user.parent !== loop.body) return undefined;
  if (user.name === "llvm.store") return user.operands[0] !== value && memoryAccess(user)?.size ? user : undefined;
  return addressStep(user, value, loop) ? storeAt(user.result, loop) : undefined;
}

function addressStep(op: Operation, from: Value, loop: Operation): boolean {
  return addressingOps.includes(op.name) && op.operands.every((operand) => operand === from || !loop.defines(operand));
}

/** Where a cursor stands still, the next iteration overwrites what was stored at it. Nothing may read that in between. */
function overwrittenStores(cursor: Value, loop: Operation): EndEffect[] {
  const move = definedBy(forParts(loop).yields[cursor.index - 1], "arith.addi");
  const step = move?.operands.includes(cursor) ? move.operands.find((operand) => operand !== cursor) : undefined;
  const moves = step && definedBy(step, "arith.extui")?.operands[0];
  if (moves?.type !== i1) return [];
  const isApart = (store: Operation, other: Operation): boolean => {
    const address = memoryAccess(other)?.address;
    return address
      ? areDistinctObjects(address, store.operands[1])
      : other.regions.length > 0 || effectsOf(other).length === 0;
  };
  const stores = cursor
    .users()
    .flatMap((user) => (addressStep(user, cursor, loop) && storeAt(user.result, loop)) || []);
  return stores
    .filter((store) => loop.nested().every((other) => other === store || isApart(store, other)))
    .map((store) => ({ head: 0, tail: 1, remove: () => guardAtEnd(store, moves, loop) }));
}

/** Stores under one condition share a branch, which is how a cursor is recognized. */
function guardAtEnd(store: Operation, condition: Value, loop: Operation): void {
  const { terminator } = loop.body;
  const last = terminator.previous;
  const isShared = last?.name === "scf.if" && last.operands[0] === condition;
  const branch = isShared ? last : CoreBuilder.before(terminator).ifThen(condition, () => []);
  store.moveBefore(branch.body.terminator);
}

export function findEndEffects(loop: Operation): EndEffect[] {
  const { step, isUnsigned, iterArgs } = forParts(loop);
  if (isUnsigned || constantInteger(step) !== 1n) return [];
  const integers = iterArgs.filter(({ type }) => isInteger(type));
  return [
    ...integers.flatMap((argument) => [...laggingCounter(argument, loop), ...overwrittenStores(argument, loop)]),
    // Last, since these erase ops that the others may refer to.
    ...loop.nested().flatMap((op) => decidedOp(op, loop)),
  ];
}
