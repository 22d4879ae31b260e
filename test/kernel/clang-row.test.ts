/** The `clang` row is the real compiler on the user's text, and no native failure costs the wasm rows. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTool, testWith } from "../support/tools.js";
import { openSession, saxpy, scratchFolder } from "./support.js";

const folder = scratchFolder();
const wrapper = join(folder, "wrapper");

/** Every session's clang is a shell script that runs this first, and then `$CLANG`, the real one. */
function wrapClang(script = "") {
  writeFileSync(wrapper, `#!/bin/sh\nCLANG=${findTool("clang")}\n${script}\nexec "$CLANG" "$@"\n`, { mode: 0o755 });
}

process.env.LANEBOOK_CLANG = wrapper;
const { session, run, succeeds, fails } = openSession(folder);
test.before.each(() => wrapClang());
test.after(() => session.close());

const namesOf = ({ rows }) => rows.map(({ backend, variant }) => `${backend} ${variant}`);
const WASM_ROWS = ["wasm scalar", "wasm lanebook"];

/** A row is only shown if its results agree with the scalar code's. */
async function clangRow(code) {
  const { payloads, text } = await succeeds(`${code} --backend native`);
  const bench = payloads.at(-1);
  assert.is(namesOf(bench).at(-1), "native clang", bench.notes.join("\n"));
  return { ...bench.rows.at(-1), ...bench.setups.at(-1), notes: bench.notes.join("\n"), text };
}

testWith(["clang"], "clang gets the C as written, or MLIR with its math unexpanded, and the flags shown", async () => {
  const source = `#include <math.h>
void grow(float *a, int n) { for (int i = 0; i < n; i++) a[i] = expf(-a[i]); }`;
  const spy = `case "$*" in *-O3*) echo "$*" > flags.txt; tee text.txt | "$CLANG" "$@"; exit;; esac`;
  const spied = (name) => readFileSync(join(folder, name), "utf8");
  wrapClang(spy);
  const { flags, text, notes } = await clangRow(`%%c\n${source}\n%bench @grow(f32[64] random, 64)`);
  assert.is(spied("text.txt").trim(), `#line 1\n\n${source}`);
  assert.match(spied("flags.txt"), flags.join(" "));
  assert.match(text, `Flags for native clang: ${flags.join(" ")}\n`);
  assert.match(text, /Flags for native lanebook: .*-fno-vectorize/);
  assert.ok(flags.includes("-ffp-contract=off") && flags.includes("-fno-math-errno"));
  assert.not.match(notes, "macros");

  const mlir = saxpy.replace("arith.addf %p, %b", "math.exp %p");
  const lowered = await clangRow(`${mlir}\n%bench @saxpy(2, f32[64] random, f32[64])`);
  assert.match(spied("text.txt"), /call float @llvm\.exp\.f32/);
  assert.not.match(spied("text.txt"), /x float>|lanebook\.entry/);
  assert.match(lowered.notes, "clang cannot read MLIR");
});

testWith(["clang"], "a loaded file has its headers, static functions, structs, printing and constructors", async () => {
  mkdirSync(join(folder, "my code"));
  writeFileSync(join(folder, "my code", "shapes.h"), "struct pair { float x, y; };\nstruct wide { long at[5]; };\n");
  writeFileSync(
    join(folder, "my code", "shapes.c"),
    `#include <stdio.h>
#include <stdlib.h>
#include "shapes.h"
void nowhere(void);
static int start;
__attribute__((constructor)) static void prepare(void) { puts("never shown"); start = 7; }
static struct pair shift(struct pair p, struct wide w, int k) {
  printf("never shown %d\\n", k);
  fputs("never shown", stdout);
  p.x += w.at[k] + start + rand() % 100;
  return p;
}
void unrelated(int *a, int n, struct wide w) {
  for (int i = 0; i < n; i++) a[i] += 3;
  shift((struct pair){0}, w, n);
  nowhere();
}`,
  );
  const { verdict, text } = await clangRow("%load my code/shapes.c\n%bench @shift([1, 2], i64[5] iota, 2)");
  assert.not.match(verdict, "vectorized loop", "the remarks of other functions do not count");
  assert.not.match(text, "never shown");
});

testWith(["clang"], "cells in three languages link, and a later definition replaces an earlier one", async () => {
  await succeeds(`%%c
static int table[4] = {1, 1, 3, 4};
__attribute__((constructor)) static void once(void) { table[1]++; }
int offset = 5;
int step(int x) { return x + 1; }
int first(int k) { return step(table[k]++) + offset; }`);
  await succeeds("%%c\nextern int table[4];\nint offset = 50;\nint step(int x) { return x + table[3] * 100; }");
  await succeeds(`define i32 @twice(i32 %x) {
  ret i32 %x
}
define internal i32 @second(i32 %k) #0 {
  %a = call i32 @first(i32 %k)
  %b = call i32 @twice(i32 %a)
  ret i32 %b
}
attributes #0 = { "target-cpu"="x86-64" }`);
  await succeeds(`func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
%expect @second(1) == 904`);
  const { notes } = await clangRow("%bench @second(1)");
  assert.match(notes, "clang compiles each cell apart");
  assert.match(notes, "without its CPU attributes");
});

