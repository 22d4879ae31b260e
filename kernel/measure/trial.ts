/** A set of compiled variants of a call: each is checked against its baseline, and then all are timed together. */
import { createHash } from "node:crypto";
import { cpus } from "node:os";
import type { RunRecord, Timing } from "../../renderers/payloads/measurements.js";
import type { BackendName, Program } from "../../src/backends/program.js";
import { byteLength, isArrayValue } from "../../src/backends/runtime/arrays.js";
import { printMlir } from "../../src/frontends/mlir/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { fail } from "../../src/ir/diagnostics.js";
import { load, lower } from "../../src/library/emit.js";
import { type OptimizeOptions, passOptions, resolvePasses } from "../../src/library/optimize.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import type { Call, Inputs } from "../commands/subject.js";
import type { Progress } from "../executor/workspace.js";
import { locate } from "../language/cursor.js";
import type { BoundValue } from "../language/values.js";
import { version } from "../package.js";
import { summarize } from "../views/loops.js";
import { compareOutcomes, elementsOf } from "./agreement.js";
import { callOnce, type Outcome } from "./execute.js";
import { sample, summarizeSamples } from "./timing.js";

export interface Variant {
  readonly call: Call;
  readonly backend: BackendName;
  readonly name: string;
  readonly verdict: string;
  readonly program: Program;
  /** Empty for clang's. */
  readonly loops: readonly LoopVerdict[];
  readonly tuning?: OptimizeOptions;
  /** For each argument, whether the function uses it. */
  readonly uses: readonly boolean[];
}

export interface Entry {
  readonly variant: Variant;
  readonly inputs: () => Inputs;
  readonly outcome: Outcome;
  readonly baseline?: Entry;
}

interface EntryOptions {
  /** Its speedup is over this one. */
  readonly baseline?: Entry;
  /** Unless it is another call, it must also do the same. */
  readonly mustAgree?: boolean;
  readonly overrides?: readonly (readonly [string, BoundValue])[];
}

const IR_HASH_DIGITS = 16;
const silent = (): void => {};

function verdictOf(loops: readonly LoopVerdict[]): string {
  const vectorized = loops.filter((loop) => loop.vectorized);
  return [...new Set((vectorized.length > 0 ? vectorized : loops).map(summarize))].join("; ") || "no loops";
}

export class Trial {
  readonly entries: Entry[] = [];
  private readonly remarks: string[] = [];
  private largestError = 0;
  private readonly variants: Variant[] = [];
  private clang: string | undefined;

  constructor(private readonly progress: Progress) {}

  get notes(): string[] {
    const rounding = `Reordered floats differ from the baseline's by up to ${this.largestError.toExponential(1)}, relatively.`;
    return this.largestError > 0 ? [...this.remarks, rounding] : this.remarks;
  }

  note(text: string): void {
    this.remarks.push(text);
  }

  async compile(call: Call, name: string, backend: BackendName, tuning: OptimizeOptions): Promise<Variant> {
    this.progress.report(`${call.text}: compiling ${name} for ${backend}`);
    const { subject } = call;
    const { module, fn, remarks } = subject.optimize(tuning);
    // Unoptimized C stores every parameter, while lowering gives a memref several.
    const uses = (fn.name === "llvm.func" ? fn : subject.fn).body.args.map((parameter) => parameter.isUsed);
    const program = await load(module, backend, { entries: [subject.name], write: silent });
    if (backend === "native") this.clang ??= await (await import("../../src/backends/native/index.js")).clangVersion();
    const { loops } = remarks;
    return this.keep({ call, backend, name, verdict: verdictOf(loops), program, loops, tuning, uses });
  }

  /** The same pipeline at width 1. */
  async compileScalar(call: Call, backend: BackendName, tuning: OptimizeOptions): Promise<Variant> {
    const variant = await this.compile(call, "scalar", backend, { ...tuning, vf: 1, uf: 1 });
    return { ...variant, verdict: "kept scalar" };
  }

