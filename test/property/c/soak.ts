/**
 * Runs many random C functions, and saves each failure as a program with one function.
 *
 *   node --import tsx test/property/c/soak.ts --count 20000 --seed 0 [--backend wasm] [--pattern scan] [--failures 5]
 *
 * Function k has seed k and the same settings, whatever run it is part of, so `--seed k --count 1` repeats it.
 * `--print` shows the programs and runs nothing.
 */
import { parseArgs } from "node:util";
import { saveFailure, soakOptions } from "./command-line.js";
import { reportFailure, Tally, testFunctions, writeProgram } from "./harness.js";
import { patternNames, randomRecipe } from "./recipes.js";
import { randomSettings } from "./subject.js";

const BATCH = 40;

const { values: options } = parseArgs({
  options: { ...soakOptions("1000"), pattern: { type: "string" }, print: { type: "boolean" } },
});

if (options.pattern && !patternNames.includes(options.pattern)) {
  console.error(`the patterns are: ${patternNames.join(", ")}`);
  process.exit(2);
}

const tally = new Tally();
const end = Number(options.seed) + Number(options.count);
const perBackend = { wasm: 0, native: 0, interp: 0 };
let failed = 0;

for (let seed = Number(options.seed); seed < end && failed < Number(options.failures); ) {
  const batch = Math.floor(seed / BATCH);
  const settings = randomSettings(batch, options.backend);
  const recipes = [];
  while (seed < Math.min(end, (batch + 1) * BATCH)) recipes.push(randomRecipe(seed++, options.pattern));
  if (options.print) {
    console.log(writeProgram(recipes));
    continue;
  }
  const before = tally.functions;
  for (const failure of await testFunctions(recipes, settings, tally)) {
    if (failed++ < Number(options.failures))
      saveFailure(`function-${failure.recipe.seed}`, await reportFailure(failure, settings));
  }
  perBackend[settings.backend] += tally.functions - before;
  if (seed % 1000 === 0) console.error(`up to seed ${seed}: ${failed} failed`);
}

const shares = Object.entries(perBackend).map(([backend, count]) => `${backend} ${count}`);
if (!options.print) console.log(`${tally}, ${failed} failed; ${shares.join(", ")}`);
process.exitCode = failed === 0 && tally.isSound ? 0 : 1;
