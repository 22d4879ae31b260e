/** Fuzzes the MLIR reader: `node --import tsx test/fuzz/mlir.ts [count] [first seed]`. */
import { fileURLToPath } from "node:url";
import { printMlir } from "../../src/frontends/mlir/index.js";
import { effectsOf } from "../../src/ir/effects.js";
import { read, reprint, samples } from "../frontends/mlir/support.js";
import { fuzz, fuzzFromCommandLine } from "./mutate.js";

/** The text with every op in generic syntax, in which an op can be malformed in ways that its own syntax rules out. */
function inGenericSyntax(text) {
  const module = read(text);
  for (const op of module.nested()) op.definition &&= { ...op.definition, syntax: undefined };
  return printMlir(module);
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
  const texts = samples.flatMap(({ text }) => [text, inGenericSyntax(text)]);
  return fuzz(texts, readAndUse, options);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fuzzFromCommandLine(fuzzMlir);
