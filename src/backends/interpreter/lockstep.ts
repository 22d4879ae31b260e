/**
 * The dependences that OpenMP allows in a simd loop: those that lanes keep by running each statement together.
 *
 *   a[i] = a[i + 1]      allowed: every lane loads before any lane stores
 *   a[i + 1] = a[i]      not allowed
 *
 * An access is given by its path: the calls that lead to it from the loop's body, and then the access itself.
 */

import { searchOrder } from "../../ir/dominance.js";
import { memoized } from "../../ir/lists.js";
import type { Block, Operation } from "../../ir/operation.js";

export type AccessPath = readonly Operation[];

export class Lockstep {
  /** `latch` is the terminator that starts the next iteration. */
  constructor(private readonly latch: Operation) {}

  /** Whether `first` comes before `second`, and never after it, in an iteration that has both. */
  runsAhead(first: AccessPath, second: AccessPath): boolean {
    for (const [depth, site] of first.entries()) {
      if (this.leadsTo(second[depth], site)) return false;
      if (site !== second[depth]) return this.leadsTo(site, second[depth]);
    }
    return false;
  }

  private leadsTo(from: Operation, to: Operation): boolean {
    if (from.block === to.block && from.isBefore(to)) return true;
    return this.reachedFrom(from.block).has(to.block);
  }

  private readonly reachedFrom = memoized((start: Block): ReadonlySet<Block> => {
    const nextIteration = this.latch.block.successors();
    const within = new Set(start.parent?.blocks.filter((block) => !nextIteration.includes(block)));
    return new Set(searchOrder(start.successors(), within));
  });
}
