/**
 * Keeps a module's own `malloc`, `memcpy` or `sin` apart from the C library's. LLVM goes by the name: it would fold a
 * call of the module's `strlen`, and call the module's `memcpy` to copy a struct.
 */
import {
  FUNCTION_ATTRIBUTES,
  isExternallyVisible,
  linkageOf,
  stringsAttr,
  stringsOf,
} from "../../dialects/llvm/functions.js";
import {
  isBuiltinName,
  isDefinition,
  libraryAlias,
  libraryName,
  namesInAssembly,
  renameSymbols,
  sectionOf,
} from "../../dialects/llvm/linking.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { definedFunctions, symbolTable } from "../../ir/symbols.js";

/** Gives the chosen definitions names that no library has, and the library's declarations their real ones. */
function moveAside(module: Operation, isChosen: (name: string, symbol: Operation) => boolean): void {
  const symbols = symbolTable(module);
  const pinned = namesInAssembly(module);
  const names = new Map<string, string>();
  for (const [name, symbol] of symbols) {
    if (name !== libraryName(name) && !isDefinition(symbol)) names.set(name, libraryName(name));
    else if (isDefinition(symbol) && !pinned.has(name) && isChosen(name, symbol))
      names.set(name, `lanebook.own.${name}`);
  }
  for (const [name, symbol] of symbols) {
    if (names.has(name) || names.get(libraryAlias(name)) !== name) continue;
    const problem = `the generated code needs the C library's ${name}, but this one would take its place`;
    fail(symbol.location, `${problem}; rename it, or make it private`);
  }
  if (names.size > 0) renameSymbols(module, (name) => names.get(name));
}

/** For a module that is run here, where only its entry points are looked up. */
export function hideOwnNames(module: Operation): void {
  const pinned = namesInAssembly(module);
  for (const [name, symbol] of symbolTable(module)) {
    // LLVM would drop a body that it expects a library to have, and a local symbol that only assembly or a linker uses.
    const isUsedOutside = isDefinition(symbol) && (pinned.has(name) || sectionOf(symbol) !== undefined);
    if (isUsedOutside || linkageOf(symbol) === "available_externally") symbol.attributes.delete("linkage");
  }
  moveAside(module, (name) => !/^(llvm|lanebook)\./.test(name));
}

/** For a module that others link with. What it exports keeps its name, and LLVM is told not to trust that name. */
export function protectOwnNames(module: Operation): void {
  const symbols = symbolTable(module);
  const clashes = (name: string): boolean => isBuiltinName(name) || symbols.has(libraryAlias(name));
  moveAside(module, (name, symbol) => !isExternallyVisible(symbol) && clashes(name));
  const exported = [...symbolTable(module)].flatMap(([name, symbol]) =>
    isBuiltinName(name) && isDefinition(symbol) && linkageOf(symbol) !== "available_externally"
      ? [`"no-builtin-${name}"`]
      : [],
  );
  for (const fn of exported.length > 0 ? definedFunctions(module) : []) {
    const all = new Set([...stringsOf(fn, FUNCTION_ATTRIBUTES), ...exported]);
    fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...all]));
  }
}
