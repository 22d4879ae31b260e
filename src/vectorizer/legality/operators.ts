/** The lanewise ops of a plan, and those among them that join partial results. */

import type { CombiningKind, FloatPredicate } from "../../dialects/accessors.js";
import { keptIdentity } from "../../dialects/lanes/expansions.js";
import { takesFloats } from "../../dialects/llvm/equivalents.js";
import { definitionOf, type OpDefinition, type Scalar } from "../../ir/definition.js";
import { type OpName, opNamed } from "../../ir/names.js";
import { laneWidth, type Type } from "../../ir/types.js";

/** `logical-and` is false where its first operand is, even beside poison. `keep-ogt` is `b > a ? b : a`. */
const PLAN_OPS = ["not", "logical-and", "keep-ogt", "keep-olt"] as const;

/** An op of the IR, or one that lowering spells out. */
export type LaneOp = OpName | (typeof PLAN_OPS)[number];

export function entryOf(op: LaneOp | undefined): OpDefinition | undefined {
  return op && definitionOf(opNamed(op));
}

export const planOpNamed = (name: string): LaneOp | undefined => PLAN_OPS.find((op) => op === name);

export interface Operator {
  readonly op: LaneOp;
  readonly kind: CombiningKind;
  /** Absent for a float minimum or maximum, whose flags may rule out the only neutral value. */
  readonly identity?: (bits: number) => Scalar;
  /** Whether the result depends on the order, by rounding. */
  readonly rounds?: boolean;
  readonly isModular?: boolean;
  /** For an operator that gives its second operand if that compares so with the first, and otherwise the first. */
  readonly keepsIf?: FloatPredicate;
}

/** Only scans use these. */
export function keeping(predicate: "ogt" | "olt"): Operator {
  const kind = predicate === "ogt" ? "maxnumf" : "minnumf";
  return { op: `keep-${predicate}`, kind, identity: () => keptIdentity(predicate), keepsIf: predicate };
}

export function operatorFor(op: LaneOp | undefined): Operator | undefined {
  if (op === "keep-ogt" || op === "keep-olt") return keeping(op === "keep-ogt" ? "ogt" : "olt");
  const entry = entryOf(op);
  if (!entry?.reduction) return undefined;
  const { kind, identity, isModular } = entry.reduction;
  const rounds = entry.cost === "floatArithmetic";
  return { op: entry.name, kind, isModular, rounds, identity: takesFloats(entry) && !rounds ? undefined : identity };
}

export function neutralOf(operator: Operator, type: Type): Scalar | undefined {
  return operator.identity?.(laneWidth(type));
}
