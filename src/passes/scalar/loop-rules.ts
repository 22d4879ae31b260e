/** `scf.for` and `scf.while`. A loop of the source stays a loop if it runs at all, so that it can get its verdict. */
import { constantTripCount } from "../../analysis/inductions.js";
import { definedBy } from "../../analysis/patterns.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { sourceLoopId } from "../../dialects/loop-attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import { hoistBody } from "./branch-rules.js";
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
    firsts.set(key, firsts.get(key) ?? index);
    return firsts.get(key) as number;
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

const extendedBoolean = (value: Value): Value | undefined =>
  definedBy(value, "arith.extui")?.operands.find((operand) => operand.type === i1);

/** C keeps a flag in a byte or an `int`. Carried as a boolean, it is a plain reduction. */
const carriedBoolean: Rule = (op, builder) => {
  const { inits, iterArgs, yields } = forParts(op);
  const isFlag = (init: Value): boolean =>
    extendedBoolean(init) !== undefined || constantInteger(init) === 0n || constantInteger(init) === 1n;
  const isOnlyTested = (argument: Value): boolean =>
    argument.isUsed && argument.users().every(({ name }) => name === "arith.trunci" || name === "arith.cmpi");
  const index = iterArgs.findIndex(
    (argument, at) => extendedBoolean(yields[at]) && isFlag(inits[at]) && isOnlyTested(argument),
  );
  const next = index < 0 ? undefined : extendedBoolean(yields[index]);
  if (!next) return undefined;

  const { body } = op;
  const { type, name } = iterArgs[index];
  const [argument, result] = [body.addArgument(i1), op.addResult(i1)];
  argument.name = name;
  op.setOperands([...op.operands, builder.resize(inits[index], i1, "unsigned")]);
  body.terminator.setOperands([...yields, next]);
  const extendBefore = (user: Operation | undefined, flag: Value): Value =>
    CoreBuilder.before(required(user, "op after a flag")).resize(flag, type, "unsigned");
  iterArgs[index].replaceUses(extendBefore(body.first, argument));
  op.results[index].replaceUses(extendBefore(op.next, result));
  return CHANGED;
};

const neverRepeats: Rule = (op) => {
  const isOver = constantInteger(op.body.terminator.operands[0]) === 0n;
  if (!isOver || (sourceLoopId(op) !== undefined && op.body.first !== op.body.last)) return undefined;
  replaceAll(op.body.args.map((argument) => [argument, op.operands[argument.index]]));
  return hoistBody(op.body, op).slice(1);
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
  [["scf.for"], carriedBoolean],
  [["scf.while"], neverRepeats],
  [["scf.while"], redundantWhileValues],
];
