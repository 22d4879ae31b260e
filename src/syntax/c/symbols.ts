/** Finds the places of globals and declarations, which clang's line tables leave out, by their names in the text. */
import { DiagnosticError, fail, note } from "../../ir/diagnostics.js";
import type { Location, Source } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { symbolTable } from "../../ir/symbols.js";

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{}()\n]|\w+/g;

interface Mention {
  readonly line: number;
  readonly column: number;
  readonly isAtFileScope: boolean;
}

function mentionsIn({ text }: Source, names: ReadonlySet<string>): Map<string, Mention[]> {
  const mentions = new Map(Array.from(names, (name): [string, Mention[]] => [name, []]));
  let [line, lineStart, depth] = [1, 0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{" || token === "(") depth++;
    else if (token === "}" || token === ")") depth--;
    mentions.get(token)?.push({ line, column: index - lineStart + 1, isAtFileScope: depth === 0 });
    if (!token.includes("\n")) continue;
    line += token.split("\n").length - 1;
    lineStart = index + token.lastIndexOf("\n") + 1;
  }
  return mentions;
}

/** Clang names the static variable `table` of the function `f` as `f.table`, and its constant `__const.f.table`. */
function sourceNames(symbol: string): { name: string; owner?: string } {
  const [first, second] = symbol.replace(/^__const\./, "").split(".");
  return second === undefined ? { name: first } : { name: second, owner: first };
}

function locate(mentions: readonly Mention[], source: Source, fromLine?: number): Location | undefined {
  const found =
    fromLine === undefined
      ? (mentions.find(({ isAtFileScope }) => isAtFileScope) ?? mentions.at(0))
      : mentions.find(({ line }) => line >= fromLine);
  return found && { source, line: found.line, column: found.column };
}

export function placeSymbols(module: Operation, source: Source): void {
  const symbols = symbolTable(module);
  const unplaced = [...symbols].flatMap(([symbol, op]) =>
    op.location.line === 0 ? [{ op, ...sourceNames(symbol) }] : [],
  );
  const mentions = mentionsIn(source, new Set(unplaced.map(({ name }) => name)));
  for (const { op, name, owner } of unplaced) {
    const fromLine = owner === undefined ? undefined : (symbols.get(owner)?.location.line ?? Infinity);
    const location = locate(mentions.get(name) ?? [], source, fromLine);
    if (location) for (const each of [op, ...op.nested()]) each.location = location;
  }
}

/** Throws `error` again. One in clang's translation moves to the C name of the global or function that holds it. */
export function placeFault(error: unknown, source: Source): never {
  if (!(error instanceof DiagnosticError)) throw error;
  const [{ message, location: translated }] = error.diagnostics;
  if (translated.source.name !== `${source.name} (as LLVM IR)`) throw error;
  const lines = translated.source.text.split("\n", translated.line);
  const symbol = lines.map((line) => /^(?:de\w+ [^@]*)?@([\w.]+)/.exec(line)?.[1]).findLast(Boolean);
  const { name } = sourceNames(symbol ?? "");
  const location = locate(mentionsIn(source, new Set([name])).get(name) ?? [], source);
  if (!location) throw error;
  return fail(location, message, note(translated, "in clang's translation"));
}
