/** Puts many random functions in one program, and compares what each prints with the oracle. */
import { readFileSync } from "node:fs";
import { askOracle } from "./oracle.js";
import { patternsOf, simplerRecipes, writeFunction } from "./recipes.js";
import { commandFor, describeError, runSubject } from "./subject.js";

const RUNTIME = readFileSync(new URL("runtime.h", import.meta.url), "utf8");
const ORACLE_SECONDS = 60;

export class Tally {
  functions = 0;
  vectorized = 0;
  /** Of those that are vectorized, the ones in which an input reached the vector loop. */
  ranVectors = 0;
  /** For each transform of nests, the functions that it was applied to. */
  transformed = {
    "cache-tiling": 0,
    interchange: 0,
    fuse: 0,
    "expand-scalars": 0,
    "split-iterations": 0,
    "transpose-loads": 0,
  };
  /** The same for the ways in which lanes that do not keep in step are vectorized. */
  irregular = { "uneven-loop": 0, "behind-exit": 0, "lane-by-lane": 0, "forward-stores": 0 };
  /** The seeds of functions that the oracle finds undefined, which is a fault of the generator. */
  discarded = [];

  /** Many discards would mean that little is tested. */
  get isSound() {
    return this.discarded.length <= this.functions / 100;
  }

  toString() {
    const seeds = this.discarded.length > 0 ? ` (seeds ${this.discarded.slice(0, 10).join(", ")})` : "";
    const transforms = Object.entries({ ...this.transformed, ...this.irregular }).map(
      ([code, count]) => `${count} ${code}`,
    );
    return `${this.functions} functions (${transforms.join(", ")}), ${this.vectorized} vectorized, ${this.ranVectors} ran a vector loop, ${this.discarded.length} discarded${seeds}`;
  }
}

export function writeProgram(recipes) {
  const calls = recipes.map(({ seed }) => `  check${seed}();\n`).join("");
  return [RUNTIME, ...recipes.map(writeFunction), `int main(void) {\n${calls}}\n`].join("\n\n");
}

/** Gives `{ recipe, expected }` for each function that is defined. */
function judge(recipes, tally) {
  if (recipes.length === 0) return [];
  const { output, ending } = askOracle(writeProgram(recipes), ORACLE_SECONDS);
  const judged = (output.match(/.*\n/g) ?? []).map((expected, position) => ({ recipe: recipes[position], expected }));
  if (ending === "returned") return judged;
  tally.discarded.push(recipes[judged.length].seed);
  return [...judged, ...judge(recipes.slice(judged.length + 1), tally)];
}

async function compareTogether(judged, settings, tally) {
  const recipes = judged.map(({ recipe }) => recipe);
  const calls = recipes.map(({ seed }) => ({ name: `check${seed}` }));
  const { loops, remarks, outputs, counts } = await runSubject(writeProgram(recipes), calls, settings);
  return judged.flatMap(({ recipe, expected }, position) => {
    const isOwn = (loop) => loop.function === `fn${recipe.seed}`;
    tally.functions++;
    tally.vectorized += Number(loops.some((loop) => isOwn(loop) && loop.vectorized));
    const applied = remarks.filter(({ loop }) => loop !== undefined && isOwn(loops[loop])).map(({ code }) => code);
    for (const counts of [tally.transformed, tally.irregular])
      for (const code of Object.keys(counts)) counts[code] += Number(applied.includes(code));
    tally.ranVectors += Number(counts.some(({ loop, trips }) => isOwn(loop) && trips > 0));
    return outputs[position] === expected ? [] : [{ recipe, expected, actual: outputs[position] }];
  });
}

/** A program that cannot be compiled is tried as two halves. */
async function compare(judged, settings, tally) {
  if (judged.length === 0) return [];
  try {
    return await compareTogether(judged, settings, tally);
  } catch (error) {
    if (judged.length === 1) {
      tally.functions++;
      return [{ ...judged[0], actual: describeError(error) }];
    }
    const half = judged.length >> 1;
    return [
      ...(await compare(judged.slice(0, half), settings, tally)),
      ...(await compare(judged.slice(half), settings, tally)),
    ];
  }
}

/** Gives `{ recipe, expected, actual }` for each function that goes wrong. */
export function testFunctions(recipes, settings, tally = new Tally()) {
  return compare(judge(recipes, tally), settings, tally);
}

async function shrink(failure, settings) {
  for (const simpler of simplerRecipes(failure.recipe)) {
    const [smaller] = await testFunctions([simpler], settings);
    if (smaller) return shrink(smaller, settings);
  }
  return failure;
}

/** Keeps only the first input whose hash differs. */
async function withOneInput(failure, settings) {
  const [expected, actual] = [failure.expected, failure.actual].map((line) => line.split(" ").slice(1));
  const input = expected.findIndex((hash, position) => hash !== actual[position]);
  const [narrowed] = await testFunctions([{ ...failure.recipe, input }], settings);
  return narrowed ?? failure;
}

/** The simplest function that still fails, as `{ heading, program }`. The program starts with the heading, as comments. */
export async function reportFailure(failure, settings) {
  const { recipe, expected, actual } = await withOneInput(await shrink(failure, settings), settings);
  const lines = [
    `seed ${recipe.seed} (${patternsOf(recipe).join(", ")}): ${commandFor(settings)}`,
    `expected ${expected}`,
    `got      ${actual}`,
  ];
  const heading = lines.map((line) => line.trimEnd()).join("\n");
  return { heading, program: `${heading.replace(/^/gm, "// ")}\n${writeProgram([recipe])}` };
}
