/** Enters contenders into a trial, against one baseline. Another compiler that fails loses its row, and the rest stay. */

import { reachableSymbols } from "../../src/dialects/llvm/reachability.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import type { BackendName } from "../../src/runtime/program.js";
import type { Contender } from "../workspace/contenders.js";
import type { Subject } from "../workspace/subject.js";
import { comparedParts } from "./agreement.js";
import { type Overrides, type TimedEntry, TimingFault, type Trial, type Variant } from "./trial.js";

export interface Rows {
  readonly entries: readonly TimedEntry[];
  readonly notes: readonly string[];
}

interface LineUp {
  readonly contenders: readonly Contender[];
  readonly baseline: Contender;
  /** For all of Lanebook's rows, in the place of each one's own. */
  readonly backend?: BackendName;
  /** Each contender has a row for each of these. */
  readonly steps?: readonly Overrides[];
}

export function reasonOf(error: unknown): string {
  if (error instanceof DiagnosticError) return error.diagnostics[0].message;
  return error instanceof Error ? error.message : String(error);
}

const doesTheSame = (a: Contender, b: Contender): boolean =>
  a.call.text === b.call.text && a.call.subject === b.call.subject && a.flags.length + b.flags.length === 0;

export async function timeLineUp(trial: Trial, { contenders, baseline, backend, steps = [[]] }: LineUp): Promise<Rows> {
  const notes: string[] = [];
  const variants = new Map([[baseline, await trial.compileContender(baseline, backend)]]);
  const baselines = steps.flatMap((overrides) =>
    Array.from(variants.values(), (variant) => trial.add(variant, { overrides })),
  );
  const drop = (contender: Contender, error: unknown): void => {
    const variant = variants.get(contender);
    if (!contender.compiler || contender === baseline) throw error;
    if (variant) trial.remove(variant);
    notes.push(`There is no row for ${contender.name}: ${reasonOf(error)}`);
  };

  for (const contender of contenders.filter((each) => each !== baseline)) {
    try {
      const variant = await trial.compileContender(contender, backend);
      variants.set(contender, variant);
      const agreement = doesTheSame(contender, baseline) ? "required" : "reported";
      for (const entry of baselines) trial.add(variant, { baseline: entry, agreement, overrides: entry.overrides });
    } catch (error) {
      drop(contender, error);
    }
  }
  trial.arrange(contenders.flatMap((contender): Variant | [] => variants.get(contender) ?? []));
  for (;;) {
    try {
      return { entries: trial.time(), notes };
    } catch (error) {
      const faulty = contenders.find(
        (each) => error instanceof TimingFault && variants.get(each) === error.entry.variant,
      );
      drop(faulty ?? baseline, error);
    }
  }
}

function usesVariables({ module, fn }: Subject): boolean {
  return [...reachableSymbols(module, [fn])].some(
    (symbol) => symbol.is("llvm.mlir.global", "memref.global") && !symbol.attributes.has("constant"),
  );
}

/** A row that does not agree has a warning of its own. */
export function agreementNote({ entries }: Rows, { name }: Contender): string[] {
  const compared = entries.filter(({ baseline }) => baseline);
  if (compared.length === 0 || compared.some(({ difference }) => difference)) return [];
  const parts = new Set(
    compared.flatMap(({ variant, outcome, printed }) => [
      ...comparedParts(variant.call.subject.fn, outcome),
      ...(printed ? ["printed text"] : []),
    ]),
  );
  const hasGlobals = entries.some(({ variant }) => usesVariables(variant.call.subject));
  const unseen = hasGlobals ? " Global variables are not compared." : "";
  if (parts.size === 0)
    return [`Nothing was compared: the call returns no number, takes no array and prints nothing.${unseen}`];
  const what = new Intl.ListFormat("en-GB").format(parts);
  const how = compared.some(({ error }) => error > 0) ? "but for the rounding of floats" : "bit for bit";
  return [`All variants agree with the baseline, ${name}, in their ${what}, ${how}.${unseen}`];
}
