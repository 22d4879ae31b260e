/** The integer ops of `arith` and `math`, their twins in `index`, and LLVM's integer intrinsics. */

import { defineOp, defineOps } from "../../ir/definition.js";
import { larger, rangeOfBits, smaller } from "../../ir/ranges.js";
import { i1, laneWidth, type Type } from "../../ir/types.js";
import { type CombiningKind, type IntegerPredicate, integerPredicate, integerPredicates } from "../accessors.js";
import { enumAttribute } from "../declaration/attribute-rules.js";
import { maskOf, sameAs, typeWhere } from "../declaration/type-rules.js";
import * as expansions from "./expansions.js";
import {
  type Clause,
  callForm,
  exact,
  type Form,
  fixedIntegers,
  form,
  integers,
  onIndices,
  overflow,
  predicateClause,
  predicateOf,
  sameOperands,
} from "./forms.js";
import * as meanings from "./integer-meanings.js";
import { arithmetic, commutes, type Entry, onScalars } from "./meaning.js";
import * as ranges from "./range-rules.js";

const add = (a: bigint, b: bigint): bigint => a + b;
const subtract = (a: bigint, b: bigint): bigint => a - b;
const multiply = (a: bigint, b: bigint): bigint => a * b;
const divide = (a: bigint, b: bigint): bigint => a / b;
const remainder = (a: bigint, b: bigint): bigint => a % b;
const shiftRight = ranges.shifted((a, places) => a >> places);

const unary = form(sameOperands(1, integers));
const binary = form(sameOperands(2, integers));
const withClause = (clause: Clause): Form => form(sameOperands(2, integers), { clauses: [clause] });
const mayWrap: Form & Partial<Entry> = { ...withClause(overflow), flags: ["nsw", "nuw"] };
const mayBeExact: Form & Partial<Entry> = { ...withClause(exact), flags: ["exact"] };
const twoHalves = form(sameOperands(2, integers, { low: sameAs("lhs"), high: sameAs("lhs") }));
const call = (operands: number): Form => callForm(sameOperands(operands, fixedIntegers));
const comparison = form(predicateOf(2, integers), { leading: predicateClause(integerPredicates) });
const sumAndCarry = form({
  ...sameOperands(2, integers, { sum: sameAs("lhs"), overflow: maskOf("lhs") }),
  format: ": type($lhs), type($overflow)",
});

const hasBytePairs = (type: Type): boolean => fixedIntegers.accepts(type) && laneWidth(type) % 16 === 0;
const wholeBytePairs = sameOperands(
  1,
  typeWhere("an integer with an even number of bytes, or a vector of them", hasBytePairs),
);

const reversed = (pieces: string[]): bigint => BigInt(`0b${pieces.reverse().join("")}`);

/** Not speculatable: a lane that is masked off may hold a zero divisor. */
const divides: Partial<Entry> = { traits: ["pure", "lanewise"], cost: "integerDivision" };

function modular(kind: CombiningKind, identity: bigint): Partial<Entry> {
  return { traits: commutes, reduction: { kind, identity: () => identity, isModular: true } };
}

function extreme(kind: CombiningKind, identity: (bits: number) => bigint): Partial<Entry> {
  return { traits: commutes, cost: "plainUpTo32", reduction: { kind, identity } };
}

