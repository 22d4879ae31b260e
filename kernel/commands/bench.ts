/** Each backend is measured by itself, and wasm first, so that nothing that native code does can cost its rows. */
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { requireClang } from "../../src/host/node/clang.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import type { BackendName } from "../../src/runtime/program.js";
import { locate } from "../language/cursor.js";
import { describeEntries } from "../measure/record.js";
import { Disagreement, type Entry, type TimedEntry, TimingFault, type Trial, withTrial } from "../measure/trial.js";
import { benchView } from "../views/index.js";
import type { Invocation, Options } from "../workspace/invocation.js";
import { type Call, readCall } from "../workspace/subject.js";
import type { Progress } from "../workspace/workspace.js";

interface Rows {
  readonly entries: readonly TimedEntry[];
  readonly notes: readonly string[];
}

const UNFINISHED =
  "There are no native rows yet. If this stays, they were interrupted or their code ended the process.";

export async function trialView(title: string, { entries, notes }: Rows): Promise<MimeBundle> {
  const rows = entries.map(({ variant: { backend, name, verdict } }) => ({ backend, variant: name, verdict }));
  const described = await describeEntries(entries, notes);
  const [{ elements, bytes }] = described.setups;
  return benchView({ title, elements, bytes, rows, ...described });
}

export function reasonOf(error: unknown): string {
  if (error instanceof DiagnosticError) return error.diagnostics[0].message;
  return error instanceof Error ? error.message : String(error);
}

/** The comparison is worth showing without its peer. */
async function timeWithClang(trial: Trial, call: Call, baseline: Entry): Promise<Rows> {
  const without = (error: unknown): Rows => ({
    entries: trial.time(),
    notes: [`There is no row for clang: ${reasonOf(error)}`],
  });
  let peer: Entry;
  try {
    peer = trial.add(await trial.compileWithClang(call), { baseline });
  } catch (error) {
    return without(error);
  }
  try {
    return { entries: trial.time(), notes: [] };
  } catch (error) {
    if (!(error instanceof TimingFault) || error.entry !== peer) throw error;
    trial.remove(peer);
    return without(error);
  }
}

function measure(
  call: Call,
  backend: BackendName,
  options: Options,
  progress: Pick<Progress, "report">,
): Promise<Rows> {
  return withTrial(progress, async (trial) => {
    const tuning = options.tuning(backend);
    const baseline = trial.add(await trial.compileScalar(call, backend, tuning));
    trial.add(await trial.compile(call, "lanebook", backend, tuning), { baseline });
    return backend === "native" ? timeWithClang(trial, call, baseline) : { entries: trial.time(), notes: [] };
  });
}

export default async function bench(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const call = await readCall(invocation);
  operands.expectEnd();
  const progress = workspace.progress();
  const first = await measure(call, options.chosenBackend ?? "wasm", options, progress);
  const showWith = async ({ entries = [], notes = [] }: Partial<Rows>): Promise<void> => {
    const rows = { entries: [...first.entries, ...entries], notes: [...first.notes, ...notes] };
    progress.finish(await trialView(call.text, rows));
  };
  if (options.chosenBackend) return showWith({});

  try {
    requireClang("Native code", locate(call.at));
    await showWith({ notes: [UNFINISHED] });
    await showWith(await measure(call, "native", options, { report: () => {} }));
  } catch (error) {
    await showWith({ notes: [`There are no native rows: ${reasonOf(error)}`] });
    if (error instanceof Disagreement) throw error;
  }
}
