/** `scf.for` and `scf.while`. A loop of the source stays a loop if it runs at all, so that it can get its verdict. */

import { constantTripCount } from "../../analysis/inductions.js";
import { definedBy } from "../../analysis/patterns.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { appendCarried, CoreBuilder } from "../../dialects/core-builder.js";
import { sourceLoopId } from "../../dialects/loop-attributes.js";
import { inlineBlock } from "../../edits/blocks.js";
import { required } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { rangeOfBits } from "../../ir/ranges.js";
import { i1, laneWidth } from "../../ir/types.js";
import { CHANGED, type Rule, type RuleTable } from "./rules.js";

function replaceAll(pairs: readonly (readonly [Value, Value])[]): typeof CHANGED | undefined {
  const used = pairs.filter(([value]) => value.isUsed);
  for (const [value, replacement] of used) value.replaceUses(replacement);
  return used.length > 0 ? CHANGED : undefined;
}

const zeroTrips: Rule = (op) => {
  const { lower, upper, inits } = forParts(op);
  return lower === upper || constantTripCount(op) === 0n ? inits : undefined;
};

/** For each carried value, the first one that starts and goes on just as it does. */
function firstTwins(inits: readonly Value[], nexts: readonly Value[]): number[] {
  const firsts = new Map<string, number>();
  return inits.map((init, index) => {
    const key = `${init.id} ${nexts[index].id}`;
    return getOrAdd(firsts, key, () => index);
  });
}

const redundantCarriedValues: Rule = (op) => {
  const { inits, iterArgs, yields } = forParts(op);
  const pairs: [Value, Value][] = [];
  firstTwins(inits, yields).forEach((twin, index) => {
    const [init, argument, result] = [inits[index], iterArgs[index], op.results[index]];
    if (yields[index] === init || yields[index] === argument) pairs.push([argument, init], [result, init]);
    else if (twin < index) pairs.push([argument, iterArgs[twin]], [result, op.results[twin]]);
  });
  return replaceAll(pairs);
};

/** Whether the value is what the extension would make of some value of its narrow type. */
function isExtendedLike(value: Value, { name, operands: [{ type }] }: Operation): boolean {
  const constant = constantInteger(value);
  const { low: lowest, high: highest } = rangeOfBits(laneWidth(type), name === "arith.extsi" ? "signed" : "unsigned");
  if (constant !== undefined) return constant >= lowest && constant <= highest;
  return definedBy(value, name)?.operands[0].type === type;
}

/**
 * C keeps a flag in a byte or an `int`, and the last few samples in `int`s. Carried as a boolean, the flag is a plain
 * reduction, and the samples fill narrow lanes.
 */
const carriedExtension: Rule = (op, builder) => {
  const { inits, iterArgs, yields } = forParts(op);
  const isWorthNarrowing = (argument: Value, narrow: Value): boolean =>
    narrow.type === i1
      ? argument.users().every(({ name }) => name === "arith.trunci" || name === "arith.cmpi")
      : !narrow.op || narrow.op.name === "llvm.load";
  const index = iterArgs.findIndex((argument, at) => {
    const extension = argument.type.kind === "integer" && definedBy(yields[at], "arith.extui", "arith.extsi");
    if (!extension || !argument.isUsed) return false;
    return isExtendedLike(inits[at], extension) && isWorthNarrowing(argument, extension.operands[0]);
  });
  const extension = index < 0 ? undefined : yields[index].op;
  if (!extension) return undefined;

  const { body } = op;
  const [next] = extension.operands;
  const { type, name } = iterArgs[index];
  const argument = appendCarried(op, builder.resize(inits[index], next.type, "unsigned"), () => next);
  const result = op.results[argument.index - 1];
  argument.name = name;
  const extendBefore = (user: Operation | undefined, narrow: Value): Value =>
    CoreBuilder.before(required(user, "op after a carried value")).cast(extension.name, narrow, type);
  iterArgs[index].replaceUses(extendBefore(body.first, argument));
  op.results[index].replaceUses(extendBefore(op.next, result));
  return CHANGED;
};

const neverRepeats: Rule = (op, builder) => {
  const isOver = constantInteger(op.body.terminator.operands[0]) === 0n;
  if (!isOver || (sourceLoopId(op) !== undefined && op.body.first !== op.body.last)) return undefined;
  return inlineBlock(builder, op.body, op.operands).slice(1);
};

const redundantWhileValues: Rule = (op) => {
  const after = op.regions[1].entry;
  const forwarded = op.body.terminator.operands.slice(1);
  const pairs: [Value, Value][] = [];
  const nexts = after.terminator.operands.map((value) => (value.owner === after ? forwarded[value.index] : value));
  firstTwins(op.operands, nexts).forEach((twin, index) => {
    const [init, argument] = [op.operands[index], op.body.args[index]];
    if (nexts[index] === init || nexts[index] === argument) pairs.push([argument, init]);
    else if (twin < index) pairs.push([argument, op.body.args[twin]]);
  });
  forwarded.forEach((value, index) => {
    const first = forwarded.indexOf(value);
    if (value.block !== op.body) pairs.push([after.args[index], value], [op.results[index], value]);
    else if (first < index) pairs.push([after.args[index], after.args[first]], [op.results[index], op.results[first]]);
  });
  return replaceAll(pairs);
};

export const loopRules: RuleTable = [
  [["scf.for"], zeroTrips],
  [["scf.for"], redundantCarriedValues],
  [["scf.for"], carriedExtension],
  [["scf.while"], neverRepeats],
  [["scf.while"], redundantWhileValues],
];
