/** MLIR's spelling of types and attributes, for the printer and for error messages. */

import type { Attribute, AttributeOf, DenseAttr, FloatAttr, NumberAttr } from "../../ir/attributes.js";
import { floatToBits, roundFloat } from "../../ir/floats.js";
import { memoized } from "../../ir/lists.js";
import { quote, quoteBytes } from "../../ir/text.js";
import { DYNAMIC, f64, i1, i64, type StructType, type Type } from "../../ir/types.js";
import { spellLoopAnnotation } from "./loop-annotation.js";
import { spellAffineMap, spellIntegerSet } from "./spell-affine.js";

function spellName(name: string): string {
  return /^[A-Za-z_][\w$.]*$/.test(name) ? name : quote(name);
}

export function spellSymbol(name: string): string {
  return `@${spellName(name)}`;
}

export function spellTypes(types: readonly Type[]): string {
  return types.map(spellType).join(", ");
}

/** What follows an arrow. */
export function spellResultTypes(types: readonly Type[]): string {
  return types.length === 1 && types[0].kind !== "function" ? spellType(types[0]) : `(${spellTypes(types)})`;
}

export function spellSignature(inputs: readonly Type[], results: readonly Type[]): string {
  return `(${spellTypes(inputs)}) -> ${spellResultTypes(results)}`;
}

function spellShaped(
  name: string,
  sizes: readonly string[],
  element: Type,
  ...extras: (Attribute | undefined)[]
): string {
  const spellExtra = (extra: Attribute): string => `, ${spellElement(extra)}`;
  const tail = extras.map((extra) => (extra ? spellExtra(extra) : "")).join("");
  return `${name}<${[...sizes, spellType(element)].join("x")}${tail}>`;
}

const spellSize = (size: number): string => (size === DYNAMIC ? "?" : String(size));

/** Inside an LLVM type, the LLVM types drop their prefix. */
function spellLlvmMember(type: Type): string {
  return type.kind === "opaque" ? type.text : spellType(type).replace(/^!llvm\./, "");
}

function spellStruct({ name, opaque, packed, fields }: StructType): string {
  const body = opaque ? "opaque" : `${packed ? "packed " : ""}(${fields.map(spellLlvmMember).join(", ")})`;
  return `!llvm.struct<${name === undefined ? "" : `${quote(name)}, `}${body}>`;
}

const integerPrefixes = { signless: "i", signed: "si", unsigned: "ui" };

function spellNewType(type: Type): string {
  switch (type.kind) {
    case "integer":
      return `${integerPrefixes[type.signedness]}${type.width}`;
    case "index":
      return "index";
    case "float":
      return type.name;
    case "vector": {
      const sizes = type.shape.map((size, axis) => (type.scalable[axis] ? `[${size}]` : String(size)));
      return spellShaped("vector", sizes, type.element);
    }
    case "memref":
      return spellShaped("memref", type.shape.map(spellSize), type.element, type.layout, type.memorySpace);
    case "unrankedMemref":
      return spellShaped("memref", ["*"], type.element, type.memorySpace);
    case "tensor":
      return spellShaped("tensor", type.shape.map(spellSize), type.element, type.encoding);
    case "unrankedTensor":
      return spellShaped("tensor", ["*"], type.element);
    case "function":
      return spellSignature(type.inputs, type.results);
    case "llvmFunction": {
      const inputs = [...type.inputs.map(spellLlvmMember), ...(type.variadic ? ["..."] : [])];
      return `!llvm.func<${type.results.length > 0 ? spellLlvmMember(type.results[0]) : "void"} (${inputs.join(", ")})>`;
    }
    case "pointer":
      return type.addressSpace === 0 ? "!llvm.ptr" : `!llvm.ptr<${type.addressSpace}>`;
    case "array":
      return `!llvm.array<${type.count} x ${spellLlvmMember(type.element)}>`;
    case "struct":
      return spellStruct(type);
    case "complex":
      return `complex<${spellType(type.element)}>`;
    case "tuple":
      return `tuple<${spellTypes(type.elements)}>`;
    case "opaque":
      return type.text;
  }
}

