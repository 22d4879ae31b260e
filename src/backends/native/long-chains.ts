/** On a very long def-use chain, clang runs out of stack at `-O2`, and takes minutes even for an `optnone` function. */
import { largest } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { definedFunctions } from "../../ir/symbols.js";

const LONGEST_OPTIMIZED_CHAIN = 5000;

function longestChain(fn: Operation): number {
  const lengths = new Map<Operation | undefined, number>();
  for (const op of fn.nested()) {
    lengths.set(op, 1 + largest(op.operands.map((operand) => lengths.get(operand.op) ?? 0)));
  }
  return largest([...lengths.values()]);
}

export function hasLongChain(module: Operation): boolean {
  return definedFunctions(module).some((fn) => longestChain(fn) > LONGEST_OPTIMIZED_CHAIN);
}
