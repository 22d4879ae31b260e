/** The versions of a function that are held against the original. */
import type { Backend, BackendName, Program } from "../backends/program.js";
import { printMlir } from "../frontends/mlir/index.js";
import { cloneOp } from "../ir/clone.js";
import { required } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import type { PassRun } from "../passes/driver.js";
import { lowerForBackend } from "../passes/lower/index.js";
import type { PassOptions } from "../passes/pass.js";
import { Reference } from "./input.js";
import type { Sample } from "./original.js";
import { type Outcome, Run, type Version } from "./run.js";

/** A later version may take this many times the steps that the original is allowed. */
const STEP_FACTOR = 50;

export interface Stage {
  /** Such as `pass licm` or `@other`. */
  readonly title: string;
  /** Undefined for an input that it cannot be given. Throws a `Trap` if the program does. */
  run(sample: Sample, maxSteps: number): { outcome: Outcome; ranVectorLoop: boolean } | undefined;
}

/** Works on a copy. */
export function interpretable(source: Operation, name: string, options: PassOptions): Version {
  const module = cloneOp(source);
  lowerForBackend(module, "interp", { ...options, snapshots: false, entries: [name] });
  return { module, name };
}

export function interpreted(title: string, version: () => Version): Stage {
  let known: Version | undefined;
  return {
    title,
    run({ input, recipe }, maxSteps) {
      known ??= version();
      const run = new Run(known, input, { maxSteps: recipe && STEP_FACTOR * maxSteps });
      return { outcome: run.finish(), ranVectorLoop: run.ranVectorLoop };
    },
  };
}

/** One for each pass that changed the module. A pass that runs more than once is named as `--after` names it. */
export function passStages(read: Operation, name: string, passes: readonly PassRun[], options: PassOptions): Stage[] {
  let before = printMlir(read);
  return passes.flatMap((pass, position) => {
    const module = required(pass.snapshot, "snapshot");
    const text = printMlir(module);
    if (text === before) return [];
    before = text;
    const count = passes.slice(0, position + 1).filter((earlier) => earlier.name === pass.name).length;
    return [
      interpreted(`pass ${pass.name}${count > 1 ? `:${count}` : ""}`, () => interpretable(module, name, options)),
    ];
  });
}

export interface CompiledBackend {
  readonly name: BackendName;
  /** Lowers the module in place, and compiles it. */
  readonly load: Backend;
}

function fitsCompiledCode({ input, outcome, standIns }: Sample): boolean {
  const holdsPointers = input.areas.some((area) => area.cells.some((cell) => cell.value instanceof Reference));
  const storesPointers = [...outcome.memory.values()].some((allocation) => allocation.pointers);
  const usesGlobals = [...outcome.memory.keys()].some((name) => name.startsWith("@"));
  return !holdsPointers && !storesPointers && !usesGlobals && standIns.size === 0;
}

export async function backendStage(
  version: Version,
  backend: CompiledBackend,
): Promise<Stage & Pick<Program, "dispose">> {
  let events = "";
  const program = await backend.load(cloneOp(version.module), { write: (text) => (events += text) });
  const isMutableGlobal = (op: Operation) => op.name.endsWith(".global") && !op.attributes.has("constant");
  // Globals keep what a call leaves in them, so only the first call starts as the interpreter's did.
  let callsLeft = version.module.body.ops().some(isMutableGlobal) ? 1 : Infinity;
  return {
    title: `the ${backend.name} backend`,
    dispose: () => program.dispose(),
    run(sample) {
      if (!fitsCompiledCode(sample) || callsLeft-- <= 0) return undefined;
      events = "";
      return { outcome: { ...new Run(version, sample.input).finishOn(program), events }, ranVectorLoop: false };
    },
  };
}
