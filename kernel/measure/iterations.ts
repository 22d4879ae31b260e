/**
 * Says which iterations of the source a running loop stands for. They count from 0, in the source's order, afresh each
 * time that the loop is entered, whatever its start, step and direction.
 *
 * Passes cut a source loop into pieces, so a piece's own trips are not those iterations:
 *
 *   peeled      for 0..2;  for 2..n             the second piece records that it begins at 2
 *   jammed      for 0..end step 4;  for end..n  a trip is 4 iterations, and the remainder begins where the first piece ends
 */

import type { Activation } from "../../src/backends/interpreter/promises.js";
import { forParts } from "../../src/dialects/accessors.js";
import { firstIteration, loopVersion, sourceLoopId } from "../../src/dialects/loop-attributes.js";
import type { Operation, Value } from "../../src/ir/operation.js";
import { ownWidthOf } from "../../src/passes/loop-work.js";

/** Some iterations of one source loop that run together. */
export interface Stretch {
  readonly loop: Operation;
  /** Undefined if it is only known that they are among the last. */
  readonly first: number | undefined;
  readonly count: number;
}

/** For what is left after a loop that takes several iterations at once: how many that one took. */
export function iterationsBefore(loop: Operation): Value | undefined {
  if (loopVersion(loop) !== "remainder") return undefined;
  const isMain = (op: Operation) =>
    op.name === "scf.for" && op.isBefore(loop) && sourceLoopId(op) === sourceLoopId(loop) && ownWidthOf(op) > 1;
  const main = loop.block.ops().findLast(isMain);
  return main && forParts(main).upper;
}

/** The source loops that are running, outermost first. `numberOf` gives the latest value of an `iterationsBefore`. */
export function runningStretches(
  stack: readonly Readonly<Activation>[],
  numberOf: (value: Value | undefined) => number | undefined,
): Stretch[] {
  return stack.flatMap(({ op: loop, iteration }) => {
    if (iteration === undefined || sourceLoopId(loop) === undefined) return [];
    const count = ownWidthOf(loop);
    const start = loopVersion(loop) === "remainder" ? numberOf(iterationsBefore(loop)) : firstIteration(loop);
    return [{ loop, first: start === undefined ? undefined : start + iteration * count, count }];
  });
}

export function holds({ first, count }: Stretch, iteration: number): boolean {
  return first !== undefined && iteration >= first && iteration < first + count;
}

export function spellStretch({ first, count }: Stretch): string {
  if (first === undefined) return "one of the last iterations";
  return count === 1 ? `iteration ${first}` : `iterations ${first} to ${first + count - 1}`;
}
