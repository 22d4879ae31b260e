/** The function as it was written: the inputs on which it is defined, and what it does on them. */
import { BrokenPromiseTrap, OutOfSteps } from "../backends/interpreter/machine.js";
import { type Diagnostic, DiagnosticError } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { type HostValue, Trap } from "../runtime/program.js";
import { findFunction } from "../runtime/signature.js";
import { describeInput } from "./describe.js";
import type { Exploration } from "./explore.js";
import { type Input, inputOf, parameterNames } from "./input.js";
import { withProbes } from "./probes.js";
import type { Recipe } from "./recipes.js";
import { type Outcome, Run, type StandIns, type Version } from "./run.js";
import { type ShownSignature, shownSignature } from "./signs.js";
import { Learner } from "./structure.js";

export interface Sample {
  readonly input: Input;
  readonly outcome: Outcome;
  readonly steps: number;
  readonly standIns: StandIns;
  /** Absent when the user gave the input. */
  readonly recipe?: Recipe;
}

/** An input on which the function means nothing, or does not end soon enough. */
export interface Discard {
  readonly reason: "undefined behavior" | "broken promise" | "too long" | "cannot be run";
  readonly diagnostics: readonly Diagnostic[];
  readonly input: readonly string[];
  readonly recipe: Recipe;
  /** The functions with no body that it had called, whose made-up results may be the cause. */
  readonly standIns: readonly string[];
}

/** For one generated input. A function without parameters has few, and may take longer. */
const MAX_STEPS = 500_000;
const MAX_STEPS_WITHOUT_PARAMETERS = 20_000_000;
/** First none. A function may compute an address that it does not use, and then it needs room. */
const MARGINS = [0, 2 ** 13];

function reasonOf(trap: DiagnosticError): Discard["reason"] {
  if (!(trap instanceof Trap)) return "cannot be run";
  if (trap instanceof OutOfSteps) return "too long";
  return trap instanceof BrokenPromiseTrap ? "broken promise" : "undefined behavior";
}

export class Original {
  readonly fn: Operation;
  readonly signature: ShownSignature;
  readonly maxSteps: number;
  /** How many ops it has run on inputs that it is defined on. */
  steps = 0;
  private learner: Learner | undefined;

  constructor(readonly version: Version) {
    this.fn = findFunction(version.module, version.name);
    this.signature = shownSignature(this.fn);
    this.maxSteps = this.fn.body.args.length === 0 ? MAX_STEPS_WITHOUT_PARAMETERS : MAX_STEPS;
  }

  describe(input: Input): string[] {
    return describeInput(input, parameterNames(this.fn), this.signature.inputs);
  }

  /** Throws a `Trap` if the function is undefined on them. */
  onArguments(args: readonly HostValue[]): Sample {
    return this.run(this.withSigns(inputOf(args, parameterNames(this.fn))));
  }

  /** Undefined when the input makes accesses meet against the promises of the code. */
  onRecipe(recipe: Recipe): Sample | Discard | undefined {
    this.learner ??= new Learner(withProbes(this.version), this.fn);
    const exploration = this.learner.explore(recipe, this.maxSteps);
    const input = this.withSigns(exploration.input);
    try {
      if (exploration.trap) throw exploration.trap;
      if (exploration.breaksAliasPromises()) return undefined;
      return { ...this.runTrimmed(exploration, input, MARGINS), recipe };
    } catch (error) {
      if (!(error instanceof DiagnosticError)) throw error;
      const reason = exploration.isEndless ? "too long" : reasonOf(error);
      const standIns = [...exploration.standIns];
      return { reason, diagnostics: error.diagnostics, input: this.describe(input), recipe, standIns };
    }
  }

  /** A declaration overrules what the uses suggest. */
  private withSigns(input: Input): Input {
    const names = parameterNames(this.fn);
    for (const area of input.areas) {
      area.isUnsigned = this.signature.pointsToUnsigned[names.indexOf(area.name)] ?? area.isUnsigned;
    }
    return input;
  }

  private runTrimmed(exploration: Exploration, input: Input, [margin, ...wider]: readonly number[]): Sample {
    exploration.trim(margin);
    try {
      return this.run(input, this.maxSteps);
    } catch (error) {
      if (!(error instanceof Trap) || wider.length === 0) throw error;
      return this.runTrimmed(exploration, input, wider);
    }
  }

  private run(input: Input, maxSteps?: number): Sample {
    const run = new Run(this.version, input, { maxSteps, freezeKeepsPoison: true });
    const outcome = run.finish();
    const { steps } = run.interpreter;
    this.steps += steps;
    return { input, outcome, steps, standIns: run.standIns };
  }
}