  /** The function as it was read, through LLVM's own pipeline and vectorizers. */
  async compileWithClang(call: Call): Promise<Variant> {
    this.progress.report(`${call.text}: compiling with clang's vectorizer`);
    const { compileNative } = await import("../../src/backends/native/index.js");
    const module = lower(cloneOp(call.subject.module), "native", [call.subject.name]);
    const program = await compileNative(module, { write: silent, clangVectorizes: true });
    const verdict = [...new Set(program.remarks)].join("; ") || "no remark from LLVM's loop vectorizer";
    return this.keep({ call, backend: "native", name: "clang", verdict, program, loops: [], uses: [] });
  }

  /** Calls the variant once, and fails if it disagrees with its baseline. */
  add(variant: Variant, { baseline, mustAgree = true, overrides }: EntryOptions = {}): Entry {
    const { call, program } = variant;
    const inputs = (): Inputs => call.inputs(overrides);
    const entry = { variant, inputs, outcome: callOnce(program, call.subject.name, inputs()), baseline };
    if (baseline && mustAgree) this.checkAgreement(entry, baseline);
    this.entries.push(entry);
    return entry;
  }

  /** One for each entry. */
  time(): Timing[] {
    const timers = this.entries.map(({ variant, inputs }) =>
      variant.program.timer(variant.call.subject.name, inputs().args),
    );
    const { text } = this.entries[0].variant.call;
    const samples = sample(timers, (round, of) => this.progress.report(`${text}: timing, round ${round} of ${of}`));
    return this.entries.map(({ baseline }, position) =>
      summarizeSamples(samples[position], baseline && samples[this.entries.indexOf(baseline)]),
    );
  }

  record(): RunRecord {
    const tunings = this.variants.flatMap(({ tuning }) => tuning ?? []);
    const hash = createHash("sha256");
    for (const call of new Set(this.variants.map((variant) => variant.call)))
      hash.update(printMlir(call.subject.module));
    return {
      cpu: cpus().at(0)?.model.trim() ?? process.arch,
      node: process.versions.node,
      lanebook: version,
      clang: this.clang,
      target: [...new Set(tunings.map((tuning) => passOptions(tuning).target.name))].join(", "),
      pipeline: resolvePasses(tunings[0].passes).map(({ name }) => name),
      seeds: Object.fromEntries(this.entries.flatMap(({ outcome }) => [...outcome.scope.seeds])),
      irHash: hash.digest("hex").slice(0, IR_HASH_DIGITS),
    };
  }

  dispose(): void {
    for (const { program } of this.variants) program.dispose();
  }

  private keep(variant: Variant): Variant {
    this.variants.push(variant);
    return variant;
  }

  private checkAgreement({ variant, outcome }: Entry, baseline: Entry): void {
    const { call, name, backend } = variant;
    const { fn } = call.subject;
    // LLVM does not say when it reorders floats, and its math library is another.
    const floatsMayDiffer = [variant, baseline.variant].some(
      (side) => side.name === "clang" || side.loops.some((loop) => loop.reordersFloats),
    );
    const { difference, error } = compareOutcomes([fn, outcome], [fn, baseline.outcome], floatsMayDiffer);
    if (difference) {
      const advice = "a broken promise or undefined behavior may be why, and %check finds those";
      fail(locate(call.at), `${name} and ${baseline.variant.name} disagree on ${backend}: ${difference}; ${advice}`);
    }
    this.largestError = Math.max(this.largestError, error);
  }
}

/** Of the arrays that the function uses: the length of the longest, and their bytes, with overlaps counted once. */
export function workOf({ variant, outcome }: Entry): { elements: number; bytes: number } {
  const arrays = outcome.args.filter((_, position) => variant.uses[position] ?? true).filter(isArrayValue);
  const ends = new Map<ArrayBuffer, number>();
  let bytes = 0;
  for (const array of arrays.toSorted((a, b) => a.byteOffset - b.byteOffset)) {
    const start = Math.max(array.byteOffset, ends.get(array.buffer) ?? 0);
    const end = Math.max(start, array.byteOffset + byteLength(array));
    ends.set(array.buffer, end);
    bytes += end - start;
  }
  return { elements: elementsOf(arrays), bytes };
}

export async function withTrial<Result>(
  progress: Progress,
  conduct: (trial: Trial) => Promise<Result>,
): Promise<Result> {
  const trial = new Trial(progress);
  try {
    return await conduct(trial);
  } finally {
    trial.dispose();
  }
}
