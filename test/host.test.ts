/** The compiler needs nothing of Node's but through the host: with another one, it runs in a browser worker. */
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { forBrowsers } from "../kernel/browser/bundling.js";
import { hostTarget } from "../src/targets/index.js";
import { findTool, testWith } from "./support/tools.js";

const worker = `import { optimize, parse, run } from "./src/index.js";
onmessage = async ({ data: text }) => {
  try {
    const { module, loops } = optimize(await parse(text));
    const sums = [];
    for (const backend of ["interp", "wasm"]) {
      const numbers = Int32Array.from({ length: 100 }, (_, position) => position);
      sums.push(...(await run(module, "sum_é", [numbers], { backend })));
    }
    const refusal = await parse("int x;", { language: "c" }).catch((error) => error.message);
    postMessage({ vectorized: loops[0].vectorized, sums: sums.map(Number), refusal });
  } catch (error) {
    postMessage(error.stack);
  }
};`;

const sum = `func.func @"sum_é"(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %next = arith.addi %s, %x : i32
    scf.yield %next : i32
  }
  return %sum : i32
}`;

async function bundle() {
  const { outputFiles } = await build({ ...forBrowsers, stdin: { contents: worker, resolveDir: "." }, write: false });
  return outputFiles[0].text;
}

testWith(["chromium"], "a browser worker vectorizes a loop and runs it", async () => {
  const script = await bundle();
  const browser = await chromium.launch({ executablePath: findTool("chromium") });
  try {
    const page = await browser.newPage();
    const answer = await page.evaluate(`new Promise((done) => {
      const worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(script)}])));
      worker.onmessage = ({ data }) => done(data);
      worker.onerror = ({ message }) => done(message);
      worker.postMessage(${JSON.stringify(sum)});
    })`);
    assert.equal(answer.sums, [4950, 4950], String(answer));
    assert.ok(answer.vectorized);
    assert.match(answer.refusal, "Compiling C needs clang, which a browser lacks");
  } finally {
    await browser.close();
  }
});

test("the native target follows the processor's features, and its table the model", () => {
  const on = (architecture, model, ...features) => hostTarget({ architecture, model, features: new Set(features) });
  assert.is(on("x86_64", "").name, "sse");
  assert.is(on("x86_64", "AMD EPYC", "avx2", "avx512bw").name, "avx512");
  assert.is(on("aarch64", "", "avx2").name, "neon");
  assert.is(on("x86_64", "AMD EPYC 7B13", "avx2").cpu.avoidsMaskedStores, true);
  assert.is(on("x86_64", "Intel(R) Xeon(R)", "avx2").cpu.avoidsMaskedStores, false);
});

test.run();
