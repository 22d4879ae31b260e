/** What vectorized C becomes on each backend. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { emitBinary, emitText } from "../../src/api/emit.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { read } from "../../src/api/read.js";
import { findTool, testWith } from "../support/tools.js";

async function optimized(names, target) {
  const [declarations, ...kernels] = readFileSync("test/bench/kernels.c", "utf8").split(/^(?=\/\/ fill=)/m);
  const text = declarations + kernels.filter((kernel) => names.some((name) => kernel.includes(` ${name}(`))).join("");
  const { module } = await read({ name: "kernels.c", text }, "c");
  const { remarks } = optimizeInPlace(module, { target });
  assert.equal(
    remarks.loops.map((loop) => loop.vectorized),
    names.map(() => true),
  );
  return module;
}

const selections = {
  red_float_peak: /f32x4\.pmax/,
  red_widening_dot: /i32x4\.dot_i16x8_s/,
  narrow_saturating_add: /i8x16\.add_sat_u/,
  narrow_q15_gain: /i16x8\.narrow_i32x4_s/,
  stencil_five_tap: /v128\.load offset=4 /,
  compress_positive: /i8x16\.swizzle/,
};

testWith(["clang"], "wasm uses the instructions that it has for whole idioms", async () => {
  const functions = (await emitText(await optimized(Object.keys(selections), "wasm"), "wat")).split(/^ {2}\(func \$/m);
  for (const [name, instruction] of Object.entries(selections)) {
    assert.match(
      functions.find((text) => text.startsWith(`${name} `)),
      instruction,
      name,
    );
  }
});

testWith(["clang"], "native vector code touches no memory that the source does not", async () => {
  const module = await optimized(["cond_store", "search_key", "compress_positive"], "native");
  const folder = mkdtempSync(join(tmpdir(), "lanebook-test-"));
  const [library, guards] = ["kernels.so", "guards"].map((name) => join(folder, name));
  try {
    writeFileSync(library, await emitBinary(module, "so"));
    execFileSync(findTool("clang"), ["test/bench/guards.c", "-o", guards, "-ldl"]);
    assert.not.throws(() => execFileSync(guards, [library], { stdio: "pipe" }));
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.run();
