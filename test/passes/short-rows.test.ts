import { test } from "uvu";
import * as assert from "uvu/assert";
import { load } from "../../src/api/emit.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { loopVersion } from "../../src/dialects/loop-attributes.js";
import { i32 } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import { compileC } from "../../src/syntax/c/index.js";
import { testWith } from "../support/tools.js";

const ROWS = 5;

async function optimized(length, options) {
  const text = `unsigned f(int w, unsigned *a) {
    unsigned total = 1;
    for (int r = 0; r < ${ROWS} + (w < 0); r++) {
      unsigned sum = total;
      for (int k = 0; k < ${length}; k++) sum += a[r * w + k] *= 3;
      total = sum ^ r;
    }
    return total;
  }`;
  const { module } = await compileC({ name: "rows.c", text });
  optimizeInPlace(module, options);
  return module;
}

testWith(["clang"], "rows of one length get a nest with no vector loop, and those of a triangle do not", async () => {
  const countsFor = async (length) => {
    const module = await optimized(length, { target: "avx2", passes: ["default", "version-short-rows"] });
    const versions = module.nested().map(loopVersion);
    return ["vector", "remainder"].map((version) => versions.filter((each) => each === version).length);
  };
  assert.equal(await countsFor("w"), [1, 2]);
  assert.equal(await countsFor("w - r"), [1, 1]);
});

testWith(["clang"], "rows of every length give what JavaScript's loops give", async () => {
  for (const backend of ["wasm", "native"]) {
    const program = await load(await optimized("w", { target: backend }), backend);
    for (let width = 0; width < 40; width++) {
      const array = createArray(i32, [ROWS * width + 1], (at) => BigInt(at));
      const expected = Array.from(new Uint32Array(array.buffer), (value, at) =>
        at < ROWS * width ? 3 * value : value,
      );
      let total = 1;
      for (let r = 0; r < ROWS; r++)
        total = expected.slice(r * width, (r + 1) * width).reduce((a, b) => a + b, total) ^ r;
      assert.equal(program.call("f", [BigInt(width), array]), [BigInt(total)]);
      assert.equal([...new Uint32Array(array.buffer)], expected);
    }
    program.dispose();
  }
});

test.run();
