/**
 * Chooses what to read of the dumps that LLVM prints for `-print-before`, `-print-after` and `-print-changed`.
 *
 * A dump shows a module, some functions, a loop or machine code. Dumps number their metadata and attributes apart, so
 * one of a module is never read together with another. Without one, each function is read from its last dump.
 */

import { type Diagnostic, fail } from "../../../ir/diagnostics.js";
import { groupBy } from "../../../ir/lists.js";
import type { Location, Source } from "../../../ir/location.js";
import { functionName } from "./demangled.js";

export const WHOLE_MODULE_REMEDY = "add -mllvm -print-module-scope to dump the whole module";

const HEADER = /^[ \t]*(?:[;#][ \t]*)?\*\*\* IR (?:Dump|Pass|Deleted) .*\*\*\*/;
/** `-print-loop-func-scope` and `-print-module-scope` say below the header what the pass ran on. */
const SCOPE_NOTE = /^\s*\((?:loop|function|scc): .*\)\s*$/;

/** The lines from `start` up to `end`, counted from 0. */
interface Span {
  readonly start: number;
  readonly end: number;
}

interface Dump extends Span {
  readonly kind: "module" | "functions" | "loop" | "other";
}

export interface Selection {
  /** The source's text with all that is not to be read blanked, so that places stay as they are. */
  readonly text: string;
  /** Whether it lacks the declarations, types and metadata of its module. */
  readonly isExcerpt: boolean;
  readonly warnings: readonly Diagnostic[];
}

function kindOf(lines: readonly string[]): Dump["kind"] {
  const has = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  if (has(/^\s*(?:source_filename|target (?:triple|datalayout)) =/)) return "module";
  if (has(/^\s*(?:define|declare) /)) return "functions";
  // A cell has lost its comments, and with them the line `; Loop:`.
  return has(/^\s*br (?:i1|label) /) ? "loop" : "other";
}

function findDumps(lines: readonly string[]): Dump[] {
  const starts = lines.flatMap((line, position) => (HEADER.test(line) ? [position] : []));
  return starts.map((start, position) => {
    const end = starts[position + 1] ?? lines.length;
    return { start, end, kind: kindOf(lines.slice(start, end)) };
  });
}

function functionsIn(lines: readonly string[], { start, end }: Span): (Span & { name: string })[] {
  const found: (Span & { name: string })[] = [];
  for (let at = start; at < end; at++) {
    const [, keyword, name] = /^\s*(define|declare) [^@]*(@.*)/.exec(lines[at]) ?? [];
    if (name === undefined) continue;
    const first = at;
    while (keyword === "define" && at < end - 1 && !/^\s*\}/.test(lines[at])) at++;
    found.push({ start: first, end: at + 1, name: functionName(lines[first]) ?? name });
  }
  return found;
}

/** Nothing for a text that has no dump's header. */
export function selectFromDumps(source: Source): Selection | undefined {
  if (!source.text.includes("*** IR ")) return undefined;
  const lines = source.text.split("\n");
  const dumps = findDumps(lines);
  if (dumps.length === 0) return undefined;
  const at = ({ start }: Span): Location => ({ source, line: start + 1, column: 1 });
  const warnings: Diagnostic[] = [];
  const warn = (span: Span, message: string) => warnings.push({ severity: "warning", message, location: at(span) });
  const blanked = new Set<Span>(dumps.filter(({ kind }) => kind === "loop" || kind === "other"));
  const ofKind = (kind: Dump["kind"]): Dump[] => dumps.filter((dump) => dump.kind === kind);

  const module = ofKind("module").at(-1);
  const [loop] = ofKind("loop");
  const loopRemedy = `add -mllvm -print-loop-func-scope to dump its function, or ${WHOLE_MODULE_REMEDY}`;
  if (module) {
    const others = dumps.filter((dump) => dump !== module && dump.kind !== "other");
    for (const other of others) blanked.add(other);
    const remedy = "paste another alone, or dump one function with -mllvm -filter-print-funcs=NAME";
    const problem = `of ${others.length + 1} dumps, only this last one of a whole module is read`;
    if (others.length > 0) warn(module, `${problem}; ${remedy}`);
  } else {
    const functions = ofKind("functions").flatMap((dump) => functionsIn(lines, dump));
    if (functions.length === 0 && loop) fail(at(loop), `this dump shows a loop without its function; ${loopRemedy}`);
    const remedy = "dump a pass that runs before instruction selection, such as loop-vectorize";
    if (functions.length === 0) fail(at(dumps[0]), `this dump holds no LLVM IR; ${remedy}`);
    if (loop) warn(loop, `dumps of a loop without its function are left out; ${loopRemedy}`);
    for (const [name, versions] of groupBy(functions, (fn) => fn.name)) {
      for (const earlier of versions.slice(0, -1)) blanked.add(earlier);
      const last = versions[versions.length - 1];
      if (versions.length === 1 || last.end - last.start === 1) continue;
      const problem = `@${name} is dumped ${versions.length} times, and only this last version is read`;
      warn(last, `${problem}; to read another, paste it alone`);
    }
  }

  const kept = lines.map((line) => (HEADER.test(line) || SCOPE_NOTE.test(line) ? "" : line));
  for (const { start, end } of blanked) kept.fill("", start, end);
  return { text: kept.join("\n"), isExcerpt: !module, warnings };
}
