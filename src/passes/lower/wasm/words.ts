/**
 * Integers of over 64 bits, and vectors whose lanes have a width that SIMD128 lacks, are held as vectors of 64-bit
 * words, low word first. The bits of a word above the integer's width mean nothing.
 */
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import type { Value } from "../../../ir/operation.js";
import { i64, laneCount, laneType, laneWidth, type Type, vectorType } from "../../../ir/types.js";
import { unrealizedCast } from "../retype.js";
import { lanesOf } from "./scalarize.js";

export const WORD = 64;

export function isWide(type: Type): boolean {
  return type.kind === "integer" && type.width > WORD && type.width <= 2 * WORD;
}

/** Few ops work on these. Above the limit, each op would become too many. */
export function isLong(type: Type): boolean {
  return type.kind === "integer" && type.width > 2 * WORD && type.width <= 64 * WORD;
}

export function isOddVector(type: Type): boolean {
  const lane = laneType(type);
  if (type.kind !== "vector" || lane.kind !== "integer") return false;
  return ![1, 8, 16, 32, 64].includes(lane.width) && lane.width <= 2 * WORD;
}

export function heldAs(type: Type): Type {
  if (!isWide(type) && !isLong(type) && !isOddVector(type)) return type;
  return vectorType([laneCount(type) * Math.ceil(laneWidth(type) / WORD)], i64);
}

export function fromWords(builder: CoreBuilder, words: readonly Value[], type: Type): Value {
  return unrealizedCast(builder, builder.fromElements(words), type);
}

export function toWords(builder: CoreBuilder, value: Value): readonly Value[] {
  const built = value.op?.name === "builtin.unrealized_conversion_cast" ? value.op.operands[0].op : undefined;
  if (built?.name === "vector.from_elements") return built.operands;
  return lanesOf(builder, unrealizedCast(builder, value, heldAs(value.type)));
}
