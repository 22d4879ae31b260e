/** Verdicts for people: with tried remedies, and with a reason for every loop whatever the pipeline is. */

import { cloneOp } from "../ir/clone.js";
import type { Operation } from "../ir/operation.js";
import { symbolName } from "../ir/symbols.js";
import type { LoopVerdict, Remark, Remarks } from "../passes/remarks.js";
import type { Setting } from "../passes/remedies/change.js";
import { addRemedies } from "../passes/remedies/index.js";
import { identifyLoops } from "../passes/structure/identify-loops.js";
import { vectorize } from "../passes/vectorize/index.js";
import { findFunction } from "../runtime/signature.js";
import { OptionError } from "./choices.js";
import { detectLanguage } from "./languages.js";
import { type OptimizeOptions, optimizeInPlace, passOptions, resolvePasses } from "./optimize.js";
import { SourceLoops } from "./source-loops.js";
import { symbolIn } from "./source-names.js";

/** `loops` are the verdicts that these options gave on a copy of `input`. */
export function tryRemedies(
  input: Operation,
  loops: readonly LoopVerdict[],
  options: OptimizeOptions,
  chosen = loops,
): void {
  const settingOf = ({ location }: Operation): Setting => ({
    language: location.language ? "c" : detectLanguage(location.source.text),
    options: passOptions(options, input),
  });
  // The changes are spelled in C, which C++ shares and Rust does not.
  const advised = loops.filter(({ location }) => location.language !== "rust");
  addRemedies(input, advised, resolvePasses(options.passes), settingOf, new Set(chosen));
  for (const loop of advised.filter(({ location }) => location.language === "cpp"))
    loop.remedy &&= { ...loop.remedy, advice: loop.remedy.advice.replaceAll("`restrict`", "`__restrict`") };
}

/** Leaves the module as it is. */
export function examineLoops(input: Operation, options: OptimizeOptions): Remarks {
  const chosen = resolvePasses(options.passes);
  const passes = chosen.includes(identifyLoops) ? chosen : [identifyLoops, ...chosen];
  const { remarks } = optimizeInPlace(cloneOp(input), { ...options, passes });
  const message = passes.includes(vectorize)
    ? "the pipeline does not make a counted loop of it before `vectorize` runs"
    : "the pipeline has no `vectorize`";
  for (const { vectorized, blockers, location } of remarks.loops) {
    if (!vectorized && blockers.length === 0) blockers.push({ code: "disabled", message, location });
  }
  return remarks;
}

export interface LoopFilter {
  /** By its symbol, or by its name in the source. */
  readonly function?: string;
  /** `14`, or `blur.h:14`. */
  readonly line?: string;
}

/** An error says what there is, if no loop fits. */
export function chooseLoops(input: Operation, loops: readonly LoopVerdict[], filter: LoopFilter): LoopVerdict[] {
  let chosen = [...loops];
  if (filter.function !== undefined) {
    const symbol = symbolName(findFunction(input, symbolIn(input, filter.function)));
    chosen = chosen.filter((loop) => loop.function === symbol);
  }
  if (filter.line === undefined) return chosen;
  const [, file, line] = /^(?:(.+):)?(\d+)$/.exec(filter.line) ?? [];
  if (line === undefined) throw new OptionError("--line takes a number, or FILE:NUMBER");
  const there = new Set(new SourceLoops(input).onLine(Number(line), file).map(({ location }) => location));
  const found = chosen.filter(({ location }) => there.has(location));
  if (found.length > 0) return found;
  const nearest = chosen
    .map(({ location }) => location.line)
    .sort((a, b) => Math.abs(a - Number(line)) - Math.abs(b - Number(line)));
  throw new OptionError(
    `there is no loop on line ${filter.line}${nearest.length > 0 ? `; the nearest starts on line ${nearest[0]}` : ""}`,
  );
}

/** Remedies take time, so they are tried only for the loops that `choose` keeps, and only those are given. */
export function explainLoops(
  input: Operation,
  options: OptimizeOptions,
  choose = (loops: readonly LoopVerdict[]): readonly LoopVerdict[] => loops,
): { readonly loops: readonly LoopVerdict[]; readonly all: readonly Remark[] } {
  const { loops, all } = examineLoops(input, options);
  const chosen = choose(loops);
  tryRemedies(input, loops, options, chosen);
  return { loops: chosen, all };
}
