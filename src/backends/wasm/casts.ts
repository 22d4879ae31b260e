/** Conversions between types. */

import { range } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { i32, integerType, laneCount, laneType, type Type, type VectorType } from "../../ir/types.js";
import type { Code, Node } from "./code.js";
import { matchIdiom } from "./idioms.js";
import { fromLanes, laneOf, narrow, resize, truncate, widen, withShortcut } from "./lanes.js";
import { LANES_PER_WORD, maskFromWords, maskWords, resizeMask } from "./masks.js";
import { rearrange } from "./shuffle.js";
import type { Handler, Handlers, Translation } from "./translation.js";
import { Unit } from "./unit.js";
import {
  asShape,
  bitsOf,
  type Held,
  heldBits,
  integerShape,
  isMask,
  makeVector,
  mapParts,
  onParts,
  type Shape,
  type Sign,
  scalarType,
  shapeBits,
  shapeOf,
  type Vector,
} from "./values.js";

interface Conversion {
  scalar(translation: Translation, node: Node, from: Type, to: Type): Node;
  /** Undefined means lane by lane. */
  vector(translation: Translation, source: Vector, shape: Shape, op: Operation): Vector | undefined;
}

/** For an instruction that reads the low two lanes of four. */
function toDoubles(code: Code, source: Vector, opcode: string): Vector {
  return widen(source, "f64x2", (position, half) => {
    const part = source.parts[position];
    if (half === "low") return code.pure(opcode, [part]);
    const loaded = part.opcode === "v128.load" && code.reread(part, "v128.load64_zero", 8);
    return code.pure(opcode, [loaded || rearrange(code, "f64x2", 1, () => ({ part, byte: 8 })).parts[0]]);
  });
}

/** For an instruction that writes the low two lanes of four. */
function fromDoubles(code: Code, source: Vector, shape: Shape, opcode: string): Vector {
  return narrow(source, shape, (...pair) => {
    const halves = pair.map((part) => code.pure(opcode, [part]));
    return rearrange(code, "f64x2", 2, (half) => ({ part: halves[half], byte: 0 })).parts[0];
  });
}

function resizeLanes({ code }: Translation, source: Vector, op: Operation, bits: number, sign: Sign): Vector {
  if (!isMask(op.operands[0].type)) return resize(code, source, bits, sign);
  const mask = resizeMask(code, source, bits);
  const unit = Unit.vector(code, mask.shape);
  return sign === "s" ? mask : mapParts(mask, mask.shape, (part) => unit.op("neg", part));
}

function integerCast(sign: Sign): Conversion {
  const scalar: Conversion["scalar"] = (translation, node, from, to) => translation.resize(node, from, to, sign);
  const vector: Conversion["vector"] = (translation, source, shape, op) => {
    const [operand] = op.operands;
    if (isMask(op.result.type)) {
      const unit = Unit.vector(translation.code, source.shape);
      const one = unit.constant(1);
      return mapParts(source, source.shape, (part) => unit.op("eq", unit.op("and", part, one), one));
    }
    const resized = resizeLanes(translation, source, op, shapeBits(shape), sign);
    const [from, to] = [laneType(operand.type), laneType(op.result.type)];
    return withShortcut(resized, [source], (lane) => scalar(translation, translation.lane(operand, lane), from, to));
  };
  return { scalar, vector };
}

function toFloat(sign: Sign): Conversion {
  return {
    scalar(translation, node, from, to) {
      const unit = translation.unit(from);
      const extended = unit.extended(node, sign);
      return translation.unit(to).op(`convert_${unit.prefix}_${sign}`, extended);
    },
    vector(translation, source, shape, op) {
      const { code } = translation;
      const [operand] = op.operands;
      if (bitsOf(operand) > 32) return undefined;
      const words = resizeLanes(translation, source, op, 32, sign);
      const fitsSigned =
        bitsOf(operand) < 32 || op.attributes.has("lanebook.nneg") || translation.rangeOf(operand).low >= 0n;
      const suffix = `i32x4_${fitsSigned ? "s" : sign}`;
      if (shape === "f64x2") return toDoubles(code, words, `f64x2.convert_low_${suffix}`);
      return onParts(code, `f32x4.convert_${suffix}`, [words]);
    },
  };
}

function toInteger(sign: Sign): Conversion {
  return {
    scalar: (translation, node, from, to) => translation.unit(to).op(`trunc_sat_${scalarType(from)}_${sign}`, node),
    vector({ code }, source, shape, op) {
      if (shape === "i64x2" || isMask(op.result.type)) return undefined;
      const opcode = `i32x4.trunc_sat_${source.shape}_${shape === "i32x4" ? sign : "s"}`;
      const words =
        source.shape === "f64x2"
          ? fromDoubles(code, source, "i32x4", `${opcode}_zero`)
          : onParts(code, opcode, [source]);
      return truncate(code, words, shapeBits(shape));
    },
  };
}

