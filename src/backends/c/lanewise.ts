/** The ops that work on each lane alone, for one scalar or one register. */

import { definitionOf } from "../../ir/definition.js";
import { range } from "../../ir/lists.js";
import type { ByOp, OpName } from "../../ir/names.js";
import { withInstruction } from "./instructions.js";
import { type Shape, Unprintable } from "./shape.js";
import { bare, type Writer } from "./writer.js";

type Spelling = (shape: Shape, ...args: string[]) => string;

const operator =
  (sign: string): Spelling =>
  (shape, a, b) =>
    shape.binary(a, sign, b);
const signedOperator =
  (sign: string): Spelling =>
  (shape, a, b) =>
    shape.wrapped(`(${shape.signed(a)} ${sign} ${shape.signed(b)})`);

/** Too large a shift is poison to LLVM, which may compute it and throw it away. To C it is undefined. */
function shift(spelling: Spelling): Spelling {
  return (shape, a, amount) => {
    const isSmall = Number(/^(\d+)(?:u|ull)?$/.exec(amount)?.[1]) < shape.bits;
    return spelling(shape, a, isSmall ? amount : `(${amount} & ${shape.bits - 1})`);
  };
}

const RELATIONS: Record<string, string> = { eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" };

export function compareIntegers(shape: Shape, predicate: string, a: string, b: string): string {
  const read = (value: string): string => {
    const integer = shape.kind === "pointer" ? `(u64)${value}` : value;
    return predicate.startsWith("s") ? shape.signed(integer) : integer;
  };
  return shape.test(`${read(a)} ${RELATIONS[predicate.slice(-2)]} ${read(b)}`);
}

const OPPOSITES: Record<string, string> = {
  ugt: "ole",
  uge: "olt",
  ult: "oge",
  ule: "ogt",
  ueq: "one",
  uno: "ord",
  true: "false",
};

export function compareFloats(shape: Shape, predicate: string, a: string, b: string): string {
  if (predicate in OPPOSITES) return shape.not(compareFloats(shape, OPPOSITES[predicate], a, b));
  if (predicate === "false") return shape.asIntegers.constant(0n);
  if (predicate === "one") return `(${shape.test(`${a} < ${b}`)} | ${shape.test(`${a} > ${b}`)})`;
  if (predicate === "ord") return `(${shape.test(`${a} == ${a}`)} & ${shape.test(`${b} == ${b}`)})`;
  return shape.test(`${a} ${RELATIONS[predicate.slice(1)]} ${b}`);
}

const extreme =
  (predicate: string): Spelling =>
  (shape, a, b) =>
    shape.select(compareIntegers(shape, predicate, a, b), a, b);
const isNegative = (shape: Shape, value: string): string => compareIntegers(shape, "slt", value, shape.constant(0n));
const signBit = (shape: Shape): bigint => 1n << BigInt(shape.width - 1);

function saturating(sign: "+" | "-"): Spelling {
  return (shape, a, b) => {
    const result = shape.binary(a, sign, b);
    const overflows = isNegative(shape, `((${a} ^ ${result}) & (${b} ^ ${sign === "+" ? result : a}))`);
    const limit = shape.select(
      isNegative(shape, a),
      shape.constant(signBit(shape)),
      shape.constant(signBit(shape) - 1n),
    );
    return shape.select(overflows, limit, result);
  };
}

function funnel(direction: "left" | "right"): Spelling {
  return (shape, high, low, amount) => {
    if (shape.width !== shape.bits) throw new Unprintable(`a funnel shift of ${shape.width} bits`);
    const last = shape.bits - 1;
    const [near, far] = [`(${amount} & ${last})`, `(~${amount} & ${last})`];
    const up =
      direction === "left" ? shape.binary(high, "<<", near) : shape.binary(shape.binary(high, "<<", "1"), "<<", far);
    const down =
      direction === "left" ? shape.binary(shape.binary(low, ">>", "1"), ">>", far) : shape.binary(low, ">>", near);
    return `(${up} | ${down})`;
  };
}

/** Floats, through an expression on their bits. */
function onBits(spelling: Spelling): Spelling {
  return (shape, ...args) => {
    const bits = shape.asIntegers;
    return bits.bitcast(spelling(bits, ...args.map((arg) => shape.bitcast(arg, bits))), shape);
  };
}

/** Where the two are equal, `tie` picks between 0 and -0. */
function floatExtreme(relation: string, tie: string, keepsNan: boolean): Spelling {
  return (shape, a, b) => {
    const ordered = shape.select(
      shape.test(`${a} == ${b}`),
      onBits(operator(tie))(shape, a, b),
      shape.select(shape.test(`${a} ${relation} ${b}`), a, b),
    );
    return shape.select(shape.test(keepsNan ? `${a} != ${a}` : `${b} != ${b}`), a, ordered);
  };
}

// biome-ignore format: a table
const spellings: ByOp<Spelling> = {
  "arith.addi": operator("+"), "arith.subi": operator("-"), "arith.muli": operator("*"),
  "arith.divui": operator("/"), "arith.remui": operator("%"), "arith.divsi": signedOperator("/"), "arith.remsi": signedOperator("%"),
  "arith.andi": operator("&"), "arith.ori": operator("|"), "arith.xori": operator("^"),
  "arith.shli": shift(operator("<<")), "arith.shrui": shift(operator(">>")),
  "arith.shrsi": shift((shape, a, b) => shape.wrapped(`(${shape.signed(a)} >> ${shape.count && !/^\d/.test(b) ? shape.signed(b) : b.replace(/(?<=^\d+)u.*/, "")})`)),
  "arith.minsi": extreme("slt"), "arith.maxsi": extreme("sgt"), "arith.minui": extreme("ult"), "arith.maxui": extreme("ugt"),
  "math.absi": (shape, a) => shape.select(isNegative(shape, a), shape.binary(shape.constant(0n), "-", a), a),
  "llvm.intr.sadd.sat": saturating("+"), "llvm.intr.ssub.sat": saturating("-"),
  "llvm.intr.uadd.sat": (shape, a, b) => shape.select(shape.test(`${shape.binary(a, "+", b)} < ${a}`), shape.constant(-1n), shape.binary(a, "+", b)),
  "llvm.intr.usub.sat": (shape, a, b) => shape.select(shape.test(`${a} > ${b}`), shape.binary(a, "-", b), shape.constant(0n)),
  "llvm.intr.fshl": funnel("left"), "llvm.intr.fshr": funnel("right"),
  "arith.addf": operator("+"), "arith.subf": operator("-"), "arith.mulf": operator("*"), "arith.divf": operator("/"),
  "arith.negf": (_, a) => `(-${a})`,
  "llvm.intr.fmuladd": (_, a, b, c) => `(${a} * ${b} + ${c})`,
  "math.absf": onBits((bits, a) => `(${a} & ${bits.literal(signBit(bits) - 1n)})`),
  "math.copysign": onBits((bits, a, b) => `((${a} & ${bits.literal(signBit(bits) - 1n)}) | (${b} & ${bits.literal(signBit(bits))}))`),
  "arith.minimumf": floatExtreme("<", "|", true), "arith.maximumf": floatExtreme(">", "&", true),
  "arith.minnumf": floatExtreme("<", "|", false), "arith.maxnumf": floatExtreme(">", "&", false),
};

/** For integers of up to 64 bits. */
const scalarSpellings: ByOp<Spelling> = {
  "math.ctpop": (shape, a) => `(${shape.name})__builtin_popcountll(${a})`,
  "math.cttz": (shape, a) => `(${shape.name})(${a} != 0 ? __builtin_ctzll(${a}) : ${shape.width})`,
  "math.ctlz": (shape, a) =>
    `(${shape.name})(${a} != 0 ? __builtin_clzll(${a}) - ${64 - shape.width} : ${shape.width})`,
  "llvm.intr.bswap": (shape, a) => `(${shape.name})(__builtin_bswap64(${a}) >> ${64 - shape.width})`,
};

function spellPlainly(op: OpName, shape: Shape, args: readonly string[]): string {
  const spelling = spellings[op] ?? (shape.count || shape.bits > 64 ? undefined : scalarSpellings[op]);
  if (spelling) return spelling(shape, ...args);
  if (shape.count) {
    const lanes = range(shape.count).map((lane) =>
      spellPlainly(
        op,
        shape.lane,
        args.map((arg) => `${arg}[${lane}]`),
      ),
    );
    return `((${shape.name}){${lanes.join(", ")}})`;
  }
  const { libm, intrinsic } = definitionOf(op) ?? {};
  const name = op === "arith.remf" ? "fmod" : (libm ?? intrinsic);
  if (shape.kind !== "float" || !name || op === "math.fpowi") throw new Unprintable(`'${op}'`);
  return `__builtin_${name}${shape.bits === 32 ? "f" : ""}(${args.map(bare).join(", ")})`;
}

export function spellLanewise(out: Writer, op: OpName, shape: Shape, args: readonly string[]): string {
  return withInstruction(out, op, shape, args, (operands) => spellPlainly(op, shape, operands));
}
