/**
 * Undoes what an optimizer or a library author has done to the values that a loop carries.
 *
 *   for (...; i = j, j += 4) use(i)                       =>   use(j - 4)
 *   for (...) { x = *best; ... }, with m == *best         =>   x = m
 *   if (c) m = min(a, m) else m = min(b, m)               =>   m = min(c ? a : b, m)
 *
 * All three are in `std::minmax_element` as LLVM leaves it.
 */

import { mayClobber, memoryAccess } from "../../analysis/alias.js";
import { isInnermostFor } from "../../analysis/loops.js";
import { choiceOf, constantOffset, definedBy, swappedPredicates } from "../../analysis/patterns.js";
import { constantInteger, dropPoisonFlags, forParts, integerPredicate } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { changesAnything } from "../../ir/effects.js";
import { getOrAdd, sameItems } from "../../ir/lists.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { defineLoopPass } from "../pass.js";
import { haveSameMeaning } from "../scalar/expression-key.js";
import { isSpeculatable } from "../scalar/safety.js";

/** The value without the constants that were added to it, and their sum. */
function withoutOffset(value: Value): { base?: Value; offset: bigint } {
  const { op } = value;
  const constant = constantInteger(value);
  if (constant !== undefined) return { offset: constant };
  const added =
    op?.name === "llvm.getelementptr"
      ? constantOffset(op, dataLayoutOf(op))
      : op?.name === "arith.addi"
        ? constantInteger(op.operands[1])
        : undefined;
  if (!op || added === undefined) return { base: value, offset: 0n };
  const { base, offset } = withoutOffset(op.operands[0]);
  return { base, offset: offset + BigInt(added) };
}

/** What each iteration of an `scf.for` adds to one of its arguments, if that is a constant. */
export function constantStep(argument: Value, loop: Operation): bigint | undefined {
  const { step, yields } = forParts(loop);
  if (argument.type.kind === "vector") return undefined;
  if (argument.index === 0) return constantInteger(step);
  const { base, offset } = withoutOffset(yields[argument.index - 1]);
  return base === argument ? offset : undefined;
}

function replaceFollowers(loop: Operation): boolean {
  const { lower, inits, iterArgs, yields } = forParts(loop);
  const followers = iterArgs.filter((follower, position) => {
    const leader = yields[position];
    const step =
      follower.isUsed && leader.owner === loop.body && leader !== follower ? constantStep(leader, loop) : undefined;
    if (step === undefined) return false;
    const [start, ahead] = [inits[position], [lower, ...inits][leader.index]].map(withoutOffset);
    if (start.base !== ahead.base || ahead.offset - start.offset !== step) return false;
    const builder = CoreBuilder.before(required(loop.body.first, "body"));
    follower.replaceUses(
      follower.type.kind === "pointer" ? builder.offsetBytes(leader, Number(-step)) : builder.add(leader, -step),
    );
    return true;
  });
  return followers.length > 0;
}

/** Whether memory is the same from the load to the end of the loop. */
function staysUnwritten(load: Operation, loop: Operation): boolean {
  if (loop.contains(load)) return true;
  for (let op: Operation | undefined = load.next; op; op = op.next) {
    if (mayClobber(op, load)) return false;
    if (op.contains(loop)) return true;
  }
  return false;
}

const EXTREMES: ByOp<readonly string[]> = {
  "arith.minsi": ["slt", "sle"],
  "arith.maxsi": ["sgt", "sge"],
  "arith.minui": ["ult", "ule"],
  "arith.maxui": ["ugt", "uge"],
};

/** The options of `value` in the order in which `condition` picks them. A minimum is a choice too. */
function optionsUnder(condition: Value, value: Value): readonly Value[] | undefined {
  const [own, ...options] = choiceOf(value) ?? [];
  if (own === condition) return options;
  const test = definedBy(condition, "arith.cmpi");
  const picksFirst = value.op && EXTREMES[value.op.name];
  const comparesBoth =
    test &&
    [test.operands, test.operands.toReversed()].some((operands) => sameItems(operands, value.op?.operands ?? []));
  if (!test || !picksFirst || !comparesBoth) return undefined;
  if (picksFirst.includes(integerPredicate(test))) return test.operands;
  return picksFirst.includes(swappedPredicates[integerPredicate(test)]) ? test.operands.toReversed() : undefined;
}