// biome-ignore format: a table
export const integerOps = {
  "arith.addi": arithmetic("Integer addition.", mayWrap, meanings.overflowing(add),
    { ...modular("add", 0n), instruction: "add", onIndex: "add", range: ranges.corners(add) }),
  "arith.subi": arithmetic("Integer subtraction.", mayWrap, meanings.overflowing(subtract),
    { instruction: "sub", onIndex: "sub", range: ranges.corners(subtract) }),
  "arith.muli": arithmetic("Integer multiplication.", mayWrap, meanings.overflowing(multiply),
    { ...modular("mul", 1n), instruction: "mul", onIndex: "mul", range: ranges.corners(multiply), cost: "multiply" }),
  "arith.divsi": arithmetic("Signed division, rounded toward zero.", mayBeExact, meanings.division("signed", divide),
    { ...divides, instruction: "sdiv", onIndex: "divs", range: ranges.quotient }),
  "arith.divui": arithmetic("Unsigned division, rounded down.", mayBeExact, meanings.division("unsigned", divide),
    { ...divides, instruction: "udiv", onIndex: "divu", range: ranges.unsigned(ranges.quotient) }),
  "arith.ceildivsi": arithmetic("Signed division, rounded up.", binary, meanings.division("signed", meanings.ceilDivide),
    { ...divides, onIndex: "ceildivs", expand: expansions.roundedDivision("sge", 1n) }),
  "arith.ceildivui": arithmetic("Unsigned division, rounded up.", binary, meanings.division("unsigned", meanings.ceilDivide),
    { ...divides, onIndex: "ceildivu", expand: expansions.ceilDivUnsigned }),
  "arith.floordivsi": arithmetic("Signed division, rounded down.", binary, meanings.division("signed", meanings.floorDivide),
    { ...divides, onIndex: "floordivs", expand: expansions.roundedDivision("slt", -1n) }),
  "arith.remsi": arithmetic("Signed remainder, with the sign of the dividend.", binary, meanings.division("signed", remainder),
    { ...divides, instruction: "srem", onIndex: "rems", range: ranges.remainder }),
  "arith.remui": arithmetic("Unsigned remainder.", binary, meanings.division("unsigned", remainder),
    { ...divides, instruction: "urem", onIndex: "remu", range: ranges.unsigned(ranges.remainder) }),
  "arith.andi": arithmetic("Bitwise and.", binary, meanings.bitwise((a, b) => a & b),
    { ...modular("and", -1n), instruction: "and", onIndex: "and", range: ranges.commonBits }),
  "arith.ori": arithmetic("Bitwise or.", binary, meanings.or,
    { ...modular("or", 0n), instruction: "or", flags: ["disjoint"], onIndex: "or", range: ranges.eitherBits }),
  "arith.xori": arithmetic("Bitwise exclusive or.", binary, meanings.bitwise((a, b) => a ^ b),
    { ...modular("xor", 0n), instruction: "xor", onIndex: "xor", range: ranges.eitherBits }),
  "arith.shli": arithmetic("Shifts left. A shift by the width or more is poison.", mayWrap, meanings.shiftLeft,
    { instruction: "shl", onIndex: "shl", range: ranges.shifted((a, places) => a << places) }),
  "arith.shrsi": arithmetic("Shifts right, filling with the sign bit.", mayBeExact, meanings.shiftRight("signed"),
    { instruction: "ashr", onIndex: "shrs", range: shiftRight, cost: "plainUpTo32" }),
  "arith.shrui": arithmetic("Shifts right, filling with zeros.", mayBeExact, meanings.shiftRight("unsigned"),
    { instruction: "lshr", onIndex: "shru", range: ranges.unsigned(shiftRight) }),
  "arith.maxsi": arithmetic("The larger of two signed integers.", binary, meanings.bitwise(larger),
    { ...extreme("maxsi", (bits) => rangeOfBits(bits).low), intrinsic: "smax", onIndex: "maxs", range: ranges.corners(larger) }),
  "arith.minsi": arithmetic("The smaller of two signed integers.", binary, meanings.bitwise(smaller),
    { ...extreme("minsi", (bits) => rangeOfBits(bits).high), intrinsic: "smin", onIndex: "mins", range: ranges.corners(smaller) }),
  "arith.maxui": arithmetic("The larger of two unsigned integers.", binary, meanings.wrapping("unsigned", larger),
    { ...extreme("maxui", () => 0n), intrinsic: "umax", onIndex: "maxu", range: ranges.unsigned(ranges.corners(larger)) }),
  "arith.minui": arithmetic("The smaller of two unsigned integers.", binary, meanings.wrapping("unsigned", smaller),
    { ...extreme("minui", () => -1n), intrinsic: "umin", onIndex: "minu", range: ranges.unsigned(ranges.corners(smaller)) }),
  "arith.cmpi": arithmetic("Compares two integers.", comparison, meanings.comparison(integerPredicate),
    { instruction: "icmp", flags: ["samesign"], range: ranges.compared }),
  "arith.addui_extended": arithmetic("An unsigned sum and its carry.", sumAndCarry, meanings.extended("unsigned", add, 1),
    { traits: commutes, expand: expansions.extendedSum }),
  "arith.mulsi_extended": arithmetic("The low and the high half of a signed product.", twoHalves, meanings.extended("signed", multiply),
    { traits: commutes, expand: expansions.extendedProduct("signed") }),
  "arith.mului_extended": arithmetic("The low and the high half of an unsigned product.", twoHalves, meanings.extended("unsigned", multiply),
    { traits: commutes, expand: expansions.extendedProduct("unsigned") }),
  "math.absi": arithmetic("Absolute value. The smallest integer gives itself.", unary, meanings.wrapping("signed", (a) => larger(a, -a)),
    { intrinsic: "abs", hasPoisonOperand: true, range: ranges.magnitude, cost: "plainUpTo32" }),
  "math.ctlz": arithmetic("Counts leading zero bits.", unary, meanings.onDigits((digits) => `${digits}1`.indexOf("1")),
    { intrinsic: "ctlz", hasPoisonOperand: true, range: ranges.bitCount, cost: "several" }),
  "math.cttz": arithmetic("Counts trailing zero bits.", unary, meanings.onDigits((digits) => digits.length - 1 - digits.lastIndexOf("1")),
    { intrinsic: "cttz", hasPoisonOperand: true, range: ranges.bitCount, cost: "several" }),
  "math.ctpop": arithmetic("Counts set bits.", unary, meanings.onDigits((digits) => digits.replaceAll("0", "").length),
    { intrinsic: "ctpop", range: ranges.bitCount }),
  "math.ipowi": arithmetic("A signed integer to a signed power.", binary, meanings.integerPower,
    { traits: ["pure", "lanewise"], cost: "call" }),
  "llvm.intr.fshl": arithmetic("Joins two integers, shifts left, and keeps the high half.", call(3), meanings.funnelShift("left"),
    { intrinsic: "fshl", cost: "several" }),
  "llvm.intr.fshr": arithmetic("Joins two integers, shifts right, and keeps the low half.", call(3), meanings.funnelShift("right"),
    { intrinsic: "fshr", cost: "several" }),
  "llvm.intr.bswap": arithmetic("Reverses the bytes.", callForm(wholeBytePairs), meanings.onDigits((digits) => reversed(digits.split(/(.{8})/))),
    { intrinsic: "bswap" }),
  "llvm.intr.bitreverse": arithmetic("Reverses the bits.", call(1), meanings.onDigits((digits) => reversed([...digits])),
    { intrinsic: "bitreverse", cost: "several" }),
  "llvm.intr.sadd.sat": arithmetic("Signed addition, clamped to the type.", call(2), meanings.saturating("signed", add),
    { traits: commutes, intrinsic: "sadd.sat" }),
  "llvm.intr.uadd.sat": arithmetic("Unsigned addition, clamped to the type.", call(2), meanings.saturating("unsigned", add),
    { traits: commutes, intrinsic: "uadd.sat" }),
  "llvm.intr.ssub.sat": arithmetic("Signed subtraction, clamped to the type.", call(2), meanings.saturating("signed", subtract),
    { intrinsic: "ssub.sat" }),
  "llvm.intr.usub.sat": arithmetic("Unsigned subtraction, clamped at zero.", call(2), meanings.saturating("unsigned", subtract),
    { intrinsic: "usub.sat" }),
};

defineOps(integerOps);

for (const { doc, traits, meaning, onIndex } of Object.values(integerOps)) {
  const facts = { traits: traits?.filter((trait) => trait !== "lanewise") };
  if (onIndex && meaning) defineOps({ [`index.${onIndex}`]: arithmetic(doc, form(onIndices(2)), meaning, facts) });
}

const indexPredicate: Clause = {
  name: "pred",
  rule: enumAttribute("index.cmp_predicate", integerPredicates, { bare: true }),
  format: "$pred",
};
const indexComparison = form(onIndices(2, i1), { leading: indexPredicate, operands: "($lhs, $rhs)" });
const compareIndices = meanings.comparison((op) => op.cases("pred")[0] as IntegerPredicate);
defineOp("index.cmp", arithmetic("Compares two indices.", indexComparison, compareIndices, onScalars));
