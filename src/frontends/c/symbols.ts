/** Finds the places of globals and declarations, which clang's line tables leave out, by their names in the text. */
import type { Source } from "../../ir/location.js";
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

export function placeSymbols(module: Operation, source: Source): void {
  const symbols = symbolTable(module);
  const unplaced = [...symbols]
    .filter(([, op]) => op.location.line === 0)
    .map(([symbol, op]) => ({ op, ...sourceNames(symbol) }));
  const mentions = mentionsIn(source, new Set(unplaced.map(({ name }) => name)));
  for (const { op, name, owner } of unplaced) {
    const all = mentions.get(name) ?? [];
    const from = owner === undefined ? undefined : (symbols.get(owner)?.location.line ?? Infinity);
    const found =
      from === undefined
        ? (all.find(({ isAtFileScope }) => isAtFileScope) ?? all.at(0))
        : all.find(({ line }) => line >= from);
    if (!found) continue;
    for (const each of [op, ...op.nested()]) each.location = { source, line: found.line, column: found.column };
  }
}
