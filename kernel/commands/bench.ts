import type { Timing } from "../../renderers/payloads/measurements.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import type { BackendName } from "../../src/backends/program.js";
import { findClang } from "../../src/frontends/c/index.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { type Entry, type Trial, withTrial, workOf } from "../measure/trial.js";
import { benchView } from "../views/index.js";
import type { Invocation, Options } from "./invocation.js";
import { type Call, readCall } from "./subject.js";

export function trialView(trial: Trial, title: string, timings: Timing[]): MimeBundle {
  const rows = trial.entries.map(({ variant: { backend, name, verdict } }) => ({ backend, variant: name, verdict }));
  const ours = trial.entries.find(({ variant }) => variant.tuning) ?? trial.entries[0];
  return benchView({ title, ...workOf(ours), rows, timings, record: trial.record(), notes: trial.notes });
}

/** The comparison is worth showing without its peer. */
async function addClang(trial: Trial, call: Call, baseline: Entry): Promise<void> {
  try {
    trial.add(await trial.compileWithClang(call), { baseline });
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    trial.note(`There is no row for clang: ${error.diagnostics[0].message}`);
  }
}

async function addBackend(trial: Trial, call: Call, backend: BackendName, options: Options): Promise<void> {
  const tuning = options.tuning(backend);
  const baseline = trial.add(await trial.compileScalar(call, backend, tuning));
  trial.add(await trial.compile(call, "lanebook", backend, tuning), { baseline });
  if (backend === "native") await addClang(trial, call, baseline);
}

export default async function bench(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const call = await readCall(invocation);
  operands.expectEnd();
  const { chosenBackend } = options;
  const available: BackendName[] = findClang() ? ["wasm", "native"] : ["wasm"];
  const progress = workspace.progress();
  await withTrial(progress, async (trial) => {
    for (const backend of chosenBackend ? [chosenBackend] : available) await addBackend(trial, call, backend, options);
    if (!chosenBackend && available.length === 1)
      trial.note("Install clang for native rows, and for its own vectorizer.");
    progress.finish(trialView(trial, call.text, trial.time()));
  });
}
