/** A quick, seeded share of `soak.ts` and `csmith-soak.ts`. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { testWith } from "../../support/tools.js";
import { testCsmith } from "./csmith.js";
import { reportFailure, Tally, testFunctions } from "./harness.js";
import { askOracle } from "./oracle.js";
import { testPrinted } from "./printed.js";
import { patternNames, randomRecipe } from "./recipes.js";

/** One program, with a function for each pattern whose position leaves `remainder` when divided by `modulus`. */
async function agrees(settings, firstSeed, [remainder, modulus]) {
  const tally = new Tally();
  const patterns = patternNames.filter((_, position) => position % modulus === remainder);
  const recipes = patterns.map((pattern, position) => randomRecipe(firstSeed + position, pattern));
  const [failure] = await testFunctions(recipes, settings, tally);
  if (failure) assert.unreachable((await reportFailure(failure, settings)).program);
  assert.ok(tally.isSound && tally.ranVectors > tally.functions / 4, String(tally));
}

testWith(["clang"], "random C agrees with clang on wasm", () => agrees({ backend: "wasm" }, 0, [1, 2]));

testWith(["clang"], "random C agrees with clang at a forced width", () =>
  agrees({ backend: "wasm", target: "avx2", vf: 4, uf: 2 }, 100, [0, 2]),
);

testWith(["clang"], "random C agrees with clang natively", () =>
  agrees({ backend: "native", target: "native" }, 200, [1, 3]),
);

testWith(["clang"], "random C agrees with clang on the interpreter", () =>
  agrees({ backend: "interp", vf: 8 }, 300, [0, 6]),
);

for (const [compiler, machine, target, firstSeed] of [
  ["clang", undefined, "avx2", 400],
  ["gcc", "native", "native", 420],
]) {
  testWith(
    ["clang", compiler],
    `random C that is printed as C agrees with clang under ${compiler}, without warnings or undefined behavior`,
    async () => {
      const recipes = Array.from({ length: 12 }, (_, position) => randomRecipe(firstSeed + position));
      const { printed, faults } = await testPrinted(recipes, { compiler, machine, target, vf: 8, uf: 1 });
      assert.equal(faults, []);
      assert.ok(printed >= 4, `only ${printed} were printed`);
    },
  );
}

testWith(["clang"], "the oracle has no answer for a program that is undefined or does not end", () => {
  assert.is(askOracle("int big = 2147483647; int main(void) { big++; }", 10).ending, "trapped");
  assert.is(askOracle("int main(void) { for (;;); }", 0.1).ending, "timed out");
});

testWith(["clang", "csmith"], "csmith's programs agree with clang", async () => {
  for (const [seed, backend] of [
    [10, "wasm"],
    [11, "native"],
    [21, "interp"],
  ]) {
    const { ending, failure } = await testCsmith(seed, { backend, vf: 4 });
    assert.is(ending, "returned");
    assert.not.ok(failure, failure?.heading);
  }
});

test.run();
