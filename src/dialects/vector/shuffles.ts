/** Shuffles of vectors of one dimension. */

import { range } from "../../ir/lists.js";
import type { Value } from "../../ir/operation.js";
import { laneCount } from "../../ir/types.js";
import type { CoreBuilder } from "../core-builder.js";

export function pick(builder: CoreBuilder, vector: Value, lanes: readonly number[]): Value {
  return builder.shuffle(vector, vector, lanes);
}

export function slice(builder: CoreBuilder, vector: Value, start: number, count: number): Value {
  const lanes = range(count).map((lane) => start + lane);
  return pick(builder, vector, lanes);
}

/** Picks lanes from `a` followed by `b`. The shorter one is padded, since backends shuffle vectors of one length. */
export function pickFromBoth(builder: CoreBuilder, a: Value, b: Value, lanes: readonly number[]): Value {
  const first = laneCount(a.type);
  const width = Math.max(first, laneCount(b.type));
  const pad = (vector: Value): Value => {
    const padding = range(width).map((lane) => Math.min(lane, laneCount(vector.type) - 1));
    return pick(builder, vector, padding);
  };
  const shifted = lanes.map((lane) => (lane < first ? lane : lane - first + width));
  return builder.shuffle(pad(a), pad(b), shifted);
}

export function concatenate(builder: CoreBuilder, parts: readonly Value[]): Value {
  if (parts.length === 1) return parts[0];
  const half = Math.ceil(parts.length / 2);
  const [low, high] = [parts.slice(0, half), parts.slice(half)].map((some) => concatenate(builder, some));
  return pickFromBoth(builder, low, high, range(laneCount(low.type) + laneCount(high.type)));
}
