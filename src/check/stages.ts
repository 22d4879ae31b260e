/** The versions of a function that are held against the original. */

import { cloneOp } from "../ir/clone.js";
import { DiagnosticError, required } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { lowerForBackend } from "../passes/backend-pipeline.js";
import type { PassRun } from "../passes/driver.js";
import type { PassOptions } from "../passes/pass.js";
import { type BackendName, Trap } from "../runtime/program.js";
import { printMlir } from "../syntax/mlir/index.js";
import { withPoisonOf } from "./compare.js";
import { type CompiledBackend, CompiledVersion } from "./compiled.js";
import type { Sample } from "./original.js";
import { type Outcome, Run, type StandIns, type Version } from "./run.js";

/** A later version may take this many times the steps that the original is allowed. */
const STEP_FACTOR = 50;

export interface Attempt {
  readonly expected: Outcome;
  readonly actual: Outcome | Trap;
  readonly ranVectorLoop?: boolean;
  /** The functions whose results this version made up. */
  readonly standIns?: StandIns;
}

export interface Stage {
  /** Such as `pass licm` or `@other`. */
  readonly title: string;
  /** Absent for the interpreter. */
  readonly backend?: BackendName;
  /** Text says why it cannot be given the input. */
  run(sample: Sample, maxSteps: number): Promise<Attempt | string>;
  dispose?(): Promise<void>;
}

export interface StageOptions extends PassOptions {
  /** Gives bodies to the functions of the C library that a module calls. */
  readonly link?: (module: Operation) => Promise<void>;
}

/** Works on a copy. */
export async function interpretable(source: Operation, name: string, options: StageOptions): Promise<Version> {
  const module = cloneOp(source);
  await options.link?.(module);
  lowerForBackend(module, "interp", { ...options, snapshots: false, entries: [name] });
  return { module, name };
}

async function orTrap(run: () => Outcome | Promise<Outcome>): Promise<Outcome | Trap> {
  try {
    return await run();
  } catch (error) {
    if (error instanceof Trap) return error;
    throw error;
  }
}

/** Why a stage cannot be run, if the error is a fault of its code and not of Lanebook. */
export function asObstacle(error: unknown): string {
  if (!(error instanceof DiagnosticError)) throw error;
  return error.diagnostics[0].message.split("\n", 2).join(" ");
}

export function interpreted(title: string, version: () => Promise<Version>): Stage {
  let known: Version | undefined;
  return {
    title,
    async run({ input, recipe, outcome }, maxSteps) {
      known ??= await version();
      const run = new Run(known, input, { maxSteps: recipe && STEP_FACTOR * maxSteps });
      const actual = await orTrap(() => run.finish());
      return { expected: outcome, actual, ranVectorLoop: run.ranVectorLoop, standIns: run.standIns };
    },
  };
}

/**
 * One for each pass that leaves a module whose text is not in `seen` yet. A pass that runs more than once is named as
 * `--after` names it.
 */
export function passStages(
  name: string,
  passes: readonly PassRun[],
  options: StageOptions,
  { seen, suffix }: { seen: Set<string>; suffix: string },
): Stage[] {
  return passes.flatMap((pass, position) => {
    const module = required(pass.snapshot, "snapshot");
    const text = printMlir(module);
    if (seen.has(text)) return [];
    seen.add(text);
    const count = passes.slice(0, position + 1).filter((earlier) => earlier.name === pass.name).length;
    const title = `pass ${pass.name}${count > 1 ? `:${count}` : ""}${suffix}`;
    return [interpreted(title, () => interpretable(module, name, options))];
  });
}

interface BackendStageParts {
  readonly title: string;
  readonly backend: CompiledBackend;
  /** What is compiled. */
  readonly version: Version;
  /** The original as it was read, and as the interpreter runs it. */
  readonly source: Version;
  readonly original: Version;
  /** Filled before the first run. */
  readonly samples: readonly Sample[];
  /** Runs `version` on the interpreter, where it may call other functions than the original does. */
  readonly rehearsal?: Stage;
}

/** A function with effects must never be called on made-up arguments: it might be `remove` or `system`. */
function refusal(backend: BackendName, standIns: StandIns): string | undefined {
  const [name] = [...standIns].find(([, { isHarmless }]) => !isHarmless || backend !== "native") ?? [];
  return name && `@${name} has no body`;
}

/** Where the interpreter had to make up a result, the original is compiled too, with no pass, and that is the reference. */
export function backendStage(parts: BackendStageParts): Stage {
  const { title, backend, version, source, original, samples, rehearsal } = parts;
  const [compiled, reference] = [version, source].map((each) => new CompiledVersion(each, backend, original, samples));

  async function attempt(sample: Sample, maxSteps: number): Promise<Attempt | string> {
    const rehearsed = await rehearsal?.run(sample, maxSteps);
    const standIns = new Map([...sample.standIns, ...((typeof rehearsed === "object" && rehearsed.standIns) || [])]);
    const obstacle = backend.absence ?? refusal(backend.name, standIns);
    if (obstacle) return obstacle;
    const real = sample.standIns.size > 0 ? await orTrap(() => reference.run(sample)) : undefined;
    if (real instanceof Trap) return "the original fails when it really calls the functions that have no body";
    const expected = real ? withPoisonOf(sample.outcome, real) : sample.outcome;
    return { expected, actual: await orTrap(() => compiled.run(sample)) };
  }

  return {
    title,
    backend: backend.name,
    run: (sample, maxSteps) => attempt(sample, maxSteps).catch(asObstacle),
    async dispose() {
      await compiled.dispose();
      await reference.dispose();
    },
  };
}
