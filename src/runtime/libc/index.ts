/**
 * Gives bodies to the C library's functions that a module calls and a backend's runtime lacks.
 *
 * A declaration is replaced only if it has the library's signature. What the library needs for itself is never the
 * module's own function of that name: next to one, `strlen` comes in as `lanebook.library.strlen`.
 */

import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { isDefinition, libraryAlias, renameSymbols } from "../../dialects/llvm/linking.js";
import { EXIT_HANDLERS } from "../../dialects/llvm/startup.js";
import { enumAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { signatureOf, symbolTable } from "../../ir/symbols.js";
import type { BackendName } from "../program.js";
import { complexHelper } from "./complex.js";
import { EXIT_LIST, exit } from "./exit.js";
import { longs, numbers, random } from "./numbers.js";
import { sorting } from "./sorting.js";
import { streams, variadicStreams } from "./streams.js";
import { strings } from "./strings.js";
import { type CTypes, cTypesOf } from "./types.js";

type Destination = BackendName | "wasm file";

function sourcesFor(destination: Destination, types: CTypes): string[] {
  const { size, long } = types;
  if (destination === "wasm file") return [exit(size)];
  // Native code has the real library. But its `rand` and `atexit` would outlive a program, and its `long` has 64 bits.
  if (destination === "native") return [exit(size), random(types), long === "i64" ? "" : longs(types)];
  return [exit(size), strings(size), sorting(size), streams(size), numbers(types), random(types)];
}

function isSameKind(ours: Operation, theirs: Operation): boolean {
  return ours.name === theirs.name && (!ours.has("function") || signatureOf(ours) === signatureOf(theirs));
}

function linkComplexHelpers(module: Operation): void {
  for (const declaration of module.body.ops().filter((op) => op.name === "llvm.func" && !isDefinition(op))) {
    const helper = complexHelper(declaration);
    if (!helper) continue;
    declaration.erase();
    module.body.insert(helper);
  }
}

function linkVariadicStreams(module: Operation): void {
  const symbols = symbolTable(module);
  const declared = [...variadicStreams].filter(
    ([name]) => symbols.get(name)?.has("function") && !isDefinition(required(symbols.get(name), name)),
  );
  if (declared.length > 0) renameSymbols(module, (name) => new Map(declared).get(name));
}

export async function linkLibc(module: Operation, destination: Destination): Promise<void> {
  linkComplexHelpers(module);
  if (destination === "interp" || destination === "wasm") linkVariadicStreams(module);
  const text = sourcesFor(destination, cTypesOf(module)).join("\n");
  const own = symbolTable(module);
  const isDeclared = (name: string): boolean => own.has(name) && !isDefinition(required(own.get(name), name));
  const wanted = Array.from(text.matchAll(/^(?:define .*?)?@([\w.]+)(?:\(| =)/gm), ([, name]) => name).filter(
    isDeclared,
  );
  if (wanted.length === 0) return;
  const { parseLlvm } = await import("../../syntax/llvm/index.js");
  const library = symbolTable(parseLlvm({ name: "<libc>", text }));
  const ours = (name: string): Operation => required(library.get(name), name);
  const isReplaceable = (name: string): boolean =>
    isDeclared(name) && isSameKind(ours(name), required(own.get(name), name));

  const needed = new Set(wanted.filter(isReplaceable));
  for (const name of needed) {
    for (const next of referencedSymbols(ours(name))) needed.add(next);
    if (name === EXIT_LIST) needed.add(EXIT_HANDLERS);
  }
  const nameFor = (name: string): string => (own.has(name) && !isReplaceable(name) ? libraryAlias(name) : name);
  const names = new Map(Array.from(needed, (name) => [name, nameFor(name)]));
  for (const [name, linkedName] of names) {
    const [symbol, present] = [ours(name), own.get(linkedName)];
    if (present && !isDefinition(symbol)) continue;
    present?.erase();
    renameSymbols(symbol, (old) => names.get(old));
    if (isDefinition(symbol)) symbol.attributes.set("linkage", enumAttr("llvm.linkage", ["internal"]));
    module.body.insert(symbol);
  }
}
