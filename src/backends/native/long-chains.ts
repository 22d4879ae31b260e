/** Clang's optimizer recurses along def-use chains, and runs out of stack on very long ones. */
import { FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../dialects/llvm/functions.js";
import type { Operation } from "../../ir/operation.js";
import { definedFunctions } from "../../ir/symbols.js";

const LONGEST_OPTIMIZED_CHAIN = 5000;
const replaced = ["optnone", "noinline", "alwaysinline", "optsize", "minsize", "optdebug"];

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

export function leaveLongChainsUnoptimized(module: Operation): void {
  for (const fn of definedFunctions(module)) {
    if (longestChain(fn) <= LONGEST_OPTIMIZED_CHAIN) continue;
    const kept = stringsOf(fn, FUNCTION_ATTRIBUTES).filter((name) => !replaced.includes(name));
    fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...kept, "noinline", "optnone"]));
  }
}
