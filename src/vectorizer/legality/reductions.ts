/** Recognizes a carried value that folds one associative operation over the iterations. */

import { constantInteger, hasFastMathFlag, widthCasts } from "../../dialects/accessors.js";
import type { ByOp, OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneWidth } from "../../ir/types.js";
import { choiceOf } from "./body.js";
import type { Chain } from "./chains.js";
import { type Operator, operatorFor } from "./operators.js";

/** Ops that add to the running value, if it stands in this place. */
const SUMS: ByOp<{ readonly as: OpName; readonly position: number }> = {
  "arith.subi": { as: "arith.addi", position: 0 },
  "arith.subf": { as: "arith.addf", position: 0 },
  "math.fma": { as: "arith.addf", position: 2 },
  "llvm.intr.fmuladd": { as: "arith.addf", position: 2 },
};

export interface Fold {
  readonly operator: Operator;
  /** The ops that apply the operator. */
  readonly updates: readonly Operation[];
  /** The most of them that one iteration can pass through. */
  readonly depth: number;
  /** The low bits that each iteration keeps in the end, as in `s = (s + x) & 255`. */
  readonly mask?: bigint;
}

function lowBitsKept({ op }: Value): bigint | undefined {
  const mask = op?.name === "arith.andi" ? constantInteger(op.operands[1]) : undefined;
  return mask !== undefined && mask > 0n && (mask & (mask + 1n)) === 0n ? mask : undefined;
}

/** Every path from the argument to its next value must apply one operator, to values that do not depend on it. */
export function foldOf({ argument, next, links, reach }: Chain): Fold | undefined {
  const depths = new Map<Value, number>([[argument, 0]]);
  const updates: Operation[] = [];
  const mask = links.length > 1 ? lowBitsKept(next) : undefined;
  let isResized = false;
  for (const link of links) {
    const choice = choiceOf(link);
    if (choice) {
      // Structuring leaves poison in an arm whose value a later choice replaces.
      const arms = choice.arms.filter((arm) => arm.op?.name !== "ub.poison");
      if (reach.has(choice.selector) || !arms.every((arm) => depths.has(arm))) return undefined;
      depths.set(link, Math.max(...arms.map((arm) => depths.get(arm) ?? 0)));
      continue;
    }
    const { op } = link;
    const running = op?.operands.filter((operand) => reach.has(operand)) ?? [];
    if (!op || running.length !== 1 || op.regions.length > 0) return undefined;
    const depth = depths.get(running[0]) ?? 0;
    const keepsOwnBits = widthCasts.includes(op.name) && laneWidth(link.type) >= laneWidth(argument.type);
    if (keepsOwnBits || (mask !== undefined && link === next)) {
      isResized = true;
      depths.set(link, depth);
      continue;
    }
    const sum = SUMS[op.name];
    if (sum ? op.operands[sum.position] !== running[0] : !op.definition?.reduction) return undefined;
    updates.push(op);
    depths.set(link, depth + 1);
  }
  const [name, ...others] = new Set(updates.map((op) => SUMS[op.name]?.as ?? op.name));
  const operator = operatorFor(name);
  if (!operator || others.length > 0 || (isResized && !operator.isModular)) return undefined;
  return { operator, updates, depth: depths.get(next) ?? 0, mask };
}

export function allowsReassociation(updates: readonly Operation[]): boolean {
  return updates.every((op) => hasFastMathFlag(op, "reassoc"));
}

/** Whether the operator's other operand can be had exactly, by running the chain on the identity. */
export function canRunInOrder({ updates, depth }: Fold): boolean {
  return depth === 1 && updates.every((op) => op.operands.length === 2);
}
