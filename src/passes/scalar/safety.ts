/** When an op may be dropped, moved or looked into. */

import { constantInteger } from "../../dialects/accessors.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation, Region, Value } from "../../ir/operation.js";

/** Whether the op may run where the input did not run it. */
export function isSpeculatable(op: Operation): boolean {
  if (op.regions.length > 0 || op.has("terminator")) return false;
  if (op.has("speculatable") || op.has("constant")) return true;
  if (op.definition?.cost !== "integerDivision" || !op.name.startsWith("arith.")) return false;
  const divisor = constantInteger(op.operands[1]) ?? 0n;
  return divisor !== 0n && !(op.name.endsWith("si") && divisor === -1n);
}

/** Moves in front of `holder` those of its `ops` that may run there. */
export function speculateOutOf(holder: Operation, ops: readonly Operation[]): void {
  for (const op of ops) {
    if (isSpeculatable(op) && !op.operands.some((operand) => holder.defines(operand))) op.moveBefore(holder);
  }
}

/** Whether a few ops that may run anywhere compute a value of the loop from `inputs` and invariants alone. */
export function followsFrom(value: Value, inputs: readonly Value[], loop: Operation, steps = 4): boolean {
  const { op } = value;
  if (!loop.defines(value) || inputs.includes(value)) return true;
  if (!op || steps === 0 || !isSpeculatable(op)) return false;
  return op.operands.every((operand) => followsFrom(operand, inputs, loop, steps - 1));
}

/** Whether the op's results depend on its operands alone, and it does nothing else. */
export function isPure(op: Operation): boolean {
  return op.regions.length === 0 && op.results.length > 0 && !op.has("terminator") && effectsOf(op).length === 0;
}

/** The regions whose code sees the values around the op and runs as written. */
export function openRegions(op: Operation): readonly Region[] {
  // The op in a `vector.mask` means something else without its mask, and must stay alone in its region.
  if (op.name === "vector.mask") return [];
  const isOpen = op.definition !== undefined && !op.has("isolated") && !op.has("graphRegions");
  return isOpen ? op.regions : [];
}