testWith(["clang"], "a clang row that differs or faults is left out, and a claim over it does not hold", async () => {
  // Only the clang row is compiled without this macro.
  await succeeds(`%%c
#ifdef __NO_INLINE__
int differs(void) { return 1; }
int faults(int *p) { return 1; }
int wears(int *p) { return 1; }
#else
int differs(void) { return 2; }
int faults(int *p) { return *p; }
int wears(int *p) { static int calls; return ++calls > 1 ? *p : 1; }
#endif`);
  for (const [call, reason] of [
    ["differs()", "clang and scalar disagree on native: result 1 is 2 against 1"],
    ["faults(0)", "segmentation fault"],
    ["wears(0)", "segmentation fault"],
  ]) {
    const [bench] = (await succeeds(`%bench @${call}`)).payloads;
    assert.equal(namesOf(bench), [...WASM_ROWS, "native scalar", "native lanebook"]);
    assert.match(bench.notes[0], `There is no row for clang: ${reason}`);
  }
  await fails(
    "%%c\nint f(int *p) {\n#ifndef __NO_INLINE__\n#error only clang\n#endif\nreturn 1; }\n%expect @f(0) speedup over clang > 0",
    /there is no row for clang: [\s\S]*only clang/,
  );
});

testWith(["clang"], "native code that faults, or ends the process, leaves the wasm rows", async () => {
  // On wasm, address 0 is inside the memory.
  const [bench] = (await succeeds("%%c\nint peek(int *p) { return *p; }\n%bench @peek(0)")).payloads;
  assert.equal(namesOf(bench), WASM_ROWS);
  assert.match(bench.notes[0], "There are no native rows: segmentation fault");

  const ended = await run(`%%c
#include <signal.h>
int leave(void) {
#ifndef __NO_INLINE__
  raise(SIGKILL);
#endif
  return 1;
}
%bench @leave()`);
  assert.ok(ended.failure);
  assert.equal(namesOf(ended.payloads[0]), WASM_ROWS);
  assert.match(ended.payloads[0].notes[0], "ended the process");
});

const brokenClangs = [
  ["fails", 'test "$1" = --version || { echo broken >&2; exit 1; }', /could not compile[\s\S]*broken/],
  ["hangs", 'test "$1" = --version || exec sleep 60', /did not finish within 1 s/],
  ["is too old", 'echo "clang version 14.0.6"; exit', /needs clang 15 or later.* is clang 14/],
];
for (const [what, script, reason] of brokenClangs) {
  testWith(["clang"], `a clang that ${what} leaves the wasm rows`, async () => {
    wrapClang(script);
    // An executor reads its time limit from its environment, and asks for clang's version only once.
    process.env.LANEBOOK_CLANG_TIMEOUT = what === "hangs" ? "1" : "";
    const fresh = openSession(folder);
    try {
      const bench = (await fresh.succeeds(`${saxpy}\n%bench @saxpy(2, f32[64], f32[64])`)).payloads.at(-1);
      assert.equal(namesOf(bench), WASM_ROWS);
      assert.match(bench.notes[0], reason);
    } finally {
      delete process.env.LANEBOOK_CLANG_TIMEOUT;
      await fresh.session.close();
    }
  });
}

testWith(["clang"], "when only the native vector code is wrong, the cell fails below the wasm rows", async () => {
  wrapClang(`case "$*" in *"-x ir"*) sed 's/fadd </fsub </' | "$CLANG" "$@"; exit;; esac`);
  const cell = `${saxpy}\n%bench @saxpy(2, f32[64] random, f32[64] random)`;
  const { payloads } = await fails(cell, "lanebook and scalar disagree on native");
  assert.equal(namesOf(payloads.at(-1)), WASM_ROWS);
});

testWith(["clang"], "the scalar row of a copy is a loop, and no call of the C library's vector code", async () => {
  // The first library that is compiled is the scalar row's.
  wrapClang(
    `case "$*" in *"-x ir - -o"*module.so*) test -e scalar.ll || { tee scalar.ll | "$CLANG" "$@"; exit; };; esac`,
  );
  const copy = "void copy(char *restrict to, char *from, long n) { for (long i = 0; i < n; i++) to[i] = from[i]; }";
  const { setups } = (await succeeds(`%%c\n${copy}\n%bench @copy(u8[64], u8[64], 64) --backend native`)).payloads[1];
  const assemblyWith = ({ flags }) =>
    execFileSync(findTool("clang"), [...flags, "-w", "-S", "scalar.ll", "-o", "-"], { cwd: folder }).toString();
  assert.not.match(assemblyWith(setups[0]), "memcpy");
  assert.match(assemblyWith(setups[1]), "memcpy", "without its own flags, the same code would become that call");
});

testWith(["clang"], "a source that chooses its code by the machine's macros gets a note", async () => {
  const chosen = "#if defined __SSE4_1__ || defined __ARM_FEATURE_CRC32\n  x = x * 2 - x;\n#endif";
  const { notes } = await clangRow(`%%c\nint same(int x) {\n${chosen}\n  return x;\n}\n%bench @same(3)`);
  assert.match(notes, /clang reads other code in In\[\d+\] than Lanebook did/);
});

test.run();
