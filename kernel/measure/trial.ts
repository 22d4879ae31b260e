/** A set of compiled variants of a call: each is checked against its baseline, and then all are timed together. */

import type { Timing } from "../../renderers/payloads/measurements.js";
import { load } from "../../src/api/emit.js";
import { borrowedPlanNote } from "../../src/api/machines.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import type { Assembly } from "../../src/backends/native/baseline/link.js";
import type { NativeOptions, NativeProgram } from "../../src/backends/native/index.js";
import { mayFuse, mayReorder } from "../../src/dialects/accessors.js";
import type { Compiler } from "../../src/host/host.js";
import { DiagnosticError, errorAt, note } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { laneCount } from "../../src/ir/types.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { type BackendName, type Program, type RunOptions, type Timer, Trap } from "../../src/runtime/program.js";
import { Digest } from "../digest.js";
import { locate } from "../language/cursor.js";
import type { BoundValue } from "../language/values.js";
import { summarize } from "../views/loops.js";
import { backendOf, type Contender } from "../workspace/contenders.js";
import type { Call } from "../workspace/subject.js";
import type { Progress } from "../workspace/workspace.js";
import { type Agreement, compareOutcomes } from "./agreement.js";
import { callOnce, type Outcome, withLoopIds } from "./execute.js";
import { buildProbe, measureReach, type Probe, type Reach } from "./reach.js";
import { sample, summarizeSamples } from "./timing.js";

export interface Variant {
  readonly call: Call;
  readonly backend: BackendName;
  readonly name: string;
  readonly verdict: string;
  readonly program: Program;
  /** Empty for another compiler's. */
  readonly loops: readonly LoopVerdict[];
  /** Missing for another compiler's. */
  readonly tuning?: OptimizeOptions;
  /** For each argument, whether the function uses it. */
  readonly uses?: readonly boolean[];
  /** What clang was given, natively. */
  readonly flags?: readonly string[];
  /** The one that made it, if Lanebook did not. */
  readonly compiler?: Compiler;
  /** The machine code of another compiler's. */
  readonly assembly?: Assembly;
  /** Where a loop was vectorized. */
  readonly probe?: Probe;
  /** They are shown if its row is. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

export type Overrides = readonly (readonly [string, BoundValue])[];

export interface Entry {
  readonly variant: Variant;
  readonly overrides: Overrides;
  readonly outcome: Outcome;
  /** A digest of what the call wrote to standard output, if it wrote anything. */
  readonly printed?: string;
  readonly baseline?: Entry;
  readonly reach?: Reach;
  /** The largest relative difference from the baseline's floats that was tolerated. */
  readonly error: number;
  /** How it differs from its baseline, where that is only reported. */
  readonly difference?: string;
}

