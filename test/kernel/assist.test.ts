import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseCell } from "../../kernel/language/cell.js";
import { Scope } from "../../kernel/language/scope.js";
import { emptyState, withBinding, withUnit } from "../../kernel/language/state.js";
import { injectParameters } from "../../kernel/report/parameters.js";
import { complete, completeness, inspect } from "../../kernel/session/assist.js";
import { pragmas } from "../../kernel/session/topics/pragmas.js";
import { parse } from "../../src/index.js";
import { findTool, testWith } from "../support/tools.js";
import { notebookOf } from "./served.js";
import { saxpy, scratchFolder } from "./support.js";

const steps = (text) => parseCell({ name: "In[1]", text });
const symbols = [{ name: "saxpy", isFunction: true, description: "func.func @saxpy" }];
const state = withBinding(
  withUnit(emptyState, { source: { name: "In[1]", text: saxpy }, language: "mlir", symbols }),
  steps("size = 4 * 4")[0],
);

/** The cursor is at the `|`, or else at the end. */
const placed = (text) => [text.replace("|", ""), text.includes("|") ? text.indexOf("|") : text.length];
const matches = async (text, folder?) => (await complete(state, ...placed(text), folder)).matches;
const help = (text) => inspect(state, ...placed(text));

async function assertMatches(cases, folder?) {
  for (const [text, expected] of cases) assert.equal((await matches(text, folder)).join(" "), expected, text);
}

async function assertHelp(cases) {
  for (const [text, expected] of cases) assert.match((await help(text)) ?? "", expected, text);
}

const inMlir = (line) =>
  `#map = affine_map<(i) -> (i)>\nfunc.func @g(%other: f32) {\n}\nfunc.func @f(%old: f32) {\n  ${line}\n^next:\n}`;
const inLlvm = (line) => `define void @f(ptr %out, i32 %n) {\nentry:\n  %one = add i32 %n, 1\n  ${line}\nover:\n}`;
const inC = (line) => `%%c\n// totally\nfloat f(float *restrict values, int n) {\n  float total = 0;\n  ${line}\n}`;

test("commands, their options and their operands", async () => {
  await assertMatches([
    ["%r", "%regions %roofline %run"],
    ["%%l", "%%llvm"],
    ["%run @s", "@saxpy"],
    ["%%c\nint half(int x) { return x / 2; }\n%run @h", "@half"],
    ["small = 1\n%run @saxpy(s", "size small"],
    ["%ir @saxpy --a", "--after --alias-checks --as"],
    ["%ir @saxpy --as w", "wat"],
    ["%expect @saxpy vec", "vectorized"],
  ]);
  await assertHelp([
    ["%run @sa|xpy(size)", /^func.func @saxpy$/],
    ["%run @saxpy(si|ze)", "size = 4 * 4"],
    ["%b|ench", "--backend interp|wasm|native"],
    ["%ir @saxpy --a|s wat", "%ir [@f]"],
  ]);
  assert.not.match((await help("%r|un = arith.addi")) ?? "", "Calls a function");
});

test("the forms of a binding", async () => {
  await assertMatches([
    ["a = f32[4] ra", "random"],
    ["a = f32[4] l", "load"],
    ["a = f32[64-si", "size"],
    ["a = f32[4] random(seed=1, ", "high= low= seed= size"],
    ["%run @saxpy(f32[4] io", "iota"],
    ["t = ro", "rows"],
  ]);
  await assertHelp([
    ["a = f32[4] rand|om", "random(seed, low, high)"],
    ["%run @saxpy(f32[4] iota(3|))", "iota(start=0, step=1)"],
    ["a = f3|2[4]", "row-major"],
    ["a = lo|ad('x.npy')", "NumPy"],
  ]);
});

test("ops, instructions and intrinsics, each in its own language", async () => {
  await assertMatches([
    [inMlir("%x = math.co|"), "math.copysign math.cos math.cosh"],
    [inMlir("retu|"), "return"],
    [inMlir("%x = getel|"), ""],
    [inLlvm("%x = getel|"), "getelementptr"],
    [inLlvm("%x = math.co|"), ""],
    [inLlvm("%x = call float @llvm.sq|"), "@llvm.sqrt"],
  ]);
  await assertHelp([
    [inMlir("%x = memref.lo|ad"), "$base[$indices]"],
    [inMlir("%x = arith.mu|lf"), "In LLVM IR: fmul"],
    [inLlvm("%x = sd|iv"), /^sdiv \[exact\]\nSigned division.*\nIt is read as arith.divsi/],
    [inLlvm("%x = ph|i"), "came from"],
    [inLlvm("%x = call <4 x float> @llvm.sq|rt.v4f32("), "math.sqrt"],
  ]);
});

test("local names are those of the function, and are explained by their line", async () => {
  await assertMatches([
    [inMlir("%a, %ok = x.y %o|"), "%ok %old"],
    [inMlir("cf.br ^|"), "^next"],
    [inMlir("affine.apply #m|"), "#map"],
    [inLlvm("br label %o|"), "%one %out %over"],
    [inC("n = tot|"), "total"],
    [inC("total += -val|"), "values"],
  ]);
  await assertHelp([
    [inMlir("return %o|ld"), "func.func @f(%old: f32) {\non line 4"],
    [inLlvm("ret i32 %o|ne"), "%one = add i32 %n, 1\non line 3"],
    [inC("return to|tal;"), "float total = 0;\non line 4"],
    [inC("total = n*val|ues[0];"), "on line 3"],
  ]);
});

