/**
 * Cuts a cell into its code, its bindings and its commands.
 *
 * Only a line outside all brackets and comments can be a binding or a command, so `%run = arith.addi ...` in a
 * function stays IR. The code keeps its place in the cell: the other lines are blanked, not removed.
 */

import { detectLanguage, type InputKind, inputKinds, isSourceLanguage } from "../../src/api/languages.js";
import { fail } from "../../src/ir/diagnostics.js";
import { checkLimit } from "../../src/ir/limits.js";
import type { Source } from "../../src/ir/location.js";
import { type CommandLine, parseCommandLine } from "./command-line.js";
import { Cursor, listOf, locate } from "./cursor.js";
import type { Binding, Fragment } from "./state.js";

export type Step = { readonly at: Fragment } & (
  | {
      readonly kind: "code";
      readonly source: Source;
      readonly language: InputKind;
      /** The line that begins something which the cell never closes. */
      readonly unclosed?: Fragment;
    }
  | ({ readonly kind: "binding" } & Binding)
  | ({ readonly kind: "command" } & CommandLine)
);

const HEADER = /^\s*%%(\S*)/;
/** `%x = ...`, `%x:2 = ...` and `%x, %y = ...` are IR. */
const COMMAND = /^\s*%[a-z][\w-]*(?=@|\s*$|\s+[^\s=:,])/i;
const BINDING = /^\s*(?!source_filename\b)([\p{L}_][\p{L}\p{N}_]*)\s*=(?!=)/u;
const C_DIRECTIVE =
  /^\s*#\s*(?:include(?:_next)?|import|embed|define|undef|(?:el)?if(?:n?def)?|else|endif|pragma|error|warning|line|\d+)\b/;
