/** The integer ops of `arith` and `math`, their twins in `index`, and LLVM's integer intrinsics. */
import type { Trait } from "../../ir/definition.js";
import { i1, laneWidth } from "../../ir/types.js";
import { type IntegerPredicate, integerPredicate, integerPredicates } from "../accessors.js";
import { enumAttribute, maskOf, sameAs, typeWhere } from "../declaration/index.js";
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
import {
  bitwise,
  ceilDivide,
  comparison,
  division,
  extended,
  floorDivide,
  funnelShift,
  integerPower,
  larger,
  onDigits,
  or,
  overflowing,
  saturating,
  shiftLeft,
  shiftRight,
  smaller,
  wrapping,
} from "./integer-meanings.js";
import { defineArithmetic, type Meaning } from "./meaning.js";

const total: Trait[] = ["pure", "speculatable"];
const commutes: Trait[] = [...total, "commutative"];
/** A lane that is masked off may hold a zero divisor. */
const partial: Trait[] = ["pure"];

const add = (a: bigint, b: bigint): bigint => a + b;
const subtract = (a: bigint, b: bigint): bigint => a - b;
const multiply = (a: bigint, b: bigint): bigint => a * b;
const divide = (a: bigint, b: bigint): bigint => a / b;
const remainder = (a: bigint, b: bigint): bigint => a % b;

// biome-ignore format: a table
const binaryOps: [arith: string, index: string, doc: string, traits: Trait[], meaning: Meaning, clause?: Clause][] = [
  ["addi", "add", "Integer addition.", commutes, overflowing(add), overflow],
  ["subi", "sub", "Integer subtraction.", total, overflowing(subtract), overflow],
  ["muli", "mul", "Integer multiplication.", commutes, overflowing(multiply), overflow],
  ["divsi", "divs", "Signed division, rounded toward zero.", partial, division("signed", divide), exact],
  ["divui", "divu", "Unsigned division, rounded down.", partial, division("unsigned", divide), exact],
  ["ceildivsi", "ceildivs", "Signed division, rounded up.", partial, division("signed", ceilDivide)],
  ["ceildivui", "ceildivu", "Unsigned division, rounded up.", partial, division("unsigned", ceilDivide)],
  ["floordivsi", "floordivs", "Signed division, rounded down.", partial, division("signed", floorDivide)],
  ["remsi", "rems", "Signed remainder, with the sign of the dividend.", partial, division("signed", remainder)],
  ["remui", "remu", "Unsigned remainder.", partial, division("unsigned", remainder)],
  ["andi", "and", "Bitwise and.", commutes, bitwise((a, b) => a & b)],
  ["ori", "or", "Bitwise or.", commutes, or],
  ["xori", "xor", "Bitwise exclusive or.", commutes, bitwise((a, b) => a ^ b)],
  ["shli", "shl", "Shifts left. A shift by the width or more is poison.", total, shiftLeft, overflow],
  ["shrsi", "shrs", "Shifts right, filling with the sign bit.", total, shiftRight("signed"), exact],
  ["shrui", "shru", "Shifts right, filling with zeros.", total, shiftRight("unsigned"), exact],
  ["maxsi", "maxs", "The larger of two signed integers.", commutes, bitwise(larger)],
  ["minsi", "mins", "The smaller of two signed integers.", commutes, bitwise(smaller)],
  ["maxui", "maxu", "The larger of two unsigned integers.", commutes, wrapping("unsigned", larger)],
  ["minui", "minu", "The smaller of two unsigned integers.", commutes, wrapping("unsigned", smaller)],
];

for (const [arithName, indexName, doc, traits, meaning, clause] of binaryOps) {
  const arithForm = form(sameOperands(2, integers), { clauses: clause && [clause] });
  defineArithmetic(`arith.${arithName}`, { doc, traits: [...traits, "lanewise"], ...arithForm }, meaning);
  defineArithmetic(`index.${indexName}`, { doc, traits, ...form(onIndices(2)) }, meaning);
}

