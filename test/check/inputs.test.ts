/** Correct code must pass a check, whatever its inputs have to look like. */
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkAgainst, checkFunction } from "../../src/api/check.js";
import { detailsOf, faultsOf, findingsOf } from "../../src/check/report.js";
import { formatDiagnostic } from "../../src/ir/diagnostics.js";
import { compileC } from "../../src/syntax/c/index.js";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { findTool, testWith } from "../support/tools.js";

const headers = "#include <stdbool.h>\n#include <stdint.h>\n#include <string.h>\n";
const moduleOf = async (text) => (await compileC({ name: "t.c", text: headers + text })).module;
const faults = (report) => faultsOf(report).map(formatDiagnostic).join("\n");
const onWasm = { backend: "wasm", vf: 4, uf: 1 };

function assertTestsVectorLoop(report) {
  assert.is(faults(report), "");
  assert.ok(report.inputsInVectorLoop > 5, `${report.inputsInVectorLoop} inputs reach the vector loop`);
  assert.is(report.runs.find((run) => run.backend === "wasm").inputs, report.inputs);
}

const span = "struct span { const int *begin, *end; };";
const correct = {
  "a span": `${span} int f(const struct span *s) { int t = 0; for (const int *p = s->begin; p != s->end; p++) t ^= *p; return t; }`,
  "an end before its begin":
    "int f(const short *end, const short *begin) { int t = 0; for (; begin < end; begin++) t += *begin; return t; }",
  "a range of 12-byte elements": `struct p { int x, y, z; }; struct v { struct p *begin, *end, *capacity; };
    int f(const struct v *v) { int t = 0; if (v->end > v->capacity) __builtin_trap();
      for (long i = 0; i < v->end - v->begin; i++) t ^= v->begin[i].y; return t; }`,
  "an array of spans": `${span} int f(const struct span *r, int n) { int t = 0;
    for (int i = 0; i < (n & 15); i++) for (const int *p = r[i].begin; p != r[i].end; p++) t ^= *p; return t; }`,
  "a length and a capacity": `struct buffer { float *data; size_t capacity, length; bool negate; };
    void f(struct buffer *b) { if (b->length > b->capacity) __builtin_trap(); float *d = b->data, k = b->negate ? -2 : 2;
      for (size_t i = 0, n = b->length; i < n; i++) d[i] *= k; }`,
  "a string": "char *f(char *s) { size_t n = strlen(s); for (size_t i = 0; i < n; i++) s[i] |= 32; return s + n; }",
  "a list": `struct node { struct node *next; int v; };
    void f(struct node *p, int *restrict out) { int n = 0, t = 0; for (; p; p = p->next) n++, t ^= p->v; for (int i = 0; i < n; i++) out[i] = t; }`,
  "globals and a static counter":
    "extern int table[64]; int n; static int calls; int f(void) { calls++; for (int i = 0, m = n & 63; i < m; i++) table[i] += calls; return calls; }",
  "a table that a constructor fills": `static int table[64]; int printf(const char *, ...);
    __attribute__((constructor)) static void fill(void) { for (int i = 0; i < 64; i++) table[i] = i; printf("filled"); }
    void f(int *restrict d, int n) { for (int i = 0; i < (n & 63); i++) d[i] /= table[1]; }`,
  "a helper with restrict parameters": `static void g(int *restrict d, const int *restrict s, int n) { for (int i = 0; i < n; i++) d[i] = s[i] ^ 1; }
    void f(int *d, const int *s, int n) { g(d, s, n); }`,
};

for (const [what, text] of Object.entries(correct)) {
  testWith(["clang"], `inputs with ${what} reach the vector loop, also on a backend`, async () => {
    assertTestsVectorLoop(await checkFunction(await moduleOf(text), "f", onWasm));
  });
}

testWith(["clang", "clang++"], "so does a std::vector, optimized or not", async () => {
  const input = `#include <vector>
    extern "C" int f(const std::vector<int> &a, const std::vector<short> &b) { int t = 0;
      for (int x : a) t ^= x; for (std::size_t i = 0; i < b.size(); i++) t ^= b[i]; return t; }`;
  for (const flags of ["-O2 -Xclang -disable-llvm-passes", "-O1"]) {
    const args = `${flags} -S -emit-llvm -o - -x c++ -`.split(" ");
    const text = execFileSync(findTool("clang++"), args, { input, encoding: "utf8" });
    assertTestsVectorLoop(await checkFunction(parseLlvm({ name: "t.ll", text }), "f", onWasm));
  }
});

async function against(text, settings = onWasm) {
  const module = await moduleOf(text);
  return checkAgainst([module, "f"], [module, "g"], settings);
}

testWith(["clang"], "a fault late in a span or a string is found", async () => {
  const summing = (name, limit) =>
    `int ${name}(struct span *s) { int t = 0; for (const int *p = s->begin; p != s->end${limit}; p++) t ^= *p; return t; }`;
  assert.match(faults(await against(span + summing("f", "") + summing("g", " && p - s->begin < 30"))), "@g changes");
  const counting = (name, limit) => `int ${name}(const char *s) { int n = 0; while (s[n]${limit}) n++; return n; }`;
  assert.match(faults(await against(counting("f", "") + counting("g", " && n < 30"))), "the result is 30, not 31");
});

testWith(["clang"], "a function for which no input can be made is not blamed", async () => {
  const report = await checkFunction(await moduleOf("int f(int (*step)(int)) { return step(1); }"), "f", onWasm);
  assert.equal(findingsOf(report), []);
  assert.match(faults(report), "could not test @f: no input could be made");
  const assembly = await checkFunction(
    await moduleOf('int f(int n) { if (n > 2) __asm__("nop"); return n; }'),
    "f",
    onWasm,
  );
  assert.is(faults(assembly), "");
  assert.match(new Map(detailsOf(assembly)).get("cannot be run"), "inputs discarded");
});

testWith(["clang"], "an outcome that the original leaves open is no finding", async () => {
  const open = {
    "the addresses of its arrays": "uintptr_t f(char *p) { return (uintptr_t)p; }",
    "the exact result of a library function": "int f(char *a, char *b) { return memcmp(a, b, 3); }",
  };
  for (const [cause, text] of Object.entries(open)) {
    const report = await checkFunction(await moduleOf(text), "f", onWasm);
    assert.is(faults(report), "");
    const row = new Map(detailsOf(report)).get("the wasm backend");
    assert.ok(row.includes(cause) || row === `ran ${report.inputs} inputs`, row);
  }
});

testWith(["clang"], "a report shows unsigned values as unsigned", async () => {
  const text = `typedef unsigned char byte;
    void f(byte *d, const byte *s) { d[0] = s[0] > 189 ? 190 : 0; }
    void g(byte *d, const byte *s) { d[0] = s[0] > 189 ? 191 : 0; }`;
  assert.match(faults(await against(text)), /byte 0 of %d is 191, not 190.*%s = u8\[\] \[[12]\d\d\]/s);
  const results = "unsigned f(int n) { return 4000000000; } unsigned g(int n) { return 4000000001; }";
  assert.match(faults(await against(results)), "the result is 4000000001, not 4000000000");
  assert.match(
    faults(await against("int f(unsigned n) { return -2; } int g(unsigned n) { return -3; }")),
    "is -3, not -2",
  );
});

test.run();
