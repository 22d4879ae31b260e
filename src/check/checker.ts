/**
 * Holds stages against the original, input by input.
 *
 * An input on which the original is undefined proves nothing, and is discarded. A stage may refine poison and NaN
 * payloads, and nothing else unless a tolerance is stated. A difference is a failure only if it cannot be the check's
 * own doing: the original must fix its outcome, and no made-up result may explain it.
 */

import { hasFastMathFlag } from "../dialects/accessors.js";
import { ruledOutBy } from "../dialects/arith/float-meanings.js";
import type { Operation } from "../ir/operation.js";
import { calleeName } from "../ir/symbols.js";
import { elementCount, isArrayValue } from "../runtime/arrays.js";
import { type HostValue, Trap } from "../runtime/program.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { Comparison, type Leeway } from "./compare.js";
import { Doubts, isInexact } from "./doubts.js";
import type { Discard, Original, Sample } from "./original.js";
import { recipesAround, smallerRecipes } from "./recipes.js";
import type { CheckReport, Failure, StageRun } from "./report.js";
import type { Outcome } from "./run.js";
import type { Attempt, Stage } from "./stages.js";

const FEWEST_ROUNDOFFS = 1024;
const MOST_OVERRUNS = 8;
/** Of the original on all its inputs. Each stage takes about as many again. */
const MOST_STEPS = 1_000_000;

type Fault = Pick<Failure, "difference" | "diagnostics">;

type Judgement =
  | { readonly kind: "same" }
  | { readonly kind: "fault"; readonly fault: Fault }
  | { readonly kind: "not run"; readonly reason: string }
  /** It differs, but perhaps only because the results of these functions were made up. */
  | { readonly kind: "unsettled"; readonly standIns: readonly string[] };

export interface Plan {
  readonly original: Original;
  /** `samples` is filled before a stage first runs. */
  readonly stages: (samples: readonly Sample[]) => readonly Stage[];
  /** The modules that the stages end with. */
  readonly others: readonly Operation[];
  /** The other function, when the stages are not passes. */
  readonly rewrite?: string;
  readonly widths: readonly number[];
  readonly vectorizes?: boolean;
  /** Why floats may have been reordered, if they may. */
  readonly reordering?: string;
  readonly args?: readonly HostValue[];
}

export class Checker {
  private readonly samples: Sample[] = [];
  private readonly discards: Discard[] = [];
  private readonly inVectorLoop = new Set<Sample>();
  private readonly unsettled = new Map<Sample, readonly string[]>();
  private readonly runs: StageRun[] = [];
  private readonly leeway: Leeway;
  private readonly inexactness: string | undefined;
  private readonly doubts: Doubts;

  constructor(private readonly plan: Plan) {
    const { original, others, reordering, args = [] } = plan;
    const ops = original.version.module.nested();
    const inexact = ops.find(isInexact);
    const terms = args.filter(isArrayValue).map(({ shape }) => elementCount(shape));
    this.inexactness = reordering ?? (inexact && `'${calleeName(inexact) ?? inexact.name}' is not exactly rounded`);
    this.leeway = {
      roundoffs: this.inexactness ? Math.max(FEWEST_ROUNDOFFS, ...terms) : 0,
      ignoresOverflow: reordering !== undefined,
      ignoresPoisonedFloats: reordering !== undefined && ops.some(ruledOutBy),
      ignoresSignOfZero: ops.some((op) => hasFastMathFlag(op, "nsz") || op.name.endsWith("numf")),
    };
    this.doubts = new Doubts(original.version, others, (a, b) => this.difference(a, b) === undefined);
  }

  async run(): Promise<CheckReport> {
    this.collectSamples();
    const failure = await this.firstFailure();
    const { samples, discards, inexactness, leeway, runs, unsettled } = this;
    const { original, rewrite, vectorizes = false } = this.plan;
    return {
      name: original.version.name,
      location: original.fn.location,
      rewrite,
      inputs: samples.length,
      vectorizes,
      inputsInVectorLoop: samples.filter((sample) => this.inVectorLoop.has(sample)).length,
      discards,
      runs,
      failure,
      unsettled: { inputs: unsettled.size, standIns: [...new Set([...unsettled.values()].flat())] },
      tolerance: inexactness === undefined ? undefined : { roundoffs: leeway.roundoffs, reason: inexactness },
      standIns: [...new Set(samples.flatMap((sample) => [...sample.standIns.keys()]))],
    };
  }

