/**
 * Where the members of a type lie when it is addressed by `llvm.structured.gep`.
 *
 * The natural layout is the module's data layout. In the padded one, every field and array element starts at a
 * multiple of 16 bytes, as in a shader's uniform buffer. It is the natural layout of `paddedType`.
 */
import type { Operation } from "../ir/operation.js";
import { arrayType, i8, type StructType, structType, type Type } from "../ir/types.js";
import { type DataLayout, dataLayoutOf } from "./data-layout.js";

/** On a module: `natural`, which is the default, or `padded`. */
export const LOGICAL_LAYOUT = "lanebook.layout";
/** What `padded` becomes once the module's objects have grown. Until then, addresses are natural. */
export const PADDING_APPLIED = "padded-objects";
export const PADDED_ALIGNMENT = 16;

export interface LogicalLayout {
  fieldOffset(struct: StructType, field: number): number;
  /** The distance between the elements of an array or a vector. */
  strideOf(aggregate: Type): number;
}

/** A member, then its padding. */
export function paddedSlot(member: Type, layout: DataLayout): StructType {
  const inner = paddedType(member, layout);
  const excess = layout.sizeOf(inner) % PADDED_ALIGNMENT;
  return structType([inner, arrayType(excess === 0 ? 0 : PADDED_ALIGNMENT - excess, i8)]);
}

export function paddedType(type: Type, layout: DataLayout): Type {
  if (type.kind === "array") return arrayType(type.count, paddedSlot(type.element, layout));
  return type.kind === "struct" ? structType(type.fields.map((field) => paddedSlot(field, layout))) : type;
}

export function isPadded(op: Operation): boolean {
  let root = op;
  while (root.parentOp) root = root.parentOp;
  return root.text(LOGICAL_LAYOUT) === PADDING_APPLIED;
}

export function logicalLayoutOf(op: Operation): LogicalLayout {
  const layout = dataLayoutOf(op);
  const padded = isPadded(op);
  const physical = <T extends Type>(type: T): T => (padded ? (paddedType(type, layout) as T) : type);
  return {
    fieldOffset: (struct, field) => layout.fieldOffset(physical(struct), field),
    strideOf(aggregate) {
      const type = physical(aggregate);
      if (type.kind === "array" || type.kind === "vector") return layout.sizeOf(type.element);
      throw new Error(`internal error: a ${type.kind} has no stride`);
    },
  };
}
