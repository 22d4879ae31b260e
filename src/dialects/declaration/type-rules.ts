/** What a signature may say about the type of an operand or result. */

import type { Attribute } from "../../ir/attributes.js";
import type { AttributeName } from "../../ir/names.js";
import { i1, laneType, type Type, withLaneType } from "../../ir/types.js";

export interface TypeConstraint {
  /** Completes "must be ...". */
  readonly description: string;
  accepts(type: Type): boolean;
}

export interface KnownTypes {
  /** The types of a named operand or result; undefined while they are not known. */
  types(name: string): readonly Type[] | undefined;
  attribute(name: AttributeName): Attribute | undefined;
}

/** A type that follows from the rest of the op. The reader infers it and the verifier checks it. */
export interface DerivedType {
  /** One type for every value of the group, or a list with one for each. Undefined when there is no such type. */
  derive(known: KnownTypes): Type | readonly Type[] | undefined;
}

export type TypeRule = Type | TypeConstraint | DerivedType;

export function typeWhere(description: string, accepts: (type: Type) => boolean): TypeConstraint {
  return { description, accepts };
}

export function typeOfKind(description: string, ...kinds: Type["kind"][]): TypeConstraint {
  return typeWhere(description, (type) => kinds.includes(type.kind));
}

/** A scalar that meets the constraint, or a vector or tensor of them. */
export function lanesOf({ description, accepts }: TypeConstraint): TypeConstraint {
  return typeWhere(`${description}, or a vector or tensor of them`, (type) => accepts(laneType(type)));
}

export const anyType = typeWhere("any type", () => true);
export const anyFloat = typeOfKind("a float", "float");
export const anyVector = typeOfKind("a vector", "vector");
export const signlessInteger = typeWhere(
  "a signless integer",
  (type) => type.kind === "integer" && type.signedness === "signless",
);
export const integerOrIndex = typeWhere(
  "a signless integer or index",
  (type) => type.kind === "index" || signlessInteger.accepts(type),
);

export function derivedFrom(name: string, derive: (type: Type) => Type | readonly Type[] | undefined): DerivedType {
  return {
    derive(known) {
      const type = known.types(name)?.[0];
      return type && derive(type);
    },
  };
}

export function sameAs(name: string): DerivedType {
  return derivedFrom(name, (type) => type);
}

export function elementTypeOf(name: string): DerivedType {
  return derivedFrom(name, (type) => ("element" in type ? type.element : undefined));
}

/** `i1`, in the shape of the named value. */
export function maskOf(name: string): DerivedType {
  return derivedFrom(name, (type) => withLaneType(type, i1));
}

/** An attribute that is kept as text but whose type is known, such as `dense_resource<...> : tensor<4xf32>`. */
export function typedOpaqueAttr(text: string, type: Type): Attribute {
  const attribute = { kind: "opaque", text, type } as const;
  return attribute;
}

/** The type of the value that a constant attribute stands for. */
export function attributeType(attribute: Attribute | undefined): Type | undefined {
  return attribute && attribute.kind !== "type" && "type" in attribute ? attribute.type : undefined;
}

export function typeOfAttribute(name: AttributeName): DerivedType {
  return { derive: (known) => attributeType(known.attribute(name)) };
}
