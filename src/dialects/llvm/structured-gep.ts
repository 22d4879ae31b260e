/**
 * `llvm.structured.gep`: an address as a path through a type, before any layout is chosen.
 *
 * There is no leading index. Indices are unsigned. An array index outside [0, N) gives poison, unless N is 0, which
 * stands for a length that is known only at run time.
 */
import { defineOp } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneWidth, type Type } from "../../ir/types.js";
import { constantInteger } from "../accessors.js";
import { memberCount, memberType } from "./aggregates.js";
import { writtenAsIntrinsic } from "./intrinsic-syntax.js";

export const STRUCTURED_GEP = "lanebook.structured_gep";

interface StepInto {
  readonly index: Value;
  /** The type that the step goes into, and the one that it arrives at. */
  readonly aggregate: Type;
  readonly member: Type;
}

export type PathStep =
  | (StepInto & { readonly kind: "field"; readonly field: number })
  /** `length` is undefined when it is known only at run time. */
  | (StepInto & { readonly kind: "element"; readonly length: number | undefined });

export interface StructuredPath {
  readonly base: Value;
  readonly baseType: Type;
  readonly steps: readonly PathStep[];
  readonly resultType: Type;
}

export function unsignedConstant(index: Value): bigint | undefined {
  const signed = constantInteger(index);
  return signed === undefined ? undefined : BigInt.asUintN(laneWidth(index.type), signed);
}

function reject(op: Operation, message: string): never {
  fail(op.location, `llvm.structured.gep: ${message}`);
}

function stepInto(op: Operation, aggregate: Type, index: Value, position: number): PathStep {
  const which = `index ${position + 1}`;
  if (index.type.kind !== "integer") reject(op, `${which} must be an integer`);
  if (aggregate.kind === "struct") {
    const field = unsignedConstant(index) ?? reject(op, `${which} selects a struct field, so it must be a constant`);
    const member = aggregate.fields[Number(field)];
    if (!member) reject(op, `${which} selects field ${field}, but the struct has ${aggregate.fields.length} fields`);
    return { kind: "field", field: Number(field), index, aggregate, member };
  }
  const member = memberType(aggregate, 0);
  if (!member) reject(op, `${which} steps into a scalar; unlike getelementptr, there is no leading index`);
  const isScalable = aggregate.kind === "vector" && aggregate.scalable[0];
  const length = isScalable || memberCount(aggregate) === 0 ? undefined : memberCount(aggregate);
  return { kind: "element", length, index, aggregate, member };
}

export function structuredPath(op: Operation): StructuredPath {
  const [base, ...indices] = op.operands;
  const baseType = op.required("elem_type", "type").type;
  const steps: PathStep[] = [];
  for (const index of indices) steps.push(stepInto(op, steps.at(-1)?.member ?? baseType, index, steps.length));
  return { base, baseType, steps, resultType: steps.at(-1)?.member ?? baseType };
}

defineOp(STRUCTURED_GEP, {
  cost: "addressing",
  doc: "The address of a member of a value of type `elem_type`, whatever its layout.",
  syntax: writtenAsIntrinsic(STRUCTURED_GEP, "llvm.structured.gep"),
  traits: ["speculatable", "pure"],
  verify(op) {
    if (op.operands[0]?.type.kind !== "pointer") reject(op, "the base must be a pointer");
    if (op.results.length !== 1 || op.result.type !== op.operands[0].type) {
      reject(op, "the result must be a pointer in the address space of the base");
    }
    if (!op.attribute("elem_type", "type")) reject(op, "the base needs an elementtype attribute");
    structuredPath(op);
  },
  fold: (op) => (op.operands.length === 1 ? op.operands : undefined),
});
