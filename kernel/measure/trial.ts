/** A set of compiled variants of a call: each is checked against its baseline, and then all are timed together. */

import type { Timing } from "../../renderers/payloads/measurements.js";
import { load } from "../../src/api/emit.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import type { NativeOptions, NativeProgram } from "../../src/backends/native/index.js";
import { mayFuse } from "../../src/dialects/accessors.js";
import { DiagnosticError, note } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { laneCount } from "../../src/ir/types.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { type BackendName, type Program, type Timer, Trap } from "../../src/runtime/program.js";
import { locate } from "../language/cursor.js";
import type { BoundValue } from "../language/values.js";
import { summarize } from "../views/loops.js";
import type { Call } from "../workspace/subject.js";
import type { Progress } from "../workspace/workspace.js";
import { compareOutcomes } from "./agreement.js";
import { callOnce, type Outcome, withLoopIds } from "./execute.js";
import { buildProbe, measureReach, type Probe, type Reach } from "./reach.js";
import { sample, summarizeSamples } from "./timing.js";

export interface Variant {
  readonly call: Call;
  readonly backend: BackendName;
  readonly name: string;
  readonly verdict: string;
  readonly program: Program;
  /** Empty for clang's. */
  readonly loops: readonly LoopVerdict[];
  /** Missing for clang's. */
  readonly tuning?: OptimizeOptions;
  /** For each argument, whether the function uses it. */
  readonly uses?: readonly boolean[];
  /** What clang was given, natively. */
  readonly flags?: readonly string[];
  /** Where a loop was vectorized. */
  readonly probe?: Probe;
  /** They are shown if its row is. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

type Overrides = readonly (readonly [string, BoundValue])[];

export interface Entry {
  readonly variant: Variant;
  readonly overrides: Overrides;
  readonly outcome: Outcome;
  readonly baseline?: Entry;
  readonly reach?: Reach;
  /** The largest relative difference from the baseline's floats that was tolerated. */
  readonly error: number;
}

interface EntryOptions {
  /** Its speedup is over this one. */
  readonly baseline?: Entry;
  /** Unless it is another call, it must also do the same. */
  readonly mustAgree?: boolean;
  readonly overrides?: Overrides;
}

export interface TimedEntry extends Entry {
  readonly timing: Timing;
}

/** A variant does not do what its baseline does. */
export class Disagreement extends DiagnosticError {}

/** A fault of the running code, with the entry that was being timed. */
export class TimingFault extends Trap {
  constructor(
    readonly entry: Entry,
    fault: DiagnosticError,
  ) {
    super(fault.diagnostics);
  }
}

const ADVICE = "a broken promise or undefined behavior may be why, and %check finds those";
const ALREADY_VECTORS = "the input is already vector code";

function verdictOf(loops: readonly LoopVerdict[]): string {
  const vectorized = loops.filter((loop) => loop.vectorized);
  return [...new Set((vectorized.length > 0 ? vectorized : loops).map(summarize))].join("; ") || "no loops";
}

/** A pair of floats that is only moved does not count, since that is how C passes a small struct. */
function isVectorWork(op: Operation): boolean {
  return op.results.some(({ type }) => type.kind === "vector" && (op.has("lanewise") || laneCount(type) > 2));
}

function timerOf(entry: Entry): Timer {
  const { program, call } = entry.variant;
  const timer = program.timer(call.subject.name, call.inputs(entry.overrides).args);
  return (repeats) => {
    try {
      return timer(repeats);
    } catch (error) {
      throw error instanceof DiagnosticError ? new TimingFault(entry, error) : error;
    }
  };
}

export class Trial {
  private entries: Entry[] = [];
  private readonly programs: Program[] = [];

  constructor(private readonly progress: Pick<Progress, "report">) {}

  async compile(call: Call, name: string, backend: BackendName, tuning: OptimizeOptions): Promise<Variant> {
    this.progress.report(`${call.text}: compiling ${name} for ${backend}`);
    const { subject } = call;
    const { module, fn, loops } = subject.optimize(withLoopIds(tuning));
    // Unoptimized C stores every parameter, while lowering gives a memref several.
    const uses = (fn.name === "llvm.func" ? fn : subject.fn).body.args.map((parameter) => parameter.isUsed);
    const options: NativeOptions = { write: () => {}, keepsLoops: tuning.vf === 1 };
    const program = await load(module, backend, { ...options, entries: [subject.name] });
    this.programs.push(program);
    const isVectorized = loops.some((loop) => loop.vectorized);
    const probe = isVectorized ? await buildProbe(subject, backend, withLoopIds(tuning)) : undefined;
    if (probe) this.programs.push(probe.program);
    const flags = backend === "native" ? (program as NativeProgram).flags : undefined;
    const verdict = verdictOf(loops);
    return { call, backend, name, verdict, program, loops, tuning, uses, flags, probe, notes: [], warnings: [] };
  }

