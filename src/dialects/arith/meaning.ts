/**
 * The meaning of an op on one lane. A `Meaning` reads the op's types and flags once and gives a function of the
 * lanes alone, which the interpreter calls in its inner loop and `evaluate` calls once.
 */
import { type Lane, type OpDefinition, POISON, type Trait, UndefinedBehavior } from "../../ir/definition.js";
import { isIeeeFloat } from "../../ir/floats.js";
import type { Operation } from "../../ir/operation.js";
import { type FloatType, laneType, type Type } from "../../ir/types.js";
import type { Form } from "./forms.js";

/** No op has more than three operands, and fixed parameters spare an array per call. */
export type LaneFunction = (a: Lane, b: Lane, c: Lane) => Lane | readonly Lane[];
export type Meaning = (op: Operation) => LaneFunction;

/** A float type that a JavaScript number cannot stand for. Whoever folds treats it as undefined behavior: no fold. */
export class InexactFloatType extends UndefinedBehavior {}

export type Entry = Omit<OpDefinition, "name">;

export const total: readonly Trait[] = ["pure", "speculatable", "lanewise"];
export const commutes: readonly Trait[] = [...total, "commutative"];
export const onScalars: Partial<Entry> = { traits: ["pure", "speculatable"] };

/** An op that may run anywhere and treats each lane alone, unless `facts` gives it other traits. */
export function arithmetic(doc: string, parts: Form, meaning: Meaning, facts: Partial<Entry> = {}): Entry {
  return { doc, traits: total, ...parts, meaning, evaluate: ([a, b, c], op) => meaning(op)(a, b, c), ...facts };
}

/** Undefined for an op that is no arithmetic. */
export function laneFunctionOf(op: Operation): LaneFunction | undefined {
  return op.definition?.meaning?.(op);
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
