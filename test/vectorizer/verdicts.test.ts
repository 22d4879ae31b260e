/** A verdict says only what is true, names the cause first, and speaks the source's language. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loopsPayloadOf, loopsText, summarize } from "../../kernel/views/loops.js";
import { examineLoops, explainLoops } from "../../src/api/explain.js";
import { optimize, parse } from "../../src/index.js";
import { testWith } from "../support/tools.js";

const readC = (text, name = "t.c") => parse(text, { language: "c", name });
const avx2 = { target: "avx2" };
const summaries = async (text, options = avx2) => examineLoops(await readC(text), options).loops.map(summarize);

function shown(view, module, options = avx2) {
  const { loops, all } = explainLoops(module, options);
  return loopsText(loopsPayloadOf(view, loops, all));
}

const matrixVector = (rowLength) => `
void gemv(float *y, const float *m, const float *v, int cols, int rows, int pitch) {
#pragma clang fp reassociate(on)
  for (int r = 0; r < rows; r++) {
    float acc = 0;
    for (int c = 0; c < cols; c++) acc += m[r * ${rowLength} + c] * v[c];
    y[r] = acc;
  }
}`;

testWith(["clang"], "the length of a row is never guessed to be 1", async () => {
  for (const target of ["avx2", "wasm"]) {
    for (const rowLength of ["cols", "pitch"]) {
      const [outer, inner] = optimize(await readC(matrixVector(rowLength)), { target }).loops;
      assert.equal([outer.vectorized, inner.vectorized, inner.conditions], [false, true, []]);
    }
  }
  const others = `
    void column(float *restrict a, int n, int m, int ld) { for (int j = 0; j < m; j++) for (int i = j; i < n; i++) a[i * ld + j] /= 3; }
    void sieve(char *restrict s, int n) { for (int p = 2; p < n; p++) for (int k = 0; k < n / p; k++) s[k * p] = 0; }`;
  assert.not.match((await summaries(others)).join(), "is 1");
});

testWith(["clang"], "every condition on the vector path is in the one-line verdict", async () => {
  const expected = [
    [
      "void f(float *restrict x, int n, int inc) { for (int i = 0; i < n; i++) x[i * inc] *= 2; }",
      "only when the stride `inc` is 1",
    ],
    [
      "void f(int *d, int *a, int *b, int n) { for (int i = 0; i < n; i++) d[i] = a[i] + b[i]; }",
      "2 runtime checks, only when `d` is at a safe distance from `a` and `b`",
    ],
    [
      "void f(int *d, char *a, int n) { for (int i = 0; i < n; i++) d[i] = a[i]; }",
      "only when `d` does not overlap `a`",
    ],
    [
      "void f(int *restrict d, unsigned k, int n) { for (int i = 0; i < n; i++) d[i + k] = 1; }",
      "only when the index of d[i + k] does not wrap",
    ],
    [
      "int f(unsigned n, unsigned s) { int t = 0; for (unsigned i = 0; i < n; i += s) t ^= i * i; return t; }",
      "the step leads towards the bound, and the counter does not wrap",
    ],
    [
      "void f(int *sum, int *a, int n) { for (int i = 0; i < n; i++) *sum += a[i]; }",
      "1 runtime check, only when `sum` does not overlap `a`",
    ],
    [
      "float f(float *a, int n) { float m = 0; for (int i = 0; i < n; i++) m = m > a[i] ? m : a[i]; return m; }",
      "only when no NaN has come up",
    ],
    [
      "int f(int a[static 512], int n) { int i = 0; while (i < n && a[i]) i++; return i; }",
      "that much of `a` is known to be readable",
    ],
  ];
  for (const [text, words] of expected) assert.match((await summaries(text))[0], words, text);
  const [plain] = await summaries("void f(int *d, int n) { for (int i = 0; i < n; i++) d[i] *= 3; }");
  assert.match(plain, /^vectorized, VF 8 × UF \d$/);
});

testWith(["clang"], "a check that will mostly fail wins no plan", async () => {
  const [ring] = await summaries(`void f(float *restrict d, const float *ring, int at, int n) {
    for (int i = 0; i < n; i++) d[i] = 1 / ring[(at + i) & 255] / 3; }`);
  assert.match(ring, /^vectorized, VF \d+ × UF \d$/);
  const [pivot, mirror] = await summaries(`
    void pivot(float *a, int k, int n) { for (int i = 0; i < n; i++) a[3 * i] /= a[k]; }
    void mirror(int *a, int n) { for (int i = 0; i < n; i++) a[i] = a[n - 1 - i] + 1; }`);
  assert.match(pivot, "their runtime checks would often fail");
  assert.match(mirror, /^not vectorized: .*their ranges overlap, at a distance that changes/);
});

testWith(["clang"], "a verdict calls products, sums in memory and small structs what they are", async () => {
  const [product, cell, packed] = await summaries(`
    float product(float *a, int n) { float p = 1; for (int i = 0; i < n; i++) p *= a[i]; return p; }
    void cell(float *s, float *x, int n) { for (int i = 0; i < n; i++) *s += x[i]; }
    struct P { float x, y; };
    static struct P swap(struct P p) { return (struct P){ p.y, p.x }; }
    void packed(struct P *restrict o, struct P *a, int n) { for (int i = 0; i < n; i++) o[i] = swap(a[i]); }`);
  assert.match(product, "`p` must be multiplied in the order");
  assert.match(cell, "*s must be summed in the order");
  assert.match(packed, "how clang passes a small struct");
});

testWith(["clang"], "a search that starts where the readable memory ends is not called vectorized", async () => {
  const [summary] = await summaries(`int f(const int *a, long at, long n) {
    int key = a[at]; long i = at + 1; while (i < n && a[i] != key) i++; return i; }`);
  assert.match(summary, "could fault");
});

testWith(["clang"], "a pointer loop that is too short for any vector is not called vectorized", async () => {
  for (const test of ["p != a + 1", "p < a + 1"]) {
    const [summary] = await summaries(`void f(int *a) { for (int *p = a; ${test}; p++) *p *= 3; }`);
    assert.match(summary, /^not vectorized/, test);
  }
});

testWith(["clang"], "a loop that is vectorized only in one copy, or in part, says so", async () => {
  const [inlined] = await summaries(`
    void look(float *o, const float *t, const int *at, int n) { for (int i = 0; i < n; i++) o[i] = 1 / t[at[i]] / 3; }
    float O[64], T[64]; int At[64];
    void use(void) { look(O, T, At, 64); }`);
  assert.match(inlined, /^vectorized in @use but not in @look, VF/);
  const [split] = await summaries(`void f(float *restrict a, float *restrict b, int n) {
    #pragma clang loop distribute(enable)
    for (int i = 1; i < n; i++) { a[i] = a[i - 1] / 3; b[i] *= 2; } }`);
  assert.match(split, /^vectorized in part, VF/);
});

testWith(["clang"], "input that is vector code is called that, and ours never is", async () => {
  const [hand, outer, inner] = await summaries(`typedef float v4 __attribute__((vector_size(16)));
    void hand(v4 *a, int n) { for (int i = 0; i < n; i++) a[i] *= a[i]; }
    void ours(int *a, int n, volatile int *go) { while (*go) for (int i = 0; i < n; i++) a[i]++; }`);
  assert.is(hand, "already vector code");
  assert.is(outer, "not vectorized: vectorizing is left to the loop within it");
  assert.match(inner, /^vectorized/);
});

test("an op that hides loops never gives 'No loops.'", async () => {
  const inFunction = (op) => `func.func @f(%a: memref<8x8xf32>, %t: tensor<8xf32>) {\n  ${op}\n  return\n}`;
  const hiding = [
    '"linalg.matmul"(%a, %a, %a) : (memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>) -> ()',
    '"omp.parallel"() ({ "omp.terminator"() : () -> () }) : () -> ()',
    "%s = arith.addf %t, %t : tensor<8xf32>",
    "memref.copy %a, %a : memref<8x8xf32> to memref<8x8xf32>",
  ];
  for (const op of hiding)
    assert.match(shown("why", await parse(inFunction(op))), /:2: not examined\n.*hidden-loop/, op);
  assert.is(shown("why", await parse(inFunction("%c = arith.constant 0 : index"))), "No loops.");
});

testWith(["clang"], "a pipeline that does not look for loops does not deny them", async () => {
  const module = await readC("void f(int *d, int n) { for (int i = 0; i < n; i++) d[i] = 0; }");
  assert.match(shown("why", module, { passes: ["none"] }), "the pipeline has no `vectorize`");
});

testWith(["clang"], "%deps says what it did not look at", async () => {
  const depsOf = async (body, options) =>
    shown("deps", await readC(`void g(int *); void f(int *d, int n) { ${body} }`), options);
  const shift = "for (int i = 1; i < n; i++) d[i] = d[i - 1];";
  assert.match(await depsOf(shift, { vf: 1 }), "were not examined");
  assert.match(await depsOf(`for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) ${shift}`), "were not examined");
  assert.match(await depsOf("for (int i = 0; i < n; i++) g(d + i);"), "not the call of g");
  assert.match(
    await depsOf("int s = 0; for (int i = 0; i < n; i++) s += d[i]; *d = s;"),
    "No two accesses include a store",
  );
});

testWith(["clang"], "the cause comes first and once, with its consequences under it", async () => {
  const module = await readC(`struct v { int n; int *el; };
    void bound(int *o, struct v *v) { for (int i = 0; i < v->n; i++) o[i ^ 5] = i; }
    void turn(float *q, float *k, int n, int w) { for (int i = 0; i < n; i++) {
      float *p = (i * w) & 4 ? k : q; float a = p[i], b = p[i + 1]; p[i] = a - b; p[i + 1] = a + b; } }
    void emit(struct v *s, int *o, int n) { for (int i = 0; i < n; i++) { o[s->n] = i; o[s->n + 1] = 0; s->n += o[i] & 3; } }`);
  const [bound, turn, emit] = optimize(module, avx2).loops;
  const messages = ({ blockers }) => blockers.map(({ message }) => message);
  assert.equal(messages(bound), ["the store to o[i ^ 5] may change v->n"]);
  assert.not.match(JSON.stringify(bound), "exit");
  assert.is(turn.blockers.length, 1);
  assert.match(messages(turn)[0], "the address of p[i] is chosen anew in each iteration");
  assert.ok(turn.blockers[0].consequences.length >= 3);
  assert.equal(messages(emit), ["s->n is updated in memory, at the same address in every iteration"]);
});

testWith(["clang"], "a verdict on C names the file, and nothing that only the IR has", async () => {
  const folder = mkdtempSync(join(tmpdir(), "lanebook test "));
  try {
    writeFileSync(join(folder, "bump.h"), "\nstatic inline void bump(int *p, int i) {\n  p[i] += p[i - 1] / 3;\n}\n");
    const text = `#include "bump.h"
      struct big { int x[9]; }; void use(int *);
      void header(int *p, int n) { for (int i = 1; i < n; i++) bump(p, i); }
      void local(int n) { for (int i = 0; i < n; i++) { int t[2] = {i, i}; use(t); } }
      void copy(struct big *d, struct big *s, int n) { for (int i = 0; i < n; i++) d[i] = s[n - i]; }
      void barrier(int *p, int n) { for (int i = 0; i < n; i++) { p[i] = 1; __asm__ volatile(""); } }
      int twice(int n, int h) { for (int i = 0; i < n; i++) { int h = i; use(&h); } for (int i = 0; i < n; i++) h = h * h + i; return h; }
      void rows(int **z, int n) { for (int r = 0; r < n; r++) z[r][r] += z[r + 1][0]; }`;
    const report = shown("why", await readC(text, join(folder, "main.c")));
    assert.match(
      report,
      `@header, ${join(folder, "main.c")}:3: not vectorized\n  ${join(folder, "bump.h")}:3: the load from p[i - 1] reads`,
    );
    for (const words of ["the local `t`", "struct assignment", "inline assembly", "computes `h` from", "z[r][r]"])
      assert.match(report, words);
    assert.not.match(report.replaceAll(folder, ""), /%|llvm\.|arith\.|scf\.|\.addr/);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.run();
