/** The oldest clang that the manual promises. */
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { printForClang } from "../../src/backends/native/compiler.js";
import { runClang } from "../../src/host/node/clang-process.js";
import { compile, optimize, parse, run } from "../../src/index.js";
import { openSession, saxpy } from "../kernel/support.js";
import { errorsOf } from "../support/llvm.js";
import { findTool, testWith } from "../support/tools.js";
import { withEnvironment } from "./support.js";

process.env.LANEBOOK_CLANG = "clang-15";
const testOldest = (name, body) => testWith(["clang-15"], name, body);
const native = { backend: "native" };

const extremeOf = (name) => `func.func @${name}(%a: memref<?xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%m = %start) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = arith.${name}imumf %m, %x : f32
    scf.yield %y : f32
  }
  return %r : f32
}
func.func @${name}_of_three(%a: f64, %b: f64, %c: f64, %start: f64) -> f64 {
  %v = vector.from_elements %a, %b, %c : vector<3xf64>
  %r = vector.reduction <${name}imumf>, %v, %start : vector<3xf64> into f64
  return %r : f64
}`;

for (const name of ["min", "max"]) {
  testOldest(`a ${name}imum keeps NaNs and the signs of zeros, as Math.${name} does`, async () => {
    const { module, loops } = optimize(await parse(extremeOf(name)), { target: "native" });
    assert.ok(loops[0].vectorized);
    const program = await compile(module, native);
    const values = [0, -0, 1.5, -2, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const common of values) {
      for (const odd of values) {
        const expected = Math[name](common, odd);
        const results = [0, 5, 77, 299].flatMap((at) =>
          program.call(name, [new Float32Array(300).fill(common).fill(odd, at, at + 1), common]),
        );
        for (const at of [0, 1, 2, 3])
          results.push(...program.call(`${name}_of_three`, Array(4).fill(common).with(at, odd)));
        for (const result of results) assert.ok(Object.is(result, expected), `${common} and ${odd} gave ${result}`);
      }
    }
    program.dispose();
  });
}

const modern = `@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define range(i32 0, 1000) i32 @f(ptr captures(none) writable initializes((0, 4)) %out, i32 range(i32 0, 99) %n, float nofpclass(nan) %x) #0 {
  %slot = alloca <4 x i32>
  call void @llvm.lifetime.start.p0(ptr %slot)
  store <4 x i32> splat (i32 5), ptr %slot
  %some = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %slot, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i32> splat (i32 1))
  %twelve = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %some)
  %wide = zext nneg i32 %n to i64
  %narrow = trunc nuw nsw i64 %wide to i32
  %marked = or disjoint i32 %narrow, 256
  %three = load i32, ptr getelementptr inbounds nuw (i8, ptr @table, i64 8)
  %at = getelementptr nusw nuw i32, ptr %out, i64 0
  %real = uitofp nneg i32 %three to float
  %flat = call float @llvm.tanh.f32(float %x)
  %angle = call float @llvm.atan2.f32(float %flat, float %real)
  %long = fpext nnan float %angle to double
  %zero = fptosi double %long to i32
  store i32 %zero, ptr %at
  %less = icmp samesign ult i32 %three, %twelve
  %sum = add i32 %marked, %twelve
  %result = select i1 %less, i32 %sum, i32 0, !prof !0
  ret i32 %result
}
define i32 @pure(ptr %p) memory(argmem: read) nocreateundeforpoison {
  %x = load i32, ptr %p
  ret i32 %x
}
attributes #0 = { memory(readwrite, errnomem: write) "frame-pointer"="non-leaf-no-reserve" }
!0 = !{!"branch_weights", !"expected", i32 9, i32 1}`;

testOldest("IR that was written for LLVM 22 runs", async () => {
  assert.equal(await run(await parse(modern), "f", [new Int32Array(1), 7, 0], native), [7n + 256n + 12n]);
});

testOldest("and reaches clang's own optimizer with the promises that it can read", async () => {
  const text = printForClang(await parse(modern));
  for (const promise of ["ptr nocapture", "argmemonly readonly", "lifetime.start"]) assert.match(text, promise);
  const { succeeded, stderr } = await runClang(
    findTool("clang-15"),
    ["-O3", "-w", "-S", "-x", "ir", "-", "-o", "-"],
    text,
  );
  assert.is(stderr, "");
  assert.ok(succeeded);
});

testOldest("what it cannot be given is refused where it stands", async () => {
  const refusal = async (text) => (await errorsOf(async () => compile(await parse(text), native)))[0];
  const scaled = `declare float @llvm.ldexp.f32.i32(float, i32)
    define float @f(float %x) {
      %y = call float @llvm.ldexp.f32.i32(float %x, i32 2)
      ret float %y
    }`;
  assert.match(await refusal(scaled), /3:\d+.*ldexp.* needs clang 17 or later/);
  const padded = `define ptr @f(ptr %p) {
      %q = getelementptr { i64, i128 }, ptr %p, i64 0, i32 1
      ret ptr %q
    }`;
  if (process.arch === "x64") assert.match(await refusal(padded), /2:\d+.*needs clang 18 or later/);
});

testOldest("C with a 128-bit field runs", async () => {
  const source = `struct { char tag; __int128 wide; } items[3] = { { 1, 10 }, { 2, 20 }, { 3, 30 } };
    int f(int at) { return items[at].tag + items[at].wide; }`;
  assert.equal(await run(await parse(source, { language: "c" }), "f", [2], native), [33n]);
});

testWith(["clang-15", "clang"], "the benchmark's loops get the verdicts that they get with the newest", async () => {
  const source = readFileSync("test/bench/kernels.c", "utf8");
  const verdicts = async () => {
    const { loops } = optimize(await parse(source, { language: "c" }), { target: "avx2" });
    return loops.map(({ line, vectorized, vf, uf }) => ({ line, vectorized, vf, uf }));
  };
  const newest = await withEnvironment({ LANEBOOK_CLANG: findTool("clang") }, verdicts);
  assert.ok(newest.filter(({ vf }) => vf > 1).length > 40);
  assert.equal(await verdicts(), newest);
});

testOldest("%bench has a row for clang, in C and in MLIR", async () => {
  const { session, succeeds } = openSession();
  const twice = "%%c\nvoid twice(int n, int *restrict a, int *b) { for (int i = 0; i < n; i++) a[i] = 2 * b[i] | 1; }";
  try {
    for (const [code, call] of [
      [twice, "@twice(256, i32[256] iota, i32[256] iota)"],
      [saxpy, "@saxpy(0.0, f32[256] iota, f32[256] iota)"],
    ]) {
      await succeeds(code);
      assert.match((await succeeds(`%bench ${call} --backend native`)).text, /native +clang +\d/);
    }
  } finally {
    await session.close();
  }
});

test.run();
