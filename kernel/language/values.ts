/** What an expression stands for. */

import type { Scalar } from "../../src/ir/definition.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { Type } from "../../src/ir/types.js";
import { elementCount, hostLayout } from "../../src/runtime/arrays.js";
import type { ArrayValue } from "../../src/runtime/program.js";
import { locate } from "./cursor.js";
import type { Operator } from "./expression.js";
import type { Fragment } from "./state.js";

/** An array, or a contiguous part of one. Its bytes are made when they are first needed. */
export class BoundArray implements ArrayValue {
  constructor(
    readonly element: Type,
    readonly shape: readonly number[],
    private readonly storage: () => ArrayBuffer,
    readonly byteOffset = 0,
  ) {}

  get buffer(): ArrayBuffer {
    return this.storage();
  }

  /** Rows `from` up to `to` of the first dimension. */
  rows(from: number, to: number): BoundArray {
    const inner = this.shape.slice(1);
    const offset = from * elementCount(inner) * hostLayout.sizeOf(this.element);
    return new BoundArray(this.element, [to - from, ...inner], this.storage, this.byteOffset + offset);
  }

  row(index: number): BoundArray {
    return new BoundArray(this.element, this.shape.slice(1), this.storage, this.rows(index, index).byteOffset);
  }
}

/** The function that is called gives the fields their types and their places. */
export class BoundStruct {
  constructor(readonly fields: readonly { readonly value: BoundValue; readonly at: Fragment }[]) {}
}

/** `f32(1.5)`, for a field whose type the function does not show. */
export class TypedScalar {
  constructor(
    readonly type: Type,
    readonly value: Scalar,
  ) {}
}

export type BoundValue = Scalar | TypedScalar | string | BoundArray | BoundStruct | readonly BoundValue[];

const LARGEST_INTEGER_BITS = 1024n;

export function isList(value: BoundValue): value is readonly BoundValue[] {
  return Array.isArray(value);
}

export function asScalar(value: BoundValue, at: Fragment): Scalar {
  if (typeof value === "bigint" || typeof value === "number") return value;
  if (value instanceof TypedScalar) return value.value;
  if (value instanceof BoundStruct) fail(locate(at), "expected a number, but this is a struct");
  const found = typeof value === "string" ? "text" : isList(value) ? "a list" : "an array";
  return fail(locate(at), `expected a number, but this is ${found}`);
}

/** `1e6` counts as a whole number. */
export function asInteger(value: BoundValue, at: Fragment): bigint {
  const scalar = asScalar(value, at);
  if (typeof scalar === "bigint" || Number.isInteger(scalar)) return BigInt(scalar);
  return fail(locate(at), `expected a whole number, but this is ${scalar}`);
}

/** The numbers of a list, and of the lists in it. */
export function flatten(value: BoundValue, at: Fragment): Scalar[] {
  return isList(value) ? value.flatMap((item) => flatten(item, at)) : [asScalar(value, at)];
}

const operations: Record<Operator, [(a: bigint, b: bigint) => bigint, (a: number, b: number) => number]> = {
  "+": [(a, b) => a + b, (a, b) => a + b],
  "-": [(a, b) => a - b, (a, b) => a - b],
  "*": [(a, b) => a * b, (a, b) => a * b],
  "/": [(a, b) => a / b, (a, b) => a / b],
  "%": [(a, b) => a % b, (a, b) => a % b],
  "**": [(a, b) => a ** b, (a, b) => a ** b],
  "<<": [(a, b) => a << b, (a, b) => a * 2 ** b],
};

/** As in C: two integers give an integer, and division rounds toward zero. */
export function calculate(operator: Operator, a: Scalar, b: Scalar, at: Fragment): Scalar {
  const [onIntegers, onFloats] = operations[operator];
  if (typeof a === "number" || typeof b === "number" || (operator === "**" && b < 0n)) {
    return onFloats(Number(a), Number(b));
  }
  if (b === 0n && (operator === "/" || operator === "%")) fail(locate(at), "division by zero");
  const isHuge = (operator === "**" || operator === "<<") && b > LARGEST_INTEGER_BITS;
  const result = isHuge ? undefined : onIntegers(a, b);
  if (result === undefined || BigInt.asIntN(Number(LARGEST_INTEGER_BITS), result) !== result) {
    fail(locate(at), `this is over the limit of ${LARGEST_INTEGER_BITS} bits in an integer`);
  }
  return result;
}
