/** `scf.for` and `scf.while`. A loop of the source stays a loop if it runs at all, so that it can get its verdict. */
import { constantTripCount } from "../../analysis/inductions.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { sourceLoopId } from "../../dialects/loop-attributes.js";
import type { Value } from "../../ir/operation.js";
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

const invariantCarriedValues: Rule = (op) => {
  const { inits, iterArgs, yields } = forParts(op);
  return replaceAll(
    inits.flatMap((init, index) => {
      const isInvariant = yields[index] === init || yields[index] === iterArgs[index];
      return isInvariant ? [[iterArgs[index], init] as const, [op.results[index], init] as const] : [];
    }),
  );
};

const neverRepeats: Rule = (op) => {
  const isOver = constantInteger(op.body.terminator.operands[0]) === 0n;
  if (!isOver || (sourceLoopId(op) !== undefined && op.body.first !== op.body.last)) return undefined;
  replaceAll(op.body.args.map((argument) => [argument, op.operands[argument.index]]));
  return hoistBody(op.body, op).slice(1);
};

const invariantWhileValues: Rule = (op) => {
  const after = op.regions[1].entry;
  const forwarded = op.body.terminator.operands.slice(1);
  const pairs: [Value, Value][] = [];
  for (const argument of op.body.args) {
    const init = op.operands[argument.index];
    const yielded = after.terminator.operands[argument.index];
    const next = yielded.owner === after ? forwarded[yielded.index] : yielded;
    if (next === init || next === argument) pairs.push([argument, init]);
  }
  forwarded.forEach((value, index) => {
    const first = forwarded.indexOf(value);
    if (value.block !== op.body) pairs.push([after.args[index], value], [op.results[index], value]);
    else if (first < index) pairs.push([after.args[index], after.args[first]], [op.results[index], op.results[first]]);
  });
  return replaceAll(pairs);
};

export const loopRules: RuleTable = [
  [["scf.for"], zeroTrips],
  [["scf.for"], invariantCarriedValues],
  [["scf.while"], neverRepeats],
  [["scf.while"], invariantWhileValues],
];
