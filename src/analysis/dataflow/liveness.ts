/**
 * Which ops and values an effect or a result of the function depends on. Facts flow backwards: a value that is passed
 * along an edge is live only if what it becomes is, and every other operand is live when its op is.
 */
import { hasLastingEffect } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { Facts, Solver, transfersOf } from "./solver.js";

/** The operands that the op reads itself. */
function consumedOperands(op: Operation): Value[] {
  const operands = [...op.operands];
  if (op.successors.length > 0) return operands;
  const lists = transfersOf(op, () => undefined).map((transfer) => transfer.forwarded);
  const forwarded = lists.reduce((longest, list) => (list.length > longest.length ? list : longest), []);
  for (const value of forwarded) {
    if (operands.includes(value)) operands.splice(operands.lastIndexOf(value), 1);
  }
  return operands;
}

export function analyzeLiveness(fn: Operation): { solver: Solver; isLive(item: Operation | Value): boolean } {
  const solver = new Solver(fn);
  const live = new Facts<Operation | Value, true>(solver, (known) => known);
  const isNeeded = (op: Operation): boolean => {
    const parent = op.parentOp as Operation;
    if (op.has("terminator") || parent.has("terminator")) return live.read(parent) === true;
    return hasLastingEffect(op) || op.name === "scf.while" || [op, ...op.results].some((item) => live.read(item));
  };
  solver.solve({
    visitOp(op) {
      if (op !== fn && !isNeeded(op)) return;
      for (const item of [op, op.parentOp ?? op, ...consumedOperands(op)]) live.raise(item, true);
    },
    visitTransfer({ forwarded, inputs }) {
      for (const [index, input] of inputs.entries()) if (live.read(input)) live.raise(forwarded[index], true);
    },
  });
  return { solver, isLive: (item) => live.read(item) === true };
}
