/** The ops that compute a value and touch no memory. */

import {
  constantInteger,
  constantOf,
  floatPredicate,
  hasFastMathFlag,
  integerPredicate,
} from "../../dialects/accessors.js";
import { combinerOf } from "../../dialects/llvm/equivalents.js";
import { DYNAMIC_ENTRY, type NumberAttr } from "../../ir/attributes.js";
import { floatToBits } from "../../ir/floats.js";
import { range } from "../../ir/lists.js";
import type { ByOp, OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, laneCount, laneType, type Type } from "../../ir/types.js";
import { compareFloats, compareIntegers, spellLanewise } from "./lanewise.js";
import { bitsOfMask, conform, convertLanes, laneOf, lanesIn, permute, regroup, resizeLanes } from "./parts.js";
import { Shape, Unprintable } from "./shape.js";
import { bare, type Held, type Writer } from "./writer.js";
export type ValuePrinter = (op: Operation, out: Writer) => Held;

const isMask = ({ type }: Value): boolean => type.kind === "vector" && type.element === i1;

/** With a vector as the condition of `select`, the mask is the first. */
function partwise(shape: Shape, operands: readonly Held[], spell: (...parts: string[]) => string): Held {
  return {
    shape,
    parts: operands[0].parts.map((_, position) => spell(...operands.map(({ parts }) => parts[position]))),
  };
}

/** Masks take the width of the first that a comparison gave one. */
function operandsAlike(out: Writer, values: readonly Value[]): Held[] {
  const { shape } = out.get(
    values.find(({ op }) => !op?.has("constant") && op?.name !== "vector.broadcast") ?? values[0],
  );
  return values.map((value) => conform(out, out.get(value), shape));
}

/** On single bits, these are logic. */
// biome-ignore format: a table
const maskOps: ByOp<OpName> = {
  "arith.andi": "arith.andi", "arith.ori": "arith.ori", "arith.xori": "arith.xori", "arith.addi": "arith.xori", "arith.subi": "arith.xori",
  "arith.muli": "arith.andi", "arith.minui": "arith.andi", "arith.maxui": "arith.ori", "arith.minsi": "arith.ori", "arith.maxsi": "arith.andi",
};

function onMasks(name: OpName): OpName {
  const logic = maskOps[name];
  if (!logic) throw new Unprintable(`'${name}' on masks`);
  return logic;
}

export const printLanewise: ValuePrinter = (op, out) => {
  const operands = operandsAlike(out, op.operands);
  const { shape } = operands[0];
  const amount = op.is("arith.shli", "arith.shrui", "arith.shrsi") ? constantInteger(op.operands[1]) : undefined;
  const name = isMask(op.result) ? onMasks(op.name) : op.name;
  if (amount !== undefined && amount >= 0n && amount < shape.bits)
    return partwise(shape, operands, (a) => spellLanewise(out, name, shape, [a, String(amount)]));
  return partwise(shape, operands, (...args) => spellLanewise(out, name, shape, args));
};

function comparison(spell: typeof compareFloats, predicateOf: (op: Operation) => string): ValuePrinter {
  return (op, out) => {
    const operands = operandsAlike(out, op.operands);
    const { shape } = operands[0];
    const result = shape.count ? shape.asIntegers : Shape.ofLane(i1);
    return partwise(result, operands, (a, b) => spell(shape, predicateOf(op), a, b));
  };
}

const printSelect: ValuePrinter = ({ operands: [condition, ...choices] }, out) => {
  const arms = operandsAlike(out, choices);
  const { shape } = arms[0];
  if (!isMask(condition)) return partwise(shape, arms, (a, b) => shape.lane.select(out.scalar(condition), a, b));
  const mask = conform(out, out.get(condition), shape);
  return partwise(shape, [mask, ...arms], (test, a, b) => shape.select(test, a, b));
};

function printConstant(op: Operation, out: Writer): Held {
  const value = constantOf(op.result);
  const elements =
    value?.kind === "dense" ? value.elements : value?.kind === "integer" || value?.kind === "float" ? [value] : [];
  if (value && elements.length === 0) throw new Unprintable("this kind of constant");
  const hasPayload = ({ kind, value: number, ...rest }: NumberAttr): boolean =>
    kind === "float" && Number.isNaN(number) && "bits" in rest && rest.bits !== floatToBits(Number.NaN, rest.type);
  if (elements.some(hasPayload)) throw new Unprintable("a NaN with a sign or a payload");
  return out.filled(op.result.type, (shape, part) => {
    const { count = 1 } = shape;
    if (elements.length <= 1) return shape.constant(elements.at(0)?.value ?? 0n);
    const lanes = elements.slice(part * count, (part + 1) * count).map((element) => bare(shape.literal(element.value)));
    return `((${shape.name}){${lanes.join(", ")}})`;
  });
}

