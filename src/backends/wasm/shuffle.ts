/**
 * Picks bytes from any number of parts into one.
 *
 * V8 has one or two machine instructions for some `i8x16.shuffle` patterns. For any other it rebuilds the control bytes
 * on the stack every time, so those become swizzles, whose constants stay outside the loop.
 */

import { range } from "../../ir/lists.js";
import type { Code, Node } from "./code.js";
import { packLanes } from "./unit.js";
import { lanesPerPart, makeVector, type Shape, shapeBits, type Vector } from "./values.js";

/** Where a byte or a lane starts. Undefined stands for one that does not matter. */
export type Pick = { readonly part: Node; readonly byte: number } | undefined;

function pattern(size: number, laneAt: (lane: number) => number): number[] {
  return range(16).map((byte) => laneAt(Math.floor(byte / size)) * size + (byte % size));
}

const cheapPatterns: readonly (readonly number[])[] = [
  ...range(15).map((start) => pattern(1, (lane) => lane + start + 1)),
  ...[8, 4, 2, 1].flatMap((size) =>
    [0, 8 / size].map((half) => pattern(size, (lane) => half + (lane >> 1) + (lane & 1) * (16 / size))),
  ),
];

/** Worth it for two sources only: one source takes a single swizzle. */
const unzipPatterns = [2, 1].flatMap((size) => [0, 1].map((first) => pattern(size, (lane) => 2 * lane + first)));

function shuffleNode(code: Code, [a, b = a]: readonly Node[], bytes: readonly number[]): Node {
  return code.pure("i8x16.shuffle", [a, b], bytes.join(" "));
}

/** After how many bytes the part repeats itself. */
function periodOf({ opcode, constant }: Node): number {
  if (opcode.endsWith(".splat")) return shapeBits(opcode as Shape) / 8;
  if (constant === undefined) return 16;
  const repeatsAfter = (bytes: number): boolean =>
    constant >> BigInt(8 * bytes) === BigInt.asUintN(128 - 8 * bytes, constant);
  return [1, 2, 4, 8].find(repeatsAfter) ?? 16;
}

/** Where each byte comes from, if the node only moves the bytes of one other. */
function movedBytes({ opcode, immediate, args: [source, second] }: Node): number[] | undefined {
  if (opcode === "i8x16.shuffle" && source === second) return immediate.split(" ").map((byte) => Number(byte) % 16);
  const control = opcode === "i8x16.swizzle" ? second.constant : undefined;
  const bytes = control === undefined ? undefined : range(16).map((at) => Number((control >> BigInt(8 * at)) & 255n));
  return bytes?.every((byte) => byte < 16) ? bytes : undefined;
}

/**
 * Applies a lanewise `compute`. If each operand is reversed or the same in all lanes, it computes first and reverses
 * after, so that the reversals around the body of a loop that counts down meet and cancel.
 */
export function pastReversal(
  code: Code,
  shape: Shape,
  operands: readonly Node[],
  compute: (operands: readonly Node[]) => Node | undefined,
): Node | undefined {
  const size = shapeBits(shape) / 8;
  const reversal = pattern(size, (lane) => 16 / size - 1 - lane);
  const isReversed = (node: Node): boolean => movedBytes(node)?.join() === reversal.join();
  if (!operands.some(isReversed) || !operands.every((node) => isReversed(node) || periodOf(node) <= size))
    return compute(operands);
  const part = compute(operands.map((node) => (isReversed(node) ? node.args[0] : node)));
  const picks = part && reversal.map((byte) => ({ part, byte }));
  return picks && pickBytes(code, picks);
}

function matchPattern(code: Code, picks: readonly Pick[], sources: readonly Node[]): Node | undefined {
  const candidates = sources.length === 1 ? cheapPatterns : [...cheapPatterns, ...unzipPatterns];
  for (const [a, b = a] of [sources, sources.toReversed()]) {
    const gives = (byte: number, at: number): boolean => {
      const pick = picks[at];
      return !pick || (pick.part === (byte < 16 ? a : b) && (pick.byte - byte) % periodOf(pick.part) === 0);
    };
    const found = candidates.find((bytes) => bytes.every(gives));
    if (found) return shuffleNode(code, [a, b], found);
  }
  return undefined;
}

