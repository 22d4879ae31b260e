/**
 * Optimized code as C with GNU vector types, for a project that does without Lanebook.
 *
 * C keeps its text: only the bodies of the functions that have a vector loop are replaced, so signatures, types and
 * comments stay the user's. clang then reads the result, and a function whose new body it rejects keeps its old one.
 * Code in any other language gets signatures of its own, with a `void *` for each pointer.
 */

import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { demangledName, isExternallyVisible, linkageOf } from "../../dialects/llvm/functions.js";
import { reachableSymbols } from "../../dialects/llvm/reachability.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { host } from "../../host/index.js";
import { type Diagnostic, DiagnosticError, fail, required } from "../../ir/diagnostics.js";
import type { Source } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import {
  argumentAttribute,
  definedFunctions,
  hasBody,
  signatureOf,
  symbolName,
  symbolTable,
} from "../../ir/symbols.js";
import type { Type } from "../../ir/types.js";
import { findFunction } from "../../runtime/signature.js";
import { inputFlags, meaningFlags } from "../../syntax/c/flags.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import type { Target } from "../../targets/target.js";
import { checkSignature, isIdentifier, printBody } from "./body.js";
import { X86_HEADER } from "./instructions.js";
import { plainType, Shape, Unprintable } from "./shape.js";
import { identifiersIn, Writer } from "./writer.js";

export interface CJob {
  /** As it was read. */
  readonly input: Operation;
  /** Optimized, and lowered for C. */
  readonly module: Operation;
  readonly target: Target;
  /** The lines of the comment on a function. */
  describe(name: string): string[];
  /** The one function that is wanted, without the text around it. */
  readonly only?: string;
}

export interface PrintedC {
  readonly text: string;
  readonly warnings: readonly Diagnostic[];
}

/** Offsets in the source. A definition's comment stands in front of `start`. */
interface Definition {
  readonly start: number;
  readonly open: number;
  readonly end: number;
}

const TOKEN = /^[ \t]*#(?:.*\\\r?\n)*.*|\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{};]|\w+/gm;
const CHANGES_MACROS = /^[ \t]*#[ \t]*(?:define|undef|include)\b/m;

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;
const asComment = (lines: readonly string[]): string[] =>
  lines.map((line) => `// ${line.replace(/[\\\s]+$|[\r\n]/g, " ").trimEnd()}`);

/** What has braces at the top level. */
function definitionsIn(text: string): Definition[] {
  const found: Definition[] = [];
  let [depth, open] = [0, 0];
  let start: number | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (/^\w/.test(token)) start ??= index;
    else if (token === "{" && depth++ === 0) open = index;
    else if (token === "}" && --depth === 0) found.push({ start: start ?? open, open, end: index + 1 });
    if (depth === 0 && (token === ";" || token === "}")) start = undefined;
  }
  return found;
}

/** The macros, the comment and the definition. */
function printFunction(
  job: CJob,
  fn: Operation,
  head: string,
  parameters: readonly string[],
  ending: readonly string[] = [],
): string {
  const { body, macros } = printBody(fn, parameters, job.target.vectorBits);
  const header = macros.some((macro) => macro.includes("_mm")) ? [X86_HEADER] : [];
  const prelude = macros.length > 0 ? ["", ...header, ...macros, ""] : [];
  const lines = body.toSpliced(body.indexOf("") + 1, 0, ...ending);
  return [...prelude, ...asComment(job.describe(symbolName(fn))), `${head}{`, ...lines, "}"].join("\n");
}

function replacement(job: CJob, fn: Operation, text: string, { start, open, end }: Definition): string {
  const head = text.slice(start, open);
  const parameters = fn.body.args.map(({ name }, position) => name ?? `lb_unnamed${position}`);
  if (!parameters.every(isIdentifier)) throw new Unprintable("a struct that is passed by value");
  if (CHANGES_MACROS.test(text.slice(open, end))) throw new Unprintable("the macros that its body defines");
  const [before, after] = [referencedSymbols(findFunction(job.input, symbolName(fn))), referencedSymbols(fn)];
  const symbols = symbolTable(job.input);
  const isLeftUnused = (name: string): boolean =>
    isIdentifier(name) && !after.has(name) && linkageOf(required(symbols.get(name), "symbol")) === "internal";
  const mentions = [...before].filter(isLeftUnused).map((name) => `  (void)${name}; // Inlined below.`);
  return printFunction(job, fn, head, parameters, mentions);
}

