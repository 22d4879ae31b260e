import type { SweepPayload } from "../../renderers/payloads/measurements.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { Cursor, locate } from "../language/cursor.js";
import { Scope } from "../language/scope.js";
import type { Fragment } from "../language/state.js";
import { withLoopIds } from "../measure/execute.js";
import { nameLoop } from "../measure/reach.js";
import { describeEntries } from "../measure/record.js";
import { type Entry, type Trial, withTrial } from "../measure/trial.js";
import { sweepView } from "../views/index.js";
import { type Invocation, type Options, readIntegers } from "../workspace/invocation.js";
import { type Call, readCall } from "../workspace/subject.js";

type Point = Omit<SweepPayload["points"][number], "elements">;

interface Sweep {
  /** One for each entry of the trial. */
  readonly points: readonly Point[];
  readonly omitted: NonNullable<SweepPayload["omitted"]>;
  readonly notes: readonly string[];
}

const DEFAULT_WIDTHS = [2, 4, 8, 16];
const DEFAULT_INTERLEAVES = [1, 2, 4];
const MOST_POINTS = 64;
/** A loop with this share of the iterations speaks for the whole call. */
const NEARLY_ALL = 0.95;

/** The loop that a point is about: the vectorized one that does the most on this input. */
function mainLoop({ variant, reach }: Entry): LoopVerdict | undefined {
  return reach?.busiest ?? variant.loops.find((loop) => loop.vectorized);
}

/** The cost model predicts one loop's vector code, which says nothing of a call that mostly runs something else. */
function predictedSpeedup(entry: Entry): number | undefined {
  const loop = mainLoop(entry);
  const candidate = loop?.plan?.candidates.find(({ vf, uf }) => vf === loop.vf && uf === loop.uf);
  const isTelling = entry.reach?.warnings.length === 0;
  return loop?.plan && candidate && isTelling ? loop.plan.scalarCost / candidate.cost : undefined;
}

function pointOf(entry: Entry, x: number, series: string, chosen = false): Point {
  const { variant, reach } = entry;
  const predicted = predictedSpeedup(entry);
  const isOneOfSeveral = predicted !== undefined && reach?.busiest && reach.busiestShare < NEARLY_ALL;
  const note = isOneOfSeveral ? `predicted for ${nameLoop(reach.busiest, variant.call.subject)} alone` : undefined;
  return { x, series, predicted, chosen, note };
}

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

function describeChoice(loops: readonly LoopVerdict[], { subject }: Call): string {
  const choices = loops
    .filter((loop) => loop.vectorized)
    .map((loop) => `VF ${loop.vf} × UF ${loop.uf}${loops.length > 1 ? ` for ${nameLoop(loop, subject)}` : ""}`);
  return `The cost model chooses ${choices.join(", and ") || "the scalar loop"}.`;
}

async function sweepWidths(trial: Trial, call: Call, options: Options): Promise<Sweep> {
  const { backend } = options;
  const pipeline = options.pipeline();
  const widths = options.factors("vf") ?? DEFAULT_WIDTHS;
  const interleaves = options.factors("uf") ?? (options.fragment("vf") ? [1] : DEFAULT_INTERLEAVES);
  checkCount(widths.length * interleaves.length, call);
  const { loops } = call.subject.optimize(withLoopIds(pipeline));
  const choices = loops.filter((loop) => loop.vectorized);

  const baseline = trial.add(await trial.compileScalar(call, backend, pipeline));
  const points = [pointOf(baseline, 1, "scalar", choices.length === 0)];
  const omitted: Sweep["omitted"] = [];
  for (const uf of interleaves) {
    for (const vf of widths) {
      const series = `UF ${uf}`;
      const variant = await trial.compile(call, `VF ${vf} × ${series}`, backend, { ...pipeline, vf, uf });
      const entry = trial.run(variant, { baseline });
      const reason = refusalOf(entry, vf, uf);
      const main = mainLoop(entry);
      const isChosen = choices.some((loop) => loop.id === main?.id && loop.vf === vf && loop.uf === uf);
      if (reason) omitted.push({ x: vf, series, reason });
      else points.push(pointOf(trial.keep(entry), vf, series, isChosen));
    }
  }
  return { points, omitted, notes: [describeChoice(loops, call)] };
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
  call: Call,
  options: Options,
  { name, values }: ReturnType<typeof readAxis>,
): Promise<Sweep> {
  checkCount(values.length, call);
  const scalar = await trial.compileScalar(call, options.backend, options.tuning());
  const ours = await trial.compile(call, "lanebook", options.backend, options.tuning());
  const points = values.flatMap((value) => {
    const overrides = [[name, BigInt(value)] as const];
    const baseline = trial.add(scalar, { overrides });
    return [pointOf(baseline, value, "scalar"), pointOf(trial.add(ours, { baseline, overrides }), value, "lanebook")];
  });
  const notes = [`Lanebook's code: ${ours.verdict}.`];
  if (points.some(({ predicted }) => predicted)) notes.push(`The prediction is made once, without knowing ${name}.`);
  if (!call.inputs().scope.values.has(name))
    notes.push(`The call does not use ${name}, so every point measures the same.`);
  return { points, omitted: [], notes };
}

export default async function sweep(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const call = await readCall(invocation);
  operands.expectEnd();
  const over = options.fragment("over");
  const axis = over && readAxis(over, new Scope(workspace.state.bindings));
  const progress = workspace.progress();
  await withTrial(progress, async (trial) => {
    const swept = await (axis ? sweepBinding(trial, call, options, axis) : sweepWidths(trial, call, options));
    const described = await describeEntries(trial.time(), swept.notes);
    const points = swept.points.map((point, at) => ({ ...point, elements: described.setups[at].elements }));
    const { backend } = options;
    progress.finish(
      sweepView({ title: call.text, backend, axis: axis?.name ?? "vf", points, omitted: swept.omitted, ...described }),
    );
  });
}
