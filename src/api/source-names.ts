/** Finds a function by the name that a user writes: its symbol, `ns::f(int)`, `ns::f`, or just `f`. */
import { SOURCE_NAME } from "../dialects/llvm/functions.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions, symbolName } from "../ir/symbols.js";
import { OptionError } from "./choices.js";

export interface NamedFunction {
  readonly name: string;
  readonly sourceName?: string;
}

const ANONYMOUS = "(anonymous namespace)::";

/** `float ns::sum<float>(float*, int)` is `ns::sum`. */
export function shortName(sourceName: string): string {
  let name = sourceName.replaceAll(ANONYMOUS, "");
  const innermostBrackets = /<[^<>]*>|\[abi:\w+\]/;
  while (innermostBrackets.test(name)) name = name.replace(innermostBrackets, "");
  return name.replace(/\(.*\)(?!::).*$/, "").replace(/^.* /, "");
}

/** The symbol. A name that fits no function is given back as it is. */
export function symbolNamed(wanted: string, functions: readonly NamedFunction[]): string {
  const fits: ((sourceName: string) => boolean)[] = [
    (sourceName) => sourceName === wanted,
    (sourceName) => shortName(sourceName) === wanted,
    (sourceName) => shortName(sourceName).endsWith(`::${wanted}`),
  ];
  if (functions.some(({ name }) => name === wanted)) return wanted;
  for (const fit of fits) {
    const found = functions.filter(({ sourceName }) => sourceName !== undefined && fit(sourceName));
    if (found.length === 1) return found[0].name;
    if (found.length === 0) continue;
    const isRepeated = new Set(found.map(({ sourceName }) => sourceName)).size < found.length;
    const choices = found.map(({ name, sourceName }) => `@"${isRepeated ? name : sourceName}"`);
    throw new OptionError(`@${wanted} names ${found.length} functions; write one of ${choices.join(", ")}`);
  }
  return wanted;
}

export function symbolIn(module: Operation, wanted: string): string {
  const functions = definedFunctions(module).map((fn) => ({ name: symbolName(fn), sourceName: fn.text(SOURCE_NAME) }));
  return symbolNamed(wanted.replace(/^@/, ""), functions);
}
