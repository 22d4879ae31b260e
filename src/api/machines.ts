/** Which machine a file or a listing is for, and where code for it runs. */

import { tieToOwnMachine } from "../dialects/llvm/abi.js";
import { OWN_PROCESSOR, targetOfFunctions } from "../dialects/llvm/processor.js";
import { DEFAULT_VSCALE } from "../dialects/loop-attributes.js";
import { host } from "../host/index.js";
import { unitAttr } from "../ir/attributes.js";
import { fail } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions } from "../ir/symbols.js";
import type { BackendName } from "../runtime/program.js";
import { machineFlags, processorNamed, processorNames } from "../targets/clang-processors.js";
import { architectureOf, hostTarget, isForeign, targetFor, targetOnCpu, targets } from "../targets/index.js";
import type { Target } from "../targets/target.js";
import { DEFAULT_BACKEND, OptionError, type Tuning } from "./choices.js";
import type { InputKind } from "./languages.js";

const machines = Object.values(targets).filter(({ march }) => march !== undefined);

/** Undefined for wasm, for this machine, and where the options name none. */
export function namedMachine({ target, cpu }: Tuning): Target | undefined {
  if (target === undefined || target === "native" || target === "wasm") return undefined;
  return cpu ? targetOnCpu(target, cpu) : targets[target];
}

/** Checks `cpu` against clang's list. Where no target is named, it chooses the best that the processor has. */
export async function withProcessor<Options extends Tuning>(options: Options): Promise<Options> {
  const { cpu } = options;
  if (cpu === undefined) return options;
  if (options.target === "wasm") throw new OptionError("wasm has no processor to name");
  const named = namedMachine(options);
  const triples = [...new Set((named ? [named] : machines).map(({ triple }) => triple))];
  const names = await Promise.all(triples.map(processorNames));
  const triple = triples.find((_, position) => names[position].includes(cpu));
  if (!triple) {
    const lists = triples.map((each, position) => `for ${architectureOf(each)}: ${names[position].join(", ")}`);
    throw new OptionError(`clang knows no processor '${cpu}'; it has these\n${lists.join("\n")}`);
  }
  const processor = await processorNamed(triple, cpu);
  if (!processor) throw new OptionError(`clang cannot compile 64-bit code for '${cpu}'`);
  const best = targetFor(processor);
  const lacking = named?.features.find((feature) => !processor.features.has(feature));
  if (!best) throw new OptionError(`${cpu} has no vectors that Lanebook can use`);
  if (lacking) throw new OptionError(`${cpu} lacks ${lacking}; its best target is ${best.name}`);
  return { ...options, target: (named ?? best).name };
}

/** A `char`, a `long double` and a call differ among machines. Rust has its library only for this one. */
export const isTranslatedAnew = (kind: InputKind): boolean => kind === "c" || kind === "cpp";

export function translationFlags(kind: InputKind, machine: Target | undefined): string[] {
  return machine && isTranslatedAnew(kind) ? machineFlags(machine) : [];
}

/** The one to translate C for where only a verdict or a picture is wanted. Without its headers, this machine stands in. */
export function machineToReadFor(tuning: Tuning): Target | undefined {
  const machine = namedMachine(tuning);
  return machine && isForeign(machine.triple) && host.emulator(machine.triple).has.sysroot ? machine : undefined;
}

/**
 * The machine that the input itself names: the Linux triple and the features of LLVM IR, or such a triple among the
 * flags of a source. Its functions then keep their features.
 */
export function adoptOwnMachine(module: Operation, kind: InputKind): Target | undefined {
  const triple = module.text("llvm.target_triple") ?? "";
  if (!triple.includes("-linux") || (kind !== "llvm" && !isForeign(triple))) return undefined;
  const functions = definedFunctions(module);
  const baseline = { architecture: architectureOf(triple), model: "", features: new Set<string>() };
  const own = targetOfFunctions(functions) ?? (isForeign(triple) ? targetFor(baseline) : undefined);
  if (own?.march === undefined) return undefined;
  for (const fn of functions) fn.attributes.set(OWN_PROCESSOR, unitAttr);
  return { ...own, triple, march: undefined };
}

/** Refuses IR that would mean something else on the machine. */
export function requireTranslatable(module: Operation, machine: Target | undefined): void {
  const tie = machine && tieToOwnMachine(module, machine.triple);
  if (tie)
    fail(
      tie.op.location,
      `this ${tie.reason}, so it cannot be compiled for ${machine.name}; translate its source for that machine`,
    );
}

/** Whether this processor has all that the machine's code may use. Of a named processor, that is not known. */
export function runsHere({ triple, features, cpuName }: Target): boolean {
  return !isForeign(triple) && !cpuName && features.every((feature) => host.processor().features.has(feature));
}

/** What to say of a run that only follows the plan for another machine. */
export function borrowedPlanNote(tuning: Tuning, backend: BackendName): string | undefined {
  const machine = namedMachine(tuning);
  if (!machine || (backend === "native" && !machine.cpuName && machine.name === hostTarget().name)) return undefined;
  const place = { interp: "on the interpreter", wasm: "as wasm", native: "as code for this machine" }[backend];
  const length = machine.scalable ? `, at a vscale of ${tuning.vscale ?? DEFAULT_VSCALE}` : "";
  return `the plan is for ${machine.cpuName ?? machine.name}, but it ran ${place}${length}`;
}

/** Where a call runs that is not timed. */
export interface Site {
  readonly backend: BackendName;
  readonly emulated?: Target;
  readonly note?: string;
}

/**
 * Code for another architecture runs under qemu, unless that is missing, another backend was chosen, or the input is
 * tied to its own machine. `asRead` gives an input that is not translated anew for each machine.
 */
export async function siteOf(
  tuning: Tuning,
  chosen: BackendName | undefined,
  asRead?: () => Promise<Operation>,
): Promise<Site> {
  const machine = namedMachine(tuning);
  const backend = chosen ?? DEFAULT_BACKEND;
  const borrowed = borrowedPlanNote(tuning, backend);
  if (!machine || !isForeign(machine.triple)) return { backend, note: borrowed };
  const note = asRead ? borrowed : `${borrowed}, and the source was translated for this machine`;
  if ((chosen ?? "native") !== "native") return { backend, note };
  const lack = (await import("../backends/native/emulated.js")).emulatorLack(machine);
  if (lack) return { backend, note: `${note}; ${lack}` };
  const tie = asRead && tieToOwnMachine(await asRead(), machine.triple);
  return tie ? { backend, note: `${note}, since it ${tie.reason}` } : { backend: "native", emulated: machine };
}

/** For commands that count or model the work on this machine, where a scalable plan has no width of its own. */
export function requireFixedWidths(tuning: Tuning, command: string): void {
  const machine = namedMachine(tuning);
  if (machine?.scalable)
    throw new OptionError(`${command} is about this machine, which has no length for the vectors of ${machine.name}`);
}

export function describeSite({ backend, emulated }: Site, vscale: number): string {
  if (!emulated) return backend;
  return `${emulated.name}${emulated.scalable ? ` at a vscale of ${vscale}` : ""}, under qemu`;
}
