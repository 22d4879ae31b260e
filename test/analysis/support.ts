/** Loops written in MLIR, as the analyses get them. */
import { loopAccess } from "../../src/analysis/accesses.js";
import { loopsWithin } from "../../src/analysis/loops.js";
import { ScalarEvolution } from "../../src/analysis/scalar-evolution.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";

export function analyzed(text) {
  const module = parseMlir({ name: "loop.mlir", text });
  const [loop] = loopsWithin(module);
  const evolution = new ScalarEvolution(loop);
  const accesses = loop.nested().flatMap((op) => loopAccess(op, loop, evolution) ?? []);
  const values = module
    .nested()
    .flatMap((op) => [...op.results, ...op.regions.flatMap(({ entry }) => entry?.args ?? [])]);
  return { module, loop, evolution, accesses, named: (name) => values.find((value) => value.name === name) };
}
