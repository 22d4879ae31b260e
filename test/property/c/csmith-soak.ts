/**
 * Runs csmith's programs, and saves those that fail. One on which the oracle traps or times out is replaced by the next.
 *
 *   node --import tsx test/property/c/csmith-soak.ts --count 200 --seed 0 [--backend wasm] [--failures 5]
 */
import { parseArgs } from "node:util";
import { saveFailure, soakOptions } from "./command-line.js";
import { testCsmith } from "./csmith.js";
import { randomSettings } from "./subject.js";

const { values: options } = parseArgs({ options: soakOptions("200") });

const endings = { returned: 0, trapped: 0, "timed out": 0 };
let [seed, vectorized, ranVectors, failed] = [Number(options.seed), 0, 0, 0];

for (; endings.returned < Number(options.count) && failed < Number(options.failures); seed++) {
  const result = await testCsmith(seed, randomSettings(seed, options.backend));
  endings[result.ending]++;
  if (result.isVectorized) vectorized++;
  if (result.ranVectors) ranVectors++;
  if (result.failure) {
    failed++;
    saveFailure(`csmith-${seed}`, result.failure);
  }
  if (seed % 20 === 19) console.error(`up to seed ${seed}: ${failed} failed`);
}

console.log(
  `${endings.returned} programs, ${vectorized} vectorized, ${ranVectors} ran a vector loop, ${failed} failed`,
);
console.log(
  `seeds ${options.seed} to ${seed - 1}: ${endings.trapped} trapped and ${endings["timed out"]} timed out under the oracle`,
);
process.exitCode = failed === 0 ? 0 : 1;