const MLIR_ALIAS = /^\s*#(?:[\w$.-]+\s*[=<,>]|-\})/;
const LOOKS_LIKE_C = /^\s*(?:#\s*include\b|(?:static|void|int|float|double|long|unsigned|typedef)\s+[\w*])/;
/** Bare, or behind a prefix such as `; CHECK:`. */
const PLAN_HEADER = /^[ \t]*(?:(?:;+|\/\/|#)[ \t]*[\w-]+:[ \t]*)?VPlan '/m;
const DEFINES_FUNCTION = /^[ \t]*(?:define[ \t]|"?\w+\.func\b)/m;

const C_DECLARATION =
  /^\s*(?:#|\/\*(?!.*\*\/\s*\S)|(?:typedef|using)\s|extern\s[^{=]*;|(?:struct|union|enum|class)\b[\w\s]*(?:\{(?:.*\};)?|;)\s*$|[^={]*\);\s*$)/;

/** The first lines of what defines no function or global, and so cannot be all the code of a cell. */
const declarations: Record<InputKind, RegExp | undefined> = {
  mlir: /^\s*[#!][\w$.-]+\s*=|^\s*func\.func private [^{]*\)[^{]*$/,
  llvm: /^\s*(?:(?:declare|target|attributes|source_filename)\b|!|%\S+\s*=\s*type\b)/,
  c: C_DECLARATION,
  cpp: C_DECLARATION,
  rust: /^\s*(?:#!?\[[^\]]*\]\s*$|(?:pub\s+)?(?:use|type|struct|enum|const(?! fn))\s)/,
  vplan: undefined,
};

const C_TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"?|'(?:[^'\\]|\\.){1,4}'|\/\/.*|\/\*.*?(?:\*\/|$)|[()[\]{}]/g;

/** Strings and comments, in which brackets do not count, and brackets. */
const tokens: Record<InputKind, RegExp> = {
  mlir: /"[^"\\]*(?:\\.[^"\\]*)*"?|\/\/.*|[()[\]{}]/g,
  llvm: /"[^"]*"?|;.*|[()[\]{}]/g,
  vplan: /"[^"]*"?|[{}]/g,
  c: C_TOKENS,
  cpp: C_TOKENS,
  // A lone quote begins a lifetime.
  rust: /"[^"\\]*(?:\\.[^"\\]*)*"?|'(?:[^'\\]|\\.)'|\/\/.*|\/\*.*?(?:\*\/|$)|[()[\]{}]/g,
};

/** Follows the code line by line, to know whether it is in the middle of something. */
class Nesting {
  private depth = 0;
  private inComment = false;
  private continued = false;

  constructor(private readonly language: InputKind) {}

  get isOpen(): boolean {
    return this.depth > 0 || this.inComment || this.continued;
  }

  follow(line: string): void {
    const text = this.inComment ? `/* ${line}` : line;
    for (const [token] of text.matchAll(tokens[this.language])) {
      if (token.startsWith("/*")) this.inComment = token.length < 4 || !token.endsWith("*/");
      else if ("([{".includes(token)) this.depth++;
      else if (")]}".includes(token)) this.depth = Math.max(0, this.depth - 1);
    }
    this.continued = isSourceLanguage(this.language) && line.endsWith("\\");
  }
}

function wholeLine(cell: Source, text: string, line: number): Fragment {
  return { cell: cell.name, line, text, start: Math.max(0, text.search(/\S/)), end: text.length };
}

/** `#` and `//` begin a comment after a space, outside quotes. */
function withoutComment(line: Fragment): Fragment {
  const found = [...line.text.matchAll(/"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'|\s(#|\/\/)/g)].find((match) => match[1]);
  return { ...line, end: line.text.slice(0, found?.index).trimEnd().length };
}

function isComment(text: string, language: InputKind): boolean {
  // The reader tells the dumps of a paste apart by their headers.
  if (language === "llvm" && /^\s*[;#]?\s*\*\*\* IR /.test(text)) return false;
  // The plans of a test are in its comments.
  if (language === "vplan" && /^\s*(?:;+|\/\/|#)\s*[A-Z][\w{}-]*:/.test(text)) return false;
  if (/^\s*(?:\/\/|$)/.test(text)) return true;
  if (/^\s*;/.test(text)) return !isSourceLanguage(language);
  if (language === "rust" && /^\s*#!?\[/.test(text)) return false;
  return /^\s*#/.test(text) && !C_DIRECTIVE.test(text) && !MLIR_ALIAS.test(text);
}

function parseStatement(line: Fragment, language: InputKind): Step | undefined {
  if (HEADER.test(line.text)) fail(locate(line), "a line that names the language must be the first of its cell");
  const binding = BINDING.exec(line.text);
  if (!binding && !COMMAND.test(line.text)) return undefined;
  const at = withoutComment(line);
  if (!binding) return { kind: "command", at, ...parseCommandLine(at) };
  if (isSourceLanguage(language) && /[;,{]$/.test(at.text.slice(0, at.end))) return undefined;
  return { kind: "binding", at, name: binding[1], recipe: { ...at, start: binding[0].length } };
}

/** The language that the first line names, and the flags of its compiler. That line is blanked. */
function takeHeader(cell: Source, lines: string[]): { language: InputKind; flags: string[] } | undefined {
  const index = lines.findIndex((text) => text.trim() !== "");
  const [header, name] = HEADER.exec(lines[index] ?? "") ?? [];
  if (header === undefined) return undefined;
  const line = withoutComment(wholeLine(cell, lines[index], index + 1));
  const language = inputKinds.find((kind) => kind === name);
  if (!language) fail(locate(line), `unknown language %%${name}; use ${listOf(inputKinds.map((kind) => `%%${kind}`))}`);
  if (line.end > header.length && !isSourceLanguage(language))
    fail(locate(line, header.length + 1), `%%${name} stands alone on its line`);
  lines[index] = "";
  return { language, flags: new Cursor({ ...line, start: header.length }).flags() };
}

function guessLanguage(text: string): InputKind {
  return PLAN_HEADER.test(text) && !DEFINES_FUNCTION.test(text) ? "vplan" : detectLanguage(text);
}

function scan(cell: Source): { steps: Step[]; language: InputKind; isUnfinished: boolean } {
  checkLimit("sourceSize", cell.text.length, { source: cell, line: 0, column: 0 });
  const lines = cell.text.replace(/^\uFEFF/, "").split(/\r?\n/);
  const named = takeHeader(cell, lines);
  const language = named?.language ?? guessLanguage(lines.join("\n"));
  const nesting = new Nesting(language);
  const steps: Step[] = [];
  let firstCode: Fragment | undefined;
  let lastOutermost: Fragment | undefined;
  let mayDefine = false;

  for (const [index, text] of lines.entries()) {
    // A plan may be cut short of its closing brace, and has no line that looks like a command.
    if (!nesting.isOpen || (language === "vplan" && COMMAND.test(text))) {
      const line = wholeLine(cell, text, index + 1);
      const isSkipped = isComment(text, language);
      const statement = isSkipped ? undefined : parseStatement(line, language);
      if (statement) steps.push(statement);
      if (isSkipped || statement) {
        lines[index] = "";
        continue;
      }
      firstCode ??= line;
      lastOutermost = line;
      mayDefine ||= !declarations[language]?.test(text);
    }
    nesting.follow(text);
  }

  if (firstCode) {
    if (!named && LOOKS_LIKE_C.test(firstCode.text))
      fail(locate(firstCode), "this looks like C: begin the cell with %%c");
    const source = { name: cell.name, text: lines.join("\n"), ...(named?.flags.length ? { flags: named.flags } : {}) };
    steps.push({ kind: "code", at: firstCode, language, source, unclosed: nesting.isOpen ? lastOutermost : undefined });
  }
  if (steps.length === 0 && language !== "vplan" && PLAN_HEADER.test(cell.text))
    fail(
      { source: cell, line: 1, column: 1 },
      "this holds only comments; to draw their plan, begin the cell with %%vplan",
    );
  return {
    steps: steps.sort((a, b) => a.at.line - b.at.line),
    language,
    isUnfinished: nesting.isOpen || (!!(named ?? firstCode) && !mayDefine),
  };
}

/** In the order in which they run. All of the code is one step, at its first line. */
export function parseCell(cell: Source): Step[] {
  const { steps, language } = scan(cell);
  if (steps.length === 0 && language === "vplan")
    fail({ source: cell, line: 1, column: 1 }, "there is no plan to draw; paste one below %%vplan");
  return steps;
}

/** Whether the code still waits for a closing bracket, or for its first definition. */
export function isUnfinished(cell: Source): boolean {
  return scan(cell).isUnfinished;
}

/** For a cell that is being typed, and may have any fault: its language, and whether a line starts within its code. */
export function surroundings(text: string, lineStart: number): { language: InputKind; isNested: boolean } {
  const named = HEADER.exec(text)?.[1];
  const language = inputKinds.find((kind) => kind === named) ?? guessLanguage(text);
  const nesting = new Nesting(language);
  for (const line of text.slice(0, lineStart).split(/\r?\n/).slice(0, -1)) {
    if (nesting.isOpen || !(isComment(line, language) || COMMAND.test(line))) nesting.follow(line);
  }
  return { language, isNested: nesting.isOpen && language !== "vplan" };
}