/** The picks as four aligned 32-bit words, if that is what they are. */
function asWords(picks: readonly Pick[]): Pick[] | undefined {
  const words = range(4).map((word): Pick => {
    const pick = picks.slice(4 * word, 4 * word + 4).find(Boolean);
    return pick && { part: pick.part, byte: pick.byte & ~3 };
  });
  const isWhole = picks.every((pick, at) => {
    const word = words[at >> 2];
    return !pick || (pick.part === word?.part && pick.byte === word.byte + (at & 3));
  });
  return isWhole ? words : undefined;
}

const sourcesOf = (picks: readonly Pick[]): Node[] => [...new Set(picks.flatMap((pick) => (pick ? [pick.part] : [])))];

/** x86 takes any two words of one source followed by any two of another in one instruction. */
function shuffleWords(code: Code, words: readonly Pick[]): Node {
  const sources = sourcesOf(words);
  const halves = [words.slice(0, 2), words.slice(2)];
  const isBlend = sources.length === 2 && words.every((word, at) => !word || word.byte === 4 * at);
  if (isBlend || halves.every((half) => sourcesOf(half).length < 2)) {
    const indexAt = (at: number): number => {
      const word = words[at] ?? { part: words[at ^ 1]?.part ?? sources[0], byte: 4 * at };
      return 4 * sources.indexOf(word.part) + word.byte / 4;
    };
    return shuffleNode(code, sources, pattern(4, indexAt));
  }
  const joined = halves.flatMap(([first, second]): Pick[] => {
    if (!first || !second || first.part === second.part) return [first, second];
    const part = shuffleWords(code, [first, undefined, second, undefined]);
    return [0, 8].map((byte) => ({ part, byte }));
  });
  return shuffleWords(code, joined);
}

const ZERO_BYTE = 0x80n;

function swizzleEach(code: Code, picks: readonly Pick[], sources: readonly Node[]): Node {
  const swizzled = sources
    .filter((source) => source.constant !== 0n)
    .map((source) => {
      const control = picks.map((pick) => (pick?.part === source ? BigInt(pick.byte) : ZERO_BYTE));
      return code.pure("i8x16.swizzle", [source, code.vector(packLanes(control, 8))]);
    });
  return swizzled.reduce((a, b) => code.pure("v128.or", [a, b]));
}

function pickBytes(code: Code, picks: readonly Pick[]): Node {
  const sources = sourcesOf(picks);
  if (sources.every((source) => source.constant !== undefined)) {
    const bytes = picks.map((pick) => (pick?.part.constant ?? 0n) >> BigInt(8 * (pick?.byte ?? 0)));
    return code.vector(packLanes(bytes, 8));
  }
  if (sources.length === 1 && picks.every((pick, at) => !pick || pick.byte === at)) return sources[0];
  const moved = sources.length === 1 ? movedBytes(sources[0]) : undefined;
  const earlier = moved && picks.map((pick) => pick && { part: sources[0].args[0], byte: moved[pick.byte] });
  if (earlier) return pickBytes(code, earlier);
  const words = asWords(picks);
  if (words && sources.length === 1) return shuffleWords(code, words);
  const hasZeros = sources.some((source) => source.constant === 0n);
  if (hasZeros && sources.length === 2) return swizzleEach(code, picks, sources);
  const matched = sources.length <= 2 ? matchPattern(code, picks, sources) : undefined;
  return matched ?? (words ? shuffleWords(code, words) : swizzleEach(code, picks, sources));
}

export function pickLane({ parts, shape }: Vector, lane: number): NonNullable<Pick> {
  const byte = (lane * shapeBits(shape)) / 8;
  return { part: parts[byte >> 4], byte: byte & 15 };
}

/** A vector whose lanes are copied from anywhere. A source lane of fewer than `shape`'s bytes is repeated. */
export function rearrange(
  code: Code,
  shape: Shape,
  lanes: number,
  pickAt: (lane: number) => Pick,
  sourceBytes = shapeBits(shape) / 8,
): Vector {
  const size = shapeBits(shape) / 8;
  return makeVector(shape, lanes, (part) => {
    const picks = range(16).map((byte): Pick => {
      const lane = part * lanesPerPart(shape) + Math.floor(byte / size);
      const pick = lane < lanes ? pickAt(lane) : undefined;
      return pick && { part: pick.part, byte: pick.byte + ((byte % size) % sourceBytes) };
    });
    return pickBytes(code, picks);
  });
}
