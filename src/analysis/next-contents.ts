/**
 * What a load will read in the next iteration, where this iteration already has that value.
 *
 * The load's address is translated across the back edge: each argument of the body becomes what the iteration yields
 * for it. An access of this iteration at that address has the value, unless something writes there in between.
 *
 *   x = c[i - 1]; c[i] = y                        next, the address is c + i, and the store has y
 *   x = a[k]; y = a[i]; k = y > x ? i : k         next, it is a + i or a + k, and the loads have y and x
 */

import { constantInteger, forParts } from "../dialects/accessors.js";
import { typesAreApart } from "../dialects/llvm/alias-tags.js";
import { mayInterrupt } from "../ir/effects.js";
import type { Operation, Value } from "../ir/operation.js";
import { laneWidth } from "../ir/types.js";
import { mayClobber, mayOverwrite, memoryAccess } from "./alias.js";
import { isSameObject } from "./objects.js";
import { definedBy } from "./patterns.js";
import { type Atom, Polynomial } from "./polynomial.js";
import { type Address, evolutionOf, type ScalarEvolution } from "./scalar-evolution.js";

export interface NextContents {
  /** If the address depends on a choice: its condition. */
  readonly condition?: Value;
  /** The access that has the value; with a condition, one for each outcome, true first. */
  readonly sources: readonly Operation[];
}

/** Without a loop, scalar evolution takes each argument as it is, and assumes nothing. */
function translate(
  address: Address,
  loop: Operation,
  evolution: ScalarEvolution,
  nextOf: (argument: Value) => Value,
): Address | undefined {
  const { inductionVariable, lower, step, isUnsigned } = forParts(loop);
  const isArgument = (value: Value): boolean => value.owner === loop.body;
  const next = (atom: Atom): Polynomial | undefined => {
    if (atom.kind !== "value" || !loop.defines(atom.value)) return Polynomial.atom(atom);
    const { value, extension } = atom;
    if (value !== inductionVariable)
      return isArgument(value) ? evolution.extended(nextOf(value), extension).value : undefined;
    const own = isUnsigned ? "unsigned" : "signed";
    const cannotWrap =
      extension === own || laneWidth(value.type) >= 64 || (!isUnsigned && (constantInteger(lower) ?? -1n) >= 0n);
    return cannotWrap ? Polynomial.atom(atom).plus(evolution.extended(step, own).value) : undefined;
  };
  if (!address.value.atoms.every(next) || (loop.defines(address.base) && !isArgument(address.base))) return undefined;
  const moved = evolution.address(isArgument(address.base) ? nextOf(address.base) : address.base);
  return { ...moved, value: moved.value.plus(address.value.mapAtoms(next)) };
}

/** `load` stands directly in the body of an `scf.for`. */
export function nextContents(load: Operation, loop: Operation): NextContents | undefined {
  const evolution = evolutionOf(undefined);
  const { yields, iterArgs } = forParts(loop);
  const address = evolution.address(load.operands[0]);
  const ops = loop.body.ops();
  const survives = (source: Operation): boolean =>
    ops.slice(ops.indexOf(source) + 1).every((op) => typesAreApart(op, load) || !mayOverwrite(op, source));
  const sourceAt = (next: Address | undefined): Operation | undefined => {
    const source = ops.findLast((op) => {
      const access = memoryAccess(op);
      const place =
        next && access?.size && access.type === load.result.type ? evolution.address(access.address) : undefined;
      return next && place && isSameObject(place.base, next.base) && place.value.minus(next.value).constant === 0n;
    });
    return source && survives(source) ? source : undefined;
  };

  const mentioned = [address.base, ...address.value.atoms.flatMap((atom) => (atom.kind === "value" ? atom.value : []))];
  const choices = iterArgs.map((argument, position) =>
    mentioned.includes(argument) ? definedBy(yields[position], "arith.select") : undefined,
  );
  const condition = choices.find((choice) => choice && loop.contains(choice))?.operands[0];
  const sources = (condition ? [1, 2] : [0]).map((arm) => {
    const nextOf = ({ index }: Value): Value => {
      const choice = choices[index - 1];
      return choice && choice.operands[0] === condition ? choice.operands[arm] : yields[index - 1];
    };
    return sourceAt(translate(address, loop, evolution, nextOf));
  });
  // The first load moves in front of the loop, so nothing before it may end the program.
  const isInTheWay = (op: Operation): boolean => mayClobber(op, load) || mayInterrupt(op);
  const isKnown = sources.every((source) => source !== undefined) && !ops.slice(0, ops.indexOf(load)).some(isInTheWay);
  return isKnown && memoryAccess(load)?.size ? { condition, sources } : undefined;
}
