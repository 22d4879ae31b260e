import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { host } from "../../src/host/index.js";
import type { BackendName } from "../../src/runtime/program.js";
import { locate } from "../language/cursor.js";
import { agreementNote, type Rows, reasonOf, timeLineUp } from "../measure/line-up.js";
import { describeEntries } from "../measure/record.js";
import { Disagreement, withTrial } from "../measure/trial.js";
import { benchView } from "../views/index.js";
import {
  baselineAmong,
  type Contender,
  readContenders,
  rivalsOf,
  titleOf,
  withNames,
  withScalar,
} from "../workspace/contenders.js";
import type { Invocation } from "../workspace/invocation.js";
import type { Progress } from "../workspace/workspace.js";

const UNFINISHED =
  "There are no native rows yet. If this stays, they were interrupted or their code ended the process.";

export async function trialView(title: string, { entries, notes }: Rows): Promise<MimeBundle> {
  const rows = entries.map(({ variant: { backend, name, verdict } }) => ({ backend, variant: name, verdict }));
  const described = await describeEntries(entries, notes);
  const [{ elements, bytes }] = described.setups;
  return benchView({ title, elements, bytes, rows, ...described });
}

function measure(only: Contender, backend: BackendName, progress: Pick<Progress, "report">): Promise<Rows> {
  const contenders = withNames([...withScalar([only]), ...rivalsOf([only], backend === "native" ? ["clang"] : [])]);
  return withTrial(progress, (trial) => timeLineUp(trial, { contenders, baseline: contenders[0], backend }));
}

/** Each backend is measured by itself, and wasm first, so that nothing that native code does can cost its rows. */
async function benchOneCall(only: Contender, progress: Progress): Promise<void> {
  const { call, options } = only;
  const first = await measure(only, options.chosenBackend ?? "wasm", progress);
  const showWith = async ({ entries = [], notes = [] }: Partial<Rows>): Promise<void> => {
    const rows = { entries: [...first.entries, ...entries], notes: [...first.notes, ...notes] };
    progress.finish(await trialView(call.text, rows));
  };
  if (options.chosenBackend) return showWith({});

  try {
    host.clang("Native code", locate(call.at));
    await showWith({ notes: [UNFINISHED] });
    await showWith(await measure(only, "native", { report: () => {} }));
  } catch (error) {
    await showWith({ notes: [`There are no native rows: ${reasonOf(error)}`] });
    if (error instanceof Disagreement) throw error;
  }
}

export default async function bench(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const written = await readContenders(invocation);
  const progress = workspace.progress();
  const isOneCall = written.length === 1 && written[0].set === undefined;
  if (isOneCall && !options.compilers && !options.fragment("baseline")) return benchOneCall(written[0], progress);

  const compilers =
    options.compilers ?? (isOneCall && (options.chosenBackend ?? "native") === "native" ? ["clang"] : []);
  const contenders = withNames([...withScalar(written), ...rivalsOf(written, compilers)]);
  const baseline = baselineAmong(contenders, options);
  const rows = await withTrial(progress, (trial) => timeLineUp(trial, { contenders, baseline }));
  progress.finish(
    await trialView(titleOf(contenders), { ...rows, notes: [...agreementNote(rows, baseline), ...rows.notes] }),
  );
}
