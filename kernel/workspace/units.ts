/** The parsed form of a session's units. It is only a cache: any of it can be read again from the text. */

import type { Language } from "../../src/api/languages.js";
import { read } from "../../src/api/read.js";
import { linkageOf, SOURCE_NAME } from "../../src/dialects/llvm/functions.js";
import { isBuiltinName, isDefinition } from "../../src/dialects/llvm/linking.js";
import { allListedEntries, isInStartupSection } from "../../src/dialects/llvm/startup.js";
import type { NamedAttributes } from "../../src/ir/attribute-map.js";
import { stringAttr, typeAttr } from "../../src/ir/attributes.js";
import { type Diagnostic, fail, note } from "../../src/ir/diagnostics.js";
import { sameItems } from "../../src/ir/lists.js";
import { formatLocation, type Source, sourceLine } from "../../src/ir/location.js";
import type { OpName } from "../../src/ir/names.js";
import { Operation, Region } from "../../src/ir/operation.js";
import { enclosingModule, signatureOf, symbolName } from "../../src/ir/symbols.js";
import { type FunctionType, type LlvmFunctionType, llvmFunctionType, type Type } from "../../src/ir/types.js";
import { parseMlir, printMlir } from "../../src/syntax/mlir/index.js";
import { type DefinedSymbol, definedSymbols, type SessionState, type Unit } from "../language/state.js";

export interface ParsedUnit {
  readonly source: Source;
  readonly language: Language;
  readonly module: Operation;
  /** Its definitions and its declarations. */
  readonly symbols: ReadonlyMap<string, Operation>;
  readonly warnings: readonly Diagnostic[];
  /** The session's functions with names from the C library that its C was read with. */
  readonly ownFunctions: readonly string[];
}

const LONGEST_DESCRIPTION = 400;

let cache: ParsedUnit[] = [];

type Text = Pick<Unit, "source" | "language">;

const hasSameText = (a: Text, b: Text): boolean =>
  a.source.name === b.source.name && a.language === b.language && a.source.text === b.source.text;

function isSame(a: Text, b: Text): boolean {
  const flagsOf = ({ directory, flags = [] }: Source): unknown[] => [directory, ...flags];
  return hasSameText(a, b) && sameItems(flagsOf(a.source), flagsOf(b.source));
}

export { isDefinition };

/** A `static` function or a string constant belongs to its unit, and no later unit replaces it there. */
export function isLocal(symbol: Operation): boolean {
  return symbol.name.startsWith("llvm.") && ["private", "internal"].includes(linkageOf(symbol));
}

function collectSymbols(module: Operation, into: Map<string, Operation>): Map<string, Operation> {
  for (const op of module.body.ops()) {
    const name = op.text("sym_name");
    if (op.name === "builtin.module") collectSymbols(op, into);
    // A list such as `llvm.used` is no symbol that a cell could name or replace.
    else if (name?.startsWith("llvm.") && linkageOf(op) === "appending") continue;
    else if (name !== undefined) {
      const earlier = into.get(name);
      if (earlier) fail(op.location, `redefinition of symbol @${name}`, note(earlier.location, "first defined here"));
      into.set(name, op);
    } else if (op.results.length > 0 || op.regions.length > 0) {
      fail(op.location, `a cell defines functions and globals, so '${op.name}' must be inside a function`);
    }
  }
  return into;
}

function existsInLlvm(type: Type): boolean {
  if (type.kind === "vector") return type.shape.length === 1 && existsInLlvm(type.element);
  if (type.kind === "integer") return type.signedness === "signless";
  return ["float", "pointer", "struct", "array"].includes(type.kind);
}

/** Of a function, or of an alias or an ifunc that stands for one. */
export function callableType(symbol: Operation): FunctionType | LlvmFunctionType | undefined {
  if (symbol.has("function")) return signatureOf(symbol);
  const { type } = symbol.attribute("alias_type", "type") ?? symbol.attribute("i_func_type", "type") ?? {};
  return type?.kind === "llvmFunction" ? type : undefined;
}

/** How LLVM IR in a later cell would declare the symbol, if it could. */
function declarationOf(symbol: Operation): Operation | undefined {
  const declare = (name: OpName, attributes: NamedAttributes): Operation => {
    const named = { sym_name: stringAttr(symbolName(symbol)), ...attributes };
    return new Operation(name, symbol.location, { attributes: named, regions: [new Region()] });
  };
  if (symbol.name === "llvm.mlir.global") {
    return declare(symbol.name, { global_type: symbol.attributes.get("global_type") });
  }
  const type = callableType(symbol);
  if (!type) return undefined;
  if (type.results.length > 1 || ![...type.inputs, ...type.results].every(existsInLlvm)) return undefined;
  const variadic = type.kind === "llvmFunction" && type.variadic;
  return declare("llvm.func", { function_type: typeAttr(llvmFunctionType(type.inputs, type.results, variadic)) });
}

const listed = new WeakMap<Operation, Set<string>>();

function listedNames(module: Operation): Set<string> {
  const names = listed.get(module) ?? new Set(allListedEntries(module).map(({ name }) => name));
  listed.set(module, names);
  return names;
}

export function describeSymbol(symbol: Operation): DefinedSymbol {
  const name = symbolName(symbol);
  const line =
    sourceLine(symbol.location)
      ?.trim()
      .replace(/\s*\{$/, "") ?? `@${name}`;
  const declaration = declarationOf(symbol);
  return {
    name,
    sourceName: symbol.text(SOURCE_NAME),
    isFunction: symbol.has("function"),
    description: `${line.slice(0, LONGEST_DESCRIPTION)}\ndefined at ${formatLocation(symbol.location)}`,
    runsUncalled: isInStartupSection(symbol) || listedNames(enclosingModule(symbol)).has(name) || undefined,
    declaration: declaration && printMlir(declaration),
  };
}

function ownFunctionsIn({ text }: Source, state: SessionState): string[] {
  const names = definedSymbols(state).map(({ name }) => name);
  return names.filter((name) => isBuiltinName(name) && text.includes(name));
}

function isDefinedIn({ symbols }: ParsedUnit, name: string): boolean {
  const symbol = symbols.get(name);
  return symbol !== undefined && isDefinition(symbol);
}

export async function parseUnit(unit: Text, state: SessionState): Promise<ParsedUnit> {
  const { source, language } = unit;
  const ownFunctions = language === "c" || language === "cpp" ? ownFunctionsIn(source, state) : [];
  const known = cache.find((parsed) => isSame(parsed, unit));
  if (known && ownFunctions.every((name) => known.ownFunctions.includes(name) || isDefinedIn(known, name)))
    return known;
  const declare = (name: string): Operation | undefined => {
    const text = definedSymbols(state).find((symbol) => symbol.name === name)?.declaration;
    return text === undefined ? undefined : parseMlir({ name: `@${name}`, text }).body.first;
  };
  const { module, warnings } = await read(source, language, declare, ownFunctions);
  const parsed = { source, language, module, warnings, ownFunctions, symbols: collectSymbols(module, new Map()) };
  // The variants of one command read a text under several sets of flags.
  cache = [...cache.filter((old) => old !== known && state.units.some((live) => hasSameText(old, live))), parsed];
  return parsed;
}
