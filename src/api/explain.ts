/** Verdicts for people: with tried remedies, and with a reason for every loop whatever the pipeline is. */
import { cloneOp } from "../ir/clone.js";
import type { Operation } from "../ir/operation.js";
import type { LoopVerdict, Remarks } from "../passes/remarks.js";
import type { Setting } from "../passes/remedies/change.js";
import { addRemedies } from "../passes/remedies/index.js";
import { identifyLoops } from "../passes/structure/identify-loops.js";
import { vectorize } from "../passes/vectorize/index.js";
import { detectLanguage } from "./languages.js";
import { type OptimizeOptions, optimizeInPlace, passOptions, resolvePasses } from "./optimize.js";

/** `loops` are the verdicts that these options gave on a copy of `input`. */
export function tryRemedies(input: Operation, loops: readonly LoopVerdict[], options: OptimizeOptions): void {
  const settingOf = ({ location }: Operation): Setting => ({
    language: location.language ? "c" : detectLanguage(location.source.text),
    options: passOptions(options, input),
  });
  // The changes are spelled in C, which C++ shares and Rust does not.
  const advised = loops.filter(({ location }) => location.language !== "rust");
  addRemedies(input, advised, resolvePasses(options.passes), settingOf);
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

export function explainLoops(input: Operation, options: OptimizeOptions): Remarks {
  const remarks = examineLoops(input, options);
  tryRemedies(input, remarks.loops, options);
  return remarks;
}
