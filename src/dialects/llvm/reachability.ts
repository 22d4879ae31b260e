/** The part of a module that some of its symbols need. */

import { reachable } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { symbolTable } from "../../ir/symbols.js";
import { referencedSymbols } from "./constants.js";
import { namesInAssembly, sectionBoundedBy, sectionOf } from "./linking.js";
import { takesPartInStartup } from "./startup.js";
/** The symbols that `roots` refer to, directly or not, and the roots themselves. */
export function reachableSymbols(module: Operation, roots: readonly Operation[]): Set<Operation> {
  const symbols = symbolTable(module);
  return reachable(roots, (op) => {
    const section = sectionBoundedBy(op);
    const members = section === undefined ? [] : [...symbols.values()].filter((other) => sectionOf(other) === section);
    return [...[...referencedSymbols(op)].flatMap((name) => symbols.get(name) ?? []), ...members];
  });
}

/** What a program needs that is entered at `roots`: also its constructors and destructors, and what its assembly names. */
export function neededSymbols(module: Operation, roots: readonly Operation[]): Set<Operation> {
  const named = namesInAssembly(module);
  const isImplied = (op: Operation): boolean => takesPartInStartup(op) || named.has(op.text("sym_name") ?? "");
  return reachableSymbols(module, [...roots, ...module.body.ops().filter(isImplied)]);
}
