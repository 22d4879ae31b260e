/** What the commands that take a file share. */

import { writeFile } from "node:fs/promises";
import { OptionError } from "../../src/api/choices.js";
import { detectLanguage, type InputKind, kindOfPath } from "../../src/api/languages.js";
import {
  adoptOwnMachine,
  isTranslatedAnew,
  namedMachine,
  type Site,
  siteOf,
  translationFlags,
} from "../../src/api/machines.js";
import { type OptimizeOptions, optimizeInPlace, resolvePasses } from "../../src/api/optimize.js";
import { read } from "../../src/api/read.js";
import { readSource } from "../../src/host/node/files.js";
import { type Diagnostic, formatDiagnostic } from "../../src/ir/diagnostics.js";
import type { Source } from "../../src/ir/location.js";
import type { Operation } from "../../src/ir/operation.js";
import type { PassOptions } from "../../src/passes/pass.js";
import type { Remarks } from "../../src/passes/remarks.js";
import type { BackendName } from "../../src/runtime/program.js";
import { isForeign } from "../../src/targets/index.js";
import type { Target } from "../../src/targets/target.js";
import { withFlags } from "../language/project.js";

export interface CompilerFlags extends OptimizeOptions {
  readonly from?: InputKind;
  readonly output?: string;
  readonly project?: string;
  /** What follows `--`. */
  readonly compilerFlags?: readonly string[];
}

export interface Input {
  readonly source: Source;
  readonly kind: InputKind;
}

export async function readInput(file: string, flags: CompilerFlags): Promise<Input> {
  resolvePasses(flags.passes);
  const kind = flags.from ?? kindOfPath(file);
  if (!kind && file !== "-") throw new OptionError(`the name ${file} does not say its language; give --from`);
  const source = await withFlags(await readSource(file), flags.compilerFlags ?? [], flags.project);
  return { source, kind: kind ?? detectLanguage(source.text) };
}

export function warn(diagnostic: Diagnostic): void {
  console.error(formatDiagnostic(diagnostic));
}

export async function readModule({ source, kind }: Input, machine?: Target): Promise<Operation> {
  if (kind === "vplan") throw new OptionError(`${source.name} is taken for a VPlan dump, which is no program`);
  const { module, warnings } = await read(
    { ...source, flags: [...(source.flags ?? []), ...translationFlags(kind, machine)] },
    kind,
  );
  warnings.forEach(warn);
  return module;
}

/** For code that leaves Lanebook: the module, and the machine that the options name, or else the input. */
export async function readForMachine(
  input: Input,
  flags: CompilerFlags,
): Promise<{ module: Operation; machine?: Target }> {
  const named = namedMachine(flags);
  const module = await readModule(input, named);
  return { module, machine: flags.target === undefined ? adoptOwnMachine(module, input.kind) : named };
}

/** Where a call runs. `backend` is the one that was chosen. */
export function siteOfInput(input: Input, flags: CompilerFlags, backend: BackendName | undefined): Promise<Site> {
  const { source, kind } = input;
  const asRead = kind === "vplan" || isTranslatedAnew(kind) ? undefined : async () => (await read(source, kind)).module;
  return siteOf(flags, backend, asRead);
}

/** For machine code that is for this machine, since the input's own has no target. */
export function warnOfOtherTriple(module: Operation, flags: CompilerFlags, machine: Target | undefined): void {
  const triple = module.text("llvm.target_triple");
  if (machine || flags.target !== undefined || !triple || !isForeign(triple)) return;
  const message = `Lanebook has no target for ${triple} with these features, so the code is for this machine; choose one with --target`;
  warn({ severity: "warning", message, location: module.location });
}

export function optimizeAndWarn(
  module: Operation,
  options: OptimizeOptions,
  wanted: PassOptions["wanted"] = "code",
): Remarks {
  const { remarks } = optimizeInPlace(module, options, { wanted });
  for (const { kind, message, location } of remarks.all) {
    if (kind === "warning") warn({ severity: "warning", message, location });
  }
  return remarks;
}

export async function writeText(text: string, { output }: CompilerFlags): Promise<void> {
  const lines = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  if (output === undefined || output === "-") process.stdout.write(lines);
  else await writeFile(output, lines);
}