  /** The same pipeline at width 1. */
  async compileScalar(call: Call, backend: BackendName, tuning: OptimizeOptions): Promise<Variant> {
    const variant = await this.compile(call, "scalar", backend, { ...tuning, vf: 1, uf: 1 });
    if (!call.subject.module.nested().some(isVectorWork)) return { ...variant, verdict: "kept scalar" };
    return { ...variant, verdict: ALREADY_VECTORS, warnings: [`this row is not scalar: ${ALREADY_VECTORS}`] };
  }

  /** The user's text, through clang alone. */
  async compileWithClang(call: Call): Promise<Variant> {
    this.progress.report(`${call.text}: compiling with clang alone`);
    const { compileClangRow } = await import("./clang-row.js");
    const baseline = await compileClangRow(call.subject);
    this.programs.push(baseline.program);
    return { ...baseline, call, backend: "native", name: "clang", loops: [], warnings: [] };
  }

  /** Calls the variant once, and fails if it disagrees with its baseline. */
  run(variant: Variant, { baseline, mustAgree = true, overrides = [] }: EntryOptions = {}): Entry {
    const { call, program, probe } = variant;
    const inputs = call.inputs(overrides);
    let outcome: Outcome;
    try {
      outcome = callOnce(program, call.subject.name, inputs);
    } catch (error) {
      if (!(error instanceof Trap && baseline && mustAgree)) throw error;
      const contrast = `${variant.name} faults on ${variant.backend}, and ${baseline.variant.name} does not; ${ADVICE}`;
      throw new Disagreement([...error.diagnostics, note(locate(call.at), contrast)]);
    }
    const error = baseline && mustAgree ? checkAgreement(variant, outcome, baseline) : 0;
    const reach = probe && measureReach(probe, call.inputs(overrides).args);
    return { variant, overrides, outcome, baseline, reach, error };
  }

  /** Runs the variant, and gives it a row. */
  add(variant: Variant, options?: EntryOptions): Entry {
    return this.keep(this.run(variant, options));
  }

  keep(entry: Entry): Entry {
    this.entries.push(entry);
    return entry;
  }

  remove(entry: Entry): void {
    this.entries = this.entries.filter((other) => other !== entry);
  }

  time(): TimedEntry[] {
    const { entries } = this;
    const { text } = entries[0].variant.call;
    const samples = sample(entries.map(timerOf), (round, of) =>
      this.progress.report(`${text}: timing, round ${round} of ${of}`),
    );
    return entries.map((entry, position) => {
      const baseline = entry.baseline && samples[entries.indexOf(entry.baseline)];
      return { ...entry, timing: summarizeSamples(samples[position], baseline) };
    });
  }

  dispose(): void {
    for (const program of this.programs) program.dispose();
  }
}

/** Gives the largest difference that was tolerated. */
function checkAgreement(variant: Variant, outcome: Outcome, baseline: Entry): number {
  const { call, name, backend } = variant;
  const { fn } = call.subject;
  // LLVM does not say when it reorders floats, and its math library is another.
  const floatsMayDiffer =
    call.subject.module.nested().some(mayFuse) ||
    [variant, baseline.variant].some((side) => !side.tuning || side.loops.some((loop) => loop.reordersFloats));
  const { difference, error } = compareOutcomes([fn, outcome], [fn, baseline.outcome], floatsMayDiffer);
  if (!difference) return error;
  const message = `${name} and ${baseline.variant.name} disagree on ${backend}: ${difference}; ${ADVICE}`;
  throw new Disagreement([{ severity: "error", message, location: locate(call.at) }]);
}

export async function withTrial<Result>(
  progress: Pick<Progress, "report">,
  conduct: (trial: Trial) => Promise<Result>,
): Promise<Result> {
  const trial = new Trial(progress);
  try {
    return await conduct(trial);
  } finally {
    trial.dispose();
  }
}
