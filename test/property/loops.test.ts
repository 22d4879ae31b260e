/** A quick, seeded share of `soak.ts`. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { testWith } from "../support/tools.js";
import { patternNames, randomRecipe } from "./generate.js";
import { randomSettings, reportFailure, Tally, testLoops } from "./harness.js";

/** Each round is one module, with settings of its own and one loop of every other pattern. */
async function agreesOn(backend, rounds) {
  const tally = new Tally();
  for (const round of rounds) {
    const settings = randomSettings(round, backend);
    const patterns = patternNames.filter((_, position) => position % 2 === round % 2);
    const recipes = patterns.map((pattern, position) => randomRecipe(round * patternNames.length + position, pattern));
    const [failure] = await testLoops(recipes, settings, tally);
    if (failure) assert.unreachable(await reportFailure(failure, settings));
  }
  assert.ok(tally.vectorized > tally.loops / 2, `only ${tally.vectorized} of ${tally.loops} loops were vectorized`);
  assert.ok(tally.traps < tally.runs / 20, `${tally.traps} of ${tally.runs} runs trapped as they were written`);
}

test("random loops mean the same after the pipeline", () => agreesOn("interp", [0, 1]));
test("random loops give the same results on wasm", () => agreesOn("wasm", [2, 3]));
testWith(["clang"], "random loops give the same results natively", () => agreesOn("native", [4, 5]));
for (const [machine, qemu, rounds] of [
  ["neon", "qemu-aarch64", [6]],
  ["sve", "qemu-aarch64", [7, 8]],
  ["rvv", "qemu-riscv64", [9, 10]],
])
  testWith(["clang", qemu], `random loops give the same results on ${machine}`, () => agreesOn(machine, rounds));

for (const [pattern, code] of [
  ["largeProduct", "cache-tiling"],
  ["columnSums", "expand-scalars"],
  ["neighbours", "fuse"],
]) {
  test(`random nests of the kind ${pattern} give the same results, and some get ${code}`, async () => {
    const tally = new Tally();
    const recipes = Array.from({ length: 6 }, (_, seed) => randomRecipe(seed, pattern));
    assert.equal(
      await testLoops(recipes, { backend: "wasm", target: "avx2", firstCacheBytes: 256, vscale: 1 }, tally),
      [],
    );
    assert.ok(tally.transformed[code] >= 2, `${tally.transformed[code]} of 6`);
  });
}

test.run();
