/** What a check found, as data and in words. */
import { counted } from "../dialects/syntax/index.js";
import { type Diagnostic, note } from "../ir/diagnostics.js";
import type { Location } from "../ir/location.js";
import type { Discard } from "./original.js";

export interface Failure {
  readonly stage: string;
  readonly difference: string;
  /** Of the trap, if the difference is one. */
  readonly diagnostics: readonly Diagnostic[];
  /** The smallest that fails, line by line. Empty when the user gave it. */
  readonly input: readonly string[];
}

export interface CheckReport {
  readonly name: string;
  readonly location: Location;
  /** How many the original is defined on. */
  readonly inputs: number;
  readonly inputsInVectorLoop: number;
  readonly discards: readonly Discard[];
  /** The stages before the failure, or all of them. */
  readonly agreeing: readonly string[];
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

/**
 * Why the check fails, if it does: a changed result, no input to go by, or a promise that no caller could keep, since
 * it is broken with separate arrays and indices that never repeat.
 */
export function faultsOf({ name, location, inputs, discards, failure }: CheckReport): Diagnostic[] {
  if (failure) {
    const message = `${failure.stage} changes what @${name} does: ${failure.difference}`;
    return [
      { severity: "error", message, location },
      ...failure.diagnostics.map(asNote),
      ...inputNote(location, failure.input),
    ];
  }
  const broken = discards.find(
    ({ reason, recipe }) => reason === "broken promise" && recipe.flavor === "counting" && !recipe.overlaps,
  );
  const discard = broken ?? (inputs === 0 ? discards[0] : undefined);
  if (!discard) return [];
  const context = broken
    ? []
    : [note(location, `@${name} ran to its end on none of ${counted(discards.length, "input")}`)];
  return [...discard.diagnostics, ...context, ...inputNote(location, discard.input)];
}

/** For each reason to discard an input, how often it held, and the smallest case. */
function discardRows({ discards }: CheckReport): [string, string][] {
  return [...new Set(discards.map((discard) => discard.reason))].map((reason) => {
    const cases = discards.filter((discard) => discard.reason === reason);
    const [{ diagnostics, input }] = cases;
    const [{ message, location }, earlier] = diagnostics;
    const partner = reason === "broken promise" ? ` (line ${earlier.location.line})` : "";
    const example = `line ${location.line}, ${message}${partner}${input.length > 0 ? `, with ${input.join("; ")}` : ""}`;
    return [reason, `${counted(cases.length, "input")} discarded; the first: ${example}`];
  });
}

export function headlineOf({ name, inputs, agreeing }: CheckReport): string {
  const [only] = agreeing;
  const verdict = only?.startsWith("@") ? `${only} does the same` : "no pass changes a result";
  return `@${name}: ${verdict} on ${counted(inputs, "input")}`;
}

/** The details of a check that passed, each with its heading. */
export function detailsOf(report: CheckReport): [string, string][] {
  const { agreeing, inputsInVectorLoop, tolerance, standIns } = report;
  const within =
    tolerance &&
    `floats within ${tolerance.roundoffs} units of roundoff, relative to the value or to 1, since ${tolerance.reason}`;
  const rows: [string, string | false][] = [
    ["run after", agreeing.map((title) => title.replace(/^pass /, "")).join(", ") || "no pass changed the code"],
    ["compared", within ?? "bit for bit, but for NaN payloads"],
    ["vector loop", inputsInVectorLoop > 0 && `reached by ${counted(inputsInVectorLoop, "input")}`],
    [
      "not called",
      standIns.length > 0 &&
        `${standIns.map((name) => `@${name}`).join(", ")}: no body, so only the arguments are compared`,
    ],
    ...discardRows(report),
  ];
  return rows.filter((row): row is [string, string] => row[1] !== false);
}
