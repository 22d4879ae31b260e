/** Code that was not written for Lanebook: flags, C++, Rust, linalg, and real arguments. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dump } from "npyjs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTool, testOnAvx2, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import { openSession, saxpy, scratchFolder } from "./support.js";

const cwd = scratchFolder();
const { session, succeeds, fails } = openSession(cwd);
test.after(() => session.close());

function write(path, content) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), content);
}

const lanebook = (args, env) =>
  spawnSync(process.execPath, [cli, ...args], { cwd, encoding: "utf8", env: { ...process.env, ...env } });

function output(...args) {
  const { status, stdout, stderr } = lanebook(args);
  assert.is(status, 0, stderr);
  return stdout;
}

const verdicts = (file, ...rest) => JSON.parse(output("remarks", file, "--json", ...rest));

async function onEachBackend(claims, backends = ["interp", "wasm", "native"]) {
  for (const backend of backends)
    await succeeds(claims.map((claim) => `%expect ${claim} --backend ${backend}`).join("\n"));
}

const dot =
  "float dot(const float *a, const float *b, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }";
write("dot.c", dot);

testWith(["clang"], "flags permit reordering and fusing, and the verdict says so", () => {
  const freedoms = (...flags) =>
    verdicts("dot.c", "--vf", "4", "--", ...flags).map((loop) => [loop.reordersFloats, loop.fusesFloats])[0];
  assert.equal(freedoms(), [false, false]);
  assert.equal(freedoms("-O3", "-g", "-c", "-o", "dot.o"), [false, false]);
  assert.equal(freedoms("-ffp-contract=on"), [false, true]);
  assert.equal(freedoms("-ffast-math"), [true, true]);
  assert.equal(freedoms("-Ofast", "-ffp-contract=off"), [true, false]);
});

testOnAvx2("native code fuses only where the flags permit it", async () => {
  const fuses = (...flags) => output("opt", "dot.c", "--emit", "asm", "--", ...flags).includes("vfmadd");
  assert.equal([fuses(), fuses("-ffp-contract=fast"), fuses("-ffast-math")], [false, true, true]);
  await succeeds(
    `%%c -ffast-math\n${dot}\n%check @dot\n%bench @dot(f32[999] random, f32[999] random, 999) --backend native`,
  );
});

testOnAvx2("-march sets the target, its macros and the instructions", async () => {
  write("wide.c", "#ifdef __AVX2__\nvoid twice(float *a, int n) { for (int i = 0; i < n; i++) a[i] *= 2; }\n#endif");
  assert.equal(verdicts("wide.c"), []);
  assert.is(verdicts("wide.c", "--", "-march=haswell")[0].vf, 8);
  assert.is(verdicts("wide.c", "--target", "sse", "--", "-march=haswell")[0].vf, 4);
  const assembly = output("opt", "wide.c", "--emit", "asm", "--", "-march=haswell");
  assert.ok(assembly.includes("%ymm") && !assembly.includes("%zmm"));
  await succeeds("%load wide.c -march=haswell\n%expect @twice vf == 8");
});

testOnAvx2("printed LLVM IR has the features that its widths assume", () => {
  write("twice.c", "void twice(float *a, int n) { for (int i = 0; i < n; i++) a[i] *= 2; }");
  for (const [target, register] of [
    ["avx2", "%ymm"],
    ["avx512", "%zmm"],
  ]) {
    const input = output("opt", "twice.c", "--target", target);
    assert.match(
      execFileSync(findTool("clang"), "-O1 -w -S -x ir - -o -".split(" "), { input, encoding: "utf8" }),
      register,
    );
  }
});

testWith(["clang"], "a project gives its files their flags, whatever is in its paths", async () => {
  write("my project/in clude/step.h", "static inline int step(int x) { return x * FACTOR; }\n");
  write("my project/src/a b.c", '#include "step.h"\nint f(int x) { return step(x) + sizeof(WORD); }\n');
  const command = String.raw`ccache cc "-I../in clude" -DFACTOR=3 "-DWORD=\"$(x) y\"" -O2 -Werror -MD -MF a.d -o a.o -c "../src/a b.c"`;
  write(
    "my project/build/compile_commands.json",
    `\uFEFF${JSON.stringify([{ directory: join(cwd, "my project/build"), command, file: "../src/a b.c" }])}`,
  );
  const run = ["run", "my project/src/a b.c", "--entry", "f", "--args", "10", "--project", "my project/build"];
  assert.is(output(...run), "37\n");
  assert.is(output(...run, "--", "-UFACTOR", "-DFACTOR=4"), "47\n");
  await succeeds('%project my project/build\n%load "my project/src/a b.c"\n%expect @f(10) == 37');
  assert.match((await succeeds("%bench @f(10) --backend native")).text, /clang/);
  await fails("%load dot.c", "has no command for dot.c");
  await succeeds(
    "%project none\n%load my project/src/a b.c -I'my project/in clude' -DFACTOR=1 -DWORD=char\n%expect @f(10) == 11",
  );
});

testWith(["clang"], "a wrong flag, header or project gets a located message", async () => {
  await fails(`%%c -fno-such-flag\n${dot}`, /In\[\d+\]:1:1: .*unknown argument: '-fno-such-flag'/);
  await fails(`%%c -DX="1\n${dot}`, /:1:5: error: a quotation is never closed/);
  await fails('%%c -Iinclude\n#include "gone.h"', /:2:10: error: 'gone.h' file not found/);
  await fails("%project nowhere", /cannot read nowhere.compile_commands.json/);
  write("bad/compile_commands.json", '[{"file": "a.c"}]');
  await fails("%project bad", /directory/);
  write("ir.ll", "declare void @f()");
  await fails("%load ir.ll -DX", "compiler flags are for C, C++ and Rust");
});

testWith(["clang", "g++"], "C++ has demangled names, and its loops stand on the user's lines", () => {
  write(
    "sum.h",
    "template <class T> T total(const T *a, int n) {\n  T s = 0;\n  for (int i = 0; i < n; i++) s += a[i];\n  return s;\n}\n",
  );
  write(
    "a.cc",
    `#include <algorithm>\n#include "sum.h"\nnamespace ns {\nint sum(const int *a, int n) { return total(a, n); }
    void negate(float *a, long n) { std::transform(a, a + n, a, [](float x) { return -x; }); }\n}`,
  );
  const found = verdicts("a.cc").map(({ function: symbol, name, file, line, vectorized }) => [
    symbol,
    name,
    file,
    line,
    vectorized,
  ]);
  assert.equal(found, [
    ["_ZN2ns3sumEPKii", "ns::sum(int const*, int)", "./sum.h", 3, true],
    ["_ZN2ns6negateEPfl", "ns::negate(float*, long)", "a.cc", 5, true],
  ]);
  assert.is(output("run", "a.cc", "--entry", "ns::sum", "--args", "i32[100] iota, 100"), "4950\n");
});

testWith(
  ["clang", "g++"],
  "exceptions, atomics and assembly run natively, and block only their own loops",
  async () => {
    await succeeds(`%%cpp -std=c++17
#include <atomic>
#include <stdexcept>
#include <vector>
namespace lab {
[[gnu::noinline]] void check(int x) { if (x > 1000) throw std::out_of_range("large"); }
int work(const int *p, int n) {
  std::vector<int> a(p, p + n);
  static std::atomic<int> seen;
  int s = 0;
  for (int i = 0; i < n; i++) s += a[i] * 3;
  for (int i = 0; i < n; i++) seen += 0;
  asm volatile("" ::: "memory");
  try { check(s); } catch (const std::out_of_range &) { return -s; }
  return s;
}
int pick(int) { return 1; }
int pick(float) { return 2; }
}
%expect @lab::work line 11 vectorized
%expect @lab::work line 12 not vectorized
%expect @"lab::pick(float)"(0) == 2`);
    await onEachBackend(
      [
        "@lab::work(i32[10] iota, 10) == 135",
        "@work(i32[100] iota, 100) == -14850",
        "@work(i32[500] iota, 500) vector iterations > 0",
      ],
      ["native"],
    );
    assert.match((await succeeds("%bench @lab::work(i32[20] iota, 20) --backend native")).text, /native +clang /);
    await fails("%run @pick(1)", '@pick names 2 functions; write one of @"lab::pick(int)", @"lab::pick(float)"');
  },
);

testOnAvx2("hand-written intrinsics are timed and checked against the plain loop", async () => {
  const cell = (second) => `%%c -mavx2
#include <immintrin.h>
void plain(int *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] >> 3; }
void hand(int *a, int n) {
  int i = 0;
  for (; i + 8 <= n; i += 8) _mm256_storeu_si256((__m256i *)(a + i), _mm256_srai_epi32(_mm256_loadu_si256((__m256i *)(a + i)), ${second}));
  for (; i < n; i++) a[i] >>= 3;
}
a = i32[1003] random(low=-999, high=999)`;
  await succeeds(
    `${cell(3)}\n%expect @hand(a, 1003) == @plain(a, 1003) --backend native\n%bench @hand(a, 1003) --backend native\n%check @plain @hand`,
  );
  await fails(`${cell(2)}\n%expect @hand(a, 1003) == @plain(a, 1003) --backend native`, /element \d+ of argument 1/);
  await fails(`${cell(2)}\n%check @plain @hand`, /@hand/);
});

testWith(["clang", "rustc"], "Rust has its names, its lines and its errors, and a panic is a trap", async () => {
  await succeeds(`%%rust
pub mod stats {
    #[inline(never)]
    pub fn total<'a>(v: &'a [u32]) -> u32 {
        v.iter().fold(0, |sum, x| sum.wrapping_add(*x))
    }
    pub fn upto(v: &mut [u32; 300], lo: usize, hi: usize) -> u32 {
        assert!(hi < 300);
        for k in lo..=hi { v[k] = v[k].wrapping_mul(3); }
        total(v)
    }
}
%expect @stats::total line 5 vectorized`);
  await onEachBackend([
    "@stats::total(u32[100] iota, 100) == 4950",
    "@upto(u32[300] fill(1), 10, 209) == 700",
    "@upto(u32[300] fill(1), 7, 7) == 302",
    "@upto(u32[300] fill(1), 8, 7) == 300",
  ]);
  await fails("%run @upto(u32[300], 0, 300)", /:8:9: error: /);
  assert.match((await succeeds("%bench @stats::total(u32[999] iota, 999) --backend native")).text, /native +clang /);
  await fails("%%rust\npub fn f() -> u32 {\n    missing\n}", /:3:5: error: cannot find value `missing`/);
});

const layer = `func.func @layer(%x: tensor<2x8xf32>, %bias: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %w = arith.constant dense_resource<weights> : tensor<8x8xf32>
  %r = linalg.matmul ins(%x, %w : tensor<2x8xf32>, tensor<8x8xf32>) outs(%bias : tensor<2x8xf32>) -> tensor<2x8xf32> loc("model.py":9:1)
  return %r : tensor<2x8xf32>
}
{-# dialect_resources: { builtin: { weights: "0x04000000${"00000040".repeat(64)}" } } #-}`;

testWith(
  ["clang", "mlir-opt"],
  "linalg on tensors gets verdicts on its own lines, and runs without changing its inputs",
  async () => {
    write("layer.mlir", layer);
    const loops = verdicts("layer.mlir").filter(({ blockers }) => blockers[0]?.code !== "hidden-loop");
    assert.equal(
      loops.map(({ line }) => line),
      [3, 3, 3],
    );
    for (const backend of ["interp", "wasm", "native"]) {
      const { text } = await succeeds(`${layer}\n%run @layer(f32[2, 8] iota, f32[2, 8] fill(1)) --backend ${backend}`);
      assert.match(text, /\[57, 57, 57, 57, 57, 57, 57, 57, 185, /);
      assert.not.match(text, /argument 2/);
    }
    await fails(
      layer.replace("%w : tensor<2x8xf32>, tensor<8x8xf32>", "%x : tensor<2x8xf32>, tensor<2x8xf32>"),
      /In\[\d+\]:3:8: error: 'linalg.matmul' op/,
    );
  },
);

test("without mlir-opt, linalg says what to install", () => {
  write("needs.mlir", layer);
  const { status, stderr } = lanebook(["remarks", "needs.mlir"], { PATH: "" });
  assert.is(status, 1);
  assert.match(stderr, /needs.mlir:3:8: error: .* needs mlir-opt, but none is on PATH. Install it \(apt install mlir-/);
});

const takers = `%%c
struct span { char tag; long n; float scale; float *x; };
struct pair { struct span *left; int weights[2]; };
float scaled(struct span *s) { float t = 0; for (long i = 0; i < s->n; i++) t += s->x[i] *= s->scale; return t + s->tag; }
float paired(struct pair *p) { return scaled(p->left) * p->weights[1]; }
int rows(int **r, int n, int m) { int t = 0; for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) t += r[i][j] * (i + 1); return t; }
int length(const char *s) { int n = 0; while (s[n]) n++; return n; }
int second(char **words) { return length(words[1]); }
double sum(const double *a, int n) { double t = 0; for (int i = 0; i < n; i++) t += a[i]; return t; }`;

testWith(["clang"], "structs, pointer tables and strings are arguments on every backend", async () => {
  await succeeds(`${takers}\nx = f32[100] fill(1)\ns = {3, 100, 0.5, x}\nm = i32[3, 4] iota`);
  await onEachBackend([
    "@scaled(s) == 53",
    "@scaled(s) leaves x[98:] == [0.5, 0.5]",
    "@paired({s, 7, 2}) == 106",
    "@paired({s, i32[] [7, 3]}) == 159",
    "@rows(rows(m), 3, 4) == 164",
    "@rows([m[2], m[0]], 2, 4) == 50",
    '@length("héllo") == 6',
    '@second(["a", "abc"]) == 3',
  ]);
  await succeeds("%check @scaled(s)\n%check @rows(rows(m), 3, 4)\n%bench @scaled({3, 100, 1, x})");
  await fails("%run @scaled({300, 100, 0.5, x})", /:1:15: error: 300 does not fit in 8 bits/);
  await fails("%run @scaled({3, 100, 0.5, 7})", /:1:28: error: a pointer stands here/);
  await fails("%run @scaled({3, 100, 0.5, x, 1})", /:1:31: error: the struct has no more fields/);
  await fails("%run @scaled({3, 101, 0.5, x}) --backend interp", /out of bounds|past the end/);
});

testWith(["clang"], "arrays come from .npy and raw files, and a wrong one is refused", async () => {
  const numbers = Float64Array.of(1.5, 2.5, 3, 4, 5, 6);
  const npy = Buffer.from(dump(numbers, [2, 3]));
  write("my data.npy", npy);
  write("raw.bin", numbers);
  write("short.npy", npy.subarray(0, -8));
  write("columns.npy", Buffer.from(npy.toString("latin1").replace("False", "True "), "latin1"));
  await succeeds(
    `${takers}\nd = load("my data.npy")\n%expect @sum(d, 6) == 22\n%expect @sum(d[1], 3) == 15\n%expect @sum(f64[] load("raw.bin"), 6) == 22`,
  );
  await fails('d = f64[7] load("raw.bin")', /:1:5: error: cannot load raw.bin: it has 48 bytes, but f64\[7\] has 56/);
  await fails('d = load("raw.bin")', "it is no .npy file");
  await fails('d = load("short.npy")', "it holds 5 elements, but its header says 2 × 3");
  await fails('d = load("columns.npy")', "Fortran order");
  await fails('d = load("gone.npy")', /cannot load gone.npy: ENOENT/);
});

testWith(["clang", "gcc"], "printed C keeps the signature, and stands alone for a cell and for MLIR", async () => {
  const { payloads } = await succeeds(`%%c
static int bump(int x) { return x + 1; }
void raise_all(int *const values, unsigned count) { for (unsigned i = 0; i < count; i++) if (values[i] > 2) values[i] = bump(values[i]); }
%ir @raise_all --as c`);
  const { text } = payloads.at(-1);
  assert.match(
    text,
    /\/\/ The loop on line 3 runs \d+ lanes[\s\S]*\nvoid raise_all\(int \*const values, unsigned count\) \{/,
  );
  write(
    "pasted.c",
    `static int bump(int x) { return x + 1; }\n${text}\nint main(void) { int a[99] = {[97] = 5, 2}; raise_all(a, 99); return a[97] * 10 + a[98]; }`,
  );
  execFileSync("gcc", ["-O2", "-Wall", "-Wextra", "-Werror", "pasted.c", "-o", "pasted"], { cwd });
  assert.is(spawnSync(join(cwd, "pasted")).status, 62);

  write("saxpy.mlir", saxpy);
  write(
    "alone.c",
    `${output("opt", "saxpy.mlir", "--emit", "c")}\nint main(void) { float x[99] = {[98] = 4}, y[99] = {[98] = 1}; saxpy(2, x, 99, y, 99); return y[98]; }`,
  );
  execFileSync("gcc", ["-O2", "-Wall", "-Werror", "alone.c", "-o", "alone"], { cwd });
  assert.is(spawnSync(join(cwd, "alone")).status, 9);
});

testWith(["clang"], "a function that cannot be printed stays as it is written, with a warning", () => {
  const source =
    "struct two { int a, b; };\nvoid f(struct two s, int *p, int n) { for (int i = 0; i < n; i++) p[i] += s.a; }\n";
  write("kept.c", source);
  const { stdout, stderr } = lanebook(["opt", "kept.c", "--emit", "c"]);
  assert.is(stdout, source);
  assert.match(stderr, /kept.c:2:\d+: warning: this function stays as it is written/);
});

test.run();
