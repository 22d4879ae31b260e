/** Moves lanes between the parts of values, and changes their widths. */

import { range } from "../../ir/lists.js";
import { maskBits, resize } from "./instructions.js";
import { Shape, Unprintable } from "./shape.js";
import type { Held, Writer } from "./writer.js";
export const lanesIn = ({ shape, parts }: Held): number => (shape.count ?? 1) * parts.length;

export function laneOf({ shape: { count }, parts }: Held, lane: number): string {
  return count ? `${parts[Math.floor(lane / count)]}[${lane % count}]` : parts[0];
}

/** One register of the given lanes, of which a negative one may hold anything. A shuffle takes two registers at most. */
function gatherPart(out: Writer, source: Held, lanes: readonly number[]): string {
  const count = source.shape.count ?? 1;
  const shape = source.shape.times(lanes.length);
  const owner = (lane: number): number => Math.floor(lane / count);
  const shuffle = (a: string, b: string, picks: readonly number[]): string =>
    `__builtin_shufflevector(${a}, ${b}, ${picks.join(", ")})`;
  const [first = 0, second = first, ...others] = new Set(lanes.filter((lane) => lane >= 0).map(owner));
  const picksFrom = (a: number, b: number): number[] =>
    lanes.map((lane) => (owner(lane) === a ? lane % count : owner(lane) === b ? count + (lane % count) : -1));
  if (lanes.length === count && lanes.every((lane, at) => lane === first * count + at)) return source.parts[first];
  let gathered = shuffle(source.parts[first], source.parts[second], picksFrom(first, second));
  for (const other of others) {
    const part = source.parts[other];
    const isAlike = lanes.length === count;
    const next = isAlike ? part : out.declare(shape, shuffle(part, part, picksFrom(other, other)));
    const picks = lanes.map((lane, at) => (owner(lane) === other ? lanes.length + (isAlike ? lane % count : at) : at));
    gathered = shuffle(out.declare(shape, gathered), next, picks);
  }
  return gathered;
}

export function permute(
  out: Writer,
  source: Held,
  lanes: readonly number[],
  count = out.partOf(source.shape, lanes.length).count ?? 1,
): Held {
  const parts = range(lanes.length / count).map((part) =>
    gatherPart(out, source, lanes.slice(part * count, (part + 1) * count)),
  );
  return out.named({ shape: source.shape.times(count), parts });
}

/** The same lanes, `count` to a part. */
export function regroup(out: Writer, held: Held, count: number | undefined): Held {
  return held.shape.count === count ? held : permute(out, held, range(lanesIn(held)), count);
}

/** Applies `convert` to parts that fit a register both before and after. */
export function convertLanes(
  out: Writer,
  held: Held,
  lane: Shape,
  convert: (part: string, from: Shape, to: Shape) => string,
): Held {
  const wanted = out.partOf(lane, lanesIn(held));
  const { shape, parts } = regroup(out, held, Math.min(wanted.count ?? 1, held.shape.count ?? 1));
  const to = lane.times(shape.count ?? 1);
  return regroup(out, out.named({ shape: to, parts: parts.map((part) => convert(part, shape, to)) }), wanted.count);
}

export function resizeLanes(out: Writer, held: Held, bits: number, isSigned: boolean): Held {
  if (held.shape.bits === bits) return held;
  return convertLanes(out, held, new Shape("integer", bits), (part, from, to) => resize(out, part, from, to, isSigned));
}

/** Held as `like` is. Only masks can differ in the width of their lanes. */
export function conform(out: Writer, held: Held, like: Shape): Held {
  return like.count ? regroup(out, resizeLanes(out, held, like.bits, true), like.count) : held;
}

/** One bit for each lane of a mask. */
export function bitsOfMask(out: Writer, { shape, parts }: Held): string {
  if (lanesIn({ shape, parts }) > 64) throw new Unprintable("the bits of a mask of over 64 lanes");
  const shifted = parts.map(
    (part, position) => maskBits(out, part, shape) + (position > 0 ? ` << ${position * (shape.count ?? 1)}` : ""),
  );
  return `(${shifted.join(" | ")})`;
}
