/** Predicts the cycles of a call from its machine code, its input and the costs that `lanebook calibrate` has measured. */

import { fail } from "../../../ir/diagnostics.js";
import { getOrAdd } from "../../../ir/lists.js";
import type { Location } from "../../../ir/location.js";
import type { HostValue } from "../../../runtime/program.js";
import type { MachineCosts } from "../../../targets/target.js";
import type { Assembly } from "../baseline/link.js";
import type { Decoded } from "./decode.js";
import type { CostOf } from "./memory.js";
import { Pipeline } from "./pipeline.js";
import { type Step, stepsOf, type Trace, traceCall } from "./trace.js";

/** Short calls overlap, so they are repeated until the trace is this long. */
const FEWEST_NOTES = 16_384;
/** A branch is expected to go where it went when its last so many outcomes were the same as now. */
const HISTORY = 6;

/** The positions of the steps whose last jump follows no short pattern. */
function surprisesIn(trace: Trace): Set<number> {
  const branches = new Map<number, { history: number; expected: Map<number, number | undefined> }>();
  const surprises = new Set<number>();
  for (const { run, at, next } of stepsOf(trace)) {
    const branch = getOrAdd(branches, run, () => ({ history: 0, expected: new Map() }));
    if (branch.expected.has(branch.history) && branch.expected.get(branch.history) !== next) surprises.add(at);
    branch.expected.set(branch.history, next);
    branch.history = (2 * branch.history + Number(next === run + 1)) % 2 ** HISTORY;
  }
  return surprises;
}

/** A processor learns a call's surprises by heart as the call repeats, until there are too many. */
function costOfSurprise(count: number, { surprises }: MachineCosts): number {
  const above = surprises.findIndex((measured) => measured.count >= count);
  if (above <= 0) return surprises.at(above)?.cycles ?? 0;
  const [low, high] = [surprises[above - 1], surprises[above]];
  const share = Math.log(count / low.count) / Math.log(high.count / low.count);
  return low.cycles + share * (high.cycles - low.cycles);
}

/** A class that was timed at other widths only takes the first of those. */
function costsIn({ instructions }: MachineCosts, location: Location): CostOf {
  return (name, bits) =>
    instructions[name]?.[bits] ??
    Object.values(instructions[name] ?? {})[0] ??
    fail(location, `lanebook calibrate has not timed the instructions of class ${name}`);
}

function cyclesOfTrace(trace: Trace, costs: MachineCosts, location: Location): number {
  const pipeline = new Pipeline(costs, costsIn(costs, location));
  const forEachInstruction = ({ run, at }: Step, take: (instruction: Decoded, address?: number) => void): void => {
    let position = at;
    for (const each of trace.runs[run].instructions)
      take(each, each.access?.address ? trace.notes[position++] : undefined);
  };
  // The caches start as the call before has left them.
  for (const step of stepsOf(trace)) {
    forEachInstruction(step, ({ access }, address) => {
      if (access && address !== undefined) pipeline.memory.caches.touch(address, access.bytes, access.stores);
    });
  }
  const surprises = surprisesIn(trace);
  const stall = costOfSurprise(surprises.size, costs);
  const calls = Math.ceil(FEWEST_NOTES / trace.notes.length);
  for (let call = 0; call < calls; call++) {
    for (const step of stepsOf(trace)) {
      forEachInstruction(step, (instruction, address) => pipeline.execute(instruction, address));
      if (step.next !== step.run + 1) pipeline.followJump();
      if (surprises.has(step.at)) pipeline.stall(stall);
    }
  }
  return pipeline.retired / calls;
}

/** Of one call among repeats on the same arrays. It fails, with the reason, where they cannot be known. */
export async function simulateCall(
  assembly: Assembly,
  args: readonly HostValue[],
  costs: MachineCosts,
): Promise<number> {
  return cyclesOfTrace(await traceCall(assembly, args), costs, assembly.fn.location);
}
