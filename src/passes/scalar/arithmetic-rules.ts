/** Identities of integer and float arithmetic. Constants stand on the right by the time these run. */

import { definedBy, isPowerOfTwo } from "../../analysis/patterns.js";
import {
  constantInteger,
  constantLane,
  fastMathFlagsOf,
  hasFastMathFlag,
  hasOverflowFlag,
  type OverflowFlag,
} from "../../dialects/accessors.js";
import { overflowFlags } from "../../dialects/core-builder.js";
import { enumAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { type ByOp, namesIn, type OpName } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import { rangeOfBits } from "../../ir/ranges.js";
import { laneWidth } from "../../ir/types.js";
import type { Rule, RuleTable } from "./rules.js";

/** Besides the identities of reductions: the `c` for which `x op c` is `x`. */
// biome-ignore format: a table
const rightIdentities: ByOp<bigint> = {
  "arith.subi": 0n, "arith.shli": 0n, "arith.shrsi": 0n, "arith.shrui": 0n,
  "arith.divsi": 1n, "arith.divui": 1n, "arith.ceildivsi": 1n, "arith.ceildivui": 1n, "arith.floordivsi": 1n,
};

/** The ops for which `x op x` is `x`. The complement of the identity of each, `c`, makes `x op c` be `c`. */
const idempotent: readonly OpName[] = [
  "arith.andi",
  "arith.ori",
  "arith.minsi",
  "arith.maxsi",
  "arith.minui",
  "arith.maxui",
];

const integerIdentity: Rule = (op, builder) => {
  const [lhs, rhs] = op.operands;
  if (lhs === rhs && op.is(...idempotent)) return lhs;
  if (lhs === rhs && op.is("arith.subi", "arith.xori")) return builder.constant(0, lhs.type);
  const constant = constantInteger(rhs);
  if (constant === undefined) return undefined;
  const identity = rightIdentities[op.name] ?? op.definition?.reduction?.identity(laneWidth(lhs.type));
  if (constant === identity) return lhs;
  const absorbs = op.is("arith.muli") ? constant === 0n : op.is(...idempotent) && ~constant === identity;
  return absorbs ? rhs : undefined;
};

/** `x - c` is `x + -c`, which has no way to say `nuw`. */
const subtractConstant: Rule = (op, builder) => {
  const [lhs, rhs] = op.operands;
  const constant = constantInteger(rhs);
  if (constant === undefined || hasOverflowFlag(op, "nuw")) return undefined;
  const staysExact = hasOverflowFlag(op, "nsw") && constant !== rangeOfBits(laneWidth(lhs.type)).low;
  return builder.apply("arith.addi", [lhs, -constant], staysExact ? overflowFlags("nsw") : {});
};

const associative: ByOp<(a: bigint, b: bigint) => bigint> = {
  "arith.addi": (a, b) => a + b,
  "arith.muli": (a, b) => a * b,
  "arith.andi": (a, b) => a & b,
  "arith.ori": (a, b) => a | b,
  "arith.xori": (a, b) => a ^ b,
};

/** `(x op a) op b` is `x op (a op b)`. A flag stays if both ops have it and the constants do not wrap. */
const combineConstants: Rule = (op, builder) => {
  const inner = definedBy(op.operands[0], op.name);
  const [a, b] = [inner && constantInteger(inner.operands[1]), constantInteger(op.operands[1])];
  if (!inner || a === undefined || b === undefined) return undefined;
  const { type } = op.result;
  const combine = required(associative[op.name], "associative op");
  const keeps = (flag: OverflowFlag): boolean => {
    const read = (value: bigint): bigint => (flag === "nsw" ? BigInt.asIntN : BigInt.asUintN)(laneWidth(type), value);
    const exact = combine(read(a), read(b));
    return hasOverflowFlag(op, flag) && hasOverflowFlag(inner, flag) && read(exact) === exact;
  };
  const flags = (["nsw", "nuw"] as const).filter(keeps);
  return builder.apply(op.name, [inner.operands[0], combine(a, b)], flags.length > 0 ? overflowFlags(...flags) : {});
};

/** The parts of `x * factor + addend`, where both are constants and the ops may wrap. */
function linearStep(value: Value): { x: Value; factor: bigint; addend: bigint } | undefined {
  const sum = definedBy(value, "arith.addi");
  const product = sum && definedBy(sum.operands[0], "arith.muli");
  if (!sum || !product || hasOverflowFlag(product, "nsw") || hasOverflowFlag(product, "nuw")) return undefined;
  const [factor, addend] = [product, sum].map(({ operands }) => constantInteger(operands[1]));
  return factor === undefined || addend === undefined ? undefined : { x: product.operands[0], factor, addend };
}

/** Two steps of a linear congruential generator are one, so the copies of an unrolled body need not wait for each other. */
const composeLinearSteps: Rule = (op, builder) => {
  const second = linearStep(op.result);
  const first = second && linearStep(second.x);
  if (!second || !first) return undefined;
  return builder.add(builder.mul(first.x, first.factor * second.factor), first.addend * second.factor + second.addend);
};

/** `(x + y) - y` and `y - (y - x)` are `x`. */
const cancelInDifference: Rule = ({ operands: [lhs, rhs] }) => {
  const sum = definedBy(lhs, "arith.addi")?.operands;
  if (sum?.includes(rhs)) return sum[0] === rhs ? sum[1] : sum[0];
  const difference = definedBy(rhs, "arith.subi")?.operands;
  return difference?.[0] === lhs ? difference[1] : undefined;
};

/** `(x - y) + y` is `x`. */
const cancelInSum: Rule = ({ operands }) => {
  const differences = operands.map((operand) => definedBy(operand, "arith.subi")?.operands);
  return differences.find((difference, side) => difference?.[1] === operands[1 - side])?.[0];
};

const divideByPowerOfTwo: Rule = (op, builder) => {
  const [lhs, rhs] = op.operands;
  const divisor = constantInteger(rhs) ?? 0n;
  if (!isPowerOfTwo(divisor)) return undefined;
  if (op.name === "arith.remui") return builder.and(lhs, divisor - 1n);
  return builder.apply("arith.shrui", [lhs, divisor.toString(2).length - 1]);
};

const floatNeutrals: ByOp<number> = { "arith.addf": -0, "arith.subf": 0, "arith.mulf": 1, "arith.divf": 1 };

const floatIdentity: Rule = (op) => {
  const constant = constantLane(op.operands[1]);
  if (constant?.kind !== "float" || constant.type.width > 64) return undefined;
  const neutral = floatNeutrals[op.name];
  const isNeutral = hasFastMathFlag(op, "nsz") ? constant.value === neutral : Object.is(constant.value, neutral);
  return isNeutral ? op.operands[0] : undefined;
};

/** Dividing by a power of two rounds just as multiplying by its reciprocal does. */
const exactReciprocal: Rule = (op, builder) => {
  const divisor = constantLane(op.operands[1]);
  if (divisor?.kind !== "float" || ![32, 64].includes(divisor.type.width)) return undefined;
  const exponent = Math.round(Math.log2(Math.abs(divisor.value)));
  if (!(Math.abs(exponent) < 100) || 2 ** exponent !== Math.abs(divisor.value)) return undefined;
  return builder.apply("arith.mulf", [op.operands[0], 1 / divisor.value], op.attributes);
};

const splitMultiplyAdd: Rule = (op, builder) => {
  const [a, b, c] = op.operands;
  const flags = fastMathFlagsOf(op);
  const attributes = flags.length > 0 ? { fastmath: enumAttr("arith.fastmath", [...new Set(flags)]) } : {};
  return builder.apply("arith.addf", [builder.apply("arith.mulf", [a, b], attributes), c], attributes);
};

export const arithmeticRules: RuleTable = [
  [[...namesIn(rightIdentities), ...idempotent, "arith.addi", "arith.muli", "arith.xori"], integerIdentity],
  [["arith.subi"], subtractConstant],
  [["arith.subi"], cancelInDifference],
  [["arith.addi"], cancelInSum],
  [["arith.addi"], composeLinearSteps],
  [namesIn(associative), combineConstants],
  [["arith.divui", "arith.remui"], divideByPowerOfTwo],
  [namesIn(floatNeutrals), floatIdentity],
  [["arith.divf"], exactReciprocal],
  [["arith.negf"], (op) => definedBy(op.operands[0], "arith.negf")?.operands[0]],
  [["llvm.intr.fmuladd"], splitMultiplyAdd],
];
