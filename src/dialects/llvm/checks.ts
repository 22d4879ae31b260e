/** What the verifiers of the `llvm` ops share. */

import type { Attribute, AttributeOf } from "../../ir/attributes.js";
import type { AttributeName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { laneType, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";

export function check(op: Operation, holds: boolean, message: string): asserts holds {
  if (!holds) opError(op, message);
}

export function checkCounts(op: Operation, operands: number, results: number): void {
  if (op.operands.length !== operands) opError(op, `takes ${operands} operands, but has ${op.operands.length}`);
  if (op.results.length !== results) opError(op, `gives ${results} results, but has ${op.results.length}`);
}

export function checkedAttribute<Kind extends Attribute["kind"]>(
  op: Operation,
  name: AttributeName,
  kind: Kind,
): AttributeOf<Kind> {
  return op.attribute(name, kind) ?? opError(op, `requires the ${kind} attribute '${name}'`);
}

export function isPointerLike(type: Type): boolean {
  return laneType(type).kind === "pointer";
}

/** Whether both are scalars, or vectors with the same lanes. */
export function haveSameShape(a: Type, b: Type): boolean {
  if (a.kind !== "vector" || b.kind !== "vector") return a.kind !== "vector" && b.kind !== "vector";
  return `${a.shape} ${a.scalable}` === `${b.shape} ${b.scalable}`;
}
