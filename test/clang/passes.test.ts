/** What LLVM does to our code, and what it must not. */
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { passFlags } from "../../src/backends/native/llvm-passes.js";
import { llvmVersionOf } from "../../src/host/node/clang.js";
import { optimize, parse, print, run } from "../../src/index.js";
import { findTool, testWith } from "../support/tools.js";
import { newFolder, withEnvironment } from "./support.js";

const forwardable = `define void @f(ptr %v, ptr noalias %s, ptr noalias %o, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %k, 1
  %ahead = getelementptr inbounds i32, ptr %v, i64 %next
  %from = getelementptr inbounds i32, ptr %s, i64 %k
  %fresh = load i32, ptr %from
  store i32 %fresh, ptr %ahead
  %here = getelementptr inbounds i32, ptr %v, i64 %k
  %old = load i32, ptr %here
  %to = getelementptr inbounds i32, ptr %o, i64 %k
  store i32 %old, ptr %to
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}`;

/** The loop passes that `llvm-passes.ts` has judged. The last three are in the pipeline, with nothing to work on. */
const judged =
  `LoopSimplify LoopInstSimplify LoopSimplifyCFG LoopRotate SimpleLoopUnswitch LoopIdiomRecognize LoopDeletion
  LoopFullUnroll LoopUnroll LoopSink LoopDistribute LoopVectorize LoopLoadElimination`.split(/\s+/);

for (const tool of ["clang", "clang-15"]) {
  const optimized = (flags) =>
    spawnSync(findTool(tool), [...flags, "-w", "-S", "-emit-llvm", "-x", "ir", "-", "-o", "-"], {
      input: forwardable,
      encoding: "utf8",
    });
  const ours = () => passFlags(llvmVersionOf(findTool(tool)));

  testWith([tool], `${tool} runs no loop pass that we have not judged`, () => {
    const { stderr } = optimized([...ours(), "-Xclang", "-fdebug-pass-manager"]);
    const passes = new Set(Array.from(stderr.matchAll(/Running pass: (\w*Loop\w*)Pass/g), ([, name]) => name));
    assert.ok(passes.has("LoopRotate"), stderr);
    assert.equal(
      [...passes].filter((name) => !judged.includes(name)),
      [],
    );
  });

  testWith([tool], `${tool} eliminates no load across iterations`, () => {
    const named = ["-fno-discard-value-names", "-mllvm", "-enable-load-in-loop-pre=false"];
    assert.match(optimized(["-O2", "-fno-vectorize", ...named]).stdout, "store_forwarded");
    const { stdout } = optimized([...ours(), ...named]);
    assert.match(stdout, "define");
    assert.not.match(stdout, "store_forwarded");
  });
}

testWith(["clang"], "a hint does not start a pass that is left out", async () => {
  const source = `void f(int *restrict a, int *restrict b, int n) {
    _Pragma("clang loop vectorize(enable) distribute(enable)")
    for (int i = 0; i < n; i++) b[i] = b[i] * 3 + a[i];
  }`;
  const module = await parse(source, { language: "c" });
  assert.match(await print(module, "llvm"), "llvm.loop.distribute.enable");
  assert.not.match(await print(module, "asm"), /[xyz]mm\d|v\d+\.4s/);
});

const forAvx512 = async (path) =>
  optimize(await parse(readFileSync(path, "utf8"), { language: "c" }), { target: "avx512" }).module;
const crossFlags = (processor) => ["--target=x86_64-linux-gnu", `-march=${processor}`];

/** Compiles as on a machine with that processor. */
function assemblyOn(processor, module) {
  const clang = join(newFolder(), "clang");
  const script = `#!/bin/sh\nexec "${findTool("clang")}" "$@" ${crossFlags(processor).join(" ")}`;
  writeFileSync(clang, script, { mode: 0o755 });
  return withEnvironment({ LANEBOOK_CLANG: clang }, () => print(module, "asm"));
}

testWith(["clang"], "loops over bytes compile for processors with AVX-512", async () => {
  const module = await forAvx512("test/clang/byte-lanes.c");
  for (const processor of ["icelake-server", "x86-64-v4"]) assert.match(await assemblyOn(processor, module), "%zmm");
});

testWith(["clang"], "so does a shuffle of 64 bytes that the user wrote", async () => {
  const module = await parse(`define <64 x i8> @last(<64 x i8> %x, <64 x i8> %y) {
    %sum = add <64 x i8> %x, %y
    %all = shufflevector <64 x i8> %sum, <64 x i8> poison, <64 x i32> <${Array(64).fill("i32 63")}>
    ret <64 x i8> %all
  }`);
  assert.match(await assemblyOn("icelake-server", module), "%zmm");
});

testWith(["clang"], "the LLVM IR that we print for such loops needs no flag to compile", async () => {
  const text = await print(await forAvx512("test/clang/byte-lanes.c"), "llvm");
  assert.match(text, "<64 x i8>");
  const input = text.replace(/"(target-cpu|target-features|tune-cpu|min-legal-vector-width)"="[^"]*"/g, "");
  const args = [...crossFlags("icelake-server"), "-O2", "-w", "-S", "-x", "ir", "-", "-o", "-"];
  assert.match(execFileSync(findTool("clang"), args, { input, encoding: "utf8", timeout: 100_000 }), "%zmm");
});

testWith(["clang"], "a byte that is broadcast in words keeps its value", async () => {
  const module = await forAvx512("test/programs/bytes-live-out.c");
  const bytes = Int8Array.from({ length: 400 }, (_, at) => at * 37);
  for (const count of [65, 257, 270, 321, 400]) {
    const [last] = await run(module, "f", [new Int8Array(400), bytes, count], { backend: "native" });
    assert.is(Number(last), Int8Array.of(bytes[count - 1] + 16)[0], `of ${count}`);
  }
});

test.run();