export const spellType: (type: Type) => string = memoized(spellNewType);

/** The shortest decimal that reads back as the same bits, or else the bits. */
function spellFloat({ value, bits, type }: FloatAttr): string {
  if (!Number.isFinite(value) || floatToBits(value, type) !== bits) return `0x${bits.toString(16).toUpperCase()}`;
  if (Object.is(value, -0)) return "-0.0";
  let shortest = value;
  for (let digits = 1; type.width < 64 && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (roundFloat(shortest, type) === value) break;
  }
  return String(shortest).replace(/^-?\d+(?=e|$)/, "$&.0");
}

/** Without its type. */
export function spellNumber(number: NumberAttr): string {
  if (number.kind === "float") return spellFloat(number);
  return number.type === i1 ? String(number.value !== 0n) : String(number.value);
}

/** `dense<...>` without its type. */
function spellDenseValue({ type, elements }: DenseAttr): string {
  let rows = elements.map(spellNumber);
  if (rows.length <= 1 || !("shape" in type)) return `dense<${rows.join("")}>`;
  for (const size of type.shape.toReversed()) {
    const cells = rows;
    const spellRow = (_: unknown, row: number): string => `[${cells.slice(row * size, (row + 1) * size).join(", ")}]`;
    rows = Array.from({ length: cells.length / size }, spellRow);
  }
  return `dense<${rows[0]}>`;
}

/** In an array or a type, a number of the default type goes without it. */
function spellElement(attribute: Attribute): string {
  const isDefault =
    (attribute.kind === "integer" && attribute.type === i64) ||
    (attribute.kind === "float" && attribute.type === f64 && Number.isFinite(attribute.value));
  return isDefault ? spellNumber(attribute) : spellAttribute(attribute);
}

export function spellDictionary(entries: Iterable<readonly [string, Attribute]>): string {
  const spelled = Array.from(entries, ([name, value]) =>
    value.kind === "unit" ? spellName(name) : `${spellName(name)} = ${spellAttribute(value)}`,
  );
  return `{${spelled.join(", ")}}`;
}

function spellEnum({ name, cases }: AttributeOf<"enum">): string {
  const body = cases.join(",") || "none";
  return name === "index.cmp_predicate" ? `#index<cmp_predicate ${body}>` : `#${name}<${body}>`;
}

export function spellAttribute(attribute: Attribute): string {
  switch (attribute.kind) {
    case "integer":
    case "float":
      return attribute.type === i1
        ? spellNumber(attribute)
        : `${spellNumber(attribute)} : ${spellType(attribute.type)}`;
    case "dense":
      return `${spellDenseValue(attribute)} : ${spellType(attribute.type)}`;
    case "unit":
      return "unit";
    case "string":
      return quoteBytes(attribute.bytes) + (attribute.type ? ` : ${spellType(attribute.type)}` : "");
    case "type":
      return spellType(attribute.type);
    case "symbol":
      return [attribute.name, ...(attribute.nested ?? [])].map(spellSymbol).join("::");
    case "array":
      return `[${attribute.elements.map(spellElement).join(", ")}]`;
    case "dictionary":
      return spellDictionary(attribute.entries);
    case "denseArray": {
      const elements = attribute.elements.map(spellNumber).join(", ");
      return `array<${spellType(attribute.element)}${elements && `: ${elements}`}>`;
    }
    case "affineMap":
      return `affine_map<${spellAffineMap(attribute.map)}>`;
    case "integerSet":
      return spellIntegerSet(attribute.set);
    case "strided": {
      const strides = attribute.strides.map((stride) => stride ?? "?").join(", ");
      return `strided<[${strides}]${attribute.offset === 0n ? "" : `, offset: ${attribute.offset ?? "?"}`}>`;
    }
    case "enum":
      return spellEnum(attribute);
    case "loopAnnotation":
      return spellLoopAnnotation(attribute.hints);
    case "opaque":
      return attribute.text;
  }
}
