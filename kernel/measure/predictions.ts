/**
 * The speedups that `%sweep` draws beside the measured ones.
 *
 * The cost model prices one loop's plan, for any size and data. Once this processor is calibrated, native code is
 * simulated instead, on the input that was timed. That also knows what LLVM made of the plan, how long inner loops run,
 * where branches go and what the caches hold.
 */

import type { LoopVerdict } from "../../src/passes/remarks.js";
import { hostTarget } from "../../src/targets/index.js";
import type { Progress } from "../workspace/workspace.js";
import { nameLoop } from "./reach.js";
import type { Entry, TimedEntry } from "./trial.js";

interface Prediction {
  readonly predicted?: number;
  readonly note?: string;
}

/** A loop with this share of the iterations speaks for the whole call. */
const NEARLY_ALL = 0.95;

/** The loop that a point is about: the vectorized one that does the most on this input. */
export function mainLoop({ variant, reach }: Entry): LoopVerdict | undefined {
  return reach?.busiest ?? variant.loops.find((loop) => loop.vectorized);
}

function isOverOwnScalarCode({ variant, baseline }: Entry): boolean {
  return baseline?.variant.tuning?.vf === 1 && baseline.variant.call.subject === variant.call.subject;
}

/** The cost model predicts one loop's vector code, which says nothing of a call that mostly runs something else. */
function byCostModel(entry: Entry): Prediction {
  const { variant, reach } = entry;
  const loop = mainLoop(entry);
  const candidate = loop?.plan?.candidates.find(({ vf, uf }) => vf === loop.vf && uf === loop.uf);
  if (!loop?.plan || !candidate || reach?.warnings.length !== 0 || !isOverOwnScalarCode(entry)) return {};
  const isOneOfSeveral = reach.busiestShare < NEARLY_ALL;
  const note = isOneOfSeveral ? `predicted for ${nameLoop(loop, variant.call.subject)} alone` : undefined;
  return { predicted: loop.plan.scalarCost / candidate.cost, note };
}

/** One for each entry, and all of one kind, since a line joins them. `binding` is the one that is swept, if any is. */
export async function predictSpeedups(
  entries: readonly TimedEntry[],
  progress: Pick<Progress, "report">,
  binding?: string,
): Promise<{ predictions: Prediction[]; notes: string[] }> {
  const native = entries.filter(({ variant }) => variant.backend === "native");
  const { machine, origin } = native.length > 0 ? hostTarget().cpu : {};
  const simulations = machine && (await (await import("./simulations.js")).simulateEntries(native, machine, progress));
  const { cycles, refusals = [] } = simulations ?? {};
  const simulated = entries.map(({ outcome, baseline }): Prediction => {
    const [own, ofBaseline] = [cycles?.get(outcome), baseline && cycles?.get(baseline.outcome)];
    return own && ofBaseline ? { predicted: ofBaseline / own } : {};
  });
  if (simulated.some(({ predicted }) => predicted)) {
    const method = `The predictions simulate the machine code on this input, with the costs ${origin}.`;
    return { predictions: simulated, notes: [method, ...refusals] };
  }

  const predictions = entries.map(byCostModel);
  const notes = [...refusals];
  if (predictions.some(({ predicted }) => predicted)) {
    if (refusals.length > 0) notes.push("So the predictions are those of the cost model.");
    if (binding) notes.push(`The prediction is made once, without knowing ${binding}.`);
  }
  return { predictions, notes };
}