/** By induction: whether the carried `element` is what the carried `pointer` points to, in a loop that writes nothing. */
function mirrors(element: Value, pointer: Value, loop: Operation): boolean {
  const { inits, yields } = forParts(loop);
  const holds = (value: Value, address: Value): boolean => {
    if (value === element && address === pointer) return true;
    const load = definedBy(value, "llvm.load");
    if (load?.operands[0] === address) return memoryAccess(load) !== undefined && staysUnwritten(load, loop);
    const [condition, ...addresses] = choiceOf(address) ?? [];
    const values = condition && optionsUnder(condition, value);
    return values?.every((option, at) => holds(option, addresses[at])) ?? false;
  };
  return [inits, yields].every((values) => holds(values[element.index - 1], values[pointer.index - 1]));
}

function replaceReloads(loop: Operation): boolean {
  const { iterArgs } = forParts(loop);
  const loads = iterArgs
    .flatMap((argument) => argument.users())
    .filter((op) => op.name === "llvm.load" && memoryAccess(op));
  if (loads.length === 0 || changesAnything(loop)) return false;
  const known = loads.flatMap((load) => {
    const element = iterArgs.find(
      (argument) => argument.type === load.result.type && mirrors(argument, load.operands[0], loop),
    );
    return element ? [{ load, element }] : [];
  });
  for (const { load, element } of known) load.replaceWith([element]);
  return known.length > 0;
}

/** Where both arms do the same to a carried value, with other operands. */
function mergeArms(branch: Operation, loop: Operation): boolean {
  const [first, second] = branch.blocks.map((arm) => arm.ops().slice(0, -1));
  const isState = (value: Value): boolean => value.owner === loop.body && constantStep(value, loop) === undefined;
  const placeIn = (arm: readonly Operation[], value: Value): number =>
    arm.findIndex(({ results }) => results[0] === value);
  const correspond = (a: Value, b: Value): boolean =>
    branch.defines(a) || branch.defines(b)
      ? placeIn(first, a) === placeIn(second, b)
      : a === b || !(isState(a) || isState(b));
  const pairsUp = (op: Operation, other: Operation): boolean =>
    op.operands.every((operand, at) => correspond(operand, other.operands[at]));
  if (!second || first.length !== second.length || !first.some((op) => op.name === "arith.select")) return false;
  const [ends, otherEnds] = branch.blocks.map((arm) => arm.terminator);
  const isPlain = (op: Operation): boolean => op.has("lanewise") && isSpeculatable(op) && op.results.length === 1;
  const readsCarried = first.some((op) => op.operands.some(isState));
  if (
    !readsCarried ||
    !pairsUp(ends, otherEnds) ||
    !first.every((op, at) => isPlain(op) && haveSameMeaning(op, second[at]) && pairsUp(op, second[at]))
  )
    return false;

  const builder = CoreBuilder.before(branch);
  const mapping = new Mapping();
  const chosen = new Map<string, Value>();
  const merged = (op: Operation, other: Operation): Value[] =>
    op.operands.map((operand, at) => {
      const alternative = other.operands[at];
      if (branch.defines(operand) || operand === alternative) return mapping.get(operand);
      return getOrAdd(chosen, `${operand.id} ${alternative.id}`, () =>
        builder.select(branch.operands[0], operand, alternative),
      );
    });
  for (const [at, op] of first.entries()) {
    const result = builder.value(op.name, merged(op, second[at]), op.result.type, op.attributes);
    if (result.op) dropPoisonFlags(result.op);
    mapping.set(op.result, result);
  }
  branch.replaceWith(merged(ends, otherEnds));
  return true;
}

export const simplifyCarried = defineLoopPass(
  "simplify-carried",
  "Removes carried values that only repeat others.",
  (loop) => {
    if (!isInnermostFor(loop) || loopVersion(loop) || loop.results.length === 0) return false;
    const changes = [replaceFollowers(loop), replaceReloads(loop)];
    const branches = loop.body.ops().filter(({ name }) => name === "scf.if");
    return [...changes, ...branches.map((branch) => mergeArms(branch, loop))].includes(true);
  },
);