  private collectSamples(): void {
    const { original, args, widths, reordering } = this.plan;
    if (args) return void this.samples.push(original.onArguments(args));
    const seen = new Set<string>();
    /** A loop that misses its end on one input of a trip count often does so on all, and each is slow. */
    const endless = new Set<string>();
    let overruns = 0;
    for (const recipe of recipesAround(original.fn, widths, reordering !== undefined)) {
      const kind = `${recipe.trips} ${recipe.overlaps}`;
      const found = endless.has(kind) ? undefined : original.onRecipe(recipe);
      if (!found) continue;
      const text = ("reason" in found ? found.input : original.describe(found.input)).join("\n");
      if ("reason" in found && found.reason === "too long" && (++overruns > MOST_OVERRUNS || text === ""))
        endless.add(kind);
      if (!seen.has(text) && "reason" in found) this.discards.push(found);
      else if (!seen.has(text) && "outcome" in found) this.samples.push(found);
      seen.add(text);
      if (this.samples.length === 0 ? endless.size > MOST_OVERRUNS : original.steps > MOST_STEPS) return;
      // With no parameters and nothing read from a global, there is only one input.
      if (text === "" && (recipe.flavor !== "counting" || endless.size > 0)) return;
    }
  }

  private difference(expected: Outcome, actual: Outcome): string | undefined {
    const { fn, signature } = this.plan.original;
    return new Comparison(expected, actual, this.leeway, dataLayoutOf(fn)).firstDifference(signature.results);
  }

  private faultIn({ expected, actual }: Attempt): Fault | undefined {
    if (actual instanceof Trap)
      return { difference: "it traps, and the original does not", diagnostics: actual.diagnostics };
    const difference = this.difference(expected, actual);
    return difference === undefined ? undefined : { difference, diagnostics: [] };
  }

  /**
   * The functions with no body whose made-up results may explain a difference. A pass must be right whatever they give,
   * unless it knows one of them or may round their arguments otherwise. A rewrite may rely on what they really do.
   */
  private suspects(sample: Sample, { standIns }: Attempt): string[] {
    if (!standIns) return [];
    const called = [...new Map([...sample.standIns, ...standIns])];
    const suspectsAll = this.plan.rewrite !== undefined || this.leeway.roundoffs > 0;
    const isInOnlyOne = (name: string) => sample.standIns.has(name) !== standIns.has(name);
    const isSuspect = ([name, { isHarmless, tookPoison }]: (typeof called)[number]) =>
      suspectsAll || (isHarmless && isInOnlyOne(name)) || tookPoison || sample.standIns.get(name)?.tookPoison;
    return called.filter(isSuspect).map(([name]) => name);
  }

  private async judge(stage: Stage, sample: Sample): Promise<Judgement> {
    const attempt = await stage.run(sample, this.plan.original.maxSteps);
    if (typeof attempt === "string") return { kind: "not run", reason: attempt };
    if (attempt.ranVectorLoop) this.inVectorLoop.add(sample);
    const fault = this.faultIn(attempt);
    if (!fault) return { kind: "same" };
    const standIns = this.suspects(sample, attempt);
    if (standIns.length > 0) return { kind: "unsettled", standIns };
    const doubt = this.doubts.about(sample, stage.backend !== undefined);
    return doubt ? { kind: "not run", reason: `the outcome depends on ${doubt}` } : { kind: "fault", fault };
  }

  /** Of the inputs that fail, the one on which the original does the least work. */
  private async smallestFailure(stage: Stage, failing: Sample, firstFault: Fault): Promise<Failure> {
    const { original } = this.plan;
    let [smallest, fault] = [failing, firstFault];
    // Each crash of compiled code costs a new process.
    const shrinks = failing.recipe && !(stage.backend && fault.diagnostics.length > 0);
    for (const recipe of shrinks ? smallerRecipes(failing.recipe) : []) {
      if (smallest !== failing && recipe.trips > (smallest.recipe?.trips ?? 0) + 1) break;
      const sample = original.onRecipe(recipe);
      if (!sample || "reason" in sample || sample.steps >= smallest.steps) continue;
      const found = await this.judge(stage, sample);
      if (found.kind === "fault") [smallest, fault] = [sample, found.fault];
    }
    return { ...fault, stage: stage.title, input: smallest.recipe ? original.describe(smallest.input) : [] };
  }

  private async failureOf(stage: Stage): Promise<Failure | undefined> {
    const leftOut = new Map<string, number>();
    let inputs = 0;
    for (const sample of this.samples) {
      const found = await this.judge(stage, sample);
      if (found.kind === "fault") return this.smallestFailure(stage, sample, found.fault);
      if (found.kind === "same") {
        inputs++;
        if (stage.backend) this.unsettled.delete(sample);
        continue;
      }
      if (found.kind === "unsettled") this.unsettled.set(sample, found.standIns);
      const reason = found.kind === "not run" ? found.reason : `@${found.standIns[0]} has no body`;
      leftOut.set(reason, (leftOut.get(reason) ?? 0) + 1);
    }
    this.runs.push({ title: stage.title, backend: stage.backend, inputs, leftOut });
    return undefined;
  }

  private async firstFailure(): Promise<Failure | undefined> {
    for (const stage of this.plan.stages(this.samples)) {
      const failure = await this.failureOf(stage).finally(() => stage.dispose?.());
      if (failure) return failure;
    }
    return undefined;
  }
}
