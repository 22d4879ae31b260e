/** The nesting of structured loops. */
import { cachedUntilEdit } from "../ir/edit-count.js";
import type { Operation } from "../ir/operation.js";
import { enclosing } from "../ir/symbols.js";

export const loopsWithin = cachedUntilEdit((op: Operation): readonly Operation[] =>
  op.nested().filter((inner) => inner.regions.length > 0 && inner.has("loop")),
);

export const parentLoop = (op: Operation): Operation | undefined => enclosing(op, (outer) => outer.has("loop"));

export const isInnermostFor = (loop: Operation): boolean => loop.name === "scf.for" && loopsWithin(loop).length === 0;

/** Inner loops come before the loops around them. */
export const innermostFirst = (fn: Operation): Operation[] => loopsWithin(fn).toReversed();

export const holdsLoop = (op: Operation): boolean => op.has("loop") || loopsWithin(op).length > 0;
