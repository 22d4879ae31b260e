/** The function that a command is about, and a call of it. */

import { expose } from "../../src/api/emit.js";
import { isSourceLanguage } from "../../src/api/languages.js";
import { isTranslatedAnew, machineToReadFor, type Site, siteOf, translationFlags } from "../../src/api/machines.js";
import { type OptimizeOptions, optimizeInPlace, passesUpTo, resolvePasses } from "../../src/api/optimize.js";
import { symbolNamed } from "../../src/api/source-names.js";
import { reachableSymbols } from "../../src/dialects/llvm/reachability.js";
import { cloneOp } from "../../src/ir/clone.js";
import { fail, required } from "../../src/ir/diagnostics.js";
import type { Operation } from "../../src/ir/operation.js";
import { symbolName } from "../../src/ir/symbols.js";
import type { PipelineResult } from "../../src/passes/driver.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import type { BackendName, HostValue } from "../../src/runtime/program.js";
import { findFunction } from "../../src/runtime/signature.js";
import type { Target } from "../../src/targets/target.js";
import { buildArguments, readArguments } from "../language/call.js";
import { listOf, locate } from "../language/cursor.js";
import type { Expression } from "../language/expression.js";
import { Scope } from "../language/scope.js";
import { type Binding, definedSymbols, type Fragment, type SessionState, type Unit } from "../language/state.js";
import type { BoundValue } from "../language/values.js";
import type { Invocation } from "./invocation.js";
import { link, type Member, membersOf } from "./link.js";
import { parseUnit } from "./units.js";

export interface Optimized extends PipelineResult {
  readonly module: Operation;
  readonly fn: Operation;
  /** The verdicts of the loops that a call can reach, which leaves out those of constructors. */
  readonly loops: readonly LoopVerdict[];
}

const MOST_NAMES_SHOWN = 12;
/** Julia prints this after the function that was asked for. It only unboxes the arguments. */
const JULIA_WRAPPER = /^jfptr_/;

export class Subject {
  constructor(
    readonly name: string,
    /** The function as it was read, with all that it needs. */
    readonly module: Operation,
    /** The IR that its author would read. */
    readonly language: "mlir" | "llvm",
    /** Where each symbol of the module came from, with the latest unit's first. */
    readonly members: () => Promise<Member[]>,
    /** The cell or file that defines the function. */
    readonly unit: Unit,
  ) {}

  get fn(): Operation {
    return findFunction(this.module, this.name);
  }

  /** The names of the functions that a call can reach, its own first. */
  calledFunctions(): Set<string> {
    const reached = [...reachableSymbols(this.module, [this.fn])];
    return new Set(reached.filter((op) => op.has("function")).map(symbolName));
  }

  /** The function read again, with more flags for each cell or file in its own family of languages. */
  withFlags(flags: readonly string[], state: SessionState): Promise<Subject> {
    const units = state.units.map((each) => {
      const takesThem =
        isSourceLanguage(each.language) && (each.language === "rust") === (this.unit.language === "rust");
      return takesThem
        ? { ...each, source: { ...each.source, flags: [...(each.source.flags ?? []), ...flags] } }
        : each;
    });
    return subjectNamed(this.name, { ...state, units });
  }

  /** The function as it is translated for the machine. */
  async on(machine: Target | undefined, state: SessionState): Promise<Subject> {
    const flags = translationFlags(this.unit.language, machine);
    return flags.length > 0 ? this.withFlags(flags, state) : this;
  }

  /** Where a call of it runs. `backend` is the one that was chosen. */
  siteFor(tuning: OptimizeOptions, backend: BackendName | undefined): Promise<Site> {
    return siteOf(tuning, backend, isTranslatedAnew(this.unit.language) ? undefined : async () => this.module);
  }

  /** Works on a copy, which the caller may have made. */
  optimize(
    options: OptimizeOptions,
    { after = "all", snapshots = false, module = cloneOp(this.module) } = {},
  ): Optimized {
    const passes = passesUpTo(resolvePasses(options.passes), after);
    const result = optimizeInPlace(module, { ...options, passes }, { snapshots });
    const called = this.calledFunctions();
    const loops = result.remarks.loops.filter((loop) => called.has(loop.function));
    return { ...result, loops, module, fn: findFunction(module, this.name) };
  }
}

