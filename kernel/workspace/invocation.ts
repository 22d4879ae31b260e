/** What a command is given. */

import {
  aliasCheckKinds,
  backendNames,
  DEFAULT_BACKEND,
  type Factor,
  factorFault,
  type Tuning,
  targetNames,
  targetOf,
} from "../../src/api/choices.js";
import { withProcessor } from "../../src/api/machines.js";
import type { OptimizeOptions } from "../../src/api/optimize.js";
import { type DiagnosticError, fail } from "../../src/ir/diagnostics.js";
import type { BackendName } from "../../src/runtime/program.js";
import { Cursor, listOf, locate } from "../language/cursor.js";
import { readExpression } from "../language/expression.js";
import type { OptionName } from "../language/option-table.js";
import { Scope } from "../language/scope.js";
import { type Fragment, fragmentText, type SessionState } from "../language/state.js";
import { asInteger, flatten } from "../language/values.js";
import type { Workspace } from "./workspace.js";

export interface Invocation {
  readonly at: Fragment;
  readonly operands: Cursor;
  readonly options: Options;
  readonly workspace: Workspace;
  /** Of the step before, when this one is `%expect error`. */
  readonly previousError?: DiagnosticError;
}

export type Command = (invocation: Invocation) => Promise<void> | void;

/** Whole numbers between commas. A binding may stand for one, or for a list of them. */
export function readIntegers(cursor: Cursor, scope: Scope): number[] {
  const lists: number[][] = [];
  do {
    const expression = readExpression(cursor);
    const values = flatten(scope.evaluate(expression), expression.at);
    if (values.length === 0) fail(locate(expression.at), "this list is empty");
    lists.push(values.map((value) => Number(asInteger(value, expression.at))));
  } while (cursor.take(","));
  cursor.expectEnd();
  return lists.flat();
}

/** A word stands for the text that it is bound to, if there is one, so that a notebook's parameters can choose. */
export function resolveWord(word: string, at: Fragment, { bindings }: SessionState): string {
  const scope = new Scope(bindings);
  const value = scope.has(word) ? scope.lookUp(word, at) : word;
  return typeof value === "string" ? value : word;
}

/** A command's options, over the session's settings. */
export class Options {
  constructor(
    private readonly given: ReadonlyMap<OptionName, Fragment>,
    readonly state: SessionState,
    private readonly targetOfCpu?: Tuning["target"],
  ) {}

  /** With `--cpu` checked, and the target that it has where none is named. */
  async settled(): Promise<Options> {
    const { target } = await withProcessor({ target: this.choice("target", targetNames), cpu: this.text("cpu") });
    return new Options(this.given, this.state, target);
  }

  /** Undefined where the options leave it to the backend or the input. */
  get target(): Tuning["target"] {
    return this.targetOfCpu ?? this.choice("target", targetNames);
  }

  /** These options, where `more` has none of that name. */
  under(more: ReadonlyMap<OptionName, Fragment>): Options {
    return new Options(new Map([...this.given, ...more]), this.state);
  }

  /** The compilers that `--with` names. */
  get compilers(): string[] | undefined {
    return this.text("with")?.split(/\s*,\s*/);
  }

  fragment(name: OptionName): Fragment | undefined {
    return this.given.get(name);
  }

  text(name: OptionName): string | undefined {
    const at = this.given.get(name);
    return at && resolveWord(fragmentText(at), at, this.state);
  }

  choice<Choice extends string>(name: OptionName, choices: readonly Choice[]): Choice | undefined {
    const at = this.given.get(name);
    const text = this.text(name);
    return at && (choices.find((choice) => choice === text) ?? fail(locate(at), `--${name} is ${listOf(choices)}`));
  }

  factors(name: Factor): number[] | undefined {
    const at = this.given.get(name);
    if (!at) return undefined;
    const values = readIntegers(new Cursor(at), new Scope(this.state.bindings));
    const fault = values.map((value) => factorFault(name, value)).find(Boolean);
    return fault ? fail(locate(at), fault) : values;
  }

  /** What the command or `%backend` asked for. */
  get chosenBackend(): BackendName | undefined {
    return this.choice("backend", backendNames) ?? this.state.backend;
  }

  get backend(): BackendName {
    return this.chosenBackend ?? DEFAULT_BACKEND;
  }

  /** All but the width and the interleave count. */
  pipeline(backend = this.chosenBackend): OptimizeOptions {
    return {
      target: this.target ?? (backend && targetOf(backend)),
      cpu: this.text("cpu"),
      vscale: this.factor("vscale"),
      aliasChecks: this.choice("alias-checks", aliasCheckKinds),
      passes: this.text("passes")?.split(/\s*,\s*/) ?? this.state.pipeline,
    };
  }

  tuning(backend = this.chosenBackend): OptimizeOptions {
    return { ...this.pipeline(backend), vf: this.factor("vf"), uf: this.factor("uf") };
  }

  private factor(name: Factor): number | undefined {
    const at = this.given.get(name);
    const [value, second] = this.factors(name) ?? [];
    return at && second !== undefined ? fail(locate(at), `--${name} takes one number here`) : value;
  }
}
