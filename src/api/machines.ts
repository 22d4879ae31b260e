/** Which machine a file or a listing is for, and where code for it runs. */

import { OWN_PROCESSOR, targetOfFunction } from "../dialects/llvm/processor.js";
import { host } from "../host/index.js";
import { unitAttr } from "../ir/attributes.js";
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
  const best = targetFor(processor);
  const lacking = named?.features.find((feature) => !processor.features.has(feature));
  if (!best) throw new OptionError(`${cpu} has no vectors that Lanebook can use`);
  if (lacking) throw new OptionError(`${cpu} lacks ${lacking}; its best target is ${best.name}`);
  return { ...options, target: (named ?? best).name };
}

/** The flags that translate a source for the machine. A `char`, a `long double` and a call differ among machines. */
export function translationFlags(kind: InputKind, machine: Target | undefined): string[] {
  if (kind === "rust" && machine && isForeign(machine.triple))
    throw new OptionError(`Rust is translated only for this machine, and not for ${machine.name}`);
  return machine && (kind === "c" || kind === "cpp") ? machineFlags(machine) : [];
}

/**
 * The machine that the input itself names: the triple and the features of LLVM IR, or a triple among the flags of a
 * source. Its functions then keep their features.
 */
export function adoptOwnMachine(module: Operation, kind: InputKind): Target | undefined {
  const triple = module.text("llvm.target_triple") ?? "";
  const architecture = architectureOf(triple);
  const isElsewhere = isForeign(triple);
  const functions = definedFunctions(module);
  const byFeatures = kind === "llvm" || isElsewhere ? functions.map(targetOfFunction).find(Boolean) : undefined;
  const own = byFeatures ?? (isElsewhere ? targetFor({ architecture, model: "", features: new Set() }) : undefined);
  if (!own || own.march === undefined) return undefined;
  for (const fn of functions) fn.attributes.set(OWN_PROCESSOR, unitAttr);
  return { ...own, triple, march: undefined };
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
  return `the plan is for ${machine.cpuName ?? machine.name}, but it ran ${place}`;
}

/** Where a call runs that is not timed. */
export interface Site {
  readonly backend: BackendName;
  readonly emulated?: Target;
  readonly note?: string;
}

/** Code for another architecture runs under qemu, unless that is missing or another backend was chosen. */
export async function siteOf(tuning: Tuning, chosen: BackendName | undefined): Promise<Site> {
  const machine = namedMachine(tuning);
  const backend = chosen ?? DEFAULT_BACKEND;
  const note = borrowedPlanNote(tuning, backend);
  if (!machine || !isForeign(machine.triple) || (chosen ?? "native") !== "native") return { backend, note };
  const lack = (await import("../backends/native/emulated.js")).emulatorLack(machine);
  return lack ? { backend, note: `${note}; ${lack}` } : { backend: "native", emulated: machine };
}

export function describeSite({ backend, emulated }: Site, vscale: number): string {
  if (!emulated) return backend;
  return `${emulated.name}${emulated.scalable ? ` at a vscale of ${vscale}` : ""}, under qemu`;
}
