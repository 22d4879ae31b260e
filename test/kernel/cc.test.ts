/** `lanebook cc` in the place of clang, under make, configure and CMake. */
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTool, testOnAvx2, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import { scratchFolder } from "./support.js";

const root = scratchFolder();
const [cc, cxx] = ["lanebook-cc", "lanebook-cxx"].map((name) => {
  const path = join(root, name);
  writeFileSync(path, `#!/bin/sh\nexec "${process.execPath}" "${join(dirname(cli), `${name}.js`)}" "$@"\n`, {
    mode: 0o755,
  });
  return path;
});

const sources = {
  "scan.h": "void scan(int *restrict out, const int *restrict in, int n);\ninline int twice(int x) { return 2 * x; }\n",
  "scan.c": `#include "scan.h"
extern inline int twice(int x);
void scan(int *restrict out, const int *restrict in, int n) {
  int running = 0;
  for (int i = 0; i < n; i++) out[i] = running += twice(in[i]);
}
`,
  "main.c": `#include <stdio.h>
#include "scan.h"
int main(void) {
  static int in[1001], out[1001];
  for (int i = 0; i < 1001; i++) in[i] = i;
  scan(out, in, 1001);
  printf("%d %d\\n", out[500], out[1000]);
}
`,
};
const PRINTED = "250500 1001000\n";
const REMARK = /remark: a loop of scan is vectorized/;

function project(name, files = {}) {
  const cwd = join(root, name);
  mkdirSync(cwd);
  for (const [file, text] of Object.entries({ ...sources, ...files })) writeFileSync(join(cwd, file), text);
  const attempt = (program, ...args) =>
    spawnSync(program, args, { cwd, encoding: "utf8", env: { ...process.env, LANEBOOK_CC_REMARKS: "1" } });
  const run = (...command) => {
    const result = attempt(...command);
    assert.is(result.status, 0, result.stdout + result.stderr);
    return result;
  };
  return { attempt, run, read: (file) => readFileSync(join(cwd, file), "latin1") };
}

testWith(
  ["clang", "make", "llvm-dwarfdump"],
  "make builds a shared library, with dependencies and debug information",
  () => {
    const Makefile =
      "CFLAGS = -O2 -g -fPIC -MD\napp: main.o libscan.so\n\t$(CC) main.o -L. -lscan -Wl,-rpath,. -o $@\nlibscan.so: scan.o\n\t$(CC) -shared $^ -o $@\n";
    const { run, read } = project("with make", { Makefile });
    assert.match(run("make", `CC=${cc}`).stderr, REMARK);
    assert.is(run("./app").stdout, PRINTED);
    assert.match(read("scan.d"), /^scan.o: scan.c scan.h/);
    assert.match(run(findTool("llvm-dwarfdump"), "--verify", "scan.o").stdout, "No errors");
    assert.match(run(findTool("llvm-dwarfdump"), "scan.o").stdout, /"running"[\s\S]*"int"/);
  },
);

testWith(["clang", "make", "autoconf"], "configure's probes get clang's answers", () => {
  const { run } = project("configured", {
    "configure.ac": `AC_INIT([scan], [1])\nAC_PROG_CC\nAC_CHECK_FUNCS([memcpy no_such_function])\nAC_CHECK_SIZEOF([long])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n`,
    "Makefile.in": "app: main.c scan.c\n\t@CC@ @CFLAGS@ main.c scan.c -o app\n",
  });
  run("autoconf");
  assert.match(
    run("./configure", `CC=${cc}`).stdout,
    /memcpy... yes\n.*no_such_function... no\n[\s\S]*size of long... 8/,
  );
  assert.match(run("make").stderr, REMARK);
  assert.is(run("./app").stdout, PRINTED);
});

testWith(
  ["clang", "g++", "make", "cmake"],
  "CMake builds C and C++, and an exception passes through a vectorized function",
  () => {
    const { run } = project("with cmake", {
      "CMakeLists.txt":
        "cmake_minimum_required(VERSION 3.16)\nproject(scan C CXX)\nadd_executable(app main.c scan.c)\nadd_executable(thrower thrower.cpp)\n",
      "thrower.cpp": `#include <cstdio>
#include <numeric>
#include <vector>
[[gnu::noinline]] int at(std::vector<int> v, int i) { std::partial_sum(v.begin(), v.end(), v.begin()); return v.at(i); }
int main() { std::vector<int> v(999, 2); try { std::printf("%d ", at(v, 998)); at(v, 999); } catch (std::exception &) { std::puts("caught"); } }
`,
    });
    run(
      "cmake",
      "-B",
      "build",
      "-DCMAKE_BUILD_TYPE=Release",
      `-DCMAKE_C_COMPILER=${cc}`,
      `-DCMAKE_CXX_COMPILER=${cxx}`,
    );
    assert.match(run("cmake", "--build", "build").stderr, REMARK);
    assert.equal([run("build/app").stdout, run("build/thrower").stdout], [PRINTED, "1998 caught\n"]);
  },
);

testWith(["clang"], "response files, -E, -S and errors are as clang has them", () => {
  const { run, attempt, read } = project("by hand", {
    "my flags": '-O3 "-DUNUSED=a b" -c scan.c -o "my scan.o"',
    "plain.c": "int plain(int x) { return x * 3; }\n",
    "broken.c": "int f(void) { return missing; }\n",
  });
  assert.match(run(process.execPath, cli, "cc", "@my flags").stderr, REMARK);
  run(cc, "main.c", "my scan.o");
  assert.is(run("./a.out").stdout, PRINTED);
  run(cc, "-O2", "-S", "scan.c");
  assert.match(read("scan.s"), /^_?scan:/m);
  for (const args of [
    "-O2 -E scan.c",
    "-O2 -S plain.c -o -",
    "-O2 -c broken.c",
    "-O2 -c gone.c",
    "-O2 -fno-such-flag -c plain.c",
  ]) {
    const [ours, clangs] = [cc, findTool("clang")].map((compiler) => attempt(compiler, ...args.split(" ")));
    const seen = ({ status, stdout, stderr }) => [status, stdout, stderr.replace(/^clang[\w-]*:/gm, "")];
    assert.equal(seen(ours), seen(clangs), args);
  }
});

testOnAvx2("a file may use the masked stores that our loops use", () => {
  const { run } = project("masked", {
    "masked.c": `#include <immintrin.h>
void by_hand(int *to, const int *from) {
  __m256i x = _mm256_loadu_si256((const __m256i *)from);
  _mm256_maskstore_epi32(to, _mm256_cmpgt_epi32(x, _mm256_setzero_si256()), x);
}
void by_loop(int *restrict to, const int *restrict from, int n) {
#pragma clang loop vectorize_width(8)
  for (int i = 0; i < n; i++) if (from[i] > 0) to[i] = from[i];
}`,
  });
  const { stderr } = run(cc, "-O2", "-mavx2", "-c", "masked.c");
  assert.not.match(stderr, "warning");
  assert.match(stderr, "a loop of by_loop is vectorized");
});

test.run();
