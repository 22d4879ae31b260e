/** The cost of a whole run: the vector loop, its epilogues, and the scalar loop for what they leave. */

import { constantTripCount } from "../../analysis/inductions.js";
import type { Target } from "../../targets/target.js";
import type { Legality } from "../legality/index.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { costPerVector, expectedTrips, type PlanCost } from "./index.js";

/** Cycles to set up one accumulator and to combine it after the loop. */
const ACCUMULATOR_COST = 1.5;

export interface StageCost {
  readonly vf: number;
  readonly uf: number;
  readonly foldsTail: boolean;
  /** For one vector. */
  readonly cycles: number;
  readonly accumulators: number;
}

export function stageCost({ vf, foldsTail }: LoopPlan, cost: PlanCost, uf: number, target: Target): StageCost {
  return { vf, uf, foldsTail, cycles: costPerVector(cost, uf, target).cycles, accumulators: cost.accumulators };
}

interface Run {
  readonly trips: number;
  readonly isExact: boolean;
}

export function expectedRun({ loop }: Legality): Run {
  return { trips: expectedTrips(loop), isExact: constantTripCount(loop) !== undefined };
}

export function costPerIteration(stages: readonly StageCost[], scalarCost: number, { trips, isExact }: Run): number {
  let [left, total, strideBefore] = [trips, 0, Infinity];
  for (const { vf, uf, foldsTail, cycles, accumulators } of stages) {
    const leftOver = isExact ? left % (vf * uf) : Math.min(left, (vf * uf - 1) / 2);
    const idleLanes = isExact ? (vf * uf - leftOver) % (vf * uf) : leftOver;
    const taken = foldsTail ? left + idleLanes : left - leftOver;
    total += (taken * cycles) / vf;
    // An epilogue is skipped when the loop before it leaves less than one of its vectors.
    const chanceToRun = isExact ? Number(taken > 0 || strideBefore === Infinity) : 1 - vf / strideBefore;
    total += chanceToRun * accumulators * (uf + Math.log2(vf)) * ACCUMULATOR_COST;
    strideBefore = vf * uf;
    left = foldsTail ? 0 : leftOver;
  }
  return (total + left * scalarCost) / trips;
}
