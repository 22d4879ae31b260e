/**
 * Cuts the body of a loop over columns into parts, and finds the scalars that must become arrays for each part to be
 * a loop of its own: those that a sweep carries, and those that one part computes and a later one uses.
 *
 *   s = 0 | for i { s += a[i][j] } | mean = s / n | for i { a[i][j] -= mean }      `s` and `mean` are expanded
 *
 * What follows from the counter alone, such as the address of `a[0][j]`, is computed anew by each part.
 */

import { inductionOf } from "../../../analysis/inductions.js";
import { loopsWithin } from "../../../analysis/loops.js";
import { forParts } from "../../../dialects/accessors.js";
import { CoreBuilder } from "../../../dialects/core-builder.js";
import { closeInductions, liveResults } from "../../../edits/close-inductions.js";
import { counterIn } from "../../../edits/spans.js";
import { required } from "../../../ir/diagnostics.js";
import { memoized, reachable } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { isSpeculatable, speculateOutOf } from "../../scalar/safety.js";
import { inputsOf } from "../products/product.js";
import { fitsBuffer } from "../scratch.js";

export interface Expansion {
  readonly columns: Operation;
  readonly sweeps: readonly Operation[];
  /** The ops in front of each sweep, and those behind the last. */
  readonly stretches: readonly (readonly Operation[])[];
  /** Each is the result of a sweep, or of an op in a stretch. */
  readonly expanded: readonly Value[];
}

export const initOf = ({ op, index }: Value): Value => forParts(required(op, "loop")).inits[index];

/** `if (runs) { x; loop; y }` becomes `if (runs) { x }; loop; if (runs) { y }`. */
function liftOutOfGuard(loop: Operation, guard: Operation): void {
  const leading = (): Operation[] => guard.body.ops().filter((op) => op.isBefore(loop));
  speculateOutOf(guard, leading());
  const ops = leading();
  const values = ops.flatMap(({ results }) => results);
  const takeOps = (inside: CoreBuilder): Value[] => {
    for (const op of ops) inside.insert(op);
    return values;
  };
  if (ops.length > 0) {
    const unused = (otherwise: CoreBuilder): Value[] => values.map(({ type }) => otherwise.poison(type));
    const first = CoreBuilder.before(guard).ifThen(guard.operands[0], takeOps, unused);
    for (const [at, value] of values.entries()) value.replaceUses(first.results[at], ({ op }) => !first.contains(op));
  }
  loop.moveBefore(guard);
}

function stretchesOf(columns: Operation): Operation[][] {
  const stretches: Operation[][] = [[]];
  for (const op of columns.body.ops().slice(0, -1)) {
    if (op.has("loop")) stretches.push([]);
    else stretches[stretches.length - 1].push(op);
  }
  return stretches;
}

/** Changes the nest, so it takes a copy. Undefined if a value that passes between parts fits no buffer. */
export function planExpansion(columns: Operation): Expansion | undefined {
  const sweeps = loopsWithin(columns);
  closeInductions(columns);
  for (const loop of sweeps) {
    if (loop.parentOp && loop.parentOp !== columns) liftOutOfGuard(loop, loop.parentOp);
    closeInductions(loop);
  }
  const stretches = stretchesOf(columns);
  const isLocal = (value: Value): boolean => value.block === columns.body && value !== counterIn(columns);
  const isCheap: (value: Value) => boolean = memoized(
    ({ op, type }: Value) =>
      op !== undefined && isSpeculatable(op) && type.kind !== "float" && op.operands.filter(isLocal).every(isCheap),
  );
  const isRecomputed = (value: Value): boolean =>
    isCheap(value) || (!fitsBuffer(value) && value.op !== undefined && isSpeculatable(value.op));
  const sourcesOf = (values: readonly Value[]): Value[] => {
    const operandsOf = (value: Value): Value[] =>
      isRecomputed(value) ? (value.op?.operands ?? []).filter(isLocal) : [];
    return [...reachable(values.filter(isLocal), operandsOf)].filter((value) => !isRecomputed(value));
  };

  // Only the last part sees the columns in order with all their work done, so only it may carry values across them.
  const { iterArgs, yields } = forParts(columns);
  const inStretches = stretches.flatMap((ops, at) => {
    const isLast = at === sweeps.length;
    const needed = [...inputsOf(ops), ...(isLast ? yields : liveResults(sweeps[at]).map(initOf))];
    const isOwn = (value: Value): boolean => (value.op ? ops.includes(value.op) : isLast && iterArgs.includes(value));
    return sourcesOf(needed).filter((value) => !isOwn(value));
  });
  const inSweeps = sweeps.flatMap((loop) => [...liveResults(loop), ...sourcesOf(inputsOf(loop.body.ops()))]);
  const expanded = [...new Set([...inSweeps, ...inStretches])];

  // An address that followed from a buffer would need a gather.
  const carriesInduction = (loop: Operation): boolean =>
    forParts(loop).iterArgs.some((each) => inductionOf(loop, each));
  const canExpand = expanded.every((value) => value.op && fitsBuffer(value)) && !sweeps.some(carriesInduction);
  return canExpand ? { columns, sweeps, stretches, expanded } : undefined;
}
