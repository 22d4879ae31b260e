/**
 * Runs many random loops, and prints each failure as a small program.
 *
 *   node --import tsx test/property/soak.ts --count 100000 --backend wasm --seed 0 [--pattern argmin] [--failures 5]
 *
 * The backend may also be `neon`, `sve` or `rvv`, which run under qemu.
 * Loop k has seed k, whatever run it is part of, so `--seed k --count 1` repeats it.
 */
import { parseArgs } from "node:util";
import { patternNames, randomRecipe } from "./generate.js";
import { randomSettings, reportFailure, Tally, testLoops } from "./harness.js";

const BATCH = 20;

const { values: options } = parseArgs({
  options: {
    count: { type: "string", default: "1000" },
    backend: { type: "string", default: "wasm" },
    seed: { type: "string", default: "0" },
    pattern: { type: "string" },
    failures: { type: "string", default: "5" },
  },
});

if (options.pattern && !patternNames.includes(options.pattern)) {
  console.error(`the patterns are: ${patternNames.join(", ")}`);
  process.exit(2);
}

const tally = new Tally();
const end = Number(options.seed) + Number(options.count);
let failed = 0;

for (let seed = Number(options.seed); seed < end && failed < Number(options.failures); ) {
  const batch = Math.floor(seed / BATCH);
  // Verifying only at the end is twice as quick. A failure is shrunk with every pass verified.
  const settings = randomSettings(batch, options.backend);
  const recipes = [];
  while (seed < Math.min(end, (batch + 1) * BATCH)) recipes.push(randomRecipe(seed++, options.pattern));
  for (const failure of await testLoops(recipes, { ...settings, verifyEach: false }, tally)) {
    if (failed++ < Number(options.failures)) console.log(await reportFailure(failure, settings));
  }
  if (seed % 1000 === 0) console.error(`up to seed ${seed}: ${failed} failed`);
}

const shares = [...tally.patterns].sort().map(([name, [loops, vectorized]]) => `${name} ${vectorized}/${loops}`);
console.log(`vectorized, of the loops with one pattern: ${shares.join(", ")}`);
const transforms = Object.entries(tally.transformed).map(([code, count]) => `${count} ${code}`);
console.log(`transformed: ${transforms.join(", ")}`);
console.log(
  `${options.backend}: ${tally.loops} loops, ${tally.vectorized} vectorized, ${tally.scalable} scalable, ${tally.runs} runs, ${tally.traps} trapped as written, ${tally.unjudged} unjudged, ${failed} failed`,
);
process.exitCode = failed === 0 ? 0 : 1;
