import { cross } from "d3";
import type { SweepPayload } from "../../renderers/payloads/measurements.js";
import { requireFixedWidths } from "../../src/api/machines.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import type { BackendName } from "../../src/runtime/program.js";
import { Cursor, locate } from "../language/cursor.js";
import { Scope } from "../language/scope.js";
import type { Fragment } from "../language/state.js";
import { withLoopIds } from "../measure/execute.js";
import { agreementNote, type Rows, timeLineUp } from "../measure/line-up.js";
import { mainLoop, predictSpeedups } from "../measure/predictions.js";
import { nameLoop } from "../measure/reach.js";
import { describeEntries } from "../measure/record.js";
import { type Entry, type Trial, withTrial } from "../measure/trial.js";
import { sweepView } from "../views/index.js";
import {
  backendOf,
  baselineAmong,
  type Contender,
  readContenders,
  rivalsOf,
  titleOf,
  withNames,
  withScalar,
} from "../workspace/contenders.js";
import { type Invocation, readIntegers } from "../workspace/invocation.js";
import type { Call } from "../workspace/subject.js";

type Point = Pick<SweepPayload["points"][number], "x" | "series" | "chosen">;

interface Sweep extends Rows {
  /** One for each entry. */
  readonly points: readonly Point[];
  readonly omitted: NonNullable<SweepPayload["omitted"]>;
  /** The series that the speedups are over, unless it is the scalar code. */
  readonly baseline?: string;
}

const DEFAULT_WIDTHS = [2, 4, 8, 16];
const DEFAULT_INTERLEAVES = [1, 2, 4];
const MOST_POINTS = 64;

const pointOf = (x: number, series: string, chosen = false): Point => ({ x, series, chosen });

function checkCount(count: number, call: Call): void {
  if (count > MOST_POINTS) fail(locate(call.at), `this is over the limit of ${MOST_POINTS} points in one sweep`);
}

/** Why the code is not what was asked for, if it is not. A width that is not legal gives way to a narrower one. */
function refusalOf(entry: Entry, vf: number, uf: number): string | undefined {
  const loop = mainLoop(entry);
  if (!loop) return entry.variant.verdict;
  const name = nameLoop(loop, entry.variant.call.subject);
  if (loop.vf === vf) return loop.uf === uf ? undefined : `${name} can only have UF ${loop.uf}`;
  const distances = loop.pairs.map(({ distance = 0 }) => Math.abs(distance));
  const limiting = distances.find((distance) => distance >= loop.vf && distance < 2 * loop.vf);
  const cause = limiting ? `a dependence at distance ${limiting}` : "a dependence or the trip count";
  return `${cause} limits ${name} to VF ${loop.vf}`;
}

function describeChoice(loops: readonly LoopVerdict[], { subject }: Call, whose: string): string {
  const choices = loops
    .filter((loop) => loop.vectorized)
    .map((loop) => `VF ${loop.vf} × UF ${loop.uf}${loops.length > 1 ? ` for ${nameLoop(loop, subject)}` : ""}`);
  return `${whose ? `For ${whose}, the` : "The"} cost model chooses ${choices.join(", and ") || "the scalar loop"}.`;
}

/** The speedups of all contenders are over the scalar code of one. */
async function sweepWidths(
  trial: Trial,
  contenders: readonly Contender[],
  first: Contender,
  backend: BackendName,
): Promise<Sweep> {
  const isSeveral = contenders.length > 1;
  const baseline = trial.add(await trial.compileScalar(first.call, backend, first.options.pipeline(backend)));
  const points = [pointOf(1, "scalar")];
  const omitted: Sweep["omitted"] = [];
  const notes: string[] = [];
  for (const contender of contenders) {
    const { call, options, compiler } = contender;
    if (compiler) fail(locate(call.at), `${compiler} has no widths to sweep; give --over, as in --over N=64,4096`);
    const name = isSeveral ? contender.name : "";
    const pipeline = options.pipeline(backend);
    const widths = options.factors("vf") ?? DEFAULT_WIDTHS;
    const interleaves = options.factors("uf") ?? (options.fragment("vf") || isSeveral ? [1] : DEFAULT_INTERLEAVES);
    checkCount(points.length - 1 + widths.length * interleaves.length, call);
    const { loops } = call.subject.optimize(withLoopIds(pipeline));
    const choices = loops.filter((loop) => loop.vectorized);
    if (contender === first) points[0].chosen = choices.length === 0;
    notes.push(describeChoice(loops, call, name));
    const agreement = call.subject === first.call.subject ? "required" : "reported";
    for (const [uf, vf] of cross(interleaves, widths)) {
      const series = `${name} UF ${uf}`.trim();
      const variant = await trial.compile(call, `VF ${vf} × ${series}`, backend, { ...pipeline, vf, uf });
      const entry = trial.run(variant, { baseline, agreement });
      const reason = refusalOf(entry, vf, uf);
      const main = mainLoop(entry);
      const isChosen = choices.some((loop) => loop.id === main?.id && loop.vf === vf && loop.uf === uf);
      if (reason) omitted.push({ x: vf, series, reason });
      else {
        trial.keep(entry);
        points.push(pointOf(vf, series, isChosen));
      }
    }
  }
  return { entries: trial.time(), points, omitted, notes, baseline: isSeveral ? `scalar ${first.name}` : undefined };
}

