/** Loops over a part of a source loop's range, for the transforms that cut a nest into tiles or strips. The loops count by one. */

import { forParts } from "../dialects/accessors.js";
import type { BodyBuilder, CoreBuilder } from "../dialects/core-builder.js";
import { copyLoopAttributes, setParallelGroups } from "../dialects/loop-attributes.js";
import { unitAttr } from "../ir/attributes.js";
import type { Operation, Value } from "../ir/operation.js";
import { i64 } from "../ir/types.js";
import { emitIsSmall } from "./nest-check.js";

/** Counters this small cannot overflow when a tile is added. */
export const COUNTER_BITS = 40;

export const counterIn = (loop: Operation): Value => forParts(loop).inductionVariable;

/** The values of a counter from `from` up to, and not including, `to`, as signed i64. */
export interface Span {
  readonly from: Value;
  readonly to: Value;
}

export const widen = (builder: CoreBuilder, loop: Operation, value: Value): Value =>
  builder.resize(value, i64, forParts(loop).isUnsigned ? "unsigned" : "signed");
export const narrow = (builder: CoreBuilder, loop: Operation, value: Value): Value =>
  builder.resize(value, counterIn(loop).type, "signed");

export function spanOf(builder: CoreBuilder, loop: Operation): Span {
  const [from, to] = loop.operands.slice(0, 2).map((bound) => widen(builder, loop, bound));
  return { from, to };
}

export function intersect(builder: CoreBuilder, a: Span, b: Span): Span {
  return { from: builder.apply("arith.maxsi", [a.from, b.from]), to: builder.apply("arith.minsi", [a.to, b.to]) };
}

export function forEachTile(
  builder: CoreBuilder,
  span: Span,
  size: number,
  body: (b: CoreBuilder, tile: Span, carried: readonly Value[]) => ReturnType<BodyBuilder>,
  inits: readonly Value[] = [],
): readonly Value[] {
  return builder.forLoop(span.from, span.to, size, inits, (inside, [from, ...carried]) =>
    body(inside, { from, to: inside.apply("arith.minsi", [inside.add(from, size), span.to]) }, carried),
  ).results;
}

/** A loop over part of the source loop's iterations, in that loop's own type, so that its addresses stay linear. */
export function loopOver(
  builder: CoreBuilder,
  loop: Operation,
  { from, to }: Span,
  body: (builder: CoreBuilder, counter: Value, carried: readonly Value[]) => readonly Value[] | undefined,
  inits: readonly Value[] = [],
): Operation {
  const [lower, upper] = [from, to].map((bound) => narrow(builder, loop, bound));
  const made = builder.forLoop(lower, upper, 1, inits, (inside, [counter, ...carried]) => {
    counter.name = counterIn(loop).name;
    return body(inside, counter, carried);
  });
  if (forParts(loop).isUnsigned) made.attributes.set("unsignedCmp", unitAttr);
  return made;
}

export function standFor(made: Operation, source: Operation): Operation {
  copyLoopAttributes(source, made);
  setParallelGroups(made, []);
  made.location = source.location;
  return made;
}

/** Whether each end of a span of that loop has at most `COUNTER_BITS`. */
export function emitAreSmall(builder: CoreBuilder, loop: Operation, { from, to }: Span): Value[] {
  return [from, to].map((end) =>
    forParts(loop).isUnsigned ? builder.cmpi("ult", end, 2 ** COUNTER_BITS) : emitIsSmall(builder, end, COUNTER_BITS),
  );
}

/** The bounds of a loop that is never reached may be poison. The test of a loop around it is then false. */
export function allOf(builder: CoreBuilder, conditions: readonly Value[]): Value {
  return conditions.map((condition) => builder.freeze(condition)).reduce((a, b) => builder.and(a, b));
}
