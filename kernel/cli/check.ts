/** `lanebook check` */
import type { BackendName } from "../../src/backends/program.js";
import { checkRewrite } from "../../src/check/index.js";
import { type CheckReport, detailsOf, faultsOf, headlineOf } from "../../src/check/report.js";
import { isExternallyVisible } from "../../src/dialects/llvm/functions.js";
import { cloneOp } from "../../src/ir/clone.js";
import { type Diagnostic, DiagnosticError } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { definedFunctions, symbolName } from "../../src/ir/symbols.js";
import { checkFunction } from "../../src/library/check.js";
import { OptionError, targetOf } from "../../src/library/choices.js";
import { expose } from "../../src/library/emit.js";
import { passOptions } from "../../src/library/optimize.js";
import { InputError } from "./errors.js";
import { type CompilerFlags, readInput, readModule } from "./input.js";

interface CheckFlags extends CompilerFlags {
  readonly entry?: string;
  readonly against?: string;
  readonly backend: BackendName;
}

const withoutSigil = (name: string): string => name.replace(/^@/, "");

async function checkOne(source: Operation, name: string, flags: CheckFlags): Promise<CheckReport> {
  const module = cloneOp(source);
  const options = { target: targetOf(flags.backend), ...flags };
  expose(module, name);
  if (flags.against === undefined) return checkFunction(module, name, options);
  return checkRewrite([module, name], [module, withoutSigil(flags.against)], passOptions(options));
}

/** Prints the report if the check passes. A function that cannot be run does not keep the others from their turn. */
async function faultsIn(module: Operation, name: string, flags: CheckFlags): Promise<readonly Diagnostic[]> {
  try {
    const report = await checkOne(module, name, flags);
    const faults = faultsOf(report);
    const details = detailsOf(report).map(([heading, text]) => `  ${heading}: ${text}`);
    if (faults.length === 0) console.log([headlineOf(report), ...details].join("\n"));
    return faults;
  } catch (error) {
    if (error instanceof DiagnosticError) return error.diagnostics;
    throw error;
  }
}

export async function check(file: string, flags: CheckFlags): Promise<void> {
  if (flags.against !== undefined && flags.entry === undefined) throw new OptionError("--against needs --entry");
  const module = await readModule(await readInput(file, flags));
  const visible = definedFunctions(module).filter(isExternallyVisible).map(symbolName);
  const names = flags.entry === undefined ? visible : [withoutSigil(flags.entry)];
  if (names.length === 0) throw new InputError(`${file} defines no visible function; name one with --entry`);
  const faults: Diagnostic[] = [];
  for (const name of names) faults.push(...(await faultsIn(module, name, flags)));
  if (faults.length > 0) throw new DiagnosticError(faults);
}
