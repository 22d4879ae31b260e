/** What the vectorizer would make of a loop and the innermost loops within it, for the transforms that must not spoil that. */

import { isInnermostFor, loopsWithin } from "../../analysis/loops.js";
import { sum } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { scalarLoopCost } from "../../vectorizer/cost/index.js";
import type { PassOptions } from "../pass.js";
import { type Attempt, attempt, succeeded } from "../vectorize/attempts.js";
import { withEvenInnerLoops } from "../vectorize/uneven-loops.js";

export interface Prospect {
  /** Whether the lanes would be iterations of the loop itself. */
  readonly hasOwnLanes: boolean;
  /** How many iterations of the loop itself one trip would take. */
  readonly width: number;
  /** For one iteration of each innermost loop. Infinity if one would stay scalar. */
  readonly cycles: number;
}

const gainOf = (tried: Attempt): number => (succeeded(tried) ? tried.gain : 0);

/** Erases the ops between `previous` and `op`, which a trial has put there. */
export function eraseBackTo(previous: Operation | undefined, op: Operation): void {
  while (op.previous && op.previous !== previous) op.previous.erase();
}

export function prospectOf(loop: Operation, options: PassOptions): Prospect {
  const { previous } = loop;
  const whole = attempt(withEvenInnerLoops(loop) ?? loop, options);
  eraseBackTo(previous, loop);
  const inner = isInnermostFor(loop) ? [] : loopsWithin(loop).map((each) => attempt(each, options));
  const hasOwnLanes = succeeded(whole) && inner.every((tried) => gainOf(tried) < whole.gain);
  const gain = hasOwnLanes || inner.length === 0 ? gainOf(whole) : Math.min(...inner.map(gainOf));
  const scalarCosts = (inner.length > 0 ? inner : [whole]).map(({ legality }) =>
    legality ? scalarLoopCost(legality, options.target) : Infinity,
  );
  const stage = hasOwnLanes ? whole.decision?.stages[0] : undefined;
  return {
    hasOwnLanes,
    width: stage ? stage.plan.vf * stage.uf : 1,
    cycles: gain > 0 ? sum(scalarCosts) / gain : Infinity,
  };
}
