/** What the transforms that copy iterations share. */
import type { LoopAccess } from "../../analysis/accesses.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { appendCarried, CoreBuilder } from "../../dialects/core-builder.js";
import {
  copyLoopAttributes,
  loopVersion,
  multiplyIterationsPerTrip,
  setLoopVersion,
} from "../../dialects/loop-attributes.js";
import { emitRuns, expandAddress, expandTripCount } from "../../edits/expand.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { limits } from "../../ir/limits.js";
import type { Operation, Value } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import { i64 } from "../../ir/types.js";
import { emitRemainder } from "../../vectorizer/lower/index.js";

export const loopsWithin = (op: Operation): Operation[] => op.nested().filter((inner) => inner.has("loop"));

export const parentLoop = (op: Operation): Operation | undefined => enclosing(op, (outer) => outer.has("loop"));

export const isInnermostFor = (loop: Operation): boolean => loop.name === "scf.for" && loopsWithin(loop).length === 0;

/** Inner loops come before the loops around them. */
export const innermostFirst = (fn: Operation): Operation[] => loopsWithin(fn).reverse();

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

type Trip = (builder: CoreBuilder, first: Value, carried: readonly Value[]) => readonly Value[];

/** Replaces the loop with one whose trips take `count` iterations each, and a copy for the iterations that are left. */
export function takeSeveralAtOnce(
  loop: Operation,
  count: number,
  trip: Trip,
): { main: Operation; remainder: Operation } {
  const builder = CoreBuilder.before(loop);
  const trips = expandTripCount(builder, loop);
  const stride = builder.constant(count, i64);
  const end = builder.sub(trips, builder.apply("arith.remui", [trips, stride]));
  const main = builder.forLoop(
    builder.constant(0, i64),
    end,
    stride,
    forParts(loop).inits,
    (inner, [first, ...carried]) => trip(inner, first, carried),
  );
  copyLoopAttributes(loop, main);
  multiplyIterationsPerTrip(main, count);
  const remainder = emitRemainder(builder, loop, { from: end, end: trips, starts: main.results });
  const version = loopVersion(loop) ?? "remainder";
  setLoopVersion(remainder, version === "vector" ? "epilogue" : version);
  loop.replaceWith(remainder.results);
  return { main, remainder };
}

/** As `appendCarried`, for a first value that may be computed only if the loop runs. */
export function addCarried(loop: Operation, first: (builder: CoreBuilder) => Value, next: Value): Value {
  const outside = CoreBuilder.before(loop);
  const start = outside.ifThen(
    emitRuns(outside, loop),
    (builder) => [first(builder)],
    (builder) => [builder.poison(next.type)],
  );
  return appendCarried(loop, start.result, () => next);
}

/** A carried value that starts as what the load, which every iteration makes, finds in the first. */
export function carryLoad(loop: Operation, { op, type, base, linear }: LoopAccess, next: Value): Value {
  const { start } = required(linear, "linear offset");
  const first = (builder: CoreBuilder): Value => {
    builder.source = op;
    return builder.load(type, expandAddress(builder, base, start), op.integer("alignment"));
  };
  return addCarried(loop, first, next);
}
