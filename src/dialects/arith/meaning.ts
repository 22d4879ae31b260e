/**
 * The meaning of an op on one lane. A `Meaning` reads the op's types and flags once and gives a function of the
 * lanes alone, which the interpreter calls in its inner loop and `evaluate` calls once.
 */
import { defineOp, type Lane, type OpDefinition, POISON, UndefinedBehavior } from "../../ir/definition.js";
import { isIeeeFloat } from "../../ir/floats.js";
import type { Operation } from "../../ir/operation.js";
import { type FloatType, laneType, type Type } from "../../ir/types.js";

/** No op has more than three operands, and fixed parameters spare an array per call. */
export type LaneFunction = (a: Lane, b: Lane, c: Lane) => Lane | readonly Lane[];
export type Meaning = (op: Operation) => LaneFunction;

/** A float type that a JavaScript number cannot stand for. Whoever folds treats it as undefined behavior: no fold. */
export class InexactFloatType extends UndefinedBehavior {}

const meanings = new Map<string, Meaning>();

export function defineArithmetic(name: string, parts: Omit<OpDefinition, "name">, meaning: Meaning): void {
  meanings.set(name, meaning);
  defineOp(name, { ...parts, evaluate: ([a, b, c], op) => meaning(op)(a, b, c) });
}

/** Undefined for an op that is no arithmetic. */
export function laneFunctionOf(op: Operation): LaneFunction | undefined {
  return meanings.get(op.name)?.(op);
}

/** Gives poison when an operand is poison. */
export function strict<A, B = A, C = A>(compute: (a: A, b: B, c: C) => Lane | readonly Lane[]): LaneFunction {
  return (a, b, c) => (a === POISON || b === POISON || c === POISON ? POISON : compute(a as A, b as B, c as C));
}

export function exactFloatType(type: Type): FloatType {
  const lane = laneType(type) as FloatType;
  if (isIeeeFloat(lane) && lane.width <= 64) return lane;
  throw new InexactFloatType(`arithmetic on ${lane.name} is not supported`);
}

export const truth = (condition: boolean): bigint => (condition ? -1n : 0n);
