/** What the vectorizer would make of a loop, for the transforms in front of it that must know whether they pay. */

import type { Operation } from "../../ir/operation.js";
import { scalarLoopCost } from "../../vectorizer/cost/index.js";
import { costToBeat } from "../../vectorizer/cost/margins.js";
import { analyzeLegality, type Legality } from "../../vectorizer/legality/index.js";
import { choosePlan, type Decision } from "../../vectorizer/planner.js";
import { requestOf } from "../hints/vectorize.js";
import type { PassOptions } from "../pass.js";

const SERIAL_BLOCKERS = ["recurrence", "float-order", "dependence"];

/** Whether all that stands against the loop might run lane by lane. */
export function isBlockedByChains({ blockers }: Legality): boolean {
  return blockers.length > 0 && blockers.every(({ code }) => SERIAL_BLOCKERS.includes(code));
}

export function paysWithSerialChains({ cost, record }: Decision): boolean {
  return cost < costToBeat("serial", record.scalarCost);
}

/** Cycles for each iteration, as a vector loop or as a scalar one. */
export function bestCost(loop: Operation, options: PassOptions): number {
  const { target } = options;
  const { mayReorderFloats } = requestOf(loop, options);
  const planFor = (analyzed: Legality): Decision | undefined =>
    analyzed.blockers.length === 0 ? choosePlan(analyzed, { target, foldsTail: false }) : undefined;
  const legality = analyzeLegality(loop, { mayReorderFloats });
  const scalar = scalarLoopCost(legality, target);
  if (!isBlockedByChains(legality)) return Math.min(scalar, planFor(legality)?.cost ?? scalar);
  const serial = planFor(analyzeLegality(loop, { mayReorderFloats, allowsSerial: true }));
  return serial && paysWithSerialChains(serial) ? serial.cost : scalar;
}
