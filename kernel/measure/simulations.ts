/** Simulates the native entries of a trial. */

import { sort } from "d3";
import { ownAssembly } from "../../src/api/assembly.js";
import type { Assembly } from "../../src/backends/native/baseline/link.js";
import { simulateCall } from "../../src/backends/native/simulation/index.js";
import { TOO_LONG } from "../../src/backends/native/simulation/trace.js";
import { addTo, memoized } from "../../src/ir/lists.js";
import { type HostValue, Trap } from "../../src/runtime/program.js";
import type { MachineCosts } from "../../src/targets/target.js";
import type { Progress } from "../workspace/workspace.js";
import { type Outcome, withLoopIds } from "./execute.js";
import { reasonOf } from "./line-up.js";
import type { TimedEntry, Variant } from "./trial.js";

interface Simulations {
  /** By an entry's outcome, which it shares with its timed copy. */
  readonly cycles: ReadonlyMap<Outcome, number>;
  /** Sentences on those that have none. */
  readonly refusals: readonly string[];
}

/** Such a call would fill the trace anyway, and run many times as long while it tried. */
const LONGEST_NANOSECONDS = 20e6;

async function assemblyOf({ assembly, call: { subject }, tuning = {} }: Variant): Promise<Assembly> {
  if (assembly) return assembly;
  const { module, remarks } = subject.optimize(withLoopIds(tuning));
  return ownAssembly(module, remarks, subject.name, { keepsLoops: tuning.vf === 1 });
}

/** Of one call that takes about so long. Nothing that goes wrong here may cost the user what has been measured. */
export async function trySimulation(
  codeOf: () => Assembly | Promise<Assembly>,
  args: readonly HostValue[],
  costs: MachineCosts,
  nanoseconds: number,
): Promise<{ cycles: number } | { refusal: string }> {
  if (nanoseconds > LONGEST_NANOSECONDS) return { refusal: TOO_LONG };
  try {
    return { cycles: await simulateCall(await codeOf(), args, costs) };
  } catch (error) {
    return { refusal: error instanceof Trap ? `its traced copy faults: ${reasonOf(error)}` : reasonOf(error) };
  }
}

export async function simulateEntries(
  entries: readonly TimedEntry[],
  costs: MachineCosts,
  progress: Pick<Progress, "report">,
): Promise<Simulations> {
  const cycles = new Map<Outcome, number>();
  const refused = new Map<string, string[]>();
  const codeOf = memoized(assemblyOf);
  const baselinesFirst = sort(entries, ({ baseline }) => baseline !== undefined);
  for (const { variant, overrides, outcome, timing, baseline } of baselinesFirst) {
    // Without its baseline, it would give no speedup.
    if (baseline && !cycles.has(baseline.outcome)) continue;
    const { call } = variant;
    const name = [variant.name, ...overrides.map(([binding, value]) => `${binding} = ${value}`)].join(" at ");
    progress.report(`${call.text}: simulating ${name}`);
    const result = await trySimulation(() => codeOf(variant), call.inputs(overrides).args, costs, timing.median);
    if ("cycles" in result) cycles.set(outcome, result.cycles);
    else addTo(refused, result.refusal, name);
  }
  const refusals = Array.from(
    refused,
    ([reason, names]) => `There is no simulation of ${names.join(", ")}: ${reason}.`,
  );
  return { cycles, refusals };
}