/** A truth value as a lane of a mask, or an address as an integer. */
function asLane(out: Writer, scalar: Value, shape: Shape): string {
  const text = out.scalar(scalar);
  if (scalar.type === i1) return `(${shape.lane.name})-(${shape.lane.name})${text}`;
  return scalar.type.kind === "pointer" ? `(u64)${text}` : text;
}

function fromLane(text: string, type: Type): Held {
  const shape = Shape.ofLane(type);
  return { shape, parts: [type === i1 ? `(${text} & 1)` : type.kind === "pointer" ? `(ptr)${text}` : text] };
}

function integerCast(isSigned: boolean): ValuePrinter {
  return ({ operands: [source], result }, out) => {
    const held = out.get(source);
    const to = Shape.ofLane(laneType(result.type));
    if (!held.shape.count) {
      const read =
        held.shape.kind === "pointer"
          ? `(u64)${held.parts[0]}`
          : isSigned
            ? held.shape.signed(held.parts[0])
            : held.parts[0];
      return { shape: to, parts: [to.kind === "pointer" ? `(ptr)(u64)${read}` : to.wrapped(read)] };
    }
    if (isMask(result)) return partwise(held.shape, [held], (part) => `(-(${part} & 1))`);
    const resized = resizeLanes(out, held, to.times(1).bits, isSigned || isMask(source));
    return isMask(source) && !isSigned ? partwise(resized.shape, [resized], (part) => `(${part} & 1)`) : resized;
  };
}

/** Vectors of narrow integers go through 32 bits, which is what machines convert. */
function floatCast(isSigned: boolean): ValuePrinter {
  return ({ operands: [source], result }, out) => {
    const held = out.get(source);
    const to = Shape.ofLane(laneType(result.type));
    const nameOf = (shape: Shape, asSigned: boolean): string =>
      shape.kind === "integer" && asSigned ? shape.signedName : shape.name;
    if (!held.shape.count) {
      const read = held.shape.kind === "integer" && isSigned ? held.shape.signed(held.parts[0]) : held.parts[0];
      return {
        shape: to,
        parts: [to.kind === "float" ? `(${to.name})${read}` : to.wrapped(`(${nameOf(to, isSigned)})${read}`)],
      };
    }
    if (isMask(result)) throw new Unprintable("floats that are cast to a mask");
    const ones =
      isMask(source) && !isSigned ? out.named(partwise(held.shape, [held], (part) => `(${part} & 1)`)) : held;
    const asSigned = isSigned || held.shape.bits < 32 || to.bits < 32;
    const wide = ones.shape.bits < 32 ? resizeLanes(out, ones, 32, isSigned) : ones;
    const converted = convertLanes(out, wide, to.bits < 32 ? new Shape("integer", 32) : to, (part, from, into) => {
      return `(${into.name})__builtin_convertvector((${nameOf(from, asSigned)})${part}, ${nameOf(into, asSigned)})`;
    });
    return to.bits < 32 ? resizeLanes(out, converted, to.bits, false) : converted;
  };
}

const printBitcast: ValuePrinter = ({ operands: [source], result }, out) => {
  const held = out.get(source);
  if (source.type === result.type) return held;
  const shape = out.shapeOf(result.type);
  if (isMask(source) && !shape.count) return { shape, parts: [shape.wrapped(bitsOfMask(out, held))] };
  if (isMask(source) || isMask(result) || (held.parts.length > 1 && !shape.count))
    throw new Unprintable("this bitcast");
  const alike =
    shape.count && held.shape.count ? regroup(out, held, (shape.count * shape.bits) / held.shape.bits) : held;
  return partwise(shape, [alike], (part) => alike.shape.bitcast(part, shape));
};

const printShuffle: ValuePrinter = (op, out) => {
  const [first, second] = op.operands.map((operand) => out.get(operand));
  const other = resizeLanes(out, second, first.shape.bits, true);
  const count = Math.min(first.shape.count ?? 1, other.shape.count ?? 1);
  const both = [first, other].flatMap((held) => regroup(out, held, count).parts);
  return permute(out, { shape: first.shape.times(count), parts: both }, op.integers("mask").map(Number));
};

const printBroadcast: ValuePrinter = ({ operands: [source], result }, out) => {
  if (source.type === result.type) return out.get(source);
  if (source.type.kind === "vector") return permute(out, out.get(source), Array(laneCount(result.type)).fill(0));
  const shape = out.shapeOf(result.type);
  const splat = out.variable(shape, shape.splat(asLane(out, source, shape)));
  return out.filled(result.type, () => splat);
};

/** Undefined where the op takes the whole vector. A position out of range is poison, so any lane will do. */
function positionOf(op: Operation, out: Writer, count: number): number | string | undefined {
  const position = op.integers("static_position").at(0);
  if (position === undefined || position !== DYNAMIC_ENTRY)
    return position === undefined ? undefined : Math.max(0, Number(position));
  return `(${out.scalar(op.operands[op.operands.length - 1])} % ${count})`;
}

