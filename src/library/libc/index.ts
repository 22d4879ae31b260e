/** Gives bodies to the C library's functions that a module calls and a backend's runtime lacks. */
import type { BackendName } from "../../backends/program.js";
import { referencedSymbols } from "../../dialects/llvm/constants.js";
import type { Operation } from "../../ir/operation.js";
import { hasBody, signatureOf, symbolTable } from "../../ir/symbols.js";
import { numbers, random } from "./numbers.js";
import { sorting } from "./sorting.js";
import { strings } from "./strings.js";

/** Native code has the real library, but the state of its `rand` would outlive a program. */
const sourceFor = (backend: BackendName): string =>
  backend === "native" ? random : [strings, sorting, numbers, random].join("\n");

const isDeclaration = (op: Operation): boolean => op.name === "llvm.func" && !hasBody(op);

/** A function is linked only if it, and whatever it needs, has the library's signature wherever the module names it. */
export async function linkLibc(module: Operation, backend: BackendName): Promise<void> {
  const text = sourceFor(backend);
  const own = symbolTable(module);
  const defined = Array.from(text.matchAll(/^define .*?@([\w.]+)\(/gm), ([, name]) => name);
  const wanted = defined.filter((name) => own.has(name) && isDeclaration(own.get(name) as Operation));
  if (wanted.length === 0) return;
  const { parseLlvm } = await import("../../frontends/llvm/index.js");
  const library = symbolTable(parseLlvm({ name: "<libc>", text }));
  const agrees = (name: string): boolean => {
    const [ours, theirs] = [library.get(name), own.get(name)];
    if (!ours || !theirs || ours === theirs) return true;
    return ours.name === "llvm.func" && theirs.name === ours.name && signatureOf(ours) === signatureOf(theirs);
  };
  for (const root of wanted) {
    const needed = new Set([root]);
    for (const name of needed) for (const next of referencedSymbols(library.get(name) as Operation)) needed.add(next);
    if (![...needed].every(agrees)) continue;
    for (const name of needed) {
      const [ours, theirs] = [library.get(name) as Operation, own.get(name)];
      if (theirs === ours || (theirs && !isDeclaration(theirs))) continue;
      theirs?.erase();
      module.body.insert(ours);
      own.set(name, ours);
    }
  }
}
