/** Comparisons and selects. A select of booleans stays a select, since `and` and `or` would let poison through. */

import { definedBy, inversePredicates, isPoison, negated, swappedPredicates } from "../../analysis/patterns.js";
import {
  constantInteger,
  constantOf,
  floatPredicate,
  hasFastMathFlag,
  type IntegerPredicate,
  integerPredicate,
} from "../../dialects/accessors.js";
import { enumAttr } from "../../ir/attributes.js";
import type { OpName } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import { rangeOfBits } from "../../ir/ranges.js";
import { laneWidth } from "../../ir/types.js";
import { CHANGED, type Rule, type RuleTable } from "./rules.js";

const isSigned = (predicate: IntegerPredicate): boolean => predicate.startsWith("s");
const isOrdering = (predicate: IntegerPredicate): boolean => predicate.length === 3;
const isLess = (predicate: string): boolean => predicate[1] === "l";
const isStrict = (predicate: IntegerPredicate): boolean => predicate.endsWith("t");

/** The constant, signed or not as the predicate reads it. */
function readAs(predicate: IntegerPredicate, value: Value): bigint | undefined {
  const constant = constantInteger(value);
  return constant === undefined || isSigned(predicate) ? constant : BigInt.asUintN(laneWidth(value.type), constant);
}

const simplifyComparison: Rule = (op, builder) => {
  const [lhs, rhs] = op.operands;
  const predicate = integerPredicate(op);
  const answer = (holds: boolean): Value => builder.constant(-holds, op.result.type);
  if (lhs === rhs) return answer(predicate !== "ne" && !isStrict(predicate));
  if (constantOf(lhs) && !constantOf(rhs)) return builder.cmpi(swappedPredicates[predicate], rhs, lhs);
  const constant = readAs(predicate, rhs);
  if (constant === undefined)
    return predicate === "ne" && lhs.type === op.result.type ? builder.apply("arith.xori", [lhs, rhs]) : undefined;
  if (!isOrdering(predicate)) {
    if (lhs.type !== op.result.type) return undefined;
    return (predicate === "ne") === (constant === 0n) ? lhs : builder.not(lhs);
  }
  const { low, high } = rangeOfBits(laneWidth(lhs.type), isSigned(predicate) ? "signed" : "unsigned");
  const edge = isLess(predicate) === isStrict(predicate) ? low : high;
  return constant === edge ? answer(!isStrict(predicate)) : undefined;
};

const invertComparison: Rule = (op, builder) => {
  const operand = negated(op.result);
  const comparison = operand?.hasOneUse ? definedBy(operand, "arith.cmpi", "llvm.icmp") : undefined;
  if (!comparison) return undefined;
  return builder.cmpi(inversePredicates[integerPredicate(comparison)], comparison.operands[0], comparison.operands[1]);
};

/** Anything may stand for poison, but for undef only what cannot be poison itself. */
function mayStandFor(value: Value, other: Value): boolean {
  return isPoison(other) || (other.op?.name === "llvm.mlir.undef" && constantOf(value) !== undefined);
}

const simplifySelect: Rule = (op, builder) => {
  const [condition, ifTrue, ifFalse] = op.operands;
  const known = constantInteger(condition);
  if (known !== undefined) return known === 0n ? ifFalse : ifTrue;
  if (ifTrue === ifFalse || mayStandFor(ifTrue, ifFalse)) return ifTrue;
  if (mayStandFor(ifFalse, ifTrue)) return ifFalse;
  if (condition.type === op.result.type) {
    const always = (value: Value, truth: bigint): boolean => constantInteger(value) === truth;
    if ((ifTrue === condition || always(ifTrue, -1n)) && (ifFalse === condition || always(ifFalse, 0n)))
      return condition;
    if (always(ifTrue, 0n) && always(ifFalse, -1n)) return builder.not(condition);
  }
  const opposite = negated(condition);
  const settled = [ifTrue, ifFalse].map((arm, side) => {
    const inner = definedBy(arm, "arith.select")?.operands;
    return inner?.[0] === condition ? inner[side + 1] : arm;
  });
  if (!opposite && settled[0] === ifTrue && settled[1] === ifFalse) return undefined;
  op.setOperands(opposite ? [opposite, ifFalse, ifTrue] : [condition, ...settled]);
  return CHANGED;
};

