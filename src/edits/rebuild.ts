/** Puts other code in a loop's place, or other work in a loop of its shape. */
import { forParts } from "../dialects/accessors.js";
import { CoreBuilder } from "../dialects/core-builder.js";
import { setLoopVersion } from "../dialects/loop-attributes.js";
import type { Mapping } from "../ir/clone.js";
import type { Operation, Value } from "../ir/operation.js";

/**
 * Replaces the loop with what `build` emits. With a condition, that runs only where it holds, and otherwise a copy of
 * the loop, which is the fallback that this gives. No transform takes a fallback up again.
 */
export function version(
  loop: Operation,
  condition: Value | undefined,
  build: (builder: CoreBuilder) => readonly Value[],
): Operation | undefined {
  const builder = CoreBuilder.before(loop);
  const branch = condition && builder.ifThen(condition, build, (otherwise) => otherwise.clone(loop).results);
  const fallback = branch?.regions[1].entry.first;
  if (fallback) setLoopVersion(fallback, "fallback");
  loop.replaceWith(branch?.results ?? build(builder));
  return fallback;
}

export interface Rebuilding {
  /** One for each copy of the loop's state that the new loop carries. Each learns the new arguments and results. */
  readonly copies: readonly Mapping[];
  /** The positions of the carried values to keep. The default is all. */
  readonly kept?: readonly number[];
}

/** Emits a loop with the bounds and attributes of an `scf.for`. `fill` copies ops into it, through the mappings. */
export function rebuild(
  builder: CoreBuilder,
  loop: Operation,
  { copies, kept }: Rebuilding,
  fill: (builder: CoreBuilder) => void,
): Operation {
  const { lower, upper, step, inductionVariable, inits, iterArgs, yields } = forParts(loop);
  const pick = (values: readonly Value[]): readonly Value[] => kept?.map((position) => values[position]) ?? values;
  const gather = (values: readonly Value[]): Value[] => copies.flatMap((mapping) => mapping.getAll(pick(values)));
  const scatter = (originals: readonly Value[], values: readonly Value[]): void => {
    for (const [position, value] of values.entries()) {
      const original = originals[position % originals.length];
      copies[Math.floor(position / originals.length)].set(original, value);
      value.name = original.name;
    }
  };
  const rebuilt = builder.forLoop(lower, upper, step, gather(inits), (inside, [counter, ...carried]) => {
    counter.name = inductionVariable.name;
    for (const mapping of copies) mapping.set(inductionVariable, counter);
    scatter(pick(iterArgs), carried);
    fill(inside);
    return gather(yields);
  });
  rebuilt.location = loop.location;
  for (const [name, attribute] of loop.attributes) rebuilt.attributes.set(name, attribute);
  scatter(pick(loop.results), rebuilt.results);
  return rebuilt;
}

/** Computes a value of the loop anew, from what `mapping` gives for the arguments. Only ops without regions may lead to it. */
export function recompute(builder: CoreBuilder, value: Value, loop: Operation, mapping: Mapping): Value {
  const { op } = value;
  if (op && loop.defines(value) && !mapping.values.has(value)) {
    for (const operand of op.operands) recompute(builder, operand, loop, mapping);
    builder.clone(op, mapping);
  }
  return mapping.get(value);
}
