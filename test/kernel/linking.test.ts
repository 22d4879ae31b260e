/** Cells are linked as the files of one program are. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { testWith } from "../support/tools.js";
import { openSession, scratchFolder } from "./support.js";

const { session, succeeds, fails } = openSession(scratchFolder());
const c = (text) => succeeds(`%%c\n#include <stdio.h>\n${text}`);
const streamsOf = ({ outputs }) => outputs.flatMap(({ name, text }) => (text ? [`${name}: ${text}`] : []));

testWith(
  ["clang"],
  "constructors and destructors run across cells, by priority and then in the cells' order",
  async () => {
    await c("int digits;\n__attribute__((constructor)) static void own(void) { digits = 10 * digits + 2; }");
    const { text } = await c(
      "extern int digits;\n__attribute__((constructor)) static void third(void) { digits = 10 * digits + 9; }",
    );
    assert.is(text, "defined @third\n");
    await c("extern int digits;\n__attribute__((constructor)) static void third(void) { digits = 10 * digits + 3; }");
    await c(`extern int digits;
    static void first(void) { digits = 1; }
    __attribute__((used, section(".init_array.00101"))) static void (*entry)(void) = first;
    __attribute__((destructor)) void last(void) { printf("ends at %d", digits); }`);
    await c("__attribute__((constructor)) static void unrelated(void) { __builtin_trap(); }");
    await c("extern int digits;\nint get(void) { return digits++; }");
    for (const backend of ["interp", "wasm", "native"]) {
      const result = await succeeds(`%run @get() --backend ${backend}`);
      assert.equal(streamsOf(result), ["stdout: ends at 124"], backend);
    }
  },
);

testWith(["clang"], "a cell reaches the aliases, weak symbols and library names that other cells define", async () => {
  await c(`extern int hook(void) __attribute__((weak)); int twice(int); double cos(double);
    int use(double x) { return (hook ? hook() : 0) + twice(cos(x)); }`);
  await c('int doubled(int x) { return 2 * x; }\nint twice(int) __attribute__((alias("doubled")));');
  await succeeds("%expect @use(0) == 2");
  await c("int hook(void) { return 100; }\ndouble cos(double x) { return x + 4; }");
  for (const backend of ["interp", "wasm", "native"]) await succeeds(`%expect @use(0) == 108 --backend ${backend}`);
  await c('double plusOne(double x) { return x + 1; }\ndouble floor(double) __attribute__((alias("plusOne")));');
  await c("double floor(double);\nint rounded(double x) { return floor(x); }");
  await succeeds("%expect @rounded(2.5) == 3");
});

testWith(["clang"], "the loops that a constructor runs do not count for a call", async () => {
  await c(`static int squares[64];
    __attribute__((noinline)) void fill(int *a, int n) { for (int i = 0; i < n; i++) a[i] = i * i; }
    __attribute__((constructor)) static void prepare(void) { fill(squares, 64); for (int i = 0; i < 64; i++) squares[i]++; }
    int lookup(int *a) { fill(a, 1); return squares[9]; }`);
  const { text } = await succeeds("one = i32[1]\n%run @lookup(one)");
  assert.match(text, /result +i32 +82\n/);
  assert.match(text, /@fill, line \d+ +vector loop +0 iterations/);
  assert.not.match(text, "@prepare");
  await fails("%lanes @lookup(one)", "no vector loop");
});

testWith(["clang"], "stderr arrives as the cell's stderr, and a benchmark prints nothing", async () => {
  await c('int talk(void) { printf("out\\n"); fprintf(stderr, "err\\n"); return puts("more"); }');
  for (const backend of ["interp", "wasm", "native"]) {
    const result = await succeeds(`%run @talk() --backend ${backend}`);
    assert.equal(streamsOf(result), ["stdout: out\n", "stderr: err\n", "stdout: more\n"], backend);
  }
  assert.equal(streamsOf(await succeeds("%bench @talk() --backend native")), []);
});

testWith(["clang"], "cells for machines with different pointers are not linked", async () => {
  await succeeds('target datalayout = "e-p:32:32"\n@narrow = global ptr null');
  await fails(
    "%%c\nextern void *narrow;\nvoid *wide(void) { return narrow; }",
    "a little-endian machine with 32-bit pointers",
  );
});

test("a cell reads pasted dumps and demangled names", async () => {
  const dump = (value) => `; *** IR Dump After SomePass on pasted ***
define i32 @pasted() #0 {
  %x = call i32 @llvm.abs.i32(i32 ${value}, i1 false), !range !4
  ret i32 %x
}`;
  const { text } = await succeeds(`${dump(-1)}\n${dump(-2)}\n%expect @pasted() == 2`);
  assert.match(text, /:7:1: warning: @pasted is dumped 2 times/);
  await fails(
    "; *** IR Dump After LICMPass on loop %l in function f ***\n; Preheader:\n  br label %l",
    "-print-loop-func-scope",
  );
  await succeeds(
    `define i32 @int ns::get<3>(char const*)(ptr %p) {\n  ret i32 3\n}\n%expect @"int ns::get<3>(char const*)"(0) == 3`,
  );
});

test.after(() => session.close());
test.run();
