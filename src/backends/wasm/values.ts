/**
 * How the values of the core are held.
 *
 * - An integer of up to 32 bits is an `i32`, and a wider one an `i64`. The bits above its width mean nothing.
 * - A pointer is an `i32`, whatever its width in memory.
 * - A vector is a list of 128-bit parts. The lanes past its last mean nothing.
 * - A vector of `i1` is a mask: lanes of all ones or all zeros, as wide as the lanes that were compared.
 * - A struct or an array is the list of its members.
 */

import { fail } from "../../ir/diagnostics.js";
import { checkLimit } from "../../ir/limits.js";
import { range } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import type { Value } from "../../ir/operation.js";
import {
  type IntegerType,
  i1,
  isAggregate,
  isInteger,
  laneType,
  memberTypes,
  type Type,
  type VectorType,
} from "../../ir/types.js";
import type { Code, Node, WasmType } from "./code.js";

export type Shape = "i8x16" | "i16x8" | "i32x4" | "i64x2" | "f32x4" | "f64x2";

/** Signed or unsigned, as instructions spell it. */
export type Sign = "s" | "u";

export interface Vector {
  readonly kind: "vector";
  readonly shape: Shape;
  readonly lanes: number;
  readonly parts: readonly Node[];
  /** A cheaper way to one lane than through the parts. `depth` counts the shortcuts that it takes in turn. */
  readonly shortcut?: { readonly depth: number; laneAt(lane: number): Node };
}

export interface Aggregate {
  readonly kind: "aggregate";
  readonly members: readonly Held[];
}

export type Held = Node | Vector | Aggregate;

export const shapeBits = (shape: Shape): number => Number.parseInt(shape.slice(1), 10);
export const lanesPerPart = (shape: Shape): number => 128 / shapeBits(shape);
export const integerShape = (bits: number): Shape => `i${bits}x${128 / bits}` as Shape;

export function makeVector(shape: Shape, lanes: number, partAt: (part: number) => Node): Vector {
  return { kind: "vector", shape, lanes, parts: range(Math.ceil(lanes / lanesPerPart(shape))).map(partAt) };
}

export function isMask(type: Type): type is VectorType & { element: IntegerType } {
  return type.kind === "vector" && type.element === i1;
}

/** The bits that count in a register. */
export function heldBits(type: Type): number {
  return isInteger(type) || type.kind === "float" ? type.width : 32;
}

export function scalarType(type: Type): Exclude<WasmType, "v128"> {
  if (type.kind === "float") return type.width === 32 ? "f32" : "f64";
  return heldBits(type) > 32 ? "i64" : "i32";
}

/** A mask that nothing else decides on fills one part. */
export function shapeOf({ element, shape: [lanes] }: VectorType): Shape {
  if (element.kind === "float") return element.width === 32 ? "f32x4" : "f64x2";
  if (element !== i1) return integerShape(heldBits(element));
  return integerShape([64, 32, 16].find((bits) => bits * lanes <= 128) ?? 8);
}

/** A value of the type whose nodes come from `make`, which also gets the type of a scalar. */
export function buildHeld(type: Type, make: (held: WasmType, scalar?: Type) => Node, shape?: Shape): Held {
  if (type.kind === "vector") return makeVector(shape ?? shapeOf(type), type.shape[0], () => make("v128"));
  if (!isAggregate(type)) return make(scalarType(type), type);
  return { kind: "aggregate", members: memberTypes(type).map((member) => buildHeld(member, make)) };
}

export function nodesOf(held: Held): readonly Node[] {
  if (held.kind === "vector") return held.parts;
  return held.kind === "aggregate" ? held.members.flatMap(nodesOf) : [held];
}

function unsupportedPart(type: Type): string | undefined {
  if (type.kind === "pointer" || isAggregate(type)) return undefined;
  if (isInteger(type)) return type.width >= 1 && type.width <= 64 ? undefined : `i${type.width} values`;
  if (type.kind === "float") return type.name === "f32" || type.name === "f64" ? undefined : `${type.name} values`;
  if (type.kind !== "vector") return `values of ${type.kind === "opaque" ? type.text : type.kind} type`;
  if (type.scalable.includes(true)) return "scalable vectors";
  if (type.shape.length !== 1) return `vectors of ${type.shape.length} dimensions`;
  const bits = heldBits(type.element);
  return unsupportedPart(type.element) ?? ([1, 8, 16, 32, 64].includes(bits) ? undefined : `vectors of i${bits}`);
}

export function checkType(type: Type, location: Location, copies = 1): void {
  const unsupported = unsupportedPart(type);
  if (unsupported) fail(location, `the wasm backend cannot compile ${unsupported}`);
  checkLimit("unrollGrowth", type.kind === "vector" ? copies * type.shape[0] : copies, location);
  if (type.kind === "array") checkType(type.element, location, copies * type.count);
  if (type.kind === "struct") for (const field of type.fields) checkType(field, location, copies);
}

export const bitsOf = (value: Value): number => heldBits(laneType(value.type));

export function mapParts(source: Vector, shape: Shape, convert: (part: Node) => Node): Vector {
  return makeVector(shape, source.lanes, (part) => convert(source.parts[part]));
}

/** The same parts, read as other lanes. */
export const asShape = ({ parts }: Pick<Vector, "parts">, shape: Shape, lanes: number): Vector =>
  makeVector(shape, lanes, (part) => parts[part]);

/** One instruction on each part of the operands, which gives lanes of the shape that it starts with. */
export function onParts(code: Code, opcode: string, operands: readonly Vector[]): Vector {
  const argsAt = (part: number): Node[] => operands.map(({ parts }) => parts[part]);
  return makeVector(opcode.split(".")[0] as Shape, operands[0].lanes, (part) => code.pure(opcode, argsAt(part)));
}
