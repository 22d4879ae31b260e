/** What structured loops have in common. */

import { UndefinedBehavior } from "../../../ir/definition.js";
import type { Operation } from "../../../ir/operation.js";
import type { Machine } from "../machine.js";
import { type Activation, monitorMaker } from "../promises.js";
import type { Scope } from "../scope.js";
import { forEachPosition, type Values } from "../values.js";

export interface Range {
  readonly lower: bigint;
  readonly upper: bigint;
  readonly step: bigint;
}

/** Puts the loop on the stack, in iteration 0. */
export function loopStarter(op: Operation, machine: Machine): () => Activation {
  const newMonitor = monitorMaker(op);
  const { location } = op;
  return () => machine.enter({ op, location, iteration: 0, monitor: newMonitor?.() });
}

function tripCount({ lower, upper, step }: Range): number {
  if (lower >= upper) return 0;
  if (step <= 0n) throw new UndefinedBehavior(`the step is ${step}, and must be positive`);
  return Number((upper - lower + step - 1n) / step);
}

/** A loop whose body takes the induction variable and the carried values, and yields the next ones. */
export function countedLoop(op: Operation, scope: Scope, bits = 64): (range: Range, inits: Values) => Values {
  const body = scope.region(op.regions[0]);
  const start = loopStarter(op, scope.machine);
  return (range, inits) => {
    const trips = tripCount(range);
    const loop = start();
    let carried = inits;
    for (let iteration = 0, value = range.lower; iteration < trips; iteration++, value += range.step) {
      const induction = BigInt.asIntN(bits, value);
      loop.iteration = iteration;
      loop.inductions = [induction];
      carried = body([induction, ...carried]);
    }
    scope.machine.leave();
    return carried;
  };
}

/** A loop over a box of induction values. It visits them in row-major order. */
export function boxLoop(op: Operation, machine: Machine): (box: Range[], visit: (point: Values) => void) => void {
  const start = loopStarter(op, machine);
  return (box, visit) => {
    const trips = box.map(tripCount);
    const loop = start();
    let iteration = 0;
    forEachPosition(trips, (position) => {
      loop.iteration = iteration++;
      loop.inductions = box.map(({ lower, step }, dimension) => lower + BigInt(position[dimension]) * step);
      visit(loop.inductions);
    });
    machine.leave();
  };
}
