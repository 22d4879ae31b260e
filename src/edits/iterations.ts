/** Copies of a counted loop, or of its body, for some of its iterations. Iterations are numbered from 0, in i64. */

import { constantInteger, forParts } from "../dialects/accessors.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import {
  copyLoopAttributes,
  loopVersion,
  multiplyIterationsPerTrip,
  setFirstIteration,
  setLoopVersion,
} from "../dialects/loop-attributes.js";
import { Mapping } from "../ir/clone.js";
import { limits } from "../ir/limits.js";
import type { Operation, Value } from "../ir/operation.js";
import { expandTripCount } from "./expand.js";

/** Why `copies` copies of the body cannot be made, if they cannot. */
export function copyingFault(loop: Operation, copies: number): string | undefined {
  if (loop.name !== "scf.for") return "its trip count cannot be computed before it starts";
  const { most, of } = limits.unrollGrowth;
  return copies * loop.nested().length > most
    ? `it would be over the limit of ${most.toLocaleString("en")} ${of}`
    : undefined;
}

/** The loop's counter at iteration `base + offset`. */
export function counterAt(builder: CoreBuilder, loop: Operation, base: Value | undefined, offset: number): Value {
  const { lower, step } = forParts(loop);
  const shift = builder.constant(offset, lower.type);
  const iteration = base ? builder.add(builder.resize(base, lower.type, "signed"), shift) : shift;
  return builder.add(lower, constantInteger(step) === 1n ? iteration : builder.mul(iteration, step));
}

/** Copies the body for iterations `base` to `base + count - 1`, one after the other. */
export function cloneIterations(
  builder: CoreBuilder,
  loop: Operation,
  base: Value | undefined,
  count: number,
  starts: readonly Value[],
): readonly Value[] {
  let carried = starts;
  for (let offset = 0; offset < count; offset++) {
    const mapping = new Mapping().setAll(loop.body.args, [counterAt(builder, loop, base, offset), ...carried]);
    carried = builder.cloneBody(loop.body, mapping);
  }
  return carried;
}

export interface Stretch {
  readonly from: Value;
  readonly end: Value;
  /** The carried values at iteration `from`. */
  readonly starts: readonly Value[];
}

/** A copy of the loop that runs a stretch which ends with its last iteration. */
export function emitRemainder(builder: CoreBuilder, loop: Operation, { from, end, starts }: Stretch): Operation {
  const { lower, upper, step } = forParts(loop);
  const moved = builder.add(lower, builder.mul(builder.resize(from, lower.type, "signed"), step));
  // One step past the last iteration may not fit the counter's type.
  const resume = constantInteger(step) === 1n ? moved : builder.select(builder.cmpi("eq", from, end), upper, moved);
  const remainder = builder.clone(loop);
  remainder.setOperands([resume, upper, step, ...starts]);
  return remainder;
}

export interface Unrolled {
  readonly main: Operation;
  readonly remainder: Operation;
}

type Trip = (builder: CoreBuilder, first: Value, carried: readonly Value[]) => readonly Value[];

/** Replaces the loop with one whose trips take `count` iterations each, and a copy for the iterations that are left. */
export function takeSeveralAtOnce(loop: Operation, count: number, trip: Trip): Unrolled {
  const builder = CoreBuilder.before(loop);
  const trips = expandTripCount(builder, loop);
  const end = builder.sub(trips, builder.apply("arith.remui", [trips, count]));
  const { inits } = forParts(loop);
  const main = builder.forLoop(0, end, count, inits, (inner, [first, ...carried]) => trip(inner, first, carried));
  copyLoopAttributes(loop, main);
  multiplyIterationsPerTrip(main, count);
  const remainder = emitRemainder(builder, loop, { from: end, end: trips, starts: main.results });
  const version = loopVersion(loop) ?? "remainder";
  setLoopVersion(remainder, version === "vector" ? "epilogue" : version);
  loop.replaceWith(remainder.results);
  return { main, remainder };
}

export function unrollBy(loop: Operation, count: number): Unrolled {
  return takeSeveralAtOnce(loop, count, (builder, first, carried) =>
    cloneIterations(builder, loop, first, count, carried),
  );
}

/** A number of iterations at the start, and one at the end. */
export interface Ends {
  readonly head: number;
  readonly tail: number;
}

/** Something that a loop does only in these iterations. `remove` changes it, which is right once it runs none of them. */
export type EndEffect = Ends & { remove(): void };

/** Replaces a loop of step 1 with one for its first iterations, one for its last, and `middle` for those in between. */
export function peel(loop: Operation, { head, tail }: Ends, middle: (builder: CoreBuilder) => Operation): void {
  const builder = CoreBuilder.before(loop);
  const { lower, upper, step, inits } = forParts(loop);
  const trips = expandTripCount(builder, loop);
  const atMost = (count: number, available: Value): Value => builder.apply("arith.minui", [available, count]);
  const first = atMost(head, trips);
  const end = builder.sub(trips, atMost(tail, builder.sub(trips, first)));
  const [from, to] = [first, end].map((iteration) => counterAt(builder, loop, iteration, 0));

  let carried = inits;
  const run = (part: Operation, start: Value, stop: Value): Operation => {
    part.setOperands([start, stop, step, ...carried]);
    carried = part.results;
    return part;
  };
  if (head > 0) setLoopVersion(run(builder.clone(loop), lower, from), "remainder");
  const between = run(middle(builder), head > 0 ? from : lower, tail > 0 ? to : upper);
  if (head > 0) setFirstIteration(between, head);
  if (tail > 0) setLoopVersion(run(builder.clone(loop), to, upper), "remainder");
  loop.replaceWith(carried);
}
