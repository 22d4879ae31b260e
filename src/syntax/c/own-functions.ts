/**
 * Clang takes a call of `sin` or `memcpy` for the C library's even where the program defines that function, and writes
 * an intrinsic or a constant in its place. Such a program is translated once more, with those names set free.
 */
import { linkageOf } from "../../dialects/llvm/functions.js";
import { isBuiltinName, isDefinition } from "../../dialects/llvm/linking.js";
import type { Source } from "../../ir/location.js";
import { symbolName, symbolTable } from "../../ir/symbols.js";
import { type CompiledC, compileC } from "./index.js";

/** A header's inline body stands for the library's function, and clang never mistakes a static one. */
const HARMLESS_LINKAGES = ["available_externally", "internal"];

/** `elsewhere` names functions of the program that the text does not define. */
export async function compileWithOwnFunctions(
  source: Source,
  language: "c" | "cpp",
  elsewhere: readonly string[],
): Promise<CompiledC> {
  const setFree = (name: string): string => `-fno-builtin-${name}`;
  const compile = (names: readonly string[]) => compileC(source, names.map(setFree), language);
  const first = await compile(elsewhere);
  // An alias or an ifunc defines a function too.
  const defined = [...symbolTable(first.module).values()].filter(
    (symbol) => isDefinition(symbol) && !HARMLESS_LINKAGES.includes(linkageOf(symbol)),
  );
  const own = defined.map(symbolName).filter((name) => isBuiltinName(name) && !elsewhere.includes(name));
  return own.length === 0 ? first : compile([...elsewhere, ...own]);
}
