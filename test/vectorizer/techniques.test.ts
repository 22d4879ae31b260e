/** Loops as people write them in C: the remark that each must get, and the same results as before on generated inputs. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkFunction } from "../../src/api/check.js";
import { faultsOf } from "../../src/check/report.js";
import { optimize, parse, print, run } from "../../src/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { formatDiagnostic } from "../../src/ir/diagnostics.js";
import { i32 } from "../../src/ir/types.js";
import { runPasses } from "../../src/passes/driver.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { compileC } from "../../src/syntax/c/index.js";
import { targets } from "../../src/targets/index.js";
import { testOnAvx2, testWith } from "../support/tools.js";

const inC = (name, body) => testWith(["clang"], name, body);
const each = "for (int i = 0; i < n; i++)";
const functionOf = (type, body) =>
  `int f(int n, ${["a", "b", "c"].map((name) => `${type} *restrict ${name}`).join(", ")}) { int k = 0; ${body} return k; }`;

// biome-ignore format: a table
const loops = [
  ["peel-ends", "float", `${each} c[i] = a[i > 0 ? i - 1 : 0] - a[i < n - 1 ? i + 1 : i];`],
  ["peel-ends", "float", `int j = n - 1; ${each} { c[i] = a[i] * b[j] - a[j]; j = i; }`],
  ["reroll", "unsigned", `unsigned s = 1; for (int i = 0; i + 4 <= n; i += 4) { s += a[i]; s += a[i + 1]; s += a[i + 2]; s += a[i + 3]; } k = s;`],
  ["same-work-on-fields", "float", `for (; n > 2; n -= 3, a += 3, c += 3) { c[0] = a[0] * a[0]; c[1] = a[1] * a[1]; c[2] = a[2] * a[2]; } *c = *a;`],
  ["reroll", "unsigned", `unsigned s = 1; for (; n > 1; n -= 2, a += 2, c += 2) { c[0] = s ^= a[0]; c[1] = s ^= a[1]; }`],
  ["pack", "float", `float s[4] = {0}; for (int i = 0; i + 4 <= n; i += 4) for (int j = 0; j < 4; j++) s[j] += a[i + j] * b[i + j]; c[0] = s[0] - s[1] + s[2] * s[3];`],
  ["pack", "unsigned", `unsigned s = 1, t = 2, u = 3, v = 4; for (; n > 3; n -= 4, a += 4) { v = (v << 1 ^ a[3]) + 7; s = (s << 1 ^ a[0]) + 9; t = 5 + (t << 1 ^ a[1]); u = (u << 1 ^ a[2]) + 3; } k = s - t * 3 + u * 5 - v * 7;`],
  ["hoist-reloads", "int", `int *d = b[1] > 0 ? b : c; b[0] = n; for (int i = 0; i < b[0]; i++) d[i + 2] += 1;`],
  ["split-range", "float", `for (int i = -n / 2; i < n / 2; i++) c[i + n] = a[i < 0 ? i + n : i];`],
  ["unswitch", "float", `int step = b[0] > 0; ${each} c[i] = a[step ? i : 0] + a[n > 40 ? i : 1];`],
  ["reduction", "unsigned", `unsigned s = 0; int i = 0; for (_Bool done = 0; !done;) { s += a[i]; if (i < n) i++; else done = 1; } k = s;`],
  ["interleave-group", "unsigned", `struct two { unsigned x, y; } *p = (void *)a, *q = (void *)c; ${each} { struct two t = p[i]; t.y += t.x; q[i] = t; }`],
  ["transpose-loads", "float", `${each} { float s = 0; for (int j = 0; j < 19; j++) s += a[i * 21 + j] * b[j]; c[i] = s; }`],
  ["cursor", "int", `${each} { c[k] = a[i]; k += a[i] > 0; }`],
  ["scan", "int", `${each} { c[k] = a[i] / 7; k += i > 0; }`],
  ["carry-loads", "float", `${each} if (a[i] > a[k]) k = i;`],
  ["carry-loads", "float", `${each} { if (a[i] > a[k]) k = i; c[i] = b[i] + 1; }`],
  ["carry-loads", "int", `int *best = a; for (int *p = a; p < a + n; p++) if (*p < *best) best = p; k = best - a;`],
  ["selection", "float", `float m = 9; ${each} if (a[i] > 0 && a[i] <= m) m = a[i], k = i; c[0] = m;`],
  ["held", "int", `${each} { if (b[i] > 0) k = a[i]; c[i] = k; }`],
  ["serial", "float", `unsigned h = 7; ${each} { h = h * 31 ^ i; c[i] = __builtin_sqrtf(a[i]) / (float)(int)(h >> 20); }`],
  ["float-division", "int", `${each} c[i] = b[i] > 0 ? a[i] / b[i] + a[i] % b[i] : 0;`],
  ["narrowing", "unsigned char", `${each} c[i] = (a[i] * c[i] + b[i] * (255 - c[i])) / 255;`],
  ["narrowing", "short", `${each} c[i] = (a[i] + b[i]) >> 1;`],
  ["partial-reduction", "unsigned char", `${each} k += __builtin_abs(a[i] - b[i]);`],
  ["partial-reduction", "signed char", `${each} k += a[i] * b[i];`],
  ["same-work-on-fields", "float", `${each} { c[3 * i] = a[3 * i] * 2; c[3 * i + 1] = a[3 * i + 1] * 3; c[3 * i + 2] = a[3 * i + 2] * 5; }`],
  ["forwards-lanes", "float", `${each} c[i + 12] = 0.5f * c[i] + a[i];`],
  ["forwards-lanes", "int", `for (int i = n - 1; i >= 9; i--) c[i - 9] = c[i] ^ a[i];`],
  ["forwards-lanes", "short", `${each} { c[i + 3] = a[i]; b[i] = c[i] + c[i + 2]; }`],
  ["reorders-statements", "float", `${each} { b[i] = c[i] + a[i]; c[i + 3] = b[i + 2] - a[i]; }`],
  ["register-tiling", "float", `for (int r = 0; r < n % 11; r++) ${each} c[i] += b[r] * a[r * n + i];`],
  ["switch", "int", `${each} switch (a[i] & 3) { case 0: c[i] = b[i] ^ 5; break; case 1: c[i] = a[i] / 3; break; default: c[i] = 0; }`],
  ["skip-idle-work", "float", `${each} if (a[i] > 0) c[i] = __builtin_sqrtf(a[i]) / b[i];`],
  ["skip-idle-work", "float", `${each} c[i] = a[i] > 0 ? b[i] : 1 / (1 + b[i] / a[i]);`],
  ["split-iterations", "unsigned", `${each} c[i] += c[n / 3] ^ a[i];`],
  ["split-iterations", "unsigned", `for (int i = n - 1; i >= 0; i--) c[i] = c[i] * 3 + ((unsigned char *)c)[n + 1];`],
  ["skip-idle-work", "float", `${each} if (a[i] > 0) { float s = 1; for (int j = 0; j < 8; j++) s = (s * b[i] + 2) * b[i] + a[i]; c[i] = s; }`],
  ["forward-stores", "unsigned", `for (int i = 1; i < n; i++) a[i] += a[i - 1];`],
  ["forward-stores", "float", `${each} c[i + 1] = 0.5f * c[i] + __builtin_sqrtf(a[i]) / b[i];`],
  ["forward-stores", "int", `int *d = b[1] > 0 ? b : c; b[0] = n; for (int i = 0; i < b[0]; i++) d[i + 3] ^= d[i + 2];`],
  ["leave-settled-loops", "int", `k = 1; ${each} k = k && a[i] != 12345;`],
  ["leave-settled-loops", "int", `k = -1; ${each} if (k < 0 && a[i] == 12345) k = i;`],
  ["behind-exit", "unsigned char", `${each} { if (a[i] == 201) break; c[i] = a[i] ^ b[i]; }`],
  ["behind-exit", "int", `for (; k < n; k++) { c[k] = b[k] / (a[k] & 7 | 1) ^ k; if (a[k] == 12345) break; }`],
  ["lane-by-lane", "unsigned", `${each} c[(int)__builtin_sqrtf((a[i] >> 8) / (1.0f + (b[i] >> 8))) & 3] += a[i];`],
  ["lane-by-lane", "unsigned", `${each} { int at = (int)__builtin_sqrtf((a[i] >> 8) / (1.0f + (b[i] >> 8))) & 3; if (c[at] < b[i]) c[at] = b[i]; }`],
  ["uneven-loop", "float", `${each} { float x = a[i]; int j = 0; for (; j < 30 && x < 50; j++) x = x * x / 3 + b[i]; c[i] = j; }`],
  ["vector-math", "float", `${each} c[i] = __builtin_cosf(a[i]);`],
];

for (const [code, type, body] of loops) {
  inC(`${code}: ${body}`, async () => {
    const { module } = await compileC({ name: "loop.c", text: functionOf(type, body) });

    const { remarks } = runPasses(cloneOp(module), defaultPipeline, { target: targets.wasm });
    const codes = remarks.all.map((remark) => remark.code);
    assert.ok(codes.includes(code), `the remarks are: ${codes.join(", ")}`);
    assert.ok(remarks.loops.some((loop) => loop.vectorized));
    const report = await checkFunction(module, "f", { backend: "wasm" });
    assert.equal(faultsOf(report).map(formatDiagnostic), []);
    assert.ok(report.inputsInVectorLoop > 0);
  });
}

inC("an uncounted loop around a vectorized one is not taken for vector code", async () => {
  const text = "void f(int *a, int n, int k) { while (a[0] != 7) for (int i = 0; i < n; i++) a[i] += k++ / 3 + a[n]; }";
  const { loops } = await optimized(text, { vf: 4 });
  assert.equal(
    loops.map(({ vectorized, blockers }) => vectorized || blockers[0].code),
    ["inner-loop", true],
  );
});

async function optimized(text, options) {
  return optimize(await parse(text, { language: "c" }), options);
}

testWith(
  ["clang", "g++"],
  "std::minmax_element finds the first least and the last greatest in vectors, at odd and even lengths",
  async () => {
    const text =
      '#include <algorithm>\nextern "C" long f(const int *a, long n) { auto p = std::minmax_element(a, a + n); return (p.first - a) * 1000 + (p.second - a); }';
    const input = await parse(text, { language: "cpp" });
    const { module } = optimize(input, { vf: 4, uf: 2 });
    for (const n of [1, 2, 3, 100, 101]) {
      const values = Int32Array.from({ length: n }, (_, position) => (position * 37 + 5) % 23);
      const expected = values.indexOf(Math.min(...values)) * 1000 + values.lastIndexOf(Math.max(...values));
      assert.equal(await run(module, "f", [values, n]), [BigInt(expected)]);
      const args = [{ buffer: values.buffer, byteOffset: 0, element: i32, shape: [n] }, BigInt(n)];
      const report = await checkFunction(input, "f", { backend: "wasm", vf: 4, args });
      assert.is(report.inputsInVectorLoop, Number(n > 3));
    }
  },
);

inC("a serial recurrence alone stays scalar, even at a forced width", async () => {
  const { loops } = await optimized(functionOf("int", `${each} k = k * 3 ^ a[i];`), { vf: 4 });
  assert.equal(
    loops[0].blockers.map(({ code }) => code),
    ["recurrence"],
  );
});

inC("a maximum with a load behind its comparison is told to put that test first", async () => {
  const { loops } = await optimized(
    functionOf("float", `float m = 0; ${each} if (a[i] > m && b[i] > 0) m = a[i]; c[0] = m;`),
  );
  assert.match(loops[0].blockers[0].message, "a test stands behind the comparison");
});

inC("a search from the end needs no promise, unless another exit comes first", async () => {
  const search = (test) => functionOf("int", `for (k = n - 1; k >= 0; k--) if (${test}) break;`);
  const { module, loops } = await optimized(search("a[k] == 3"), { target: "avx2" });
  assert.ok(loops[0].vectorized);
  const ramp = () => Int32Array.from({ length: 300 }, (_, position) => position);
  assert.equal(await run(module, "f", [300, ramp(), 0, 0], { backend: "interp" }), [3n]);
  const guarded = await optimized(search("b[k] == 0 || a[k] == 3"), { target: "avx2" });
  assert.match(guarded.loops[0].blockers[0].message, /from a\[.*could fault/);
});

testOnAvx2("bytes are summed natively with the instruction for it", async () => {
  const text = functionOf("unsigned char", `${each} k += __builtin_abs(a[i] - b[i]);`);
  const { module } = await optimized(text, { target: "native" });
  const [a, b] = [255, 3].map((byte) => new Uint8Array(1001).fill(byte));
  assert.equal(await run(module, "f", [1001, b, a, 0], { backend: "native" }), [252n * 1001n]);
  assert.match(await print(module, "asm"), /psadbw/);
});

inC("updates of one row keep their order where a middle loop repeats them", async () => {
  const body = `
  #pragma unroll_and_jam
  for (int r = 0; r < n; r++) {
    for (int m = 0; m < n - 2; m++) ${each} { k += b[i * 8 + m]; a[i] = a[i] * 3 + r + m * 7; }
  }`;
  const { module } = await optimized(functionOf("int", body));
  const a = new Int32Array(4);
  await run(module, "f", [4, a, new Int32Array(32), 0]);
  const expected = [0, 7, 1, 8, 2, 9, 3, 10].reduce((value, added) => value * 3 + added);
  assert.equal([...a], Array(4).fill(expected));
});

inC("a copy up to a mark stores nothing past it, at any distance between the arrays", async () => {
  for (const loop of ["while ((*to++ = *from++));", "for (;; to++, from++) { *to = *from + 1; if (!*from) break; }"]) {
    const text = `void f(char *all, int source, int target) { char *from = all + source, *to = all + target; ${loop} }`;
    const input = await parse(text, { language: "c" });
    const { module, loops } = optimize(input, { vf: 8 });
    assert.ok(loops[0].vectorized);
    for (const target of [0, 11, 12, 13, 19, 100]) {
      const [expected, actual] = [0, 1].map(() => Int8Array.from({ length: 200 }, (_, at) => (at === 63 ? 0 : 5)));
      await run(input, "f", [expected, 20, target], { backend: "interp" });
      await run(module, "f", [actual, 20, target]);
      assert.equal(actual, expected);
    }
  }
});

inC("a search stays scalar if its exit reads what it has just stored", async () => {
  const { loops } = await optimized(functionOf("int", `${each} { a[i + 1] = b[i]; if (a[i] == 3) break; }`), { vf: 4 });
  assert.match(loops[0].blockers[0].message, "the exit depends on the load from a[i]");
});

inC("a maximum behind an exit hands over to scalar code at a NaN", async () => {
  const text = `int id[40]; float f(const float x[static 40]) {
    float m = 0;
    for (int i = 0; i < 40; i++) { if (id[i] < 0) break; float v = x[i]; m = m > v ? m : v; }
    return m;
  }`;
  const unknownSize = await optimized(text.replace("x[static 40]", "*x"), { target: "avx2" });
  assert.match(unknownSize.loops[0].blockers[0].message, "could fault");
  const { module, loops } = await optimized(text, { vf: 4 });
  const x = Float32Array.from({ length: 40 }, (_, at) => (at === 20 ? Number.NaN : 40 - at));
  assert.equal([loops[0].vectorized, await run(module, "f", [x])], [true, [19]]);
});

inC("a loop around a scalar one is told that its bound may change", async () => {
  const text = `struct job { int n; int *out; };
    void f(struct job *j) { for (int i = 0; i < j->n; i++) { int k = 0; for (unsigned v = i; v > 1; k++) v = v & 1 ? 3 * v + 1 : v / 2; j->out[i] = k; } }`;
  const { loops } = await optimized(text, { target: "avx2" });
  assert.match(loops[0].blockers[0].message, "may change j->n");
});

inC("lanes that count into one bin are all counted", async () => {
  const body = `${each} c[(int)__builtin_sqrtf(a[i] / (1.0f + b[i]))]++;`;
  const { module, loops } = await optimized(functionOf("int", body));
  const bins = new Int32Array(3);
  const squares = Int32Array.from({ length: 101 }, (_, at) => (at % 10 === 0 ? 4 : 1));
  await run(module, "f", [101, squares, new Int32Array(101), bins]);
  assert.equal([loops[0].vectorized, ...bins], [true, 0, 90, 11]);
});

inC("a plain histogram stays scalar", async () => {
  const { loops } = await optimized(functionOf("int", `${each} c[a[i] & 255]++;`));
  assert.is(loops[0].blockers[0].code, "dependence");
});

inC("a lane whose inner loop has ended divides no more", async () => {
  const body = `${each} { int x = a[i], y = b[i]; while (y) { int r = x % y; x = y; y = r; } c[i] = x; }`;
  const { module, loops } = await optimized(functionOf("int", body), { vf: 4 });
  const c = new Int32Array(5);
  await run(module, "f", [5, Int32Array.of(12, 7, 89, 0, 9), Int32Array.of(18, 0, 55, 5, 6), c], { backend: "interp" });
  assert.equal([loops[0].vectorized, ...c], [true, 6, 7, 1, 5, 3]);
});

inC("a held value may be a pointer", async () => {
  const body = `int *p = b; ${each} { if (b[i] > 0) p = b + i; a[i] = *p; }`;
  const { module, loops } = await optimized(functionOf("int", body), { vf: 2 });
  const a = new Int32Array(5);
  await run(module, "f", [5, a, Int32Array.of(-1, 4, -2, -3, 6), 0]);
  assert.ok(loops[0].vectorized);
  assert.equal([...a], [-1, 4, 4, 4, 6]);
});

inC("a compound literal is private to each iteration of a simd loop", async () => {
  const body = `\n#pragma omp simd\n${each} c[i] = (int[]){a[i], -a[i]}[a[i] & 1];`;
  const { module } = await optimized(functionOf("int", body), { vf: 4 });
  const [a, c] = [Int32Array.of(0, 1, 2, 3, 4, 5, 6, 7), new Int32Array(8)];
  await run(module, "f", [8, a, 0, c]);
  assert.equal([...c], [0, -1, 2, -3, 4, -5, 6, -7]);
});

test.run();