/** `tested predicate bound ? ifTrue : ifFalse` */
interface Choice {
  readonly predicate: IntegerPredicate;
  readonly tested: Value;
  readonly bound: Value;
  readonly ifTrue: Value;
  readonly ifFalse: Value;
}

/** The four ways to read a select on an ordering. */
function readings([condition, ifTrue, ifFalse]: readonly Value[]): Choice[] {
  const comparison = definedBy(condition, "arith.cmpi");
  if (!comparison || comparison.operands[0].type !== ifTrue.type) return [];
  const [lhs, rhs] = comparison.operands;
  const predicate = integerPredicate(comparison);
  if (!isOrdering(predicate)) return [];
  return [
    { predicate, tested: lhs, bound: rhs, ifTrue, ifFalse },
    { predicate: swappedPredicates[predicate], tested: rhs, bound: lhs, ifTrue, ifFalse },
  ].flatMap((choice) => [
    choice,
    { ...choice, predicate: inversePredicates[choice.predicate], ifTrue: ifFalse, ifFalse: ifTrue },
  ]);
}

function extremeName(predicate: IntegerPredicate): OpName {
  return `arith.${isLess(predicate) ? "min" : "max"}${isSigned(predicate) ? "si" : "ui"}`;
}

/** Whether the test changes its answer at `limit`: `x < 256` does at 255 and at 256. */
function turnsAt({ predicate, bound }: Choice, limit: Value | bigint): boolean {
  if (limit === bound) return true;
  const [written, wanted] = [readAs(predicate, bound), typeof limit === "bigint" ? limit : readAs(predicate, limit)];
  const neighbour = isLess(predicate) === isStrict(predicate) ? -1n : 1n;
  return written !== undefined && (wanted === written || wanted === written + neighbour);
}

/** Whether `ifTrue` is the tested value, already clamped from the other side at a constant that is not beyond the limit. */
function isHalfClamped({ predicate, tested, ifTrue, ifFalse }: Choice): boolean {
  const clamp = definedBy(ifTrue, extremeName(swappedPredicates[predicate]));
  const [inner, limit] = [clamp && readAs(predicate, clamp.operands[1]), readAs(predicate, ifFalse)];
  if (clamp?.operands[0] !== tested || inner === undefined || limit === undefined) return false;
  return isLess(predicate) ? inner <= limit : inner >= limit;
}

function isAbsoluteValue(choice: Choice): boolean {
  const { predicate, tested, ifTrue, ifFalse } = choice;
  const negation = definedBy(ifTrue, "arith.subi")?.operands;
  const negates = negation?.[1] === tested && constantInteger(negation[0]) === 0n;
  return negates && ifFalse === tested && isSigned(predicate) && isLess(predicate) && turnsAt(choice, 0n);
}

const integerExtreme: Rule = (op, builder) => {
  for (const choice of readings(op.operands)) {
    const { predicate, tested, ifTrue, ifFalse } = choice;
    if ((ifTrue === tested || isHalfClamped(choice)) && turnsAt(choice, ifFalse)) {
      return builder.apply(extremeName(predicate), [ifTrue, ifFalse]);
    }
    if (isAbsoluteValue(choice)) return builder.apply("math.absi", [tested]);
  }
  return undefined;
};

/** Only where neither NaN nor the sign of zero can tell the two apart. */
const floatExtreme: Rule = (op, builder) => {
  const [condition, ifTrue, ifFalse] = op.operands;
  const comparison = definedBy(condition, "arith.cmpf");
  if (!comparison || !hasFastMathFlag(op, "nsz") || !hasFastMathFlag(comparison, "nnan")) return undefined;
  const [lhs, rhs] = comparison.operands;
  const predicate = floatPredicate(comparison);
  const picksOperands = (lhs === ifTrue && rhs === ifFalse) || (lhs === ifFalse && rhs === ifTrue);
  if (!picksOperands || !/^[ou][lg][te]$/.test(predicate)) return undefined;
  const name = isLess(predicate) === (lhs === ifTrue) ? "arith.minnumf" : "arith.maxnumf";
  return builder.apply(name, [lhs, rhs], { fastmath: enumAttr("arith.fastmath", ["nnan", "nsz"]) });
};

export const selectRules: RuleTable = [
  [["arith.cmpi"], simplifyComparison],
  [["arith.xori"], invertComparison],
  [["arith.select"], simplifySelect],
  [["arith.select"], integerExtreme],
  [["arith.select"], floatExtreme],
];
