/** The calls that begin and end an ivdep scope, and the record of a misplaced scope. */

import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { arrayAttr, integerAttr, stringAttr, textOf } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, symbolName } from "../../ir/symbols.js";

const SCOPE_ERROR = "lanebook.scope_error";

const markers = new Map<string | undefined, "begin" | "end">([
  ["lanebook.ivdep.begin", "begin"],
  ["lanebook.ivdep.end", "end"],
]);

export function markerKind(op: Operation): "begin" | "end" | undefined {
  return op.results.length === 0 ? markers.get(calleeName(op)) : undefined;
}

/** Erases the calls, and the declarations that nothing else refers to. */
export function eraseMarkers(module: Operation): void {
  const declarations = module.body.ops().filter((op) => op.has("function") && markers.has(op.text("sym_name")));
  if (declarations.length === 0) return;
  for (const op of module.nested().filter(markerKind)) op.erase();
  const referenced = new Set(module.body.ops().flatMap((op) => [...referencedSymbols(op)]));
  for (const declaration of declarations) {
    if (!referenced.has(symbolName(declaration))) declaration.erase();
  }
}

/** Keeps the first fault of a function, and says whether this is it. */
export function recordScopeError(fn: Operation, { location }: Operation, message: string): boolean {
  if (fn.attributes.has(SCOPE_ERROR)) return false;
  const texts = [message, location.source.name].map(stringAttr);
  fn.attributes.set(SCOPE_ERROR, arrayAttr([...texts, integerAttr(location.line), integerAttr(location.column)]));
  return true;
}

/** Throws what `resolve-scopes` found wrong in a function. */
export function checkScopes(fn: Operation): void {
  const [message, file] = fn.elements(SCOPE_ERROR);
  const [, , line, column] = fn.numbers(SCOPE_ERROR);
  if (message?.kind !== "string" || file?.kind !== "string") return;
  // An inlined scope may come from another source than its function.
  const { source } = ([fn, ...fn.nested()].find((op) => op.location.source.name === textOf(file)) ?? fn).location;
  const known = source.name === textOf(file) ? source : { name: textOf(file), text: "" };
  fail({ source: known, line, column }, textOf(message));
}
