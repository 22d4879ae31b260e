/**
 * The user's text, made ready for the linker. No line of code changes; only which symbols other units can see.
 *
 *   static int f(...) {...}      called from outside    =>  gains an alias, which the linker calls `f`
 *   int g(...) {...}             defined again later    =>  weak, so that its callers take the later one
 */

import { linkageOf, linkages } from "../../../dialects/llvm/functions.js";
import { cloneOp } from "../../../ir/clone.js";
import type { Location, Position, Source } from "../../../ir/location.js";
import type { Operation } from "../../../ir/operation.js";
import { createModule, symbolName } from "../../../ir/symbols.js";
import { inputFlags, meaningFlags } from "../../../syntax/c/flags.js";
import { CSource } from "../../../syntax/c/locations.js";
import { printLlvm } from "../../../syntax/llvm/index.js";
import { spellName } from "../../../syntax/llvm/print/spelling.js";

/** A cell or file of C, C++ or LLVM IR. The ops are its symbols, as Lanebook read them. */
export interface SourceUnit {
  readonly source: Source;
  readonly language: "c" | "cpp" | "llvm";
  /** Definitions that code outside the unit uses. */
  readonly exported: readonly Operation[];
  /** Definitions that must give way to another unit's. */
  readonly replaced: readonly Operation[];
  /** Declarations of what other units define. */
  readonly imported: readonly Operation[];
}

export interface ClangInput {
  readonly text: string;
  /** Those of its language that decide the code. */
  readonly flags: readonly string[];
  /** What tells clang how to read the text. */
  readonly reading: readonly string[];
  readonly directory?: string;
  /** Where a place that the compiler names is in the user's text. */
  locate(position: Position): Location | undefined;
  /** Local symbols that are seen outside under `ALIAS_PREFIX` and their name. */
  readonly aliased: readonly string[];
  /** What a reader of the times should know about the text. */
  readonly notes: readonly string[];
}

export const ALIAS_PREFIX = "lanebook_exported_";

const isHidden = (symbol: Operation): boolean => ["private", "internal"].includes(linkageOf(symbol));
/** C's `inline` without `extern`: a body to inline, but no symbol. */
const isOnlyForInlining = (symbol: Operation): boolean => linkageOf(symbol) === "available_externally";

function sourceInput(
  source: Source,
  language: "c" | "cpp",
  lines: readonly string[],
  aliased: readonly string[],
): ClangInput {
  const [flags, reading] = [meaningFlags(source), inputFlags(source, language)];
  const places = new CSource(source, language);
  const locate = (position: Position): Location => places.locate(position);
  return { text: `${lines.join("\n")}\n`, flags, reading, directory: source.directory, locate, aliased, notes: [] };
}

/** An alias also keeps an inline function or a template from being inlined away. */
function cppInput({ source, exported }: SourceUnit): ClangInput {
  const aliased = exported.filter((symbol) => linkageOf(symbol) !== "external").map(symbolName);
  const aliases = aliased.map((name) => `extern "C" void ${ALIAS_PREFIX}${name}() __attribute__((alias("${name}")));`);
  return sourceInput(source, "cpp", [`${source.text}\n`, ...aliases], aliased);
}

function cInput({ source, exported, replaced }: SourceUnit): ClangInput {
  const aliased = exported.filter(isHidden).map(symbolName);
  const inlined = exported.filter(isOnlyForInlining).map(symbolName);
  const lines = [
    ...replaced.map((symbol) => `#pragma weak ${symbolName(symbol)}`),
    "#line 1",
    // The empty line ends a last one that has a backslash.
    `${source.text}\n`,
    ...[...aliased, ...inlined].map((name) => `#undef ${name}`),
    ...aliased.map((name) => `extern __typeof(${name}) ${ALIAS_PREFIX}${name} __attribute__((alias("${name}")));`),
    ...inlined.map((name) => `extern __typeof(${name}) ${name};`),
  ];
  return sourceInput(source, "c", lines, aliased);
}

/** Matches the start of the line that introduces the symbol, with its linkage, which is outside the first group. */
function headOf(symbol: Operation, keyword: "define" | "declare"): RegExp {
  const escaped = spellName(symbolName(symbol)).replace(/^"|"$/g, "").replace(/\W/g, "\\$&");
  const name = `@"?${escaped}"?[ \\t]*`;
  const start = symbol.has("function") ? `${keyword}(?=\\s[^@]*${name}\\()` : `${name}=`;
  return new RegExp(`^([ \\t]*${start})(?:\\s+(?:${linkages.join("|")})\\b)?`, "m");
}

/** A cell may use what earlier cells define without declaring it, which clang does not allow. */
function missingDeclarations({ source, imported }: SourceUnit): string {
  const missing = imported.filter((symbol) => !headOf(symbol, "declare").test(source.text));
  if (missing.length === 0) return "";
  const module = createModule(missing[0].location);
  for (const symbol of missing) module.body.insert(cloneOp(symbol));
  return printLlvm(module, { forNative: true });
}

/** Lanebook's own code is compiled for this machine and optimized whatever these say, so clang's must be too. */
const overruled = [
  { what: "target", pattern: /^[ \t]*target (?:triple|datalayout)\b.*/gm },
  { what: "CPU attributes", pattern: /"(?:target-cpu|target-features|tune-cpu)"="[^"]*"/g },
  { what: "optnone", pattern: /(?<=^[ \t]*(?:attributes #|define\b).* )optnone\b/gm },
];

function llvmInput(unit: SourceUnit): ClangInput {
  let { text } = unit.source;
  const dropped = overruled.filter(({ pattern }) => text.search(pattern) >= 0);
  for (const { pattern } of dropped) text = text.replace(pattern, "");
  // A group of attributes may not be empty.
  text = text.replace(/^([ \t]*attributes #\d+\s*=\s*\{)\s*\}/gm, '$1 "lanebook" }');
  for (const symbol of unit.exported.filter((each) => isHidden(each) || isOnlyForInlining(each)))
    text = text.replace(headOf(symbol, "define"), "$1");
  for (const symbol of unit.replaced) text = text.replace(headOf(symbol, "define"), "$1 weak");
  const without = dropped.map(({ what }) => what).join(", ");
  return {
    text: `${text}\n${missingDeclarations(unit)}`,
    flags: [],
    reading: ["-x", "ir", "-"],
    // Its line table, if it has one, is about a file that we do not have.
    locate: ({ file, line, column }) => ({ source: { name: file, text: "" }, line, column }),
    aliased: [],
    notes: without ? [`Like Lanebook, clang is given the LLVM IR without its ${without}.`] : [],
  };
}

export function clangInputOf(unit: SourceUnit): ClangInput {
  return { c: cInput, cpp: cppInput, llvm: llvmInput }[unit.language](unit);
}
