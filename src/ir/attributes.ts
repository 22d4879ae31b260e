/** Attributes are immutable data. Compare them with `sameAttribute`. */

import type { AffineMap, IntegerSet } from "./affine.js";
import { floatFromBits, floatToBits, roundFloat } from "./floats.js";
import type { HintName } from "./names.js";
import { bytesOfText, textOfBytes } from "./text.js";
import {
  type FloatType,
  type IndexType,
  type IntegerType,
  i1,
  i32,
  i64,
  isInteger,
  laneType,
  structuralKey,
  type Type,
} from "./types.js";

/** The value is in two's complement range, so `true` is -1. Only `ui` types hold it unsigned. */
export interface IntegerAttr {
  readonly kind: "integer";
  readonly value: bigint;
  readonly type: IntegerType | IndexType;
}

/** `bits` is the truth: it keeps NaN payloads and the precision of types wider than a number. */
export interface FloatAttr {
  readonly kind: "float";
  readonly value: number;
  readonly bits: bigint;
  readonly type: FloatType;
}

export type NumberAttr = IntegerAttr | FloatAttr;

/** A vector or tensor constant in row-major order. A single element stands for all of them. */
export interface DenseAttr {
  readonly kind: "dense";
  readonly type: Type;
  readonly elements: readonly NumberAttr[];
}

/** One entry of a loop's metadata, named as in LLVM less the `llvm.loop.` prefix: `unroll.count`. */
export interface Hint {
  readonly name: HintName;
  readonly value?: number | boolean;
  readonly followup?: readonly Hint[];
}

export type Attribute =
  | IntegerAttr
  | FloatAttr
  | DenseAttr
  | { readonly kind: "unit" }
  /** One character per byte, since IR strings need not be valid UTF-8. See `stringAttr` and `textOf`. */
  | { readonly kind: "string"; readonly bytes: string; readonly type?: Type }
  | { readonly kind: "type"; readonly type: Type }
  | { readonly kind: "symbol"; readonly name: string; readonly nested?: readonly string[] }
  | { readonly kind: "array"; readonly elements: readonly Attribute[] }
  | { readonly kind: "dictionary"; readonly entries: ReadonlyMap<string, Attribute> }
  /** `array<i64: 1, 2>` */
  | { readonly kind: "denseArray"; readonly element: Type; readonly elements: readonly NumberAttr[] }
  | { readonly kind: "affineMap"; readonly map: AffineMap }
  | { readonly kind: "integerSet"; readonly set: IntegerSet }
  /** `strided<[?, 1], offset: 4>`; null is `?`. */
  | { readonly kind: "strided"; readonly strides: readonly (bigint | null)[]; readonly offset: bigint | null }
  /** `#arith.fastmath<nnan,ninf>`, `#vector.kind<add>`. `none` is the empty list. */
  | { readonly kind: "enum"; readonly name: string; readonly cases: readonly string[] }
  /** `#llvm.loop_annotation<...>` */
  | { readonly kind: "loopAnnotation"; readonly hints: readonly Hint[] }
  /** Kept but not understood, in its MLIR spelling. */
  | { readonly kind: "opaque"; readonly text: string };

export type AttributeOf<Kind extends Attribute["kind"]> = Extract<Attribute, { kind: Kind }>;

/** In an `array<i64>` of static sizes, offsets or positions, this entry says that an operand gives the value. */
export const DYNAMIC_ENTRY = -(2n ** 63n);

export const unitAttr: Attribute = { kind: "unit" };

export function integerAttr(value: bigint | number, type: IntegerType | IndexType = i64): IntegerAttr {
  const wrap = type.kind === "integer" && type.signedness === "unsigned" ? BigInt.asUintN : BigInt.asIntN;
  return { kind: "integer", value: wrap(type.width, BigInt(value)), type };
}

export function boolAttr(value: boolean): IntegerAttr {
  return integerAttr(value ? 1 : 0, i1);
}

export function floatAttr(value: number, type: FloatType): FloatAttr {
  return { kind: "float", value: roundFloat(value, type), bits: floatToBits(value, type), type };
}

export function floatAttrFromBits(bits: bigint, type: FloatType): FloatAttr {
  return { kind: "float", value: floatFromBits(bits, type), bits, type };
}

export function numberAttr(value: bigint | number, type: Type): NumberAttr {
  if (type.kind === "float") return floatAttr(Number(value), type);
  if (type.kind === "integer" || type.kind === "index") return integerAttr(value, type);
  throw new Error(`internal error: a ${type.kind} is not a number type`);
}

export function denseAttr(type: Type, elements: readonly NumberAttr[]): DenseAttr {
  const [first] = elements;
  const bitsOf = (element: NumberAttr): bigint => (element.kind === "float" ? element.bits : element.value);
  const isSplat = elements.length > 1 && elements.every((element) => bitsOf(element) === bitsOf(first));
  return { kind: "dense", type, elements: isSplat ? [first] : elements };
}

export function stringAttr(text: string): AttributeOf<"string"> {
  return { kind: "string", bytes: bytesOfText(text) };
}

export function textOf(attribute: AttributeOf<"string">): string {
  return textOfBytes(attribute.bytes);
}

export function typeAttr(type: Type): Attribute {
  return { kind: "type", type };
}

export function symbolAttr(name: string): Attribute {
  return { kind: "symbol", name };
}

export function arrayAttr(elements: readonly Attribute[]): Attribute {
  return { kind: "array", elements };
}

export function dictionaryAttr(entries: Iterable<readonly [string, Attribute]>): Attribute {
  return { kind: "dictionary", entries: new Map(entries) };
}

export function integersAttr(values: readonly (bigint | number)[], element: IntegerType = i64): Attribute {
  return { kind: "denseArray", element, elements: values.map((value) => integerAttr(value, element)) };
}

export function enumAttr(name: string, cases: readonly string[]): Attribute {
  return { kind: "enum", name, cases };
}

export function sameAttribute(a: Attribute | undefined, b: Attribute | undefined): boolean {
  return a === b || structuralKey(a) === structuralKey(b);
}

/** The integers of a list of any kind. Any other entry is 0. */
export function numbersIn(list: Attribute | undefined): number[] {
  const elements = list && "elements" in list ? list.elements : [];
  return elements.map((element) => (element.kind === "integer" ? Number(element.value) : 0));
}

const NO_ENTRIES: ReadonlyMap<string, Attribute> = new Map();

/** Anything but a dictionary has none. */
export const entriesOf = (attribute: Attribute | undefined): ReadonlyMap<string, Attribute> =>
  attribute?.kind === "dictionary" ? attribute.entries : NO_ENTRIES;

/** With integers of the type's lanes in place of its own. Undefined for what is neither an integer nor dense. */
export function retypedConstant(constant: Attribute | undefined, type: Type): IntegerAttr | DenseAttr | undefined {
  const lane = laneType(type);
  if (constant?.kind === "integer") return isInteger(lane) ? integerAttr(constant.value, lane) : undefined;
  const convert = (number: NumberAttr): NumberAttr =>
    number.kind === "integer" && isInteger(lane) ? integerAttr(number.value, lane) : number;
  return constant?.kind === "dense" ? denseAttr(type, constant.elements.map(convert)) : undefined;
}

/** The `operandSegmentSizes` of an op whose operands are these groups. */
export function segmentSizes(groups: readonly (readonly unknown[])[]): Attribute {
  const sizes = groups.map((group) => group.length);
  return integersAttr(sizes, i32);
}
