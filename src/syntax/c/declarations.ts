/** Reads from a C function's own text which of its types are unsigned, since clang's IR no longer says. */
import type { Operation } from "../../ir/operation.js";
import { symbolName } from "../../ir/symbols.js";

/** True for an unsigned integer or a pointer to one, false for a signed one, and undefined for any other type. */
type Sign = boolean | undefined;

const UNSIGNED = /^(?:unsigned|uint\w*_t|size_t)$/;
const SIGNED = /^(?:signed|short|int|long|int\w*_t|ssize_t|ptrdiff_t)$/;
const COMMENT = /\/\*.*?\*\/|\/\/[^\n]*/gs;
const TYPEDEF = /\btypedef\s([\w\s*]{1,200}?)(\w+)\s*;/g;

const wordsOf = (text: string): string[] => text.match(/\w+/g) ?? [];

function signOf(declaration: string, aliases: ReadonlyMap<string, Sign>): Sign {
  const words = wordsOf(declaration);
  if (words.some((word) => UNSIGNED.test(word) || aliases.get(word))) return true;
  return words.some((word) => SIGNED.test(word) || aliases.get(word) === false) ? false : undefined;
}

/** Undefined for a function that is not C, or whose heading a macro made. */
export function declaredSigns(fn: Operation): { result: Sign; parameters: Sign[] } | undefined {
  const { source, line } = fn.location;
  const name = symbolName(fn);
  if (fn.name !== "llvm.func" || line === 0 || !/^\w+$/.test(name)) return undefined;
  const lines = source.text.split("\n");
  const [above, below] = [lines.slice(0, line - 1), lines.slice(line - 1)].map((part) =>
    part.join("\n").replace(COMMENT, " "),
  );
  const heading = new RegExp(`^((?:.*?[\\s*])?)${name}\\s*\\(([^(){};]*)\\)\\s*\\{`).exec(below);
  if (!heading) return undefined;
  const before = `${above}\n${heading[1]}`.replace(/^\s*#.*/gm, ";");
  const aliases = new Map<string, Sign>();
  for (const [, type, alias] of before.matchAll(TYPEDEF)) aliases.set(alias, signOf(type, aliases));
  const result = before.slice(Math.max(before.lastIndexOf(";"), before.lastIndexOf("}")) + 1);
  const parameters = heading[2].split(",").map((parameter) => signOf(parameter, aliases));
  return { result: signOf(result, aliases), parameters };
}