function readAxis(at: Fragment, scope: Scope): { name: string; values: number[] } {
  const cursor = new Cursor(at);
  const name = cursor.name() ?? cursor.fail("expected a binding and its values, as in N=64,4096");
  if (!scope.has(name)) fail(locate(at), `${name} is not bound`);
  cursor.expect("=");
  return { name, values: readIntegers(cursor, scope) };
}

async function sweepBinding(
  trial: Trial,
  contenders: readonly Contender[],
  baseline: Contender,
  { name, values }: ReturnType<typeof readAxis>,
  backend?: BackendName,
): Promise<Sweep> {
  checkCount(values.length, baseline.call);
  const steps = values.map((value) => [[name, BigInt(value)] as const]);
  const rows = await timeLineUp(trial, { contenders, baseline, backend, steps });
  const points = rows.entries.map((entry) => pointOf(Number(entry.overrides[0][1]), entry.variant.name));
  const ours = [...new Set(rows.entries.map(({ variant }) => variant))].filter(
    (each) => each.tuning && each.name !== "scalar",
  );
  const notes = ours.map(
    (variant) => `${variant.name === "lanebook" ? "Lanebook's code" : variant.name}: ${variant.verdict}.`,
  );
  if (!contenders.some(({ call }) => call.inputs().scope.values.has(name)))
    notes.push(`The call does not use ${name}, so every point measures the same.`);
  if (!baseline.isScalar) notes.push(...agreementNote(rows, baseline));
  const { entries } = rows;
  return {
    entries,
    points,
    omitted: [],
    notes: [...notes, ...rows.notes],
    baseline: baseline.isScalar ? undefined : baseline.name,
  };
}

export default async function sweep(invocation: Invocation): Promise<void> {
  const { options, workspace } = invocation;
  const written = await readContenders(invocation);
  const over = options.fragment("over");
  for (const contender of over ? [] : written) requireFixedWidths(contender.options.pipeline(), "a sweep of widths");
  const axis = over && readAxis(over, new Scope(workspace.state.bindings));
  const isOneCall = written.length === 1 && written[0].set === undefined && !options.compilers;
  const backend = isOneCall ? options.backend : backendOf(written[0]);
  const needsClang = axis && backend === "native" && !written.some(({ compiler }) => compiler);
  const rivals = rivalsOf(written, options.compilers ?? (needsClang ? ["clang"] : []));
  const contenders = withNames([...(axis ? withScalar(written) : written), ...rivals]);
  const baseline = baselineAmong(contenders, options);
  const progress = workspace.progress();
  await withTrial(progress, async (trial) => {
    const { entries, notes, ...swept } = await (axis
      ? sweepBinding(trial, contenders, baseline, axis, isOneCall ? backend : undefined)
      : sweepWidths(trial, contenders, baseline, backend));
    const { predictions, notes: howPredicted } = await predictSpeedups(entries, progress, axis?.name);
    const described = await describeEntries(entries, [...notes, ...howPredicted]);
    const points = swept.points.map((point, at) => ({
      ...point,
      ...predictions[at],
      elements: described.setups[at].elements,
    }));
    const backends = [...new Set(entries.map(({ variant }) => variant.backend))].join(" and ");
    const heading = { title: titleOf(contenders), backend: backends, axis: axis?.name ?? "vf" };
    progress.finish(sweepView({ ...heading, ...swept, points, ...described }));
  });
}
