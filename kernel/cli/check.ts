/** `lanebook check` */

import { checkAgainst, checkFunction } from "../../src/api/check.js";
import { OptionError } from "../../src/api/choices.js";
import { expose } from "../../src/api/emit.js";
import type { Site } from "../../src/api/machines.js";
import { symbolIn } from "../../src/api/source-names.js";
import { Untestable } from "../../src/check/input.js";
import { type CheckReport, detailsOf, findingsOf, headlineOf, obstaclesOf } from "../../src/check/report.js";
import { isExternallyVisible } from "../../src/dialects/llvm/functions.js";
import { cloneOp } from "../../src/ir/clone.js";
import { type Diagnostic, DiagnosticError, formatDiagnostic } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { definedFunctions, symbolName } from "../../src/ir/symbols.js";
import type { BackendName } from "../../src/runtime/program.js";
import { compileInSandbox } from "../sandbox/index.js";
import { InputError } from "./errors.js";
import { type CompilerFlags, readInput, readModule, siteOfInput } from "./input.js";

interface CheckFlags extends CompilerFlags, Pick<Site, "emulated" | "note"> {
  readonly entry?: string;
  readonly against?: string;
  readonly backend?: BackendName;
}

function checkOne(source: Operation, name: string, flags: CheckFlags): Promise<CheckReport> {
  const module = cloneOp(source);
  const settings = { ...flags, compileNative: compileInSandbox };
  expose(module, name);
  if (flags.against === undefined) return checkFunction(module, name, settings);
  return checkAgainst([module, name], [module, symbolIn(module, flags.against)], settings);
}

interface Verdict {
  readonly findings: readonly Diagnostic[];
  /** Why the function could not be tested. */
  readonly obstacles: readonly Diagnostic[];
}

/** Prints the report if the check passes. A function that cannot be run does not keep the others from their turn. */
async function verdictOn(module: Operation, name: string, flags: CheckFlags): Promise<Verdict> {
  try {
    const report = await checkOne(module, name, flags);
    const findings = findingsOf(report);
    const obstacles = findings.length > 0 ? [] : obstaclesOf(report);
    const details = detailsOf(report).map(([heading, text]) => `  ${heading}: ${text}`);
    if (findings.length + obstacles.length === 0) console.log([headlineOf(report), ...details].join("\n"));
    return { findings, obstacles };
  } catch (error) {
    if (error instanceof Untestable) return { findings: [], obstacles: error.diagnostics };
    if (error instanceof DiagnosticError) return { findings: error.diagnostics, obstacles: [] };
    throw error;
  }
}

const asWarning = (diagnostic: Diagnostic): Diagnostic =>
  diagnostic.severity === "error" ? { ...diagnostic, severity: "warning" } : diagnostic;

/** A function that could not be tested fails the check only if no other could. */
export async function check(file: string, given: CheckFlags): Promise<void> {
  const input = await readInput(file, given);
  const { emulated, note } = await siteOfInput(input, given, given.backend ?? "native");
  const flags = { ...given, emulated, note };
  if (flags.against !== undefined && flags.entry === undefined) throw new OptionError("--against needs --entry");
  const module = await readModule(input, emulated);
  const visible = definedFunctions(module).filter(isExternallyVisible).map(symbolName);
  const names = flags.entry === undefined ? visible : [symbolIn(module, flags.entry)];
  if (names.length === 0) throw new InputError(`${file} defines no visible function; name one with --entry`);
  const verdicts: Verdict[] = [];
  for (const name of names) verdicts.push(await verdictOn(module, name, flags));
  const untested = verdicts.map(({ obstacles }) => obstacles).filter((obstacles) => obstacles.length > 0);
  if (untested.length === names.length) throw new DiagnosticError(untested.flat());
  for (const diagnostic of untested.flat()) console.error(formatDiagnostic(asWarning(diagnostic)));
  if (untested.length > 0) console.log(`${untested.length} of ${names.length} functions could not be tested`);
  const findings = verdicts.flatMap((verdict) => verdict.findings);
  if (findings.length > 0) throw new DiagnosticError(findings);
}
