/** The nesting of structured loops. */
import type { Operation } from "../ir/operation.js";
import { enclosing } from "../ir/symbols.js";

export const loopsWithin = (op: Operation): Operation[] => op.nested().filter((inner) => inner.has("loop"));

export const parentLoop = (op: Operation): Operation | undefined => enclosing(op, (outer) => outer.has("loop"));

export const isInnermostFor = (loop: Operation): boolean => loop.name === "scf.for" && loopsWithin(loop).length === 0;

/** Inner loops come before the loops around them. */
export const innermostFirst = (fn: Operation): Operation[] => loopsWithin(fn).reverse();

export const holdsLoop = (op: Operation): boolean => op.has("loop") || op.nested().some((inner) => inner.has("loop"));
