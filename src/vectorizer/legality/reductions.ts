/** Recognizes a carried value that folds one associative operation over the iterations. */

import { constantInteger, type FloatPredicate, hasFastMathFlag, widthCasts } from "../../dialects/accessors.js";
import type { Scalar } from "../../ir/definition.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneWidth, type Type } from "../../ir/types.js";
import { choiceOf } from "./body.js";
import type { Chain } from "./chains.js";

export interface Operator {
  /** The recipe opcode that joins two partial results. */
  readonly opcode: string;
  /** Its case of `#vector.kind`. */
  readonly kind: string;
  /** Absent where joining a value with itself changes nothing, and no constant is neutral for every input. */
  identity?(width: number): Scalar;
  /** Whether the result depends on the order, by rounding. */
  readonly rounds?: boolean;
  /** Whether the low bits of the result depend only on the low bits of the operands. */
  readonly isModular?: boolean;
  /** For an operator that gives its second operand if that compares so with the first, and otherwise the first. */
  readonly keepsIf?: FloatPredicate;
}

const signBit = (width: number): bigint => 1n << BigInt(width - 1);

const add: Operator = { opcode: "add", kind: "add", identity: () => 0n, isModular: true };
const fadd: Operator = { opcode: "fadd", kind: "add", identity: () => -0, rounds: true };

const OPERATORS: ByOp<Operator> = {
  "arith.addi": add,
  "arith.subi": add,
  "arith.muli": { opcode: "mul", kind: "mul", identity: () => 1n, isModular: true },
  "arith.andi": { opcode: "and", kind: "and", identity: () => -1n, isModular: true },
  "arith.ori": { opcode: "or", kind: "or", identity: () => 0n, isModular: true },
  "arith.xori": { opcode: "xor", kind: "xor", identity: () => 0n, isModular: true },
  "arith.minsi": { opcode: "llvm.smin", kind: "minsi", identity: (width) => signBit(width) - 1n },
  "arith.maxsi": { opcode: "llvm.smax", kind: "maxsi", identity: (width) => -signBit(width) },
  "arith.minui": { opcode: "llvm.umin", kind: "minui", identity: () => -1n },
  "arith.maxui": { opcode: "llvm.umax", kind: "maxui", identity: () => 0n },
  "arith.addf": fadd,
  "arith.subf": fadd,
  "math.fma": fadd,
  "llvm.intr.fmuladd": fadd,
  "arith.mulf": { opcode: "fmul", kind: "mul", identity: () => 1, rounds: true },
  "arith.minimumf": { opcode: "llvm.minimum", kind: "minimumf" },
  "arith.maximumf": { opcode: "llvm.maximum", kind: "maximumf" },
  "arith.minnumf": { opcode: "llvm.minnum", kind: "minnumf" },
  "arith.maxnumf": { opcode: "llvm.maxnum", kind: "maxnumf" },
};

/** Where the running value must stand, for ops in which the place matters. */
const RUNNING_OPERAND: ByOp<number> = {
  "arith.subi": 0,
  "arith.subf": 0,
  "math.fma": 2,
  "llvm.intr.fmuladd": 2,
};

/** Only scans use these. */
const KEEPING_OPERATORS: readonly Operator[] = [
  { opcode: "keep-ogt", kind: "maxnumf", identity: () => -Infinity, keepsIf: "ogt" },
  { opcode: "keep-olt", kind: "minnumf", identity: () => Infinity, keepsIf: "olt" },
];

export function operatorFor(opcode: string): Operator | undefined {
  return [...Object.values(OPERATORS), ...KEEPING_OPERATORS].find((operator) => operator?.opcode === opcode);
}

export function identityOf(operator: Operator, type: Type): Scalar | undefined {
  return operator.identity?.(laneWidth(type));
}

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
    const position = RUNNING_OPERAND[op.name];
    if (!OPERATORS[op.name] || (position !== undefined && op.operands[position] !== running[0])) return undefined;
    updates.push(op);
    depths.set(link, depth + 1);
  }
  const [operator, ...others] = new Set(updates.map((op) => OPERATORS[op.name]));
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
