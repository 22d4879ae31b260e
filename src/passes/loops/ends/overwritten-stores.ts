import { memoryAccess } from "../../../analysis/alias.js";
import { areDistinctObjects } from "../../../analysis/objects.js";
import { addressingOps, definedBy } from "../../../analysis/patterns.js";
import { forParts } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import type { EndEffect } from "../../../edits/iterations.js";
import { effectsOf } from "../../../ir/effects.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i1 } from "../../../ir/types.js";

/**
 * Where a cursor stands still, the next iteration overwrites what was stored at it. Nothing may read that in between.
 *
 *   out[k] = x; k += keeps        before the last iteration:   if (keeps) out[k] = x; k += keeps
 */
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

export function overwrittenStores(cursor: Value, loop: Operation): EndEffect[] {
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