interface EntryOptions {
  /** Its speedup is over this one. */
  readonly baseline?: Entry;
  /** The same call must do the same. Another function, or one under other flags, may be meant to differ. */
  readonly agreement?: "required" | "reported" | "ignored";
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

export function verdictOf(loops: readonly LoopVerdict[]): string {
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
  /** Set only during a call that is compared, so that timed calls pay nothing for it. */
  private listener?: (text: string) => void;
  private readonly output: RunOptions = { write: (text) => this.listener?.(text), writeError: () => {} };

  constructor(private readonly progress: Pick<Progress, "report">) {}

  async compile(call: Call, name: string, backend: BackendName, tuning: OptimizeOptions): Promise<Variant> {
    this.progress.report(`${call.text}: compiling ${name} for ${backend}`);
    const { subject } = call;
    const { module, fn, loops } = subject.optimize(withLoopIds(tuning));
    // Unoptimized C stores every parameter, while lowering gives a memref several.
    const uses = (fn.name === "llvm.func" ? fn : subject.fn).body.args.map((parameter) => parameter.isUsed);
    const options: NativeOptions = { ...this.output, keepsLoops: tuning.vf === 1 };
    const program = await load(module, backend, { ...options, entries: [subject.name] });
    this.programs.push(program);
    const isVectorized = loops.some((loop) => loop.vectorized);
    const probe = isVectorized ? await buildProbe(subject, backend, withLoopIds(tuning)) : undefined;
    if (probe) this.programs.push(probe.program);
    const flags = backend === "native" ? (program as NativeProgram).flags : undefined;
    const verdict = verdictOf(loops);
    const notes = tuning.vf === 1 ? [] : [borrowedPlanNote(tuning, backend) ?? []].flat();
    return { call, backend, name, verdict, program, loops, tuning, uses, flags, probe, notes, warnings: [] };
  }

  /** The same pipeline at width 1. */
  async compileScalar(call: Call, backend: BackendName, tuning: OptimizeOptions): Promise<Variant> {
    const variant = await this.compile(call, "scalar", backend, { ...tuning, vf: 1, uf: 1 });
    if (!call.subject.module.nested().some(isVectorWork)) return { ...variant, verdict: "kept scalar" };
    return { ...variant, verdict: ALREADY_VECTORS, warnings: [`this row is not scalar: ${ALREADY_VECTORS}`] };
  }

  async compileContender(contender: Contender, backend = backendOf(contender)): Promise<Variant> {
    const { call, name, options, compiler, isScalar } = contender;
    if (isScalar) return this.compileScalar(call, backend, options.tuning(backend));
    if (!compiler) return this.compile(call, name, backend, options.tuning(backend));
    this.progress.report(`${call.text}: compiling with ${compiler} alone`);
    const baseline = await (await import("./other-compilers.js")).baselineOf(contender);
    const { loadAssembly } = await import("../../src/backends/native/baseline/link.js");
    const program = await loadAssembly(baseline, this.output);
    this.programs.push(program);
    return { ...baseline, assembly: baseline, program, call, backend: "native", name, loops: [], warnings: [] };
  }

  /** Calls the variant once, and fails if it must agree with its baseline and does not. */
  run(variant: Variant, { baseline, agreement = "required", overrides = [] }: EntryOptions = {}): Entry {
    const { call, program, probe, name, backend } = variant;
    const inputs = call.inputs(overrides);
    let outcome: Outcome;
    let digest: Digest | undefined;
    this.listener = (text) => {
      if (text) digest = (digest ?? new Digest()).add(text);
    };
    try {
      outcome = callOnce(program, call.subject.name, inputs);
    } catch (error) {
      if (!(error instanceof Trap && baseline && agreement === "required")) throw error;
      const contrast = `${name} faults on ${backend}, and ${baseline.variant.name} does not; ${ADVICE}`;
      throw new Disagreement([...error.diagnostics, note(locate(call.at), contrast)]);
    } finally {
      this.listener = undefined;
    }
    const printed = digest?.hex();
    const isCompared = baseline && agreement !== "ignored";
    const { difference, error = 0 } = isCompared ? compareWith(baseline, variant, outcome) : {};
    if (difference && agreement === "required") {
      const message = `${name} and ${baseline?.variant.name} disagree on ${backend}: ${difference}; ${ADVICE}`;
      throw new Disagreement([errorAt(locate(call.at), message)]);
    }
    const reach = probe && measureReach(probe, call.inputs(overrides).args);
    // A program may print a time or an address, so this never fails the cell.
    const misprint = isCompared && printed !== baseline.printed ? "it prints other text" : undefined;
    return { variant, overrides, outcome, printed, baseline, reach, error, difference: difference ?? misprint };
  }

  /** Runs the variant, and gives it a row. */
  add(variant: Variant, options?: EntryOptions): Entry {
    return this.keep(this.run(variant, options));
  }

  keep(entry: Entry): Entry {
    this.entries.push(entry);
    return entry;
  }

  /** Takes out all of its entries. */
  remove(variant: Variant): void {
    this.entries = this.entries.filter((entry) => entry.variant !== variant);
  }

  /** Puts the entries in the order of these variants, whatever the order in which they had to run. */
  arrange(variants: readonly Variant[]): void {
    const steps = [...new Set(this.entries.map(({ overrides }) => overrides))];
    const rank = ({ variant, overrides }: Entry): number =>
      steps.indexOf(overrides) * variants.length + variants.indexOf(variant);
    this.entries.sort((a, b) => rank(a) - rank(b));
  }

  time(): TimedEntry[] {
    return this.timeBeside([]).entries;
  }

  /** `others` take their turns in the same rounds. */
  timeBeside(others: readonly Timer[]): { entries: TimedEntry[]; others: Timing[] } {
    const { entries } = this;
    const { text } = entries[0].variant.call;
    const samples = sample([...entries.map(timerOf), ...others], (round, of) =>
      this.progress.report(`${text}: timing, round ${round} of ${of}`),
    );
    const timed = entries.map((entry, position) => {
      const baseline = entry.baseline && samples[entries.indexOf(entry.baseline)];
      return { ...entry, timing: summarizeSamples(samples[position], baseline) };
    });
    return { entries: timed, others: samples.slice(entries.length).map((own) => summarizeSamples(own)) };
  }

  dispose(): void {
    for (const program of this.programs) program.dispose();
  }
}

function compareWith(baseline: Entry, variant: Variant, outcome: Outcome): Agreement {
  // Other compilers do not say when they reorder floats, and their math library is another.
  const floatsMayDiffer = [variant, baseline.variant].some(
    ({ call, tuning, loops }) =>
      !tuning ||
      loops.some((loop) => loop.reordersFloats) ||
      call.subject.module.nested().some((op) => mayFuse(op) || mayReorder(op)),
  );
  const { fn } = baseline.variant.call.subject;
  return compareOutcomes([variant.call.subject.fn, outcome], [fn, baseline.outcome], floatsMayDiffer);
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