async function printIntoSource(job: CJob, source: Source): Promise<PrintedC> {
  const { text } = source;
  const definitions = definitionsIn(text);
  const warnings: Diagnostic[] = [];
  const keep = ({ location }: Operation, why: string): void =>
    void warnings.push({
      severity: "warning",
      location,
      message: `this function stays as it is written, since ${why}`,
    });
  const definitionOf = (fn: Operation): Definition | undefined =>
    definitions.find(({ start, open }) => {
      const isThere =
        fn.location.source.name === source.name &&
        lineAt(text, start) <= fn.location.line &&
        fn.location.line <= lineAt(text, open);
      return isThere && identifiersIn(text.slice(start, open)).includes(symbolName(fn));
    });

  let replaced: { fn: Operation; at: Definition; text: string }[] = [];
  for (const fn of definedFunctions(job.module)) {
    const hasVectorLoop = fn.nested().some((op) => loopVersion(op) === "vector");
    if (job.only === undefined ? !hasVectorLoop : job.only !== symbolName(fn)) continue;
    const at = definitionOf(fn);
    try {
      if (at) replaced.push({ fn, at, text: replacement(job, fn, text, at) });
      else keep(fn, "a header or a macro defines it");
    } catch (error) {
      if (!(error instanceof Unprintable)) throw error;
      keep(fn, `the printed C has no form for ${error.message}`);
    }
  }
  replaced.sort((a, b) => a.at.start - b.at.start);

  for (;;) {
    let [whole, offset] = ["", 0];
    const lastLines = replaced.map(({ at, text: printed }) => {
      whole += text.slice(offset, at.start) + printed;
      offset = at.end;
      return lineAt(whole, whole.length);
    });
    whole += text.slice(offset);
    const flags = [...meaningFlags(source), "-fsyntax-only", "-w", "-ferror-limit=1", ...inputFlags(source, "c")];
    const { succeeded, stderr } = await host
      .clang("Printing C", job.input.location)
      .run(flags, whole, { directory: source.directory });
    if (succeeded || replaced.length === 0) {
      if (job.only !== undefined && replaced.length === 0)
        throw new DiagnosticError(warnings.map((warning) => ({ ...warning, severity: "error" })));
      return { text: job.only === undefined ? whole : replaced[0].text.trimStart(), warnings };
    }
    const [, line = 0, message] = /^<stdin>:(\d+):\d+: error: (.*)/m.exec(stderr) ?? [];
    const culprit = replaced.at(lastLines.findIndex((last) => last >= Number(line))) ?? replaced[0];
    keep(culprit.fn, `clang rejects the printed C in its place: ${message ?? stderr.trim()}`);
    replaced = replaced.filter((each) => each !== culprit);
  }
}

function headOf(fn: Operation, parameters?: readonly string[]): string {
  checkSignature(fn);
  const name = symbolName(fn);
  if (!isIdentifier(name)) throw new Unprintable(`the name ${name}`);
  const declare = (type: Type, variable = ""): string =>
    `${plainType(Shape.ofLane(type))} ${variable}`.replace("* ", "*").trim();
  const { inputs, results } = signatureOf(fn);
  const restricts = (position: number): string =>
    argumentAttribute(fn, position, "llvm.noalias") && parameters ? "restrict " : "";
  const list = inputs
    .map((type, position) => declare(type, restricts(position) + (parameters?.[position] ?? "")))
    .join(", ");
  const call = `${name}(${list || "void"})`;
  return `${isExternallyVisible(fn) ? "" : "static "}${results.length > 0 ? declare(results[0], call) : `void ${call}`}`;
}

function printAlone(job: CJob): PrintedC {
  const roots = definedFunctions(job.module).filter((fn) =>
    job.only === undefined ? isExternallyVisible(fn) : symbolName(fn) === job.only,
  );
  const functions = [...reachableSymbols(job.module, roots)].filter(
    (op) => op.has("function") && !symbolName(op).startsWith("llvm."),
  );
  const called = new Set(functions.flatMap((fn) => [...referencedSymbols(fn)]));
  const located = (fn: Operation, print: () => string): string => {
    try {
      return print();
    } catch (error) {
      if (!(error instanceof Unprintable)) throw error;
      return fail(fn.location, `@${demangledName(fn)} cannot be printed as C, which has no form for ${error.message}`);
    }
  };
  const prototypes = functions
    .filter((fn) => called.has(symbolName(fn)))
    .map((fn) => located(fn, () => `${headOf(fn)};`));
  const printed = functions.filter(hasBody).map((fn) => {
    const names = new Writer(0, new Set(called));
    const parameters = fn.body.args.map(({ name }) => {
      names.stem = name ?? "arg";
      return names.freshName();
    });
    return located(fn, () => printFunction(job, fn, `${headOf(fn, parameters)} `, parameters).trimStart());
  });
  return { text: [prototypes.join("\n"), ...printed].filter(Boolean).join("\n\n"), warnings: [] };
}

export async function printC(job: CJob): Promise<PrintedC> {
  if (dataLayoutOf(job.module).pointerBits() !== 64)
    fail(job.input.location, "C is printed only for machines with 64-bit pointers");
  const { location } = job.only === undefined ? job.input : findFunction(job.input, job.only);
  return location.language === "c" ? printIntoSource(job, location.source) : printAlone(job);
}
