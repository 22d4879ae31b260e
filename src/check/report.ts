/** What a check found, as data and in words. */

import { counted, type Diagnostic, errorAt, note } from "../ir/diagnostics.js";
import { groupBy } from "../ir/lists.js";
import type { Location } from "../ir/location.js";
import type { BackendName } from "../runtime/program.js";
import type { Discard } from "./original.js";
import type { Recipe } from "./recipes.js";

export interface Failure {
  readonly stage: string;
  readonly difference: string;
  /** Of the trap, if the difference is one. */
  readonly diagnostics: readonly Diagnostic[];
  /** The smallest that fails, line by line. Empty when the user gave it. */
  readonly input: readonly string[];
}

/** A stage that agreed with the original. */
export interface StageRun {
  readonly title: string;
  /** Absent for the interpreter. */
  readonly backend?: BackendName;
  readonly inputs: number;
  /** How many inputs it could not be judged on, for each reason. */
  readonly leftOut: ReadonlyMap<string, number>;
}

export interface CheckReport {
  readonly name: string;
  readonly location: Location;
  /** The function that it was held against, if it was not its own optimized code. */
  readonly rewrite?: string;
  readonly vectorizes: boolean;
  /** The lengths at which scalable code was checked. The rest of the report is about the last. */
  readonly vscales?: readonly number[];
  /** What stood for the native backend, if it was not this machine; or else that the plan was for another. */
  readonly machine?: string;
  readonly note?: string;
  /** How many the original is defined on. */
  readonly inputs: number;
  readonly inputsInVectorLoop: number;
  readonly discards: readonly Discard[];
  /** The stages before the failure, or all of them. */
  readonly runs: readonly StageRun[];
  /** The inputs that differ on the interpreter, perhaps only for made-up results, and that no backend could run. */
  readonly unsettled: { readonly inputs: number; readonly standIns: readonly string[] };
  readonly failure?: Failure;
  readonly tolerance?: { readonly roundoffs: number; readonly reason: string };
  /** Functions with no body, whose calls were compared but not made. */
  readonly standIns: readonly string[];
}

function inputNote(location: Location, input: readonly string[]): Diagnostic[] {
  const lines = input.map((line) => `\n  ${line}`).join("");
  return input.length === 0 ? [] : [note({ ...location, line: 0 }, `the smallest such input:${lines}`)];
}

const asNote = (diagnostic: Diagnostic): Diagnostic => ({ ...diagnostic, severity: "note" });

const spellNames = (names: readonly string[]): string => names.map((name) => `@${name}`).join(", ");

/** What is wrong with the code: a changed result, or a promise that is broken with separate arrays and distinct indices. */
export function findingsOf({ name, location, discards, failure }: CheckReport): Diagnostic[] {
  if (failure) {
    const message = `${failure.stage} changes what @${name} does: ${failure.difference}`;
    return [errorAt(location, message), ...failure.diagnostics.map(asNote), ...inputNote(location, failure.input)];
  }
  const isPlain = ({ flavor, overlaps }: Recipe): boolean => flavor === "counting" && !overlaps;
  const broken = discards.find((each) => each.reason === "broken promise" && isPlain(each.recipe) && !each.standIns[0]);
  return broken ? [...broken.diagnostics, ...inputNote(location, broken.input)] : [];
}

/** Why there is no verdict, if there is none. This says nothing against the function. */
export function obstaclesOf({ name, location, inputs, discards, unsettled, runs }: CheckReport): Diagnostic[] {
  const untested = (why: string): Diagnostic => errorAt(location, `could not test @${name}: ${why}`);
  if (unsettled.inputs > 0) {
    const native = runs.find(({ backend }) => backend === "native");
    const advice = native
      ? `the native backend could not run them: ${[...native.leftOut.keys()].join("; ")}`
      : "the native backend can call an intrinsic: use --backend native";
    const why = `the outcome of ${counted(unsettled.inputs, "input")} depends on ${spellNames(unsettled.standIns)}, which the interpreter cannot run`;
    return [untested(why), note(location, advice)];
  }
  const blind = runs.every((run) => run.inputs === 0) ? runs[0] : undefined;
  if (inputs > 0) return blind ? [untested([...blind.leftOut.keys()].join("; "))] : [];
  const headline = untested(`no input could be made that it runs to its end on; give one, as in %check @${name}(...)`);
  const [first] = discards;
  if (!first) return [headline];
  const [{ message, location: stop }] = first.diagnostics;
  const madeUp = first.standIns.length > 0 ? `, after made-up results of ${spellNames(first.standIns)}` : "";
  const attempts = counted(discards.length, "attempt");
  return [headline, note(stop, `the first of ${attempts} stopped here${madeUp}: ${message}`)];
}