/** Reads `@f`. Where nothing is named, it is the function that was defined last. */
export async function readSubject({ operands, workspace: { state } }: Invocation): Promise<Subject> {
  const at = operands.rest;
  const functions = definedSymbols(state).flatMap(({ name, isFunction }) => (isFunction ? [name] : []));
  const name = operands.atEnd
    ? (functions.findLast((known) => !JULIA_WRAPPER.test(known)) ?? functions.at(-1))
    : symbolNamed(operands.symbol(), definedSymbols(state));
  if (name === undefined || !functions.includes(name)) {
    const known = definedSymbols(state)
      .filter(({ isFunction }) => isFunction)
      .slice(-MOST_NAMES_SHOWN)
      .map((known) => `@${known.sourceName ?? known.name}`);
    const hint = known.length > 0 ? `there is ${listOf(known)}` : "no function is defined yet";
    fail(locate(at), name === undefined ? hint : `there is no function @${name}; ${hint}`);
  }
  return subjectNamed(name, state);
}

/** `name` is the symbol of a function that the session has. */
export async function subjectNamed(name: string, state: SessionState): Promise<Subject> {
  const owner = required(
    state.units.find((unit) => unit.symbols.some((symbol) => symbol.name === name)),
    "unit",
  );
  const unit = await parseUnit(owner, state);
  const start = { source: owner.source, line: 0, column: 0 };
  const roots = [unit.symbols.get(name) ?? fail(start, `with these flags, ${owner.source.name} has no @${name}`)];
  const module = await link(state, unit, roots);
  expose(module, name);
  const age = ({ unit }: Member): number => state.units.findIndex(({ source }) => source.name === unit.source.name);
  const members = async (): Promise<Member[]> =>
    (await membersOf(state, unit, roots)).toSorted((a, b) => age(b) - age(a));
  return new Subject(name, module, unit.language === "mlir" ? "mlir" : "llvm", members, owner);
}

/** For a command that runs no machine code: the function as the target's own compiler would read it. */
export function readForTarget(subject: Subject, { options, workspace }: Invocation): Promise<Subject> {
  return subject.on(machineToReadFor(options.pipeline()), workspace.state);
}

/** For a command whose only operand is a function, and that does not run it. */
export async function readOnlySubject(invocation: Invocation): Promise<Subject> {
  const subject = await readSubject(invocation);
  invocation.operands.expectEnd();
  return readForTarget(subject, invocation);
}

export interface Inputs {
  readonly args: HostValue[];
  /** It holds the arrays by name, and so sees what a call does to them. */
  readonly scope: Scope;
}

export class Call {
  private constructor(
    readonly subject: Subject,
    /** Where the function was named. */
    readonly at: Fragment,
    readonly text: string,
    private readonly expressions: readonly Expression[],
    readonly bindings: readonly Binding[],
  ) {}

  /** Reads the arguments. */
  static read(subject: Subject, at: Fragment, { operands, workspace }: Invocation): Call {
    const expressions = readArguments(operands);
    const text = at.text.slice(at.start, operands.rest.start).trim() || `@${subject.name}()`;
    return new Call(subject, at, text, expressions, workspace.state.bindings);
  }

  /** The same call, of the function as other flags make it. */
  of(subject: Subject): Call {
    return new Call(subject, this.at, this.text, this.expressions, this.bindings);
  }

  /** Fresh each time. `overrides` take the place of bindings. */
  inputs(overrides: readonly (readonly [string, BoundValue])[] = []): Inputs {
    const scope = new Scope(this.bindings, overrides);
    return { scope, args: buildArguments(this.subject.fn, this.expressions, scope, this.at) };
  }
}

export async function readCall(invocation: Invocation): Promise<Call> {
  const at = invocation.operands.rest;
  return Call.read(await readSubject(invocation), at, invocation);
}
