/**
 * Checks that a function means after each pass what it meant before, or that another function means the same.
 *
 * Both run in the interpreter on the same inputs. An input on which the original is undefined proves nothing, and is
 * discarded. The other version may refine poison and NaN payloads, and nothing else unless a tolerance is stated.
 */
import { type HostValue, Trap } from "../backends/program.js";
import { elementCount, isArrayValue } from "../backends/runtime/arrays.js";
import { findFunction, sourceSignature } from "../backends/runtime/signature.js";
import { hasFastMathFlag } from "../dialects/accessors.js";
import { isTranscendental, ruledOutBy } from "../dialects/arithmetic/floats.js";
import { spellSignature } from "../dialects/syntax/index.js";
import { cloneOp } from "../ir/clone.js";
import { DiagnosticError, fail, note } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { runPasses } from "../passes/driver.js";
import { reachableSymbols } from "../passes/lower/support.js";
import type { Pass, PassOptions } from "../passes/pass.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { Comparison, type Leeway } from "./compare.js";
import { type Discard, Original, type Sample } from "./original.js";
import { recipesAround, smallerRecipes } from "./recipes.js";
import type { CheckReport, Failure } from "./report.js";
import { backendStage, type CompiledBackend, interpretable, interpreted, passStages, type Stage } from "./stages.js";

const FEWEST_ROUNDOFFS = 1024;
const MOST_OVERRUNS = 8;
/** Of the original on all its inputs. Each stage takes about as many again. */
const MOST_STEPS = 1_000_000;
const DEFAULT_WIDTHS = [4, 16];

type Fault = Pick<Failure, "difference" | "diagnostics">;

interface Plan {
  readonly original: Original;
  readonly stages: readonly Stage[];
  readonly widths: readonly number[];
  /** Why floats may have been reordered, if they may. */
  readonly reordering?: string;
  readonly args?: readonly HostValue[];
}

class Checker {
  private readonly samples: Sample[] = [];
  private readonly discards: Discard[] = [];
  private readonly inVectorLoop = new Set<Sample>();
  private readonly leeway: Leeway;
  private readonly inexactness: string | undefined;

  constructor(private readonly plan: Plan) {
    const { original, reordering, args = [] } = plan;
    const ops = original.version.module.nested();
    const inexact = ops.find(isTranscendental);
    const terms = args.filter(isArrayValue).map(({ shape }) => elementCount(shape));
    this.inexactness = reordering ?? (inexact && `'${inexact.name}' is not exactly rounded`);
    this.leeway = {
      roundoffs: this.inexactness ? Math.max(FEWEST_ROUNDOFFS, ...terms) : 0,
      ignoresOverflow: reordering !== undefined,
      ignoresPoisonedFloats: reordering !== undefined && ops.some(ruledOutBy),
      ignoresSignOfZero: ops.some((op) => hasFastMathFlag(op, "nsz") || op.name.endsWith("numf")),
    };
  }

  private collectSamples(): void {
    const { original, args, widths, reordering } = this.plan;
    if (args) return void this.samples.push(original.onArguments(args));
    const seen = new Set<string>();
    /** A loop that misses its end at one trip count mostly does so on all its inputs, and each is slow. */
    const endless = new Set<string>();
    for (const recipe of recipesAround(original.fn, widths, reordering !== undefined)) {
      const kind = `${recipe.trips} ${recipe.overlaps}`;
      const found = endless.has(kind) ? undefined : original.onRecipe(recipe);
      if (!found) continue;
      const text = ("reason" in found ? found.input : original.describe(found.input)).join("\n");
      if ("reason" in found && found.reason === "too long") endless.add(kind);
      if (!seen.has(text) && "reason" in found) this.discards.push(found);
      else if (!seen.has(text) && "outcome" in found) this.samples.push(found);
      seen.add(text);
      if (this.samples.length === 0 ? endless.size > MOST_OVERRUNS : original.steps > MOST_STEPS) return;
      // With no parameters and nothing read from a global, there is only one input.
      if (text === "" && (recipe.flavor !== "counting" || endless.size > 0)) return;
    }
  }

  /** Null for an input that the stage cannot be given. */
  private faultOf(stage: Stage, sample: Sample): Fault | undefined | null {
    const { fn, maxSteps } = this.plan.original;
    try {
      const ran = stage.run(sample, maxSteps);
      if (!ran) return null;
      if (ran.ranVectorLoop) this.inVectorLoop.add(sample);
      const comparison = new Comparison(sample.outcome, ran.outcome, this.leeway, dataLayoutOf(fn));
      const difference = comparison.firstDifference(sourceSignature(fn).results);
      return difference === undefined ? undefined : { difference, diagnostics: [] };
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      return { difference: "it traps, and the original does not", diagnostics: error.diagnostics };
    }
  }

