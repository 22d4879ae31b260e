/** Masks of one lane width as masks of another, and as bits. */

import { i1 } from "../../ir/types.js";
import type { Code, Node } from "./code.js";
import { constantVector, fromLanes, saturate, truncate } from "./lanes.js";
import { pickLane, rearrange } from "./shuffle.js";
import { Unit } from "./unit.js";
import { asShape, integerShape, lanesPerPart, makeVector, type Shape, shapeBits, type Vector } from "./values.js";

export const LANES_PER_WORD = 16;

export function resizeMask(code: Code, mask: Vector, bits: number): Vector {
  const from = shapeBits(mask.shape);
  if (from === bits) return mask;
  const isConstant = mask.parts.every((part) => part.constant !== undefined);
  if (from < bits || isConstant) {
    return rearrange(code, integerShape(bits), mask.lanes, (lane) => pickLane(mask, lane), Math.min(from, bits) / 8);
  }
  return saturate(code, truncate(code, mask, 32), bits, "s");
}

/** An `i1` as a lane of a mask. */
export function maskLane(code: Code, condition: Node, shape: Shape): Node {
  const bit = Unit.scalar(code, i1).unsigned(condition);
  if (bit.constant !== undefined) return code.integer(-bit.constant, shape === "i64x2" ? "i64" : "i32");
  const lane = code.pure("i32.sub", [code.integer(0), bit]);
  return shape === "i64x2" ? code.pure("i64.extend_i32_s", [lane]) : lane;
}

function wordLanes(mask: Vector, word: number): number {
  return Math.min(LANES_PER_WORD, mask.lanes - word * LANES_PER_WORD);
}

/** One bit for each lane, in words of `LANES_PER_WORD`. */
export function maskWords(code: Code, mask: Vector): Node[] {
  const fitting = [64, 32, 16].find((bits) => bits * mask.lanes <= 128 && bits <= shapeBits(mask.shape));
  const { parts, shape } = resizeMask(code, mask, fitting ?? 8);
  return parts.map((part, position) => {
    const word = code.pure(`${shape}.bitmask`, [part]);
    const lanes = wordLanes(mask, position);
    return lanes === lanesPerPart(shape) ? word : code.pure("i32.and", [word, code.integer(2 ** lanes - 1)]);
  });
}

/** One lane as an `i1`. The word is shared by its lanes, and a test of one bit fuses with the branch or select that wants it. */
export function maskBit(code: Code, mask: Vector, lane: number): Node {
  const word = maskWords(code, mask)[Math.floor(lane / LANES_PER_WORD)];
  const bit = code.pure("i32.and", [word, code.integer(1 << (lane % LANES_PER_WORD))]);
  return code.pure("i32.ne", [bit, code.integer(0)]);
}

/** The opposite of `maskWords`. Higher bits of a word do not matter. */
export function maskFromWords(code: Code, words: readonly Node[], shape: Shape, lanes: number): Vector {
  const bits = shapeBits(shape);
  const source = fromLanes(code, "i16x8", words);
  const bytes = { ...source, shape: "i8x16" as const };
  const spread = rearrange(code, shape, lanes, (lane) => pickLane(bytes, lane >> 3), 1);
  const probes = constantVector(code, integerShape(bits), lanes, (lane) => 1n << BigInt(lane & 7));
  const unit = Unit.vector(code, shape);
  return makeVector(shape, lanes, (part) => {
    const probe = probes.parts[part];
    return unit.op("eq", unit.op("and", spread.parts[part], probe), probe);
  });
}

/** Whether any lane is on, or whether all are. */
export function testMask(code: Code, mask: Vector, quantifier: "any" | "all"): Node {
  const count = lanesPerPart(mask.shape);
  const unit = Unit.vector(code, mask.shape);
  const join = quantifier === "any" ? "or" : "and";
  const test = (part: Node, lanes: number): Node => {
    const [word] = maskWords(code, asShape({ parts: [part] }, mask.shape, lanes));
    const wanted = quantifier === "any" ? 0 : 2 ** lanes - 1;
    return code.pure(quantifier === "any" ? "i32.ne" : "i32.eq", [word, code.integer(wanted)]);
  };
  const whole = mask.parts.slice(0, Math.floor(mask.lanes / count));
  const joinParts = (a: Node, b: Node): Node => unit.op(join, a, b);
  const tests = whole.length > 0 ? [test(whole.reduce(joinParts), count)] : [];
  if (mask.lanes % count > 0) tests.push(test(mask.parts[whole.length], mask.lanes % count));
  return tests.reduce((a, b) => code.pure(`i32.${join}`, [a, b]));
}
