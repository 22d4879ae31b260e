/** Keeps samples inside the ranges that the code promises, such as 0 and 1 for a `bool` in memory. */
import { textOf } from "../ir/attributes.js";
import type { Scalar } from "../ir/definition.js";
import type { Operation } from "../ir/operation.js";
import { argumentAttribute } from "../ir/symbols.js";
import { laneWidth, type Type } from "../ir/types.js";

/** The range leaves out `high`, and may wrap. */
function within(value: Scalar, type: Type, low: bigint, high: bigint): Scalar {
  const bits = laneWidth(type);
  const length = BigInt.asUintN(bits, high - low);
  if (typeof value !== "bigint" || length === 0n) return value;
  return BigInt.asIntN(bits, low + (BigInt.asUintN(bits, value - low) % length));
}

export function withinLoadRange(op: Operation, value: Scalar): Scalar {
  const range = op.attribute("lanebook.metadata", "dictionary")?.entries.get("range");
  const [low, high] = range?.kind === "array" && op.name === "llvm.load" ? range.elements : [];
  if (low?.kind !== "integer" || high?.kind !== "integer") return value;
  return within(value, op.result.type, low.value, high.value);
}

export function withinParameterRange(fn: Operation, position: number, type: Type, value: Scalar): Scalar {
  const range = argumentAttribute(fn, position, "lanebook.range");
  const [, low, high] = (range?.kind === "string" && / (-?\d+), (-?\d+)/.exec(textOf(range))) || [];
  return low === undefined ? value : within(value, type, BigInt(low), BigInt(high));
}