  /** Of the inputs that fail, the one on which the original does the least work. */
  private smallestFailure(stage: Stage, failing: Sample, firstFault: Fault): Failure {
    const { original } = this.plan;
    let [smallest, fault] = [failing, firstFault];
    for (const recipe of failing.recipe ? smallerRecipes(failing.recipe) : []) {
      if (smallest !== failing && recipe.trips > (smallest.recipe?.trips ?? 0) + 1) break;
      const sample = original.onRecipe(recipe);
      if (!sample || "reason" in sample || sample.steps >= smallest.steps) continue;
      const found = this.faultOf(stage, sample);
      if (found) [smallest, fault] = [sample, found];
    }
    return { ...fault, stage: stage.title, input: smallest.recipe ? original.describe(smallest.input) : [] };
  }

  /** Adds the title of each stage before it, that ran at all, to `agreeing`. */
  private firstFailure(agreeing: string[]): Failure | undefined {
    for (const stage of this.plan.stages) {
      let hasRun = false;
      for (const sample of this.samples) {
        const fault = this.faultOf(stage, sample);
        if (fault) return this.smallestFailure(stage, sample, fault);
        hasRun ||= fault !== null;
      }
      if (hasRun) agreeing.push(stage.title);
    }
    return undefined;
  }

  run(): CheckReport {
    this.collectSamples();
    const agreeing: string[] = [];
    const failure = this.firstFailure(agreeing);
    const { samples, discards, inexactness, leeway } = this;
    return {
      name: this.plan.original.version.name,
      location: this.plan.original.fn.location,
      inputs: samples.length,
      inputsInVectorLoop: samples.filter((sample) => this.inVectorLoop.has(sample)).length,
      discards,
      agreeing,
      failure,
      tolerance: inexactness === undefined ? undefined : { roundoffs: leeway.roundoffs, reason: inexactness },
      standIns: [...new Set(samples.flatMap((sample) => [...sample.standIns]))],
    };
  }
}

export interface CheckOptions extends PassOptions {
  /** Without them, inputs are generated. Undefined behavior on these is a `Trap`. */
  readonly args?: readonly HostValue[];
}

/** The module stays as it is. With `backend`, the compiled code is the last stage, where it can be compiled. */
export async function checkPasses(
  source: Operation,
  name: string,
  passes: readonly Pass[],
  { args, backend, ...options }: CheckOptions & { readonly backend?: CompiledBackend },
): Promise<CheckReport> {
  const original = new Original(interpretable(source, name, options));
  const read = withOnlyEntry(source, name);
  const module = cloneOp(read);
  const result = runPasses(module, passes, { ...options, snapshots: true, verifyEach: true });
  const verdicts = result.remarks.loops;
  const reordered = verdicts.find((verdict) => verdict.reordersFloats);
  const widths = verdicts.filter((verdict) => verdict.vectorized).map(({ vf, uf }) => vf * uf);
  const compiled = await (backend && backendStage({ module, name }, backend).catch(unlessRefused));
  try {
    return new Checker({
      original,
      args,
      stages: [...passStages(read, name, result.passes, options), ...(compiled ? [compiled] : [])],
      widths: widths.length > 0 ? widths : DEFAULT_WIDTHS,
      reordering: reordered && `the loop on line ${reordered.location.line} reorders a float reduction`,
    }).run();
  } finally {
    compiled?.dispose();
  }
}

function unlessRefused(error: unknown): undefined {
  if (error instanceof DiagnosticError) return undefined;
  throw error;
}

/** A copy without the symbols that the function does not need. */
function withOnlyEntry(source: Operation, name: string): Operation {
  const module = cloneOp(source);
  const fn = findFunction(module, name);
  if (fn.parentOp !== module) return module;
  const needed = reachableSymbols(module, [fn]);
  for (const op of module.body.ops()) if (!needed.has(op)) op.erase();
  return module;
}

/** Whether `second` does all that `first` does. Each is a module and the name of a function in it. */
export function checkRewrite(
  [firstModule, first]: readonly [Operation, string],
  [secondModule, second]: readonly [Operation, string],
  { args, ...options }: CheckOptions,
): CheckReport {
  const [fn, other] = [findFunction(firstModule, first), findFunction(secondModule, second)];
  const [wanted, found] = [fn, other]
    .map(sourceSignature)
    .map(({ inputs, results }) => spellSignature(inputs, results));
  if (wanted !== found)
    fail(other.location, `@${second} has the type ${found}`, note(fn.location, `but @${first} has ${wanted}`));
  const permits = fn.nested().find((op) => hasFastMathFlag(op, "reassoc"));
  return new Checker({
    original: new Original(interpretable(firstModule, first, options)),
    args,
    stages: [interpreted(`@${second}`, () => interpretable(secondModule, second, options))],
    widths: [...DEFAULT_WIDTHS, 64],
    reordering: permits && `line ${permits.location.line} allows floats to be reordered`,
  }).run();
}