/** Why the check does not pass, if it does not. */
export function faultsOf(report: CheckReport): Diagnostic[] {
  const findings = findingsOf(report);
  return findings.length > 0 ? findings : obstaclesOf(report);
}

const LONGEST_EXAMPLE = 240;

const shortened = (text: string): string =>
  text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE)} ...` : text;

/** For each reason to discard an input, how often it held, and the smallest case. */
function discardRows({ discards }: CheckReport): [string, string][] {
  const byReason = groupBy(discards, ({ reason }) => reason);
  return Array.from(byReason, ([reason, cases]) => {
    const [{ diagnostics, input }] = cases;
    const [{ message, location }, earlier] = diagnostics;
    const partner = reason === "broken promise" ? ` (line ${earlier.location.line})` : "";
    const example = `line ${location.line}, ${message}${partner}${input.length > 0 ? `, with ${input.join("; ")}` : ""}`;
    return [reason, `${counted(cases.length, "input")} discarded; the first: ${shortened(example)}`];
  });
}

export function headlineOf({ name, inputs, rewrite, runs }: CheckReport): string {
  const judged = runs.filter((run) => rewrite !== undefined || !run.backend).map((run) => run.inputs);
  if (rewrite !== undefined) return `@${name}: @${rewrite} does the same on ${counted(Math.max(...judged), "input")}`;
  return `@${name}: no pass changes a result on ${counted(Math.min(inputs, ...judged), "input")}`;
}

function spellRun({ inputs, leftOut }: Pick<StageRun, "inputs" | "leftOut">): string {
  if (inputs === 0 && leftOut.size === 1) return `did not run, since ${[...leftOut.keys()]}`;
  const reasons = [...leftOut].map(([reason, count]) => `not ${count}, since ${reason}`);
  return [inputs > 0 ? `ran ${counted(inputs, "input")}` : "did not run", ...reasons].join("; ");
}

/** The interpreter's row is that of the stage that it could judge on the fewest inputs. */
function backendRows({ runs, inputs }: CheckReport): [string, string][] {
  const [weakest = { inputs, leftOut: new Map() }] = runs
    .filter((run) => !run.backend)
    .sort((a, b) => a.inputs - b.inputs);
  const compiled = runs.flatMap((run): [string, string][] =>
    run.backend ? [[`the ${run.backend} backend`, spellRun(run)]] : [],
  );
  return [["the interpreter", spellRun(weakest)], ...compiled];
}

/** The details of a check that passed, each with its heading. */
export function detailsOf(report: CheckReport): [string, string][] {
  const { runs, rewrite, vectorizes, inputsInVectorLoop, tolerance, standIns } = report;
  const passes = runs.filter((run) => !run.backend).map(({ title }) => title.replace(/^pass /, ""));
  const within =
    tolerance &&
    `floats within ${tolerance.roundoffs} units of roundoff, relative to the value or to 1, since ${tolerance.reason}`;
  const reach = inputsInVectorLoop > 0 && `reached by ${counted(inputsInVectorLoop, "input")}`;
  const uncalled = `${spellNames(standIns)}: no body, so the interpreter compares only the arguments`;
  const rows: [string, string | false][] = [
    ["run after", rewrite === undefined && (passes.join(", ") || "no pass changed the code")],
    ...backendRows(report),
    ["native code for", report.machine ?? false],
    ["note", report.note ?? false],
    ["vscale", report.vscales?.join(", ") || false],
    ["compared", within ?? "bit for bit, but for NaN payloads"],
    ["vector loop", reach || (vectorizes && "reached by no input, so it is not tested")],
    ["not called", standIns.length > 0 && uncalled],
    ...discardRows(report),
  ];
  return rows.filter((row): row is [string, string] => row[1] !== false);
}
