/** Chooses passes and options, and reports what became of each loop. */

import { chosenTarget } from "../dialects/llvm/processor.js";
import { VSCALE } from "../dialects/loop-attributes.js";
import { integerAttr } from "../ir/attributes.js";
import "../dialects/index.js";
import type { Blocker } from "../analysis/blocker.js";
import type { Operation } from "../ir/operation.js";
import { type PipelineResult, runPasses } from "../passes/driver.js";
import type { Pass, PassOptions } from "../passes/pass.js";
import { allPasses, defaultPipeline, findPass } from "../passes/pipeline.js";
import { describeRemedy, type HintFate, type LoopVerdict } from "../passes/remarks.js";
import { hostTarget, targetOnCpu, targets } from "../targets/index.js";
import { factorFault, OptionError, type Tuning, targetNames } from "./choices.js";

export interface OptimizeOptions extends Tuning {
  /** Names of passes, or passes of one's own. `default` stands for the whole default pipeline, and `no-NAME` takes a pass out again. */
  readonly passes?: readonly (string | Pass)[];
}

interface BlockerReport {
  readonly code: string;
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** The verdict on one loop of the source, as `lanebook remarks --json` prints it. */
export interface LoopReport {
  /** The symbol. */
  readonly function: string;
  /** The symbol, demangled. */
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly vectorized: boolean;
  readonly vf: number;
  /** Present where the width is `vf` times the machine's `vscale`. */
  readonly scalable?: true;
  readonly uf: number;
  /** Alias pairs only. */
  readonly runtimeChecks: number;
  /** All that must hold at run time for the vector loop to run. */
  readonly conditions: readonly string[];
  readonly reordersFloats: boolean;
  /** Whether native code may round a product and a sum only once, as the flags of the source permit. */
  readonly fusesFloats: boolean;
  /** The causes. The first has the remedy, which is for all of them. */
  readonly blockers: readonly (BlockerReport & { remedy?: string; consequences: readonly BlockerReport[] })[];
  readonly hints: readonly HintFate[];
}

function passesNamed(name: string): readonly Pass[] {
  if (name === "default") return defaultPipeline;
  if (name === "none") return [];
  const pass = findPass(name);
  if (pass) return [pass];
  throw new OptionError(
    `there is no pass '${name}'; the passes are ${allPasses.map((known) => known.name).join(", ")}`,
  );
}

export function resolvePasses(passes: OptimizeOptions["passes"] = ["default"]): Pass[] {
  const add = (chosen: Pass[], pass: string | Pass): Pass[] => {
    if (typeof pass !== "string") return [...chosen, pass];
    if (!pass.startsWith("no-")) return [...chosen, ...passesNamed(pass)];
    const dropped = passesNamed(pass.slice("no-".length));
    return chosen.filter((earlier) => !dropped.includes(earlier));
  };
  return passes.reduce(add, []);
}

/** The start of a pipeline, up to and with `NAME`, its `NAME:2`nd run, `none` or `all`. */
export function passesUpTo(passes: readonly Pass[], last: string): readonly Pass[] {
  if (last === "all" || last === "none") return last === "all" ? passes : [];
  const [name, run = "1"] = last.split(":");
  const ends = passes.flatMap((pass, index) => (pass.name === name ? [index + 1] : []));
  const end = ends[Number(run) - 1];
  if (end !== undefined) return passes.slice(0, end);
  throw new OptionError(
    `the pipeline has no '${last}'; it runs ${passes.map((pass) => pass.name).join(", ") || "no pass"}`,
  );
}

/** Flags such as `-march` choose the module's target, unless the options name another than `native`. */
export function passOptions({ target, cpu, vf, uf, vscale, aliasChecks }: Tuning, module?: Operation): PassOptions {
  const fault = factorFault("vf", vf ?? 1) ?? factorFault("uf", uf ?? 1) ?? factorFault("vscale", vscale ?? 1);
  if (fault) throw new OptionError(fault);
  if (target === undefined || target === "native") {
    const chosen = module && chosenTarget(module);
    return { target: chosen ?? (target ? hostTarget() : targets.wasm), vf, uf, aliasChecks };
  }
  if (!Object.hasOwn(targets, target))
    throw new OptionError(`there is no target '${target}'; the targets are ${targetNames.join(", ")}`);
  return { target: cpu ? targetOnCpu(target, cpu) : targets[target], vf, uf, aliasChecks };
}

export function optimizeInPlace(
  module: Operation,
  options: OptimizeOptions,
  kept: Pick<PassOptions, "snapshots" | "wanted"> = {},
): PipelineResult {
  const passes = resolvePasses(options.passes);
  if (options.vscale) module.attributes.set(VSCALE, integerAttr(options.vscale));
  // A pass from outside is named when it breaks the IR, rather than the next one that trips over it.
  const verifyEach = passes.some((pass) => !allPasses.includes(pass));
  return runPasses(module, passes, { ...passOptions(options, module), ...kept, verifyEach });
}

function reportBlocker({ code, location, message }: Blocker): BlockerReport {
  return { code, file: location.source.name, line: location.line, message };
}

export function reportLoop(verdict: LoopVerdict): LoopReport {
  const { vectorized, vf, uf, runtimeChecks, conditions, reordersFloats, fusesFloats, hints, location } = verdict;
  const blockers = verdict.blockers.map((blocker, position) => ({
    ...reportBlocker(blocker),
    remedy: position === 0 ? describeRemedy(verdict) : undefined,
    consequences: (blocker.consequences ?? []).map(reportBlocker),
  }));
  const place = { function: verdict.function, name: verdict.name, file: location.source.name, line: location.line };
  const width = verdict.isScalable ? { vf, scalable: true as const } : { vf };
  return {
    ...place,
    vectorized,
    ...width,
    uf,
    runtimeChecks,
    conditions,
    reordersFloats,
    fusesFloats,
    blockers,
    hints,
  };
}
