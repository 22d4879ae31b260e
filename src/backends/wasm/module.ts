/** A module of the core as WebAssembly text. */
import { isExternallyVisible } from "../../dialects/llvm/functions.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { hasBody, symbolName } from "../../ir/symbols.js";
import { checkPointerWidths } from "../runtime/pointers.js";
import { PAGE_SIZE, quote } from "./data.js";
import { type PrintedFunction, translateFunction } from "./function.js";
import { Linker } from "./linker.js";
import { SUPPORT_PREFIX, supportFunctions } from "./support.js";

export interface WatModule {
  readonly text: string;
  /** In the order of their bodies in the module, ahead of the support functions. */
  readonly functions: readonly (PrintedFunction & { readonly op: Operation })[];
}

const FREE_LISTS_SIZE = 33 * 4;
const MOST_PAGES = 65536;

const quoteName = (name: string): string => quote(Buffer.from(name));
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
  }
  return globals;
}

/** With `isHosted`, it also exports the allocator and the stack pointer, under their ids. */
export function translateModule(module: Operation, isHosted = false): WatModule {
  checkPointerWidths(module);
  const linker = new Linker(module);
  const exported = module.body.ops().filter((op) => op.has("function") && hasBody(op) && isExternallyVisible(op));
  const exports = exported.map((fn) => {
    if (symbolName(fn) === "memory")
      fail(fn.location, "a wasm module exports its memory as 'memory', so a function cannot have that name");
    return `(export ${quoteName(symbolName(fn))} (func ${linker.idOf(fn)}))`;
  });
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
  if (isHosted && linker.stackBottom !== undefined)
    exports.push(`(export "${linker.stackPointer()}" (global ${linker.stackPointer()}))`);

  const globals = supportGlobals(linker, called);
  const pages = Math.ceil(linker.data.end / PAGE_SIZE);
  if (pages > MOST_PAGES) fail(module.location, "the globals need more than the 4 GiB of a wasm memory");
  const { elements } = linker;
  const fields = [
    ...[...linker.imports.values()]
      .filter(({ id }) => called.has(id))
      .map(({ id, name, signature }) => `(import "env" ${quoteName(name)} (func ${id} ${signature}))`),
    `(memory (export "memory") ${pages})`,
    ...(elements
      ? [`(table ${linker.table()} ${elements.length + 1} funcref)`, `(elem (i32.const 1) func ${elements.join(" ")})`]
      : []),
    ...globals,
    ...exports,
    ...bodies,
    ...linker.data.print(),
  ];
  return { text: `(module\n${fields.join("\n").replace(/^/gm, "  ")})\n`, functions };
}