test("pragmas, word by word", async () => {
  await assertMatches([
    [inC("#pr|"), "pragma"],
    [inC("#pragma clang |"), "fp loop"],
    [inC("#pragma clang loop unroll(full) vectorize_|"), "vectorize_predicate vectorize_width"],
    [inC("#pragma clang loop vectorize(a|"), "assume_safety"],
    [inC("#pragma omp simd reduction(+:to|"), "total"],
  ]);
  await assertHelp([[inC("#pragma clang loop vectorize(assume|_safety)"), "promises"]]);
});

testWith(["clang"], "clang takes every pragma that is offered", () => {
  const variables = { reduction: "+:s", linear: "s", private: "s", lastprivate: "s", aligned: "a" };
  const clauses = ["clang loop", "clang fp", "omp simd"].flatMap((lead) =>
    pragmas[lead].flatMap(([word, , values]) =>
      (values || (variables[word] ?? "1")).split(" ").map((value) => `${lead} ${word}(${value})`),
    ),
  );
  const plain = pragmas[""].map(([word]) => word).filter((word) => !pragmas[word]);
  const functions = [...clauses, ...plain].map(
    (pragma, index) => `void f${index}(int *a, int s) {\n#pragma ${pragma}\nfor (int i = 0; i < 9; i++) a[i] = 0; }`,
  );
  const flags = ["-fsyntax-only", "-fopenmp-simd", "-Wunknown-pragmas", "-x", "c", "-"];
  assert.is(spawnSync(findTool("clang"), flags, { input: functions.join("\n"), encoding: "utf8" }).stderr, "");
});

test("paths, from the kernel's folder", async () => {
  const folder = scratchFolder();
  fs.mkdirSync(join(folder, "my src"));
  for (const name of ["my src/a.c", "my src/a.h", "my src/a.o", "m.npy", ".hidden.c"])
    fs.writeFileSync(join(folder, name), "");
  const cases = [
    ["%load ", "my src/"],
    ["%load my src/a", "a.c"],
    ['%load "my src/', "a.c"],
    ["%load nowhere/", ""],
    ["%project m", "my src/"],
    ["x = load('m", "m.npy my src/"],
    ['%%c\n#include "my src/a.h', "a.h"],
  ];
  await assertMatches(cases, folder);
  assert.is((await complete(state, "%load my src/a", 14, folder)).start, 13);
});

test("an unknown op gets the nearest names, if any is near", async () => {
  const complaint = (line) => parse(`func.func @f(%a: f32) {\n${line}\n}`).then(String, ({ message }) => message);
  assert.match(await complaint("%b = arith.mull %a"), "(did you mean 'arith.mulf' or 'arith.muli'?)");
  assert.match(await complaint("%b = mulf %a"), "(did you mean 'arith.mulf'?)");
  assert.match(await complaint("scf.fro %a"), "(did you mean 'scf.for'?)");
  assert.match(await complaint("gpu.barrier"), "unknown op 'gpu.barrier'; it can be read");
});

test("a cell is incomplete until its brackets close and it defines something", () => {
  assert.equal(completeness("func.func @f() {\n  scf.if %c {"), { status: "incomplete", indent: "    " });
  assert.is(completeness("%nonsense").status, "invalid");
  const preambles = {
    "%%c\n#include <math.h>": "float f(float x) { return sqrtf(x); }",
    "%%c\n#define N \\\n 4\n/* a\nb */\ntypedef struct {\n int x;\n} s;\nint g(int);": "int x = g(N);",
    "%%cpp\nusing T = int;\nstruct s { T x; };": "s one;",
    "%%rust\nuse std::ops::Add;\n#[inline]": "pub const fn f() {}",
    "#map = affine_map<(i) -> (i)>\nfunc.func private @g(f32)": saxpy,
    "declare void @g()\n%s = type { i32 }": "@x = global i32 0",
  };
  for (const [preamble, definition] of Object.entries(preambles)) {
    assert.is(completeness(preamble).status, "incomplete", preamble);
    assert.is(completeness(`${preamble}\n${definition}`).status, "complete", definition);
  }
  for (const text of ["", "N = 1\n%help", "%%c\nstruct s { int x; } one;"])
    assert.is(completeness(text).status, "complete");
});

test("a parameter may be a float that is not finite", () => {
  const notebook = notebookOf();
  injectParameters(notebook, ["d=inf", "e=-Inf", "f=nan"]);
  const bindings = steps(`a = float('inf')\nb = float('-inf')\nc = [float('nan')]\n${notebook.cells[0].source}`);
  const values = bindings.map(({ name, at }) => new Scope(bindings).lookUp(name, at));
  assert.equal(values, [Infinity, -Infinity, [Number.NaN], Infinity, -Infinity, Number.NaN]);
  const [wrong] = steps("x = float('many')");
  assert.throws(() => new Scope([wrong]).lookUp("x", wrong.at), /1:11: error: float takes/);
});

test.run();
