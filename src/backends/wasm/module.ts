/** A module of the core as WebAssembly text. */

import { isExternallyVisible } from "../../dialects/llvm/functions.js";
import { FINISH, START } from "../../dialects/llvm/startup.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { hasBody, signatureOf, symbolName, symbolTable } from "../../ir/symbols.js";
import { quote } from "../../ir/text.js";
import { checkPointerWidths } from "../../runtime/pointers.js";
import { PAGE_SIZE } from "./data.js";
import { type PrintedFunction, translateFunction } from "./function.js";
import { Linker } from "./linker.js";
import { printSignature, wasmSignature } from "./signatures.js";
import { SUPPORT_PREFIX, supportFunctions } from "./support.js";

export interface WatModule {
  readonly text: string;
  /** In the order of their bodies in the module, ahead of the support functions. */
  readonly functions: readonly (PrintedFunction & { readonly op: Operation })[];
  readonly faults: ReadonlyMap<Operation, string>;
}

const FREE_LISTS_SIZE = 33 * 4;
/** As LLVM's wasm linker names it. */
const DESTRUCTORS_EXPORT = "__wasm_call_dtors";

const calledIn = (text: string): string[] => Array.from(text.matchAll(/\(call (\$[^ ()\n]+)/g), (match) => match[1]);

function supportGlobals(linker: Linker, called: ReadonlySet<string>): string[] {
  const global = (name: string, type: string, value: number): string =>
    `(global ${SUPPORT_PREFIX}${name} ${type} (i32.const ${value}))`;
  const globals: string[] = [];
  if (linker.stackBottom !== undefined) {
    globals.push(global("stack", "(mut i32)", linker.stackTop), global("stack_bottom", "i32", linker.stackBottom));
  }
  if (called.has(linker.support("aligned_alloc")) || called.has(linker.support("free"))) {
    globals.push(global("free_lists", "i32", linker.data.reserve(FREE_LISTS_SIZE)));
    globals.push(global("heap_next", "(mut i32)", 0), global("heap_left", "(mut i32)", 0));
    globals.push(global("refused", "(mut i32)", 0));
  }
  return globals;
}

/**
 * Runs the constructors, then `fn`. Wasm's own start function would run before the host has the memory, which an
 * imported `printf` needs.
 */
function starterOf(id: string, fn: Operation, start: Operation, linker: Linker): string {
  const [parameters, results] = wasmSignature(signatureOf(fn));
  const args = parameters.map((_, position) => ` (local.get ${position})`).join("");
  const body = [`(drop (call ${linker.idOf(start)}))`, `(call ${linker.idOf(fn)}${args})`];
  return `(func ${[`${id} ${printSignature(parameters, results)}`.trim(), ...body].join("\n  ")})`;
}

/** With `isHosted`, it also exports the allocator and the stack pointer, under their ids. */
export function translateModule(module: Operation, isHosted = false): WatModule {
  checkPointerWidths(module);
  const linker = new Linker(module, isHosted);
  const symbols = symbolTable(module);
  const [start, finish] = isHosted ? [] : [symbols.get(START), symbols.get(FINISH)];
  const starters: string[] = [];
  const exportOf = (name: string, fn: Operation): string => {
    if (!start) return `(export ${quote(name)} (func ${linker.idOf(fn)}))`;
    const id = `${linker.idOf(fn)}:started`;
    starters.push(starterOf(id, fn, start, linker));
    return `(export ${quote(name)} (func ${id}))`;
  };
  const exported = module.body.ops().filter((op) => op.has("function") && hasBody(op) && isExternallyVisible(op));
  const exports = exported.map((fn) => {
    if (symbolName(fn) === "memory")
      fail(fn.location, "a wasm module exports its memory as 'memory', so a function cannot have that name");
    return exportOf(symbolName(fn), fn);
  });
  if (finish) exports.push(exportOf(DESTRUCTORS_EXPORT, finish));
  const functions: (PrintedFunction & { op: Operation })[] = [];
  const bodies: string[] = [];
  for (const [op, id] of linker.functions) {
    const printed = translateFunction(op, linker);
    functions.push({ ...printed, op });
    bodies.push(`${[`(func ${id} ${printed.signature}`.trim(), ...printed.lines].join("\n  ")})`);
  }

  const forHost = isHosted ? [linker.support("aligned_alloc"), linker.support("free")] : [];
  const called = new Set([...bodies.flatMap(calledIn), ...(linker.elements ?? []), ...forHost]);
  for (const id of called) {
    const body = supportFunctions.get(id);
    if (body) bodies.push(body);
    for (const callee of calledIn(body ?? "")) called.add(callee);
  }
  for (const id of forHost) exports.push(`(export "${id}" (func ${id}))`);
  if (isHosted) exports.push(`(export "${linker.support("refused")}" (global ${linker.support("refused")}))`);
  if (isHosted && linker.stackBottom !== undefined)
    exports.push(`(export "${linker.stackPointer()}" (global ${linker.stackPointer()}))`);

  const globals = supportGlobals(linker, called);
  const pages = Math.ceil(linker.data.end / PAGE_SIZE);
  const { elements } = linker;
  const fields = [
    ...[...linker.imports.values()]
      .filter(({ id }) => called.has(id))
      .map(({ id, name, signature }) => `(import "env" ${quote(name)} (func ${id} ${signature}))`),
    `(memory (export "memory") ${pages})`,
    ...(elements
      ? [`(table ${linker.table()} ${elements.length + 1} funcref)`, `(elem (i32.const 1) func ${elements.join(" ")})`]
      : []),
    ...globals,
    ...exports,
    ...bodies,
    ...starters,
    ...linker.data.print(),
  ];
  return { text: `(module\n${fields.join("\n").replace(/^/gm, "  ")})\n`, functions, faults: linker.faults };
}
