/** Fuzzes the MLIR reader: `node --import tsx test/fuzz/mlir.ts [count] [first seed]`. */
import { fileURLToPath } from "node:url";
import { effectsOf } from "../../src/ir/effects.js";
import { definedFunctions } from "../../src/ir/symbols.js";
import { printMlir } from "../../src/syntax/mlir/index.js";
import { read, reprint, samples } from "../syntax/mlir/support.js";
import { fuzz, fuzzFromCommandLine } from "./mutate.js";

const OPS_PER_EXCERPT = 3;

/** In generic syntax, an op can be malformed in ways that its own syntax rules out. */
function inGenericSyntax(text) {
  const module = read(text);
  for (const op of module.nested()) op.definition &&= { ...op.definition, syntax: undefined };
  return printMlir(module);
}

/** Short texts are quick to try: each has a few of a function's ops, with those that they use. */
function excerpts(text) {
  return definedFunctions(read(text)).flatMap((fn, position) => {
    const count = Math.ceil(fn.body.ops().length / OPS_PER_EXCERPT);
    return Array.from({ length: count }, (_, part) => {
      const module = read(text);
      const functions = definedFunctions(module);
      const [kept] = functions.splice(position, 1);
      for (const other of functions) other.erase();
      for (const [at, op] of [...kept.body.ops().entries()].reverse()) {
        const isNeeded = op.has("terminator") || op.results.some((result) => result.isUsed);
        if (!isNeeded && Math.floor(at / OPS_PER_EXCERPT) !== part) op.erase();
      }
      return printMlir(module);
    });
  });
}

/** What is accepted must be safe to analyze, and must print as text that reads back the same. */
function readAndUse(text) {
  const module = read(text);
  try {
    effectsOf(module);
    for (const op of module.nested()) op.definition?.regionEdges?.(op, undefined, () => 1n);
    const printed = printMlir(module);
    const once = reprint(printed);
    if (reprint(once) !== once) throw new Error("the printed text keeps changing");
  } catch (error) {
    throw new Error(`accepted, but then: ${error.stack}`);
  }
}

export function fuzzMlir(options) {
  const texts = samples.flatMap(({ text }) => [
    text,
    ...excerpts(text).flatMap((part) => [part, inGenericSyntax(part)]),
  ]);
  return fuzz(texts, readAndUse, options);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fuzzFromCommandLine(fuzzMlir);
