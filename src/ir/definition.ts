/** What Lanebook knows about one kind of op. The reader, verifier, passes and interpreter all consult this entry. */

import type { Attribute } from "./attributes.js";
import { type OpName, opNamed } from "./names.js";
import type { Operation, Region, Value } from "./operation.js";
import type { OpSyntax } from "./syntax.js";

export type Trait =
  | "terminator"
  /** Neither reads nor writes memory and has no other effect, so an unused one can go. */
  | "pure"
  /** Pure, and never undefined behavior, so it may run where the input did not run it. Poison is allowed. */
  | "speculatable"
  /** Its effects are those of the ops in its regions. */
  | "recursiveEffects"
  /** Takes vectors as well as scalars, and treats each lane alone. */
  | "lanewise"
  | "commutative"
  /** Converts its one operand to another type. */
  | "cast"
  | "constant"
  /** Its regions use no value from outside. */
  | "isolated"
  /** Its blocks need no terminator, and their ops no order. */
  | "graphRegions"
  | "function"
  | "loop";

export interface Effect {
  /** `other` is anything that is not memory: output, a trap, synchronization. It is ordered against all effects. */
  readonly kind: "read" | "write" | "allocate" | "free" | "other";
  /** The memref or pointer. Without one, the effect may reach any memory. */
  readonly on?: Value;
}

export const POISON = Symbol("poison");

/** One lane: an integer in two's complement range (`true` is -1n), or a float already rounded to its type. */
export type Scalar = bigint | number;
export type Lane = Scalar | typeof POISON;

/** Thrown by `evaluate`. */
export class UndefinedBehavior extends Error {}

/** One way for control to go on from an op with regions. */
export interface RegionEdge {
  /** The region entered, or undefined for the code after the op. */
  readonly to: Region | undefined;
  /** `forwarded[i]` becomes `inputs[i]`. A block argument or result that is no edge's input is unknown. */
  readonly forwarded: readonly Value[];
  readonly inputs: readonly Value[];
  /** When the edge is taken: `true`, `case 2`, `zero trips`. */
  readonly label?: string;
}

export type ConstantLookup = (value: Value) => bigint | undefined;

export interface OpDefinition {
  readonly name: OpName;
  readonly doc: string;
  readonly traits?: readonly Trait[];
  /** Without it, the op is read and printed in generic syntax only. */
  readonly syntax?: OpSyntax;
  /** Throws a `DiagnosticError`. It may assume nothing, not even the number of operands. */
  verify?(op: Operation): void;
  /** Without this, `pure`, `speculatable` or `recursiveEffects`, the op may do anything. */
  effects?(op: Operation): readonly Effect[];
  /** The edges out of `from`, a terminator in one of the op's regions, or out of the op's start when undefined. */
  regionEdges?(op: Operation, from: Operation | undefined, constantOf: ConstantLookup): readonly RegionEdge[];
  /** An existing value or a constant for each result. Constant operands alone need no `fold`: `evaluate` serves. */
  fold?(op: Operation): readonly (Value | Attribute)[] | undefined;
  /** The meaning of a lanewise op on one lane, for one result or several. */
  evaluate?(operands: readonly Lane[], op: Operation): Lane | readonly Lane[];
}

const definitions = new Map<string, OpDefinition>();

export function defineOp(name: OpName, parts: Omit<OpDefinition, "name">): OpDefinition {
  if (definitions.has(name)) throw new Error(`internal error: ${name} is defined twice`);
  const definition = { name, ...parts };
  definitions.set(name, definition);
  return definition;
}

/** The keys of the table become names that the type checker knows: see `dialects/names.d.ts`. */
export function defineOps(table: Readonly<Record<string, Omit<OpDefinition, "name">>>): void {
  for (const [name, parts] of Object.entries(table)) defineOp(opNamed(name), parts);
}

export function definitionOf(name: OpName): OpDefinition | undefined {
  return definitions.get(name);
}

export function allDefinitions(): OpDefinition[] {
  return [...definitions.values()];
}
