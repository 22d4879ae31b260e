import { namedMachine } from "../../src/api/machines.js";
import { host } from "../../src/host/index.js";
import { groupBy } from "../../src/ir/lists.js";
import { agreementNote, timeLineUp } from "../measure/line-up.js";
import { baselineOf } from "../measure/other-compilers.js";
import { withTrial } from "../measure/trial.js";
import { verdictTable } from "../measure/verdict-table.js";
import { tableView } from "../views/index.js";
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
import { trialView } from "./bench.js";

const DEFAULT_COMPILERS = ["clang", "gcc"];

/** The verdicts have said why another does not. */
async function compiles(contender: Contender): Promise<boolean> {
  return (
    !contender.compiler ||
    baselineOf(contender).then(
      () => true,
      () => false,
    )
  );
}

function otherTargetNote({ compiler, options }: Contender): string[] {
  const machine = compiler ? undefined : namedMachine(options.pipeline());
  return machine
    ? [`Lanebook's verdicts are for ${machine.name}, and those of the other compilers for this machine.`]
    : [];
}

export default async function compare(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const written = await readContenders(invocation);
  const defaults = written.some(({ compiler }) => compiler) ? [] : DEFAULT_COMPILERS;
  const all = withNames([...withScalar(written), ...rivalsOf(written, options.compilers ?? defaults)]);
  const baseline = baselineAmong(all, options);
  for (const group of groupBy(
    all.filter(({ isScalar }) => !isScalar),
    ({ call }) => call.text,
  ).values()) {
    const progress = workspace.progress();
    progress.report(`${titleOf(group)}: compiling`);
    const table = await verdictTable(group);
    const notes = [...table.notes, ...new Set(group.flatMap(otherTargetNote))];
    progress.finish(tableView({ title: `The loops of ${titleOf(group)}`, ...table, notes, filename: "verdicts" }));
  }
  if (!written.every(({ hasArguments }) => hasArguments)) return;

  const usable = await Promise.all(all.map(compiles));
  const contenders = all.filter((_, position) => usable[position]);
  const progress = workspace.progress();
  const backend = host.clangPath() ? "native" : "wasm";
  const rows = await withTrial(progress, (trial) => timeLineUp(trial, { contenders, baseline, backend }));
  // The table above has the verdicts, loop by loop.
  const entries = rows.entries.map((entry) => ({ ...entry, variant: { ...entry.variant, verdict: "" } }));
  progress.finish(await trialView(titleOf(all), { entries, notes: [...agreementNote(rows, baseline), ...rows.notes] }));
}
