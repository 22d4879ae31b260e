/**
 * The variants that a command sets side by side: calls, each under any number of sets of options.
 *
 *   @f(a) {} wide={--vf 16} {--with gcc -O2} @g(a)      four: `@f`, `wide`, `@f gcc -O2` and `@g`
 *
 * In a set, what is not one of Lanebook's options is a flag for the compiler.
 */

import { isSourceLanguage } from "../../src/api/languages.js";
import { host } from "../../src/host/index.js";
import { fail } from "../../src/ir/diagnostics.js";
import type { BackendName } from "../../src/runtime/program.js";
import { splitOptions } from "../language/command-line.js";
import { tuning } from "../language/command-table.js";
import { Cursor, listOf, locate } from "../language/cursor.js";
import { fragmentText, type SessionState } from "../language/state.js";
import type { Invocation, Options } from "./invocation.js";
import { Call, readSubject } from "./subject.js";

export interface Contender {
  readonly name: string;
  readonly call: Call;
  /** Whether the function was written with parentheses. */
  readonly hasArguments: boolean;
  readonly options: Options;
  /** What its set holds, as written. Missing where it has none. */
  readonly set?: string;
  /** Without one, Lanebook compiles it. */
  readonly compiler?: string;
  readonly flags: readonly string[];
  /** It stands for the same pipeline at width 1. */
  readonly isScalar?: boolean;
}

const NAME = /[\p{L}\p{N}_.+-]+\s*=(?=\s*[@{])/uy;
const NAME_OF_SET = /[\p{L}\p{N}_.+-]+\s*=(?=\s*\{)/uy;
const SET = /\{(?:"(?:[^"\\]|\\.)*"|[^}"])*\}/y;
const SET_OPTIONS = { title: "a set", options: [...tuning, "with", "after"] } as const;

const nameIn = (written = ""): string => written.slice(0, -1).trim();

async function withMoreFlags(call: Call, flags: readonly string[], state: SessionState): Promise<Call> {
  const { name, unit } = call.subject;
  if (!isSourceLanguage(unit.language))
    fail(locate(call.at), `compiler flags are for C, C++ and Rust, and @${name} is IR`);
  return call.of(await call.subject.withFlags(flags, state));
}

/** Gives the contender under the set that comes next, if one does. */
export async function readSet(plain: Contender, { operands, workspace }: Invocation): Promise<Contender | undefined> {
  const name = nameIn(operands.match(NAME_OF_SET));
  if (!operands.sees("{")) return undefined;
  const at = operands.rest;
  const written = operands.match(SET) ?? operands.fail("this set of options is never closed");
  const inside = { ...at, start: at.start + 1, end: at.start + written.length - 1 };
  const { options: own, stretches } = splitOptions(inside, SET_OPTIONS);
  const flags = stretches.flatMap((stretch) => new Cursor(stretch).flags());
  if (flags.length > 0 && !flags[0].startsWith("-"))
    fail(locate(inside), "expected options or flags, as in {--vf 8 -ffast-math}");
  const options = await plain.options.under(own).settled();
  const [compiler, second] = (own.has("with") && options.compilers) || [];
  if (second) fail(locate(inside), "a set names one compiler");
  const call = flags.length > 0 && !compiler ? await withMoreFlags(plain.call, flags, workspace.state) : plain.call;
  return { ...plain, name, call, options, set: fragmentText(inside).trim(), compiler, flags };
}

/** A function, with its arguments if it has any. */
export async function readPlain(invocation: Invocation): Promise<Contender> {
  const { operands, options } = invocation;
  const name = nameIn(operands.match(NAME));
  const at = operands.rest;
  const subject = await readSubject(invocation);
  const hasArguments = operands.sees("(");
  return { name, call: Call.read(subject, at, invocation), hasArguments, options, flags: [] };
}

/** A function under one set at most, for a claim. */
export async function readContender(invocation: Invocation): Promise<Contender> {
  const plain = await readPlain(invocation);
  return (await readSet(plain, invocation)) ?? plain;
}

/** What tells its call from the others: nothing, the function's name, or the whole text. */
function callLabel({ call: { text } }: Contender, all: readonly Contender[]): string {
  const others = all.map(({ call }) => call.text).filter((other) => other !== text);
  const functionIn = (written: string): string => written.replace(/\s*\(.*/s, "");
  if (others.length === 0) return "";
  return others.some((other) => functionIn(other) === functionIn(text)) ? text : functionIn(text);
}

/** Names those that have no name by what tells them apart. */
export function withNames(all: readonly Contender[]): Contender[] {
  const taken = new Set<string>();
  return all.map((contender) => {
    const { compiler, flags, set } = contender;
    const setting = compiler ? [compiler, ...flags].join(" ") : set;
    const wanted = contender.name || [callLabel(contender, all), setting].filter(Boolean).join(" ") || "lanebook";
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted} (${count})`;
    taken.add(name);
    return { ...contender, name };
  });
}

/** To the end of the operands. Only those that the user has named have a name yet. */
export async function readContenders(invocation: Invocation): Promise<Contender[]> {
  const all: Contender[] = [];
  do {
    const plain = await readPlain(invocation);
    const sets: Contender[] = [];
    for (let set = await readSet(plain, invocation); set; set = await readSet(plain, invocation)) sets.push(set);
    if (plain.name && sets.length > 0) fail(locate(plain.call.at), "name each set instead, as in @f(a) wide={--vf 16}");
    all.push(...(sets.length > 0 ? sets : [plain]));
  } while (/^(?:@|\S+\s*=\s*@)/.test(fragmentText(invocation.operands.rest)));
  invocation.operands.expectEnd();
  return all;
}

/** For each call among the contenders, each of the compilers on the source as it was loaded. */
export function rivalsOf(all: readonly Contender[], compilers: readonly string[]): Contender[] {
  const firsts = all.filter(({ call }, at) => all.findIndex((other) => other.call.text === call.text) === at);
  return firsts.flatMap((first) =>
    compilers.map((compiler) => ({ ...first, name: "", set: undefined, compiler, flags: [] })),
  );
}

/** One variant is compared with its scalar code. */
export function withScalar(all: readonly Contender[]): Contender[] {
  const [only] = all;
  return all.length === 1 && !only.compiler ? [{ ...only, name: "scalar", isScalar: true }, only] : [...all];
}

/** Variants are native unless a backend is chosen, so that other compilers can stand beside them. */
export function backendOf({ compiler, options }: Contender): BackendName {
  return compiler ? "native" : (options.chosenBackend ?? (host.clangPath() ? "native" : "wasm"));
}

/** The one that `--baseline` names, or the first. */
export function baselineAmong(all: readonly Contender[], options: Options): Contender {
  const [at, wanted] = [options.fragment("baseline"), options.text("baseline")];
  if (!at) return all[0];
  const found = all.find(({ name }, position) =>
    [name, name.replace(/^@/, ""), String(position + 1)].includes(wanted ?? ""),
  );
  return found ?? fail(locate(at), `the baseline is ${listOf(all.map(({ name }) => name))}, or its position from 1`);
}

export const titleOf = (all: readonly Contender[]): string => [...new Set(all.map(({ call }) => call.text))].join(", ");
