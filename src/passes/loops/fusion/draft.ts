/**
 * Whether neighbours may take turns, a block of iterations at a time, and how far each must lag behind.
 *
 * A draft has copies of them in one loop of one trip, so that the analysis of nests sees them together. In blocks, an
 * iteration of a later loop may run before any iteration of an earlier one that is further on. The two must not meet.
 *
 *   for i { b[i] = a[i - 1] + a[i + 1] }; for i { a[i] = b[i] }      `a[i]` is read one iteration further on: a lag of 1
 */

import { mustAlias } from "../../../analysis/alias.js";
import { mayMeet } from "../../../analysis/directions.js";
import { loopsWithin } from "../../../analysis/loops.js";
import { analyzeNest, type NestAnalysis } from "../../../analysis/nest.js";
import { evolutionOf } from "../../../analysis/scalar-evolution.js";
import { forParts } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { closeInductions, liveResults } from "../../../edits/close-inductions.js";
import { Mapping } from "../../../ir/clone.js";
import { range } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i64 } from "../../../ir/types.js";
import { speculateOutOf } from "../../scalar/safety.js";
import type { Neighbour } from "./neighbours.js";

/** The copy of a neighbour in a draft. */
export type Member = Pick<Neighbour, "statements" | "loop" | "axis"> & { readonly source: Neighbour };

export interface Draft {
  readonly wrapper: Operation;
  readonly members: readonly Member[];
}

export interface Schedule {
  /** It asks for a check only of the pairs whose order changes. */
  readonly analysis: NestAnalysis;
  /** For each member, by how many iterations it is behind the first. */
  readonly lags: readonly number[];
}

const MAX_LAG = 4;

/** The arithmetic that guards held goes in front of the wrapper, since bounds and addresses must be invariant in it. */
export function emitDraft(builder: CoreBuilder, neighbours: readonly Neighbour[]): Draft {
  const wrapper = builder.forLoop(builder.constant(0, i64), 1, 1, [], () => []);
  const inside = CoreBuilder.before(wrapper.body.terminator);
  const members = neighbours.map((source) => {
    const mapping = new Mapping();
    const copies = source.statements.map((op) => inside.clone(op, mapping));
    speculateOutOf(wrapper, copies);
    const loop = copies[source.statements.indexOf(source.loop)];
    const axis = source.axis === source.loop ? loop : loopsWithin(loop)[0];
    return { source, loop, axis, statements: copies.filter((op) => wrapper.contains(op)) };
  });
  return { wrapper, members };
}

const holds = ({ statements }: Member, op: Operation): boolean => statements.some((each) => each.contains(op));

/** The load and the store by which a value that the axis carries waits in memory, so that each block goes on from the last. */
function cellOf(result: Value, axis: Operation): Operation[] | undefined {
  const init = forParts(axis).inits[result.index];
  const [load, store] = [init.op, result.users().at(0)];
  if (load?.name !== "llvm.load" || store?.name !== "llvm.store" || !init.hasOneUse || !result.hasOneUse)
    return undefined;
  const isPair = store.operands[0] === result && [load, store].every(({ block }) => block === axis.block);
  return isPair && mustAlias(load, store) ? [load, store] : undefined;
}

/** Whether running all of the member once for each block of its axis does what running it once does. */
function canBeCut(member: Member, { nest, accesses, dependences }: NestAnalysis): boolean {
  const { source, loop, axis } = member;
  if (axis.operands.slice(0, 2).some((bound) => nest.defines(bound))) return false;
  if (source.op === source.axis) return true;
  if (axis !== loop && (liveResults(loop).length > 0 || source.loop.results.some(({ isUsed }) => isUsed))) return false;

  const cells = liveResults(axis).map((result) => cellOf(result, axis));
  const isRepeated = (op: Operation): boolean => holds(member, op) && !axis.contains(op);
  const cellWith = (op: Operation): Operation[] | undefined => cells.find((cell) => cell?.includes(op));
  if (cells.includes(undefined) || accesses.some(({ op, writes }) => writes && isRepeated(op) && !cellWith(op)))
    return false;
  return dependences.every(({ first, second, vectors }) => {
    const ends = [first.op, second.op];
    if (!ends.every((op) => holds(member, op))) return true;
    if (ends.some(isRepeated) && !cellWith(first.op)?.includes(second.op)) return false;
    // The blocks lie outside the outer loop, whose iterations must then be independent.
    return axis === loop || vectors.every(([, outer]) => outer === "=");
  });
}

/** The least lag of `later` behind `earlier` that turns no dependence round, or Infinity. */
function lagBetween(earlier: Member, later: Member, { nest, dependences, rowPremises }: NestAnalysis): number {
  const pairs = dependences.filter(({ first, second }) => holds(earlier, first.op) && holds(later, second.op));
  if (!pairs.every(({ first, second }) => earlier.axis.contains(first.op) && later.axis.contains(second.op)))
    return Infinity;
  const isEnough = (by: number): boolean => {
    const lead = { first: earlier.axis, second: later.axis, by };
    return !pairs.some(({ first, second }) => mayMeet(first, second, ["="], evolutionOf(nest), rowPremises, lead));
  };
  return range(MAX_LAG + 1).find(isEnough) ?? Infinity;
}

/** Closes the inductions of the draft's loops. Undefined if they may not take turns. */
export function scheduleOf({ wrapper, members }: Draft): Schedule | undefined {
  for (const loop of members.flatMap(({ loop, axis }) => [...new Set([loop, axis])])) closeInductions(loop);
  const whole = analyzeNest(wrapper);
  if (!whole || !members.every((member) => canBeCut(member, whole))) return undefined;

  const lags: number[] = [];
  for (const later of members)
    lags.push(Math.max(0, ...lags.map((lag, at) => lag + lagBetween(members[at], later, whole))));
  const keepsOrder = (ends: readonly Operation[]): boolean =>
    members.some(({ loop, axis }) => axis === loop && ends.every((op) => axis.contains(op)));
  const unproved = whole.unproved.filter((pair) => !keepsOrder(pair.map(({ access }) => access.op)));
  return lags.includes(Infinity) ? undefined : { analysis: { ...whole, unproved }, lags };
}
