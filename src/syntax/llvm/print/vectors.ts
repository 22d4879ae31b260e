/** The ops on one-dimensional vectors, and on structs and arrays. */

import { combinerOf, identityOf, reductionName } from "../../../dialects/llvm/equivalents.js";
import { DYNAMIC_ENTRY } from "../../../ir/attributes.js";
import { required } from "../../../ir/diagnostics.js";
import { range } from "../../../ir/lists.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { i8, i32, i64, laneCount, laneType, type Type, vectorType, withLaneType } from "../../../ir/types.js";
import { lanewise } from "./arithmetic.js";
import { type Emitter, flagsOf, type Operand, type OpPrinter, poison } from "./emitter.js";

/** A negative lane is poison. */
function shuffle(out: Emitter, a: Operand, b: Operand, lanes: readonly number[]): string {
  const mask = lanes.map((lane) => `i32 ${lane < 0 ? "poison" : lane}`).join(", ");
  return `shufflevector ${out.list([a, b])}, <${lanes.length} x i32> <${mask}>`;
}

/** LLVM shuffles only vectors of one length, so the shorter is padded. */
const printShuffle: OpPrinter = (op, out) => {
  const [first, second] = op.operands.map(({ type }) => laneCount(type));
  const length = Math.max(first, second);
  const [a, b] = op.operands.map((operand): Operand => {
    const own = laneCount(operand.type);
    if (own === length) return operand;
    const lanes = range(length).map((lane) => (lane < own ? lane : -1));
    const padded = shuffle(out, operand, poison(operand.type), lanes);
    return out.temporary(vectorType([length], laneType(operand.type)), padded);
  });
  const lanes = op.integers("mask").map((lane) => Number(lane) + (lane < first ? 0 : length - first));
  return shuffle(out, a, b, lanes);
};

const identity = (out: Emitter, value: Operand): string => out.cast("bitcast", value, value.type);

function insertLane(out: Emitter, vector: Operand, scalar: Operand, lane: Operand | number): string {
  return `insertelement ${out.list([vector, scalar, typeof lane === "number" ? out.constant(lane, i64) : lane])}`;
}

function broadcast(out: Emitter, source: Operand, type: Type): string {
  const seed = source.type.kind === "vector" ? source : out.temporary(type, insertLane(out, poison(type), source, 0));
  return `shufflevector ${out.list([seed, poison(seed.type), out.constant(0, withLaneType(type, i32))])}`;
}

/**
 * LLVM turns a lane that is taken out and broadcast into one shuffle, and for 64 bytes, with AVX-512 VBMI, version 22
 * never finishes selecting it. A word of four such bytes is broadcast instead.
 */
function broadcastAsWords(out: Emitter, byte: Operand, type: Type): string {
  const widened = out.temporary(i32, out.cast("zext", byte, i32));
  const word = out.temporary(i32, out.binary("mul", widened, out.constant(0x01010101, i32)));
  const words = vectorType([laneCount(type) / 4], i32);
  return out.cast("bitcast", out.temporary(words, broadcast(out, word, words)), type);
}

const printBroadcast: OpPrinter = ({ operands: [source], result: { type } }, out) => {
  if (source.type === type) return identity(out, source);
  const isFixed = type.kind === "vector" && !type.scalable[0];
  const isByteLane = source.type === i8 && source.op?.name === "vector.extract";
  const spell = isFixed && isByteLane && laneCount(type) % 64 === 0 ? broadcastAsWords : broadcast;
  return spell(out, source, type);
};

const printFromElements: OpPrinter = ({ operands, result: { type } }, out) => {
  let instruction = insertLane(out, poison(type), operands[0], 0);
  for (let lane = 1; lane < operands.length; lane++) {
    instruction = insertLane(out, out.temporary(type, instruction), operands[lane], lane);
  }
  return instruction;
};

/** Without a position, the op takes the whole vector. */
function laneOf(op: Operation, out: Emitter): Operand | undefined {
  const position = op.integers("static_position").at(0);
  if (position === undefined) return undefined;
  return position === DYNAMIC_ENTRY ? op.operands.at(-1) : out.constant(position, i64);
}

const printExtract: OpPrinter = (op, out) => {
  const lane = laneOf(op, out);
  if (lane && op.result.type.kind === "vector") out.printer.refuse("a lane that is a vector");
  return lane ? `extractelement ${out.list([op.operands[0], lane])}` : identity(out, op.operands[0]);
};

const printInsert: OpPrinter = (op, out) => {
  const lane = laneOf(op, out);
  return lane ? insertLane(out, op.operands[1], op.operands[0], lane) : identity(out, op.operands[0]);
};

/** For a minimum or maximum, which may see a lane twice. Each step doubles the lanes that each lane has seen. */
function reduceByRotating(out: Emitter, combiner: string, vector: Operand, flags: string): string {
  const { type } = vector;
  const count = laneCount(type);
  let seen = vector;
  for (let span = 1; span < count; span *= 2) {
    const lanes = range(count).map((lane) => (lane + span) % count);
    const rotated = out.temporary(type, shuffle(out, seen, poison(type), lanes));
    seen = out.temporary(type, lanewise(out, combiner, [seen, rotated], flags));
  }
  return `extractelement ${out.list([seen, out.constant(0, i64)])}`;
}

const printReduction: OpPrinter = (op, out) => {
  const [vector, start] = op.operands;
  const { type } = op.result;
  const [kind] = op.cases("kind");
  const flags = type.kind === "float" ? flagsOf(op) : "";
  const reduce = (name: string, args: readonly Operand[]): string =>
    out.intrinsic(`vector.reduce.${name}`, [vector.type], args, type, flags);
  const combiner = combinerOf(kind, type);
  const { instruction = "", intrinsic } = combiner;
  const name = required(reductionName(combiner), "name of a reduction");
  if (type.kind === "float" && !intrinsic)
    return reduce(name, [start ?? out.constant(identityOf(combiner, type), type), vector]);
  const isSpelledOut = intrinsic && !out.printer.hasIntrinsic(`vector.reduce.${name}`);
  const whole = isSpelledOut ? reduceByRotating(out, intrinsic, vector, flags) : reduce(name, [vector]);
  if (!start) return whole;
  const reduced = out.temporary(type, whole);
  return intrinsic ? lanewise(out, intrinsic, [start, reduced], flags) : out.binary(instruction, start, reduced);
};

function printStep(type: Type, out: Emitter): string {
  if (type.kind === "vector" && type.scalable[0]) return out.intrinsic("stepvector", [type], [], type);
  const lanes = range(laneCount(type)).map((lane) => out.constant(lane, laneType(type)));
  return identity(out, { type, text: `<${out.list(lanes)}>` });
}

const memberAccess =
  (opcode: string): OpPrinter =>
  (op, out) =>
    `${opcode} ${out.list(op.operands)}, ${op.integers("position").join(", ")}`;

export const vectorPrinters: ByOp<OpPrinter> = {
  "vector.shuffle": printShuffle,
  "vector.broadcast": printBroadcast,
  "vector.from_elements": printFromElements,
  "vector.extract": printExtract,
  "vector.insert": printInsert,
  "vector.reduction": printReduction,
  "vector.bitcast": (op, out) => out.cast("bitcast", op.operands[0], op.result.type),
  "vector.step": (op, out) => printStep(op.result.type, out),
  "llvm.extractvalue": memberAccess("extractvalue"),
  "llvm.insertvalue": memberAccess("insertvalue"),
};