const sumAndCarry = form({
  ...sameOperands(2, integers, { sum: sameAs("lhs"), overflow: maskOf("lhs") }),
  format: ": type($lhs), type($overflow)",
});
const wholeBytePairs = sameOperands(
  1,
  typeWhere(
    "an integer with an even number of bytes, or a vector of them",
    (type) => fixedIntegers.accepts(type) && laneWidth(type) % 16 === 0,
  ),
);

const reversed = (pieces: string[]): bigint => BigInt(`0b${pieces.reverse().join("")}`);
const unary = form(sameOperands(1, integers));
const twoHalves = form(sameOperands(2, integers, { low: sameAs("lhs"), high: sameAs("lhs") }));
const intrinsic = (operands: number) => callForm(sameOperands(operands, fixedIntegers));

// biome-ignore format: a table
const otherOps: [name: string, doc: string, traits: Trait[], parts: Form, meaning: Meaning][] = [
  ["arith.addui_extended", "An unsigned sum and its carry.", commutes, sumAndCarry, extended("unsigned", add, 1)],
  ["arith.mulsi_extended", "The low and the high half of a signed product.", commutes, twoHalves, extended("signed", multiply)],
  ["arith.mului_extended", "The low and the high half of an unsigned product.", commutes, twoHalves, extended("unsigned", multiply)],
  ["math.absi", "Absolute value. The smallest integer gives itself.", total, unary, wrapping("signed", (a) => larger(a, -a))],
  ["math.ctlz", "Counts leading zero bits.", total, unary, onDigits((digits) => `${digits}1`.indexOf("1"))],
  ["math.cttz", "Counts trailing zero bits.", total, unary, onDigits((digits) => digits.length - 1 - digits.lastIndexOf("1"))],
  ["math.ctpop", "Counts set bits.", total, unary, onDigits((digits) => digits.replaceAll("0", "").length)],
  ["math.ipowi", "A signed integer to a signed power.", partial, form(sameOperands(2, integers)), integerPower],
  ["llvm.intr.fshl", "Joins two integers, shifts left, and keeps the high half.", total, intrinsic(3), funnelShift("left")],
  ["llvm.intr.fshr", "Joins two integers, shifts right, and keeps the low half.", total, intrinsic(3), funnelShift("right")],
  ["llvm.intr.bswap", "Reverses the bytes.", total, callForm(wholeBytePairs), onDigits((digits) => reversed(digits.split(/(.{8})/)))],
  ["llvm.intr.bitreverse", "Reverses the bits.", total, intrinsic(1), onDigits((digits) => reversed([...digits]))],
  ["llvm.intr.sadd.sat", "Signed addition, clamped to the type.", commutes, intrinsic(2), saturating("signed", add)],
  ["llvm.intr.uadd.sat", "Unsigned addition, clamped to the type.", commutes, intrinsic(2), saturating("unsigned", add)],
  ["llvm.intr.ssub.sat", "Signed subtraction, clamped to the type.", total, intrinsic(2), saturating("signed", subtract)],
  ["llvm.intr.usub.sat", "Unsigned subtraction, clamped at zero.", total, intrinsic(2), saturating("unsigned", subtract)],
];

for (const [name, doc, traits, parts, meaning] of otherOps) {
  defineArithmetic(name, { doc, traits: [...traits, "lanewise"], ...parts }, meaning);
}

defineArithmetic(
  "arith.cmpi",
  {
    doc: "Compares two integers.",
    traits: [...total, "lanewise"],
    ...form(predicateOf(2, integers), { leading: predicateClause(integerPredicates) }),
  },
  (op) => comparison(op, integerPredicate(op)),
);

const indexPredicate: Clause = {
  name: "pred",
  rule: enumAttribute("index.cmp_predicate", integerPredicates, { bare: true }),
  format: "$pred",
};

defineArithmetic(
  "index.cmp",
  {
    doc: "Compares two indices.",
    traits: total,
    ...form(onIndices(2, i1), { leading: indexPredicate, operands: "($lhs, $rhs)" }),
  },
  (op) => comparison(op, op.cases("pred")[0] as IntegerPredicate),
);
