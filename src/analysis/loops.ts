/** The nesting of structured loops. */
import { forParts } from "../dialects/accessors.js";
import { cachedUntilEdit } from "../ir/edit-count.js";
import { Operation, type Value } from "../ir/operation.js";
import { enclosing } from "../ir/symbols.js";

export const loopsWithin = cachedUntilEdit((op: Operation): readonly Operation[] =>
  op.nested().filter((inner) => inner.regions.length > 0 && inner.has("loop")),
);

export const parentLoop = (op: Operation): Operation | undefined => enclosing(op, (outer) => outer.has("loop"));

export const isInnermostFor = (loop: Operation): boolean => loop.name === "scf.for" && loopsWithin(loop).length === 0;

/** Inner loops come before the loops around them. */
export const innermostFirst = (fn: Operation): Operation[] => loopsWithin(fn).toReversed();

export const holdsLoop = (op: Operation): boolean => op.has("loop") || loopsWithin(op).length > 0;

/** The values of the body that an op in it reads, or that a carried argument takes from the iteration before. */
export function readBy(node: Operation | Value, loop: Operation): Value[] {
  const values =
    node instanceof Operation
      ? node.nested([node]).flatMap((op) => op.operands)
      : [forParts(loop).yields[node.index - 1]];
  return values.filter((value) => value.block === loop.body && value !== loop.body.args[0]);
}