const printExtract: ValuePrinter = (op, out) => {
  const held = out.get(op.operands[0]);
  const position = positionOf(op, out, lanesIn(held));
  if (typeof position !== "string")
    return position === undefined ? held : fromLane(laneOf(held, position), op.result.type);
  const { count, name } = held.shape;
  const part =
    held.parts.length === 1 ? held.parts[0] : `((${name}[]){${held.parts.join(", ")}})[${position} / ${count}]`;
  return fromLane(`${part}[${position} % ${count}]`, op.result.type);
};

const printInsert: ValuePrinter = (op, out) => {
  const [scalar, vector] = op.operands;
  const { shape, parts } = out.get(vector);
  const { count = 1 } = shape;
  const position = positionOf(op, out, laneCount(vector.type));
  if (position === undefined) return out.get(scalar);
  const inserted = parts.map((part, index) => {
    if (typeof position === "number" && Math.floor(position / count) !== index) return part;
    const copy = out.declare(shape, part);
    const place =
      typeof position === "number"
        ? `${copy}[${position % count}]`
        : `if (${position} / ${count} == ${index}) ${copy}[${position} % ${count}]`;
    out.line(`${place} = ${bare(asLane(out, scalar, shape))};`, copy);
    return copy;
  });
  return { shape, parts: inserted };
};

const printFromElements: ValuePrinter = ({ operands, result }, out) =>
  out.filled(result.type, (shape, part) => {
    const { count = 1 } = shape;
    const lanes = operands.slice(part * count, (part + 1) * count).map((operand) => bare(asLane(out, operand, shape)));
    return `((${shape.name}){${lanes.join(", ")}})`;
  });

const printReduction: ValuePrinter = (op, out) => {
  const [vector, start] = op.operands;
  const combiner = combinerOf(op.cases("kind")[0], op.result.type).name;
  const name = isMask(vector) ? onMasks(combiner) : combiner;
  const combine = (shape: Shape, terms: readonly string[]): string =>
    terms.reduce((a, b) => out.variable(shape, spellLanewise(out, name, shape, [a, b])));
  const result = Shape.ofLane(op.result.type);
  const finish = (terms: readonly string[]): Held => ({
    shape: result,
    parts: [combine(result, start ? [out.scalar(start), ...terms] : terms)],
  });
  const held = out.get(vector);
  const isOrdered = (name === "arith.addf" || name === "arith.mulf") && !hasFastMathFlag(op, "reassoc");
  if (isOrdered) return finish(range(lanesIn(held)).map((lane) => laneOf(held, lane)));
  let rest: Held = { shape: held.shape, parts: [combine(held.shape, held.parts)] };
  if (isMask(vector)) {
    const [bits, all] = [bitsOfMask(out, rest), `${(1n << BigInt(lanesIn(rest))) - 1n}ull`];
    const tests: ByOp<string> = { "arith.ori": `(${bits} != 0)`, "arith.andi": `(${bits} == ${all})` };
    return finish([tests[name] ?? `__builtin_parityll${bits}`]);
  }
  while (lanesIn(rest) > 2) {
    const halves = regroup(out, rest, lanesIn(rest) / 2);
    rest = { shape: halves.shape, parts: [combine(halves.shape, halves.parts)] };
  }
  return finish(range(lanesIn(rest)).map((lane) => laneOf(rest, lane)));
};

// biome-ignore format: a table
export const valuePrinters: ByOp<ValuePrinter> = {
  "arith.constant": printConstant, "ub.poison": printConstant, "llvm.mlir.undef": printConstant, "llvm.mlir.zero": printConstant,
  "llvm.freeze": ({ operands }, out) => out.get(operands[0]),
  "arith.cmpi": comparison(compareIntegers, integerPredicate), "llvm.icmp": comparison(compareIntegers, integerPredicate),
  "arith.cmpf": comparison(compareFloats, floatPredicate), "arith.select": printSelect,
  "arith.extsi": integerCast(true), "arith.extui": integerCast(false), "arith.trunci": integerCast(false),
  "arith.index_cast": integerCast(true), "arith.index_castui": integerCast(false),
  "llvm.ptrtoint": integerCast(false), "llvm.inttoptr": integerCast(false),
  "arith.sitofp": floatCast(true), "arith.uitofp": floatCast(false), "arith.fptosi": floatCast(true), "arith.fptoui": floatCast(false),
  "arith.extf": floatCast(false), "arith.truncf": floatCast(false),
  "arith.bitcast": printBitcast, "llvm.bitcast": printBitcast, "vector.bitcast": printBitcast,
  "vector.shuffle": printShuffle, "vector.broadcast": printBroadcast, "vector.extract": printExtract, "vector.insert": printInsert,
  "vector.from_elements": printFromElements, "vector.reduction": printReduction,
};
