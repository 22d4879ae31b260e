/**
 * LLVM's constants as attributes. A constant is read together with its type:
 *
 * - a number, or `dense` for a vector or an array of numbers, or a string for an array of `i8`;
 * - an array, with one constant for each member;
 * - a symbol, for its address;
 * - `#llvm.zero`, `#llvm.undef` or `#llvm.poison`;
 * - a dictionary, for a constant expression.
 */
import {
  type Attribute,
  arrayAttr,
  denseAttr,
  dictionaryAttr,
  integerAttr,
  stringAttr,
  textOf,
  typeAttr,
} from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { i8, type Type } from "../../ir/types.js";
import { memberCount } from "./aggregates.js";

export const zeroConstant: Attribute = { kind: "opaque", text: "#llvm.zero" };
export const undefConstant: Attribute = { kind: "opaque", text: "#llvm.undef" };
export const poisonConstant: Attribute = { kind: "opaque", text: "#llvm.poison" };

export interface TypedConstant {
  readonly type: Type;
  readonly value: Attribute;
}

export interface ConstantExpression {
  /** An instruction's, or `splat`, `blockaddress`, `dso_local_equivalent`, `no_cfi` or `ptrauth`. */
  readonly opcode: string;
  /** Such as `inbounds` and `nsw`; the predicate of a comparison; the label of a `blockaddress`. */
  readonly flags: readonly string[];
  /** Of a `getelementptr`. */
  readonly element?: Type;
  readonly operands: readonly TypedConstant[];
}

export function fillerOf(constant: Attribute): "zero" | "undef" | "poison" | undefined {
  const name = constant.kind === "opaque" ? constant.text.slice("#llvm.".length) : "";
  return name === "zero" || name === "undef" || name === "poison" ? name : undefined;
}

export function typedConstantAttr({ type, value }: TypedConstant): Attribute {
  return arrayAttr([typeAttr(type), value]);
}

export function typedConstantOf(attribute: Attribute): TypedConstant | undefined {
  const [type, value] = attribute.kind === "array" ? attribute.elements : [];
  return type?.kind === "type" && value ? { type: type.type, value } : undefined;
}

export function expressionAttr({ opcode, flags, element, operands }: ConstantExpression): Attribute {
  return dictionaryAttr([
    ["opcode", stringAttr([opcode, ...flags].join(" "))],
    ...(element ? [["element", typeAttr(element)] as const] : []),
    ["operands", arrayAttr(operands.map(typedConstantAttr))],
  ]);
}

export function expressionOf(constant: Attribute): ConstantExpression | undefined {
  if (constant.kind !== "dictionary") return undefined;
  const [words, element, operands] = ["opcode", "element", "operands"].map((name) => constant.entries.get(name));
  if (words?.kind !== "string" || operands?.kind !== "array") return undefined;
  const [opcode, ...flags] = textOf(words).split(" ");
  return {
    opcode,
    flags,
    element: element?.kind === "type" ? element.type : undefined,
    operands: operands.elements.flatMap((operand) => typedConstantOf(operand) ?? []),
  };
}

/** One constant for each member of an aggregate or vector that is spelled out, in any of the three ways. */
export function membersOf({ type, value }: TypedConstant): readonly Attribute[] | undefined {
  if (value.kind === "array") return value.elements;
  if (value.kind === "string") return Array.from(value.bytes, (byte) => integerAttr(byte.charCodeAt(0), i8));
  if (value.kind !== "dense" || (type.kind !== "array" && type.kind !== "vector")) return undefined;
  const { elements } = value;
  const count = memberCount(type);
  return Array.from({ length: count }, (_, position) => {
    if (memberCount(type.element) === 0) return elements[position % elements.length];
    const size = elements.length / count;
    const part = elements.length === 1 ? elements : elements.slice(position * size, (position + 1) * size);
    return denseAttr(type.element, part);
  });
}

function collectSymbols(attribute: Attribute, into: Set<string>): void {
  if (attribute.kind === "symbol") into.add(attribute.name);
  const children = attribute.kind === "dictionary" ? attribute.entries.values() : [];
  for (const child of attribute.kind === "array" ? attribute.elements : children) collectSymbols(child, into);
}

/** Every symbol that the op, or an op within it, names: callees, addresses, and what initializers point to. */
export function referencedSymbols(op: Operation): Set<string> {
  const names = new Set<string>();
  for (const inner of [op, ...op.nested()]) {
    for (const attribute of inner.attributes.values()) collectSymbols(attribute, names);
  }
  return names;
}
