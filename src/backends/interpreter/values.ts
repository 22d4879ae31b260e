/** The values of a running program. Each is immutable. */
import { type Lane, POISON, UndefinedBehavior } from "../../ir/definition.js";
import { laneCount, type Type } from "../../ir/types.js";
import type { Allocation } from "./memory.js";

export class Pointer {
  constructor(
    readonly address: bigint,
    /** What it may access. One made from an integer has none, and reaches whatever lies at its address. */
    readonly allocation?: Allocation,
  ) {}

  plus(bytes: bigint): Pointer {
    return new Pointer(BigInt.asIntN(64, this.address + bytes), this.allocation);
  }
}

export const NULL = new Pointer(0n);

/** The offset and the strides count elements. */
export interface MemRef {
  readonly base: Pointer;
  readonly offset: number;
  readonly sizes: readonly number[];
  readonly strides: readonly number[];
}

export class Tensor {
  constructor(
    readonly sizes: readonly number[],
    /** In row-major order. */
    readonly elements: readonly RuntimeValue[],
  ) {}
}

/** A vector is the list of its lanes, and an aggregate the list of its members: `POISON` stands for neither. */
export type RuntimeValue = Lane | Pointer | MemRef | Tensor | readonly RuntimeValue[];
export type Values = readonly RuntimeValue[];
export type MaybePoison<T> = T | typeof POISON;

export class PoisonUse extends UndefinedBehavior {}

/** `role` completes "... is poison". */
export function defined<T>(value: MaybePoison<T>, role: string): T {
  if (value === POISON) throw new PoisonUse(`${role} is poison`);
  return value;
}

export function holdsPoison(value: RuntimeValue): boolean {
  if (value instanceof Tensor) return value.elements.some(holdsPoison);
  return Array.isArray(value) ? value.some(holdsPoison) : value === POISON;
}

export function zeroOf(type: Type): RuntimeValue {
  if (type.kind === "pointer") return NULL;
  return type.kind === "float" ? 0 : 0n;
}

/** A value of the type with `scalarOf` in every lane and member. */
export function filled(type: Type, scalarOf: (scalar: Type) => RuntimeValue): RuntimeValue {
  if (type.kind === "struct") return type.fields.map((field) => filled(field, scalarOf));
  if (type.kind === "array") return Array(type.count).fill(filled(type.element, scalarOf));
  return type.kind === "vector" ? Array(laneCount(type)).fill(scalarOf(type.element)) : scalarOf(type);
}

/** Calls `visit` on each position of a shape, in row-major order. It is given the same array each time. */
export function forEachPosition(sizes: readonly number[], visit: (position: readonly number[]) => void): void {
  if (sizes.some((size) => size <= 0)) return;
  const position = sizes.map(() => 0);
  for (let dimension = 0; dimension >= 0; ) {
    visit(position);
    dimension = sizes.length - 1;
    while (dimension >= 0 && ++position[dimension] === sizes[dimension]) position[dimension--] = 0;
  }
}

/** Something that the program may well do, but that the interpreter cannot. The message completes "cannot run ...". */
export class Unsupported extends Error {}