function convert({ scalar, vector }: Conversion): Handler {
  return (translation, op) => {
    const [operand] = op.operands;
    const { type } = op.result;
    const whole =
      type.kind === "vector" &&
      (matchIdiom(translation, op) ?? vector(translation, translation.vector(operand), shapeOf(type), op));
    const laneAt = (lane: number): Node =>
      scalar(translation, translation.lane(operand, lane), laneType(operand.type), laneType(type));
    return whole || translation.fromLanes(type, range(laneCount(type)).map(laneAt));
  };
}

/** The lanes of a mask as one integer, or as the bytes of a vector. */
export function packMask(translation: Translation, mask: Vector, type: Type): Held {
  const { code } = translation;
  const words = maskWords(code, mask);
  if (type.kind === "vector") return { ...fromLanes(code, "i16x8", words), shape: shapeOf(type), lanes: type.shape[0] };
  const unit = translation.unit(type);
  const placed = words.map((word, at) =>
    unit.shift("shl", translation.resize(word, i32, type, "u"), at * LANES_PER_WORD),
  );
  return placed.reduce((a, b) => unit.op("or", a, b));
}

export function unpackMask(translation: Translation, held: Held, from: Type, to: VectorType): Vector {
  const { code } = translation;
  const wordAt = (word: number): Node => {
    if (held.kind === "vector") return laneOf(code, asShape(held, "i16x8", 8 * held.parts.length), word);
    const shifted = translation.unit(from).shift("shr_u", held as Node, word * LANES_PER_WORD);
    return translation.resize(shifted, from, i32, "u");
  };
  return maskFromWords(code, range(Math.ceil(to.shape[0] / LANES_PER_WORD)).map(wordAt), shapeOf(to), to.shape[0]);
}

function reinterpret(translation: Translation, node: Node, to: Type): Node {
  return node.type === scalarType(to) ? node : translation.unit(to).op(`reinterpret_${node.type}`, node);
}

/** A scalar goes through the integer of its width. */
const bitcast: Handler = (translation, { operands: [operand], result: { type: to } }) => {
  const { code } = translation;
  const from = operand.type;
  if (from === to) return translation.held(operand);
  const integer = integerType(heldBits(from.kind === "vector" ? to : from));
  const holder = integerShape(integer.width > 32 ? 64 : 32);
  const held =
    from.kind === "vector"
      ? translation.vector(operand)
      : reinterpret(translation, translation.scalar(operand), integer);
  if (isMask(to)) return unpackMask(translation, held, integer, to);
  if (to.kind === "vector") {
    if (held.kind !== "vector") return makeVector(shapeOf(to), to.shape[0], () => code.pure(`${holder}.splat`, [held]));
    return isMask(from) ? packMask(translation, held, to) : asShape(held, shapeOf(to), to.shape[0]);
  }
  if (held.kind !== "vector") return reinterpret(translation, held, to);
  const bits = isMask(from)
    ? packMask(translation, held, integer)
    : code.pure(`${holder}.extract_lane`, [held.parts[0]], 0);
  return reinterpret(translation, bits as Node, to);
};

const [signed, unsigned] = [convert(integerCast("s")), convert(integerCast("u"))];

export const castHandlers: Handlers = {
  "arith.extsi": signed,
  "arith.index_cast": signed,
  "arith.extui": unsigned,
  "arith.index_castui": unsigned,
  "arith.trunci": unsigned,
  "llvm.ptrtoint": unsigned,
  "llvm.inttoptr": unsigned,
  "llvm.addrspacecast": unsigned,
  "arith.sitofp": convert(toFloat("s")),
  "arith.uitofp": convert(toFloat("u")),
  "arith.fptosi": convert(toInteger("s")),
  "arith.fptoui": convert(toInteger("u")),
  "arith.extf": convert({
    scalar: ({ code }, node) => code.pure("f64.promote_f32", [node]),
    vector: ({ code }, source) => toDoubles(code, source, "f64x2.promote_low_f32x4"),
  }),
  "arith.truncf": convert({
    scalar: ({ code }, node) => code.pure("f32.demote_f64", [node]),
    vector: ({ code }, source) => fromDoubles(code, source, "f32x4", "f32x4.demote_f64x2_zero"),
  }),
  "arith.bitcast": bitcast,
  "llvm.bitcast": bitcast,
  "vector.bitcast": bitcast,
};
