/** Programs from csmith, judged by the same oracle. They reach the scalar passes in ways that nobody here thought of. */
import { execFileSync } from "node:child_process";
import { i64 } from "../../../src/ir/types.js";
import { createArray } from "../../../src/runtime/arrays.js";
import { findTool } from "../../support/tools.js";
import { askOracle, inTemporaryFolder } from "./oracle.js";
import { commandFor, describeError, runSubject } from "./subject.js";

const ORACLE_SECONDS = 1;

/** By default, a volatile access keeps most loops scalar, and packed structs give misaligned pointers, which trap. */
const STYLES = [
  [],
  ["--no-volatiles", "--no-packed-struct"],
  ["--no-volatiles", "--no-packed-struct", "--no-jumps", "--max-block-depth", "3"],
];

/** The loops of its header are the same in every program, and do not count. */
const isGenerated = (loop) => loop.function.startsWith("func_");

function writeCsmith(seed) {
  const flags = ["--seed", String(seed), ...STYLES[Math.floor(seed / 10) % STYLES.length]];
  // It leaves a file in its working directory.
  const text = inTemporaryFolder((cwd) => execFileSync(findTool("csmith"), flags, { cwd, encoding: "utf8" }));
  return text.replace('#include "csmith.h"', "#include <csmith/csmith.h>");
}

/** Gives `{ ending }` if the oracle has no answer. Otherwise it also gives `{ isVectorized, ranVectors, failure? }`. */
export async function testCsmith(seed, settings) {
  const text = writeCsmith(seed);
  const { output, ending } = askOracle(text, ORACLE_SECONDS);
  if (ending !== "returned") return { ending };
  const main = { name: "main", args: [0n, createArray(i64, [1])] };
  const { loops, outputs, counts } = await runSubject(text, [main], settings).catch((error) => {
    return { loops: [], outputs: [describeError(error)], counts: [] };
  });
  const heading = `csmith seed ${seed}: ${commandFor(settings)}\nexpected ${output}got      ${outputs[0].trimEnd()}`;
  return {
    ending,
    isVectorized: loops.some((loop) => isGenerated(loop) && loop.vectorized),
    ranVectors: counts.some(({ loop, trips }) => isGenerated(loop) && trips > 0),
    failure: outputs[0] === output ? undefined : { heading, program: `${heading.replace(/^/gm, "// ")}\n${text}` },
  };
}
