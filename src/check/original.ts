/** The function as it was written: the inputs on which it is defined, and what it does on them. */
import { BrokenPromiseTrap, OutOfSteps } from "../backends/interpreter/machine.js";
import { type HostValue, Trap } from "../backends/program.js";
import { findFunction, sourceSignature } from "../backends/runtime/signature.js";
import type { Diagnostic } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { InputBuilder, type Pointee } from "./arguments.js";
import { describeInput } from "./describe.js";
import { Exploration } from "./explore.js";
import { type Input, inputOf, parameterNames } from "./input.js";
import type { Recipe } from "./recipes.js";
import { type Outcome, Run, type Version } from "./run.js";

export interface Sample {
  readonly input: Input;
  readonly outcome: Outcome;
  readonly steps: number;
  /** The functions with no body that it called. */
  readonly standIns: ReadonlySet<string>;
  /** Absent when the user gave the input. */
  readonly recipe?: Recipe;
}

/** An input on which the function means nothing, or does not end soon enough. */
export interface Discard {
  readonly reason: "undefined behavior" | "broken promise" | "too long";
  readonly diagnostics: readonly Diagnostic[];
  readonly input: readonly string[];
  readonly recipe: Recipe;
}

/** For one generated input. A function without parameters has few, and may take longer. */
const MAX_STEPS = 500_000;
const MAX_STEPS_WITHOUT_PARAMETERS = 20_000_000;
/** First none. A function may compute an address that it does not use, and then it needs room. */
const MARGINS = [0, 2 ** 13];

function reasonOf(trap: Trap): Discard["reason"] {
  if (trap instanceof OutOfSteps) return "too long";
  return trap instanceof BrokenPromiseTrap ? "broken promise" : "undefined behavior";
}

export class Original {
  readonly fn: Operation;
  readonly maxSteps: number;
  /** How many ops it has run on inputs that it is defined on. */
  steps = 0;
  private readonly pointees = new Map<number, Pointee>();

  constructor(readonly version: Version) {
    this.fn = findFunction(version.module, version.name);
    this.maxSteps = this.fn.body.args.length === 0 ? MAX_STEPS_WITHOUT_PARAMETERS : MAX_STEPS;
  }

  describe(input: Input): string[] {
    return describeInput(input, parameterNames(this.fn), sourceSignature(this.fn).inputs);
  }

  /** Throws a `Trap` if the function is undefined on them. */
  onArguments(args: readonly HostValue[]): Sample {
    return this.run(inputOf(args, parameterNames(this.fn)));
  }

  /** Undefined when the input makes accesses meet against their alias tags. */
  onRecipe(recipe: Recipe): Sample | Discard | undefined {
    const input = new InputBuilder(this.fn, recipe, this.pointees);
    const exploration = new Exploration(this.version, input, this.maxSteps);
    try {
      exploration.finish();
      return exploration.breaksAliasTags() ? undefined : { ...this.runTrimmed(exploration, input, MARGINS), recipe };
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      const reason = exploration.hasRunOutOfRoom ? "too long" : reasonOf(error);
      return { reason, diagnostics: error.diagnostics, input: this.describe(input), recipe };
    }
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
