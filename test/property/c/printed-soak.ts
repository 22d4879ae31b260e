/**
 * Runs many random C functions through `--emit c`, and saves the printed C of each batch that fails.
 *
 *   node --import tsx test/property/c/printed-soak.ts --count 2000 --seed 0
 */
import { parseArgs } from "node:util";
import { saveFailure, soakOptions } from "./command-line.js";
import { testPrinted } from "./printed.js";
import { randomRecipe } from "./recipes.js";

const BATCH = 20;
const { values: options } = parseArgs({ options: soakOptions("400") });

let [printed, kept, failed] = [0, 0, 0];
for (let seed = Number(options.seed); seed < Number(options.seed) + Number(options.count); seed += BATCH) {
  const batch = Math.floor(seed / BATCH);
  const settings = {
    compiler: ["clang", "gcc"][batch % 2],
    target: ["native", "avx2", "sse"][batch % 3],
    machine: ["native", "native", undefined, "haswell", "native"][batch % 5],
    vf: [undefined, 4, 16, undefined, 8, 32, 2][batch % 7],
    uf: 1 + (batch % 4 === 0),
  };
  const result = await testPrinted(
    Array.from({ length: BATCH }, (_, position) => randomRecipe(seed + position)),
    settings,
  );
  printed += result.printed;
  kept += result.kept.length;
  for (const reason of new Set(result.kept)) console.error(`seed ${seed}: ${reason}`);
  if (result.faults.length === 0) continue;
  failed++;
  saveFailure(`printed-${seed}`, {
    heading: [JSON.stringify(settings), ...result.faults.slice(0, 5)].join("\n"),
    program: result.text,
  });
}
console.log(`${printed} functions printed, ${kept} kept as written, ${failed} batches failed`);
process.exitCode = failed === 0 ? 0 : 1;
