/** Between scalars and vectors, and between lanes of different widths. */

import { range } from "../../ir/lists.js";
import type { Code, Node } from "./code.js";
import { pickLane, rearrange } from "./shuffle.js";
import { packLanes, Unit } from "./unit.js";
import {
  integerShape,
  lanesPerPart,
  makeVector,
  mapParts,
  type Shape,
  type Sign,
  shapeBits,
  type Vector,
} from "./values.js";

const MOST_SHORTCUTS = 4;

export function scalarLoadOpcode(shape: Shape): string {
  return shapeBits(shape) < 32 ? `i32.load${shapeBits(shape)}_u` : `${shape.slice(0, 3)}.load`;
}

function laneOfPart(code: Code, shape: Shape, whole: Node, lane: number): Node {
  const bits = shapeBits(shape);
  let part = whole;
  while (part.opcode === `${shape}.replace_lane` && part.immediate !== String(lane)) part = part.args[0];
  if (part.opcode === `${shape}.replace_lane`) return part.args[1];
  if (part.opcode === `${shape}.splat`) return part.args[0];
  if (part.constant !== undefined && shape.startsWith("i")) {
    return code.integer(BigInt.asUintN(bits, part.constant >> BigInt(lane * bits)), bits === 64 ? "i64" : "i32");
  }
  const loaded = part.opcode === "v128.load" && code.reread(part, scalarLoadOpcode(shape), (lane * bits) / 8);
  return loaded || code.pure(`${shape}.extract_lane${bits < 32 ? "_u" : ""}`, [part], lane);
}

export function laneOf(code: Code, vector: Vector, lane: number): Node {
  if (vector.shortcut) return vector.shortcut.laneAt(lane);
  const count = lanesPerPart(vector.shape);
  return laneOfPart(code, vector.shape, vector.parts[Math.floor(lane / count)], lane % count);
}

/** `laneAt` may ask for lanes of `sources`. */
export function withShortcut(vector: Vector, sources: readonly Vector[], laneAt: (lane: number) => Node): Vector {
  const depth = 1 + Math.max(0, ...sources.map((source) => source.shortcut?.depth ?? 0));
  return depth > MOST_SHORTCUTS ? vector : { ...vector, shortcut: { depth, laneAt } };
}

function splatPart(code: Code, shape: Shape, scalar: Node): Node {
  if (scalar.constant !== undefined) return Unit.vector(code, shape).fromBits(scalar.constant);
  const isLoad = scalar.opcode === scalarLoadOpcode(shape);
  const loaded = isLoad && code.reread(scalar, `v128.load${shapeBits(shape)}_splat`, 0);
  return loaded || code.pure(`${shape}.splat`, [scalar]);
}

export function splat(code: Code, shape: Shape, lanes: number, scalar: Node): Vector {
  const part = splatPart(code, shape, scalar);
  const vector = makeVector(shape, lanes, () => part);
  return withShortcut(vector, [], () => scalar);
}

/** The scalar that fills every lane of the part, if it is known. */
export function splatSource(code: Code, shape: Shape, part: Node): Node | undefined {
  const first =
    part.opcode === `${shape}.splat` || part.constant !== undefined ? laneOfPart(code, shape, part, 0) : undefined;
  return first && splatPart(code, shape, first) === part ? first : undefined;
}

export function fromLanes(code: Code, shape: Shape, lanes: readonly Node[]): Vector {
  const count = lanesPerPart(shape);
  return makeVector(shape, lanes.length, (part) => {
    const [first, ...rest] = lanes.slice(part * count, (part + 1) * count);
    const insert = (vector: Node, scalar: Node, position: number): Node =>
      scalar === first ? vector : code.pure(`${shape}.replace_lane`, [vector, scalar], position + 1);
    return rest.reduce(insert, splatPart(code, shape, first));
  });
}

export function constantVector(code: Code, shape: Shape, lanes: number, bitsAt: (lane: number) => bigint): Vector {
  const count = lanesPerPart(shape);
  return makeVector(shape, lanes, (part) => {
    // Repeating the last lane keeps a splat a splat.
    const values = range(count).map((lane) => bitsAt(Math.min(part * count + lane, lanes - 1)));
    return code.vector(packLanes(values, shapeBits(shape)));
  });
}

/** Each part of the result comes from half a part of the source, whose lanes are half as wide. */
export function widen(source: Vector, shape: Shape, convert: (part: number, half: "low" | "high") => Node): Vector {
  return makeVector(shape, source.lanes, (part) => convert(part >> 1, part & 1 ? "high" : "low"));
}

/** Each part of the result comes from two parts of the source, whose lanes are twice as wide. */
export function narrow({ parts, lanes }: Vector, shape: Shape, convert: (low: Node, high: Node) => Node): Vector {
  return makeVector(shape, lanes, (part) => convert(parts[2 * part], parts[2 * part + 1] ?? parts[2 * part]));
}

function extendOnce(code: Code, source: Vector, sign: Sign): Vector {
  const bits = shapeBits(source.shape);
  const shape = integerShape(2 * bits);
  return widen(source, shape, (position, half) => {
    const part = source.parts[position];
    const isLoad = part.opcode === "v128.load" || (part.opcode === "v128.load64_zero" && half === "low");
    const loaded = isLoad && code.reread(part, `v128.load${bits}x${64 / bits}_${sign}`, half === "low" ? 0 : 8);
    return loaded || code.pure(`${shape}.extend_${half}_${source.shape}_${sign}`, [part]);
  });
}

export function extend(code: Code, source: Vector, bits: number, sign: Sign): Vector {
  let vector = source;
  while (shapeBits(vector.shape) < bits) vector = extendOnce(code, vector, sign);
  return vector;
}

/** Clamps signed lanes of at most 32 bits to the signed or the unsigned range of `bits`. */
export function saturate(code: Code, source: Vector, bits: number, sign: Sign): Vector {
  let vector = source;
  while (shapeBits(vector.shape) > bits) {
    const shape = integerShape(shapeBits(vector.shape) / 2);
    const opcode = `${shape}.narrow_${vector.shape}_${shapeBits(shape) === bits ? sign : "s"}`;
    vector = narrow(vector, shape, (low, high) => code.pure(opcode, [low, high]));
  }
  return vector;
}

export function truncate(code: Code, source: Vector, bits: number): Vector {
  if (shapeBits(source.shape) <= bits) return source;
  if (source.shape === "i64x2" || source.parts.length === 1) {
    const shape = integerShape(source.parts.length === 1 ? bits : 32);
    const picked = rearrange(code, shape, source.lanes, (lane) => pickLane(source, lane));
    return truncate(code, picked, bits);
  }
  const unit = Unit.vector(code, source.shape);
  const masked = mapParts(source, source.shape, (part) => unit.op("and", part, 2 ** bits - 1));
  return saturate(code, masked, bits, "u");
}

/** Truncates or extends. */
export function resize(code: Code, source: Vector, bits: number, sign: Sign): Vector {
  return extend(code, truncate(code, source, bits), bits, sign);
}
