/** On a very long def-use chain, clang runs out of stack at `-O2`, and takes minutes even for an `optnone` function. */
import type { Operation } from "../../ir/operation.js";
import { definedFunctions } from "../../ir/symbols.js";

const LONGEST_OPTIMIZED_CHAIN = 5000;

function longestChain(fn: Operation): number {
  const lengths = new Map<Operation | undefined, number>();
  let longest = 0;
  for (const op of fn.nested()) {
    const length = 1 + op.operands.reduce((most, operand) => Math.max(most, lengths.get(operand.op) ?? 0), 0);
    lengths.set(op, length);
    longest = Math.max(longest, length);
  }
  return longest;
}

export function hasLongChain(module: Operation): boolean {
  return definedFunctions(module).some((fn) => longestChain(fn) > LONGEST_OPTIMIZED_CHAIN);
}
