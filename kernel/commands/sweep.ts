import type { SweepPayload } from "../../renderers/payloads/measurements.js";
import { fail } from "../../src/ir/diagnostics.js";
import { Cursor, locate } from "../language/cursor.js";
import { Scope } from "../language/scope.js";
import { type Entry, type Trial, type Variant, withTrial, workOf } from "../measure/trial.js";
import type { Fragment } from "../session/state.js";
import { sweepView } from "../views/index.js";
import { type Invocation, type Options, readIntegers } from "./invocation.js";
import { type Call, readCall } from "./subject.js";

type Point = SweepPayload["points"][number];

const DEFAULT_WIDTHS = [2, 4, 8, 16];
const DEFAULT_INTERLEAVES = [1, 2, 4];
const MOST_POINTS = 64;

function mainLoop({ loops }: Variant) {
  return loops.find((loop) => loop.vectorized);
}

function predictedSpeedup(variant: Variant): number | undefined {
  const loop = mainLoop(variant);
  const candidate = loop?.plan?.candidates.find(({ vf, uf }) => vf === loop.vf && uf === loop.uf);
  return loop?.plan && candidate ? loop.plan.scalarCost / candidate.cost : undefined;
}

function pointOf(entry: Entry, x: number, series: string, more: Partial<Point> = {}): Point {
  return {
    x,
    series,
    elements: workOf(entry).elements,
    predicted: predictedSpeedup(entry.variant),
    chosen: false,
    ...more,
  };
}

function checkCount(count: number, call: Call): void {
  if (count > MOST_POINTS) fail(locate(call.at), `this is over the limit of ${MOST_POINTS} points in one sweep`);
}

async function sweepWidths(trial: Trial, call: Call, options: Options): Promise<Point[]> {
  const { backend } = options;
  const pipeline = options.pipeline();
  const widths = options.factors("vf") ?? DEFAULT_WIDTHS;
  const interleaves = options.factors("uf") ?? (options.fragment("vf") ? [1] : DEFAULT_INTERLEAVES);
  checkCount(widths.length * interleaves.length, call);
  const choice = call.subject.optimize(pipeline).remarks.loops.find((loop) => loop.vectorized);
  trial.note(`The cost model chooses ${choice ? `VF ${choice.vf} × UF ${choice.uf}` : "the scalar loop"}.`);

  const baseline = trial.add(await trial.compileScalar(call, backend, pipeline));
  const points = [pointOf(baseline, 1, "scalar", { chosen: !choice })];
  for (const uf of interleaves) {
    for (const vf of widths) {
      const variant = await trial.compile(call, `VF ${vf} × UF ${uf}`, backend, { ...pipeline, vf, uf });
      const loop = mainLoop(variant);
      const note = loop?.vf === vf && loop.uf === uf ? undefined : variant.verdict;
      const chosen = choice?.vf === vf && choice.uf === uf;
      points.push(pointOf(trial.add(variant, { baseline }), vf, `UF ${uf}`, { chosen, note }));
    }
  }
  return points;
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
): Promise<Point[]> {
  checkCount(values.length, call);
  const scalar = await trial.compileScalar(call, options.backend, options.tuning());
  const ours = await trial.compile(call, "lanebook", options.backend, options.tuning());
  trial.note(`Lanebook's code: ${ours.verdict}.`);
  return values.flatMap((value) => {
    const overrides = [[name, BigInt(value)] as const];
    const baseline = trial.add(scalar, { overrides });
    return [pointOf(baseline, value, "scalar"), pointOf(trial.add(ours, { baseline, overrides }), value, "lanebook")];
  });
}

export default async function sweep(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  const call = await readCall(invocation);
  operands.expectEnd();
  const over = options.fragment("over");
  const axis = over && readAxis(over, new Scope(workspace.state.bindings));
  const progress = workspace.progress();
  await withTrial(progress, async (trial) => {
    const points = await (axis ? sweepBinding(trial, call, options, axis) : sweepWidths(trial, call, options));
    const measured = { timings: trial.time(), record: trial.record(), notes: trial.notes };
    progress.finish(
      sweepView({ title: call.text, backend: options.backend, axis: axis?.name ?? "vf", points, ...measured }),
    );
  });
}
