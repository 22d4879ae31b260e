/** Groups of ops that wasm has one instruction for. The ops that a match leaves unused are not printed. */

import { constantInteger, constantOf, floatPredicate, integerPredicate } from "../../dialects/accessors.js";
import type { ByOp, OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { isWithin, type Range, rangeOfBits } from "../../ir/ranges.js";
import { laneCount } from "../../ir/types.js";
import { constantVector, extend, saturate, widen } from "./lanes.js";
import { testMask } from "./masks.js";
import type { Translation } from "./translation.js";
import { Unit } from "./unit.js";
import { bitsOf, type Held, integerShape, isMask, makeVector, onParts, type Sign, type Vector } from "./values.js";

type Idiom = (translation: Translation, op: Operation) => Held | undefined;

const signs: readonly Sign[] = ["s", "u"];
const fitting = (bits: number, sign: Sign): Range => rangeOfBits(bits, sign === "s" ? "signed" : "unsigned");

function operandsOf(value: Value | undefined, ...names: OpName[]): readonly (Value | undefined)[] {
  return value?.op && names.includes(value.op.name) ? value.op.operands : [];
}

/** `x`, if the value is the named op of `x` and the constant. */
function withConstant(value: Value | undefined, constant: bigint, ...names: OpName[]): Value | undefined {
  const [x, y] = operandsOf(value, ...names);
  return y && constantInteger(y) === constant ? x : undefined;
}

/** The value in lanes of `bits` that extend to it, if it is an extension or a constant. */
function narrowed(translation: Translation, value: Value | undefined, bits: number, sign: Sign): Vector | undefined {
  if (!value || !isWithin(translation.rangeOf(value), fitting(bits, sign))) return undefined;
  const constant = constantOf(value);
  if (constant?.kind === "dense") {
    const bitsAt = (lane: number): bigint => BigInt(constant.elements[lane % constant.elements.length].value);
    return constantVector(translation.code, integerShape(bits), laneCount(value.type), bitsAt);
  }
  const [source] = operandsOf(value, "arith.extsi", "arith.extui");
  if (!source || isMask(source.type) || bitsOf(source) > bits) return undefined;
  return extend(translation.code, translation.vector(source), bits, value.op?.name === "arith.extsi" ? "s" : "u");
}

/** One instruction on the narrowed forms of `values`, if all have one. */
function onNarrowed(
  translation: Translation,
  values: readonly (Value | undefined)[],
  [bits, sign]: [number, Sign],
  opcode: string,
): Vector | undefined {
  const sources = values.map((value) => narrowed(translation, value, bits, sign));
  if (sources.length === 0 || !sources.every((source) => source !== undefined)) return undefined;
  return onParts(translation.code, opcode, sources);
}

/** x86 multiplies narrower lanes whole as fast as it widens them, but has no product of 64-bit lanes. */
const multiplyWide: Idiom = (translation, op) => {
  if (op.result.type.kind !== "vector" || bitsOf(op.result) !== 64) return undefined;
  for (const sign of signs) {
    const [a, b] = op.operands.map((operand) => narrowed(translation, operand, 32, sign));
    if (!a || !b) continue;
    const opcode = (half: string): string => `i64x2.extmul_${half}_i32x4_${sign}`;
    return widen(a, "i64x2", (part, half) => translation.code.pure(opcode(half), [a.parts[part], b.parts[part]]));
  }
  return undefined;
};

/** The value without the bounds that saturating it to this range would apply anyway. */
function unclamped(translation: Translation, value: Value, { low, high }: Range): Value {
  const peel = (clamped: Value): Value => {
    const unsigned = withConstant(clamped, high, "arith.minui");
    if (unsigned && translation.rangeOf(unsigned).low >= 0n) return unsigned;
    return withConstant(clamped, high, "arith.minsi") ?? withConstant(clamped, low, "arith.maxsi") ?? clamped;
  };
  return peel(peel(value));
}

/** `a` and `b`, if the value is `a + b + 1` in any order. */
function roundedSum(value: Value | undefined): readonly (Value | undefined)[] {
  const inner = withConstant(value, 1n, "arith.addi");
  if (inner) return operandsOf(inner, "arith.addi");
  const [a, b] = operandsOf(value, "arith.addi");
  const [first, second] = [a, b].map((term) => withConstant(term, 1n, "arith.addi"));
  return first ? [first, b] : [a, second];
}

function saturated(translation: Translation, value: Value, bits: number, sign: Sign): Vector {
  const shape = integerShape(bits);
  const on = (values: readonly (Value | undefined)[], name: string): Vector | undefined =>
    onNarrowed(translation, values, [bits, sign], `${shape}.${name}`);
  const halved = withConstant(value, 1n, "arith.shrui", "arith.shrsi");
  const q15 = withConstant(withConstant(value, 15n, "arith.shrsi"), 0x4000n, "arith.addi");
  return (
    on(operandsOf(value, "arith.addi"), `add_sat_${sign}`) ??
    on(operandsOf(value, "arith.subi"), `sub_sat_${sign}`) ??
    (sign === "u" ? on(roundedSum(halved), "avgr_u") : undefined) ??
    (sign === "s" && bits === 16 ? on(operandsOf(q15, "arith.muli"), "q15mulr_sat_s") : undefined) ??
    saturate(translation.code, translation.vector(value), bits, sign)
  );
}

/** Truncating lanes that already fit is saturating them. */
const truncateFitting: Idiom = (translation, { operands: [value], result }) => {
  if (result.type.kind !== "vector" || isMask(result.type) || bitsOf(value) > 32) return undefined;
  const bits = bitsOf(result);
  const range = translation.rangeOf(value);
  const sign = signs.findLast((candidate) => isWithin(range, fitting(bits, candidate)));
  return sign && saturated(translation, unclamped(translation, value, fitting(bits, sign)), bits, sign);
};

/** `pmin(a, b)` is exactly `b < a ? b : a`, and `pmax(a, b)` is `a < b ? b : a`. */
const selectExtremum: Idiom = (translation, { operands: [condition, ...arms] }) => {
  if (condition.op?.name !== "arith.cmpf") return undefined;
  const predicate = floatPredicate(condition.op);
  if (!["olt", "ogt", "uge", "ule"].includes(predicate)) return undefined;
  const { operands } = condition.op;
  const [less, greater] = predicate === "olt" || predicate === "uge" ? operands : operands.toReversed();
  const [taken, kept] = predicate.startsWith("o") ? arms : arms.toReversed();
  const [a, b] = [kept, taken].map((value) => translation.vector(value));
  const same = (value: Value, { parts }: Vector): boolean =>
    value.type === kept.type && translation.vector(value).parts.every((part, at) => part === parts[at]);
  const name = same(less, b) && same(greater, a) ? "pmin" : same(less, a) && same(greater, b) ? "pmax" : undefined;
  return name && onParts(translation.code, `${a.shape}.${name}`, [a, b]);
};

/** Comparing the bits of a mask with none or all needs no bit of its own for each lane. */
const testMaskBits: Idiom = (translation, op) => {
  const [mask] = operandsOf(op.operands[0], "llvm.bitcast");
  const predicate = integerPredicate(op);
  const constant = constantInteger(op.operands[1]);
  const isTest = (predicate === "eq" || predicate === "ne") && (constant === 0n || constant === -1n);
  if (!mask || !isMask(mask.type) || op.result.type.kind === "vector" || !isTest) return undefined;
  const test = testMask(translation.code, translation.vector(mask), constant === 0n ? "any" : "all");
  return (predicate === "ne") === (constant === 0n) ? test : translation.code.pure("i32.eqz", [test]);
};

/** Every second or fourth lane, extended, is a field of the lanes that are twice or four times as wide. */
function extendStrided(sign: Sign): Idiom {
  return (translation, { operands: [value], result }) => {
    const [source] = operandsOf(value, "vector.shuffle");
    const picks = value.op?.numbers("mask") ?? [];
    const stride = picks[1] - picks[0];
    const [bits, wideBits] = [bitsOf(value), stride * bitsOf(value)];
    if (!source || bits < 8 || (stride !== 2 && stride !== 4) || wideBits > Math.min(bitsOf(result), 32))
      return undefined;
    const isStrided =
      picks[0] >= 0 && picks[0] < stride && picks.every((pick, lane) => pick === picks[0] + stride * lane);
    if (!isStrided || picks.length * stride > laneCount(source.type)) return undefined;
    const shape = integerShape(wideBits);
    const unit = Unit.vector(translation.code, shape);
    const { parts } = translation.vector(source);
    const fields = makeVector(shape, picks.length, (at) => {
      if (sign === "u" && picks[0] === 0) return unit.op("and", parts[at], unit.constant(2 ** bits - 1));
      return unit.shift(`shr_${sign}`, unit.shift("shl", parts[at], wideBits - bits * (picks[0] + 1)), wideBits - bits);
    });
    return extend(translation.code, fields, bitsOf(result), sign);
  };
}

const idioms: ByOp<Idiom> = {
  "arith.extsi": extendStrided("s"),
  "arith.extui": extendStrided("u"),
  "arith.muli": multiplyWide,
  "arith.trunci": truncateFitting,
  "arith.select": selectExtremum,
  "arith.cmpi": testMaskBits,
};

export function matchIdiom(translation: Translation, op: Operation): Held | undefined {
  return idioms[op.name]?.(translation, op);
}
