/** Variants side by side, the real compilers, their assembly, diffs, rooflines, and the passes of the real optimizers. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { sideBySide } from "../../kernel/views/diff-panes.js";
import { roofedRows } from "../../renderers/draw/roofline.js";
import { downloadsHtml } from "../../renderers/notebook/downloads.js";
import { readAssembly, vectorBitsOf } from "../../src/backends/native/assembly.js";
import { readData } from "../../src/backends/native/assembly-data.js";
import { host } from "../../src/host/index.js";
import { findTool, testWith } from "../support/tools.js";
import { openSession, saxpy, scratchFolder } from "./support.js";

const SOURCE = `%%c
void scale(int n, float *restrict y, const float *restrict x) {
  for (int i = 0; i < n; i++)
    y[i] += 2 * x[i];
}
float dot(int n, const float *a, const float *b) {
  float s = 0;
  for (int i = 0; i < n; i++) s += a[i] * b[i];
  return s;
}
int chase(int n, const int *next) {
  int at = 0;
  do {
    at = next[at];
  } while (--n > 0);
  return at;
}
int all(int n, float *a, float *b, int *next) {
  for (int round = 0; round < n / 500; round++) {
    scale(n, a, b);
    for (int k = 0; k < 4; k++) b[k] = k;
  }
  for (int i = 0; i < n; i++) a[i] = 0;
  return chase(n, next);
}
N = 1000
a = f32[N] random(seed=1)
b = f32[N] random(seed=2)
next = i32[N] permutation`;

function sessionTest(tools, name, body, source = SOURCE) {
  testWith(tools, name, async () => {
    const opened = openSession(scratchFolder());
    try {
      await opened.succeeds(source);
      await body(opened);
    } finally {
      await opened.session.close();
    }
  });
}

/** The session's executor inherits the environment when its first cell runs. */
function testWithout(variable, tools, name, source, body) {
  testWith(tools, name, async () => {
    process.env[variable] = "no-such-program";
    const opened = openSession(scratchFolder());
    try {
      await opened.succeeds(source);
      await body(opened);
    } finally {
      delete process.env[variable];
      await opened.session.close();
    }
  });
}

const cellsOf = ({ rows }, column) => Object.fromEntries(rows.map((row) => [row[0], row[column]]));

sessionTest(
  ["clang", "gcc"],
  "%bench times sets of options, flags and compilers against a named baseline",
  async ({ succeeds }) => {
    // The errors of equal terms add up, so any other order rounds differently.
    await succeeds("a = f32[N] fill(0.1)\nb = f32[N] fill(1)");
    const {
      payloads: [bench],
    } = await succeeds("%bench @dot(N, a, b) {} fast={-ffast-math} {--vf 1} {--with gcc -O1} --baseline fast");
    assert.equal(
      bench.rows.map(({ variant }) => variant),
      ["lanebook", "fast", "--vf 1", "gcc -O1"],
    );
    assert.equal(
      bench.timings.map(({ ratio }) => ratio !== undefined),
      [true, false, true, true],
    );
    assert.equal(
      bench.setups.map(({ baseline }) => baseline),
      ["fast", undefined, "fast", "fast"],
    );
    assert.match(bench.rows[0].verdict, /^not vectorized/);
    assert.match(bench.rows[1].verdict, "reorders a float reduction");
    assert.equal(bench.setups[1].sourceFlags, ["-ffast-math"]);
    assert.is(bench.setups[3].flags.at(-1), "-O1");
    assert.match(
      bench.notes.join("\n"),
      "baseline, fast, in their results and array arguments, but for the rounding of floats.",
    );
  },
);

sessionTest(
  ["clang"],
  "variants that differ are said to, and bad ones are errors at their place",
  async ({ succeeds, fails }) => {
    await succeeds("%%c\nfloat off(int n, const float *a, const float *b) { return K; }\n".replace("%%c", "%%c -DK=1"));
    const { text } = await succeeds("%bench @off(N, a, b) {} {-UK -DK=2} @dot(N, a, b)");
    assert.match(text, "Warning for native @off -UK -DK=2: it does not do what @off does: result 1 is 2 against 1.");
    assert.match(text, "Warning for native @dot: it does not do what @off does");
    assert.not.match(text, "All variants agree");
    await fails("%bench @dot(N, a, b) {--foo 3}", /:1:23: error: a set has no option --foo/);
    await fails("%bench @dot(N, a, b) {--vf 4", "never closed");
    await fails("%bench @dot(N, a, b) @off(N, a, b) --baseline z", "the baseline is @dot or @off");
    await fails("%bench @dot(N, a, b) {-fnonsense}", "unknown argument: '-fnonsense'");
    await fails(`${saxpy}\n%bench @saxpy(1, a, b) {-ffast-math}`, "@saxpy is IR");
    await fails("%asm @dot --with rm", "rm is not the name of a clang or a gcc");
  },
);

sessionTest(
  ["clang"],
  "a sweep over sizes has a series for each variant and for clang, and marks the caches",
  async ({ succeeds }) => {
    const {
      payloads: [sweep],
      outputs,
    } = await succeeds("%sweep @scale(N, a, b) {--vf 4} {--vf 8} --over N=64,1e5");
    const series = ["--vf 4", "--vf 8", "clang"];
    assert.equal(
      sweep.points.map((point) => [point.x, point.series]),
      [64, 1e5].flatMap((x) => series.map((name) => [x, name])),
    );
    assert.is(sweep.baseline, "--vf 4");
    assert.ok(
      sweep.points.every(({ predicted }) => predicted === undefined),
      "predictions are over scalar code",
    );
    const listed = Number(execFileSync("getconf", ["LEVEL1_DCACHE_SIZE"]));
    assert.is(sweep.record.caches[0].bytes, listed);
    assert.match(outputs.at(-1).data["image/svg+xml"], `L1, ${listed / 1024} KiB`);
  },
);

sessionTest(
  ["clang", "clang-15", "gcc"],
  "%compare gives each loop the verdict that each compiler prints for it",
  async ({ succeeds }) => {
    const {
      payloads: [table, bench],
      outputs,
    } = await succeeds("%compare @all(N, a, b, next) --with clang,clang-15,gcc,gcc-99");
    assert.equal(table.columns, ["loop", "lanebook", "clang", "clang-15", "gcc"]);
    assert.match(
      table.notes.join(),
      "There is no column for gcc-99: there is no program gcc-99. Install it (apt install gcc-99)",
    );
    assert.equal(
      bench.rows.map(({ variant }) => variant),
      ["scalar", "lanebook", "clang", "clang-15", "gcc"],
    );
    assert.match(decodeURIComponent(downloadsHtml(outputs[0])), "loop,lanebook,clang,clang-15,gcc");

    const path = join(scratchFolder(), "loops.c");
    writeFileSync(path, SOURCE.replace("%%c", "").replace(/^N = .*/ms, ""));
    const flags = ["-O3", "-march=native", "-ffp-contract=off", "-c", path, "-o", "/dev/null"];
    const printed = (compiler, asking) =>
      execFileSync("sh", ["-c", '"$@" 2>&1', "sh", compiler, ...flags, asking], { encoding: "utf8" });
    const [, vf, uf] =
      /loops.c:3:3: remark: vectorized loop \(vectorization width: (\d+), interleaved count: (\d+)/.exec(
        printed(findTool("clang"), "-Rpass=loop-vectorize"),
      );
    const [, bytes] = /loops.c:3:\d+: optimized: loop vectorized using (\d+) byte/.exec(
      printed("gcc", "-fopt-info-vec"),
    );
    const [clang, gcc] = [cellsOf(table, 2), cellsOf(table, 4)];
    assert.match(clang["@scale, line 3"], `✓ vectorized, VF ${vf} × UF ${uf}`);
    assert.match(gcc["@scale, line 3"], `✓ vectorized, ${8 * bytes} bits`);
    for (const column of [clang, gcc]) {
      assert.match(column["@chase, line 13"], /^✗ not vectorized: \w/);
      assert.match(column["@all, line 21"], "unrolled fully");
      assert.is(column["@all, line 23"], "made a library call");
      assert.not.match(column["@all, line 19"], "✓");
    }
  },
);

const CXX = `%%cpp
#include <algorithm>
#include <numeric>
#include <vector>
float run(float *a, int *q, int n) {
  std::transform(a, a + n, a, [](float x) { return x * 0.5f; });
  std::vector<int> v(q, q + n);
  for (int i = 0; i < n; i++) if (v.at(i) < -5) return 0;
  return std::accumulate(a, a + n, 0.f);
}`;

sessionTest(
  ["clang", "g++"],
  "a library's loop is compared at the line that calls it, and keeps its own reason",
  async ({ succeeds }) => {
    const { payloads } = await succeeds(
      "%compare @run\n%expect @run line 6 vectorized --with gcc\n%expect @run line 9 not vectorized --with clang",
    );
    const clang = cellsOf(payloads[0], 2);
    assert.is(payloads.length, 1, "without arguments nothing is timed");
    assert.match(clang["@run, line 6"], /^✓/);
    assert.match(clang["@run, line 8"], /^✗ not vectorized: \w/);
    assert.is(clang["@run, line 9"], "✗ not vectorized: cannot prove it is safe to reorder floating-point operations");
  },
  CXX,
);

sessionTest(
  ["clang", "gcc"],
  "clang's remarks on MLIR come back to its lines, and gcc says that it cannot read it",
  async ({ succeeds }) => {
    const [table] = (await succeeds("%compare @saxpy")).payloads;
    assert.match(cellsOf(table, 2)["@saxpy, line 5"], /^✓ vectorized, VF/);
    assert.equal(table.notes, ["There is no column for gcc: gcc reads only C and C++"]);
  },
  saxpy,
);

sessionTest(
  ["clang", "gcc", "llvm-mca"],
  "%asm counts each version's trips, and sets llvm-mca beside the estimate and the time",
  async ({ succeeds }) => {
    const [own] = (await succeeds("%asm @scale(1003, f32[1003], f32[1003]) --vf 4 --uf 2")).payloads;
    const ran = own.loops.filter(({ trips }) => trips > 0);
    const hot = own.loops.find(({ isHot }) => isHot);
    assert.equal([hot.place, hot.version], ["line 3", "vector, 128 bits"]);
    assert.equal(
      ran.filter(({ version }) => version === "remainder").map(({ trips }) => trips),
      [3],
    );
    const [source, code] = own.panes;
    const item = source.lines.find(({ text }) => text.includes("y[i] +=")).item;
    const adds = code.lines.filter(({ text, tone }) => tone === "hot" && /addps/.test(text));
    assert.ok(adds.length > 0 && adds.every((line) => line.item === item && line.gutter === "4"));
    const stores = code.lines.filter(({ text, tone }) => tone === "hot" && /mov[au]ps %xmm\d+, .*\(/.test(text));
    assert.is(hot.trips, Math.floor(1000 / (4 * stores.length)));

    const body = code.lines.filter(({ tone, text }) => tone === "hot" && text.startsWith("  ")).map(({ text }) => text);
    const report = execFileSync(findTool("llvm-mca"), ["-mcpu=native", "-iterations=1000"], {
      input: body.join("\n"),
      encoding: "utf8",
    });
    assert.is(hot.cycles, Number(/Total Cycles: +(\d+)/.exec(report)[1]) / 1000);
    assert.ok(hot.ports.length > 1 && hot.ports[0].cycles <= hot.cycles);
    assert.equal(
      own.estimates.map(({ by }) => by),
      ["Lanebook", "llvm-mca"],
    );
    assert.is(own.timings.iterations, 1003);

    const [other] = (await succeeds("%asm @all(N, a, b, next) --with gcc")).payloads;
    assert.equal(
      other.loops.filter(({ place }) => place === "line 13").map(({ trips, version }) => [trips, version]),
      [[1000, "scalar"]],
    );
    assert.ok(
      other.loops.some(({ place, version, trips }) => place === "line 3" && version.startsWith("vector") && trips > 0),
    );
  },
);

testWithout(
  "LANEBOOK_LLVM_MCA",
  ["clang"],
  "without llvm-mca, %asm keeps its other columns",
  SOURCE,
  async ({ succeeds }) => {
    const {
      payloads: [asm],
      text,
    } = await succeeds("%asm @scale(N, a, b)");
    assert.match(text, "There are no cycles from llvm-mca: Estimating the cycles of machine code needs llvm-mca");
    assert.equal(
      asm.estimates.map(({ by }) => by),
      ["Lanebook"],
    );
    assert.match(text, /measured: \d/);
  },
);

test("a jump backwards is a loop only if it closes a cycle, also through a table", () => {
  const [fn] = readAssembly(`f:
    testl %edi, %edi
    jle .L9
  .L2:
    ret
  .L9:
    movl $1, %eax # a comment
    jne .L2
  .L3:
    jmp *%rax
  .L4:
    vaddps (%rsi), %ymm0, %ymm0
    jmp .L3
    .long .L4-.L7`);
  assert.equal(
    fn.loops.map((loop) => [loop.header.labels, loop.blocks.length, vectorBitsOf(loop)]),
    [[[".L3"], 2, 256]],
  );
});

test("a diff overlooks names, but not which value is used", () => {
  const count = (first, second) => {
    const side = (text, symbol) => ({ title: symbol, language: "llvm", text, symbol });
    const { removed, added } = sideBySide(side(first, "f"), side(second, "g"));
    return [removed, added];
  };
  const text = "define i32 @f(i32 %a, i32 %b) {\n  %1 = sub i32 %a, %b\n  ret i32 %1\n}";
  assert.equal(count(text, "define i32 @g(i32 %x, i32 %y) {\n  %7 = sub i32 %x, %y\n  ret i32 %7\n}"), [0, 0]);
  assert.equal(count(text, "define i32 @g(i32 %a, i32 %b) {\n  %1 = sub i32 %b, %a\n  ret i32 %1\n}"), [1, 1]);
  assert.equal(count(text, text.replace("@f", "@g").replace("  ret", "  %2 = add i32 %1, 1\n  ret")), [0, 1]);
});

sessionTest(["clang", "gcc"], "%diff compares IR, assembly, verdicts and plans", async ({ succeeds, fails }) => {
  const changed = ({ lines }) =>
    lines
      .filter(({ tone }) => tone)
      .map(({ text }) => text)
      .join("\n");
  const [ir] = (await succeeds("%diff @scale {--vf 2} {--vf 8}")).payloads;
  assert.match(changed(ir.panes[0]), "<2 x float>");
  assert.match(changed(ir.panes[1]), "<8 x float>");
  const [asm] = (await succeeds("%diff @scale {--with gcc}")).payloads;
  assert.equal(
    asm.panes.map(({ title, language }) => `${title} ${language}`),
    ["lanebook asm", "gcc asm"],
  );
  const [verdicts] = (await succeeds("%diff @dot {-ffast-math} --as verdicts")).payloads;
  assert.equal(
    verdicts.rows.map((row) => [row[0], row[2][0], row[3][0]]),
    [["≠", "✗", "✓"]],
  );
  const [plans] = (await succeeds("%diff @scale @dot {-ffast-math} --as vplan")).payloads;
  const marked = (kind) =>
    plans.frames[0].layout.nodes
      .filter((node) => node.kind === kind)
      .map(({ title, rows }) => `${title} ${rows[0].text}`)
      .join("\n");
  assert.match(marked("differs"), /WIDEN-REDUCTION-PHI/);
  assert.match(marked("differs"), /WIDEN store/);
  assert.not.match(marked("differs"), /= load/);
  assert.match(marked("shared"), /= load/);
  await succeeds(
    "%expect @scale same as @scale {-DUNUSED}\n%expect @scale {--vf 2} differs from @scale {--vf 8} --as asm",
  );
  await fails("%expect @scale same as @dot", "lines differ");
  await fails("%diff @scale", "%diff takes two variants");
  await fails("%diff @scale {--with gcc} --as llvm", "--as asm or --as verdicts");
});

sessionTest(
  ["clang"],
  "%roofline counts what the source does, and measures a roof for each level",
  async ({ succeeds, fails }) => {
    await succeeds("%%c\nvoid bytes(int n, unsigned char *p) { for (int i = 0; i < n; i++) p[i] = p[i] * 3 + 1; }");
    const [roofline] = (
      await succeeds("%roofline @scale(N, a, b) {} {--vf 1} @dot(1e6, f32[1e6], f32[1e6]) @bytes(N, u8[N])")
    ).payloads;
    const counts = roofline.rows.map(({ operations, bytes, peak }) => [operations, bytes, peak]);
    assert.equal(counts.slice(0, 3), [
      [2000, 12000, "f32"],
      [2000, 12000, "f32"],
      [2e6, 8e6, "f32"],
    ]);
    assert.equal(counts[3].slice(1), [2000, "i8"]);
    const levels = [...host.caches().map(({ name }) => name), "memory"];
    assert.equal([...new Set(roofline.roofs.map(({ name }) => name))], ["f32", "i8", ...levels]);
    const [small, , large] = roofedRows(roofline);
    assert.equal([small.level, small.bound], ["L1", "L1 bandwidth"]);
    assert.ok(levels.indexOf(large.level) > 0 && large.limit > 0);
    await succeeds(
      "%expect @scale(N, a, b) operations == 2 * N\n%expect @scale(N, a, b) bytes == 12 * N --backend wasm",
    );
    await fails("%expect @dot(N, a, b) operations < N", "there are 2000");
    await fails("%roofline @dot(N, a, b) {--with clang}", "counted in Lanebook's IR");
  },
);

sessionTest(
  ["clang", "opt"],
  "%check names the pass of opt that changes a value",
  async ({ succeeds, fails }) => {
    const [passes] = (await succeeds("%opt default<O2> @main")).payloads;
    assert.ok(passes.steps.some(({ pass }) => pass === "LoopLoadEliminationPass"));
    await fails("%check @main.opt", "pass LoopLoadEliminationPass of opt changes what @main.opt does");
    assert.match((await succeeds("%run @main")).text, "11111100 22222201 33333302");
    assert.match((await succeeds("%run @main.opt")).text, "11111111 22222222 33333333");

    const { text, payloads } = await succeeds(
      "%opt @f mem2reg,instcombine as @g\n%check @g(u32[8], u32[8] iota, u32[8], 5)\n%passes @g",
    );
    assert.match(text, "@g: no pass of opt changes a result");
    assert.equal(
      payloads.at(-2).steps.map(({ pass }) => pass),
      ["input", "PromotePass", "InstCombinePass"],
    );
    await fails("%opt nonsense @f", "unknown pass name 'nonsense'");
    await fails("%opt @f", "expected a pipeline");
    await fails("%mlir-opt cse @f", "@f is not MLIR");
  },
  `%%c\n${readFileSync("test/programs/byte-patched-word.c", "utf8")}`,
);

const MATMUL = `func.func @product(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %c: memref<8x8xf32>) {
  linalg.matmul ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  return
}
m = f32[8, 8] iota
c = f32[8, 8]`;

sessionTest(
  ["mlir-opt"],
  "%mlir-opt takes linalg as it is written, and its result does the same",
  async ({ succeeds }) => {
    const { payloads } = await succeeds(
      "%mlir-opt convert-linalg-to-affine-loops,func.func(affine-loop-tile{tile-size=4}) @product as @tiled",
    );
    assert.equal(
      payloads[0].steps.map(({ pass }) => pass),
      ["input", "convert-linalg-to-affine-loops", "affine-loop-tile"],
    );
    assert.is(payloads[1].loops.length, 6);
    const { text } = await succeeds(
      "%expect @tiled(m, m, c) == @product(m, m, c)\n%check @tiled(m, m, c) --backend interp",
    );
    assert.match(text, "no pass of mlir-opt changes a result");
  },
  MATMUL,
);

testWithout("LANEBOOK_OPT", [], "without opt, %opt says so", saxpy, ({ fails }) =>
  fails("%opt instcombine", "%opt needs opt"),
);

sessionTest(["clang"], "%why can be kept to a function or a line", async ({ succeeds, fails }) => {
  const linesOf = async (options) =>
    (await succeeds(`%why @all ${options}`)).payloads[0].loops.map(({ at }) => at.line);
  assert.equal(await linesOf("--function chase"), [13]);
  assert.equal(await linesOf("--line 4"), [3]);
  assert.equal(await linesOf("--line 20"), [19]);
  await fails("%why @all --line 17", "there is no loop on line 17; the nearest starts on line 19");
});

const CONSTANTS = `%%c
#ifndef K
#define K 3
#endif
int printf(const char *, ...);
float triple(float x) { return x * 3.0f; }
float thrice(float x) { return x * 3.0f; }
float fivefold(float x) { return x * 5.0f; }
static const int table[] = {1, 9, K, 4};
int look(int i) { return table[i]; }
static int add(int x) { return x + K; }
static int negate(int x) { return -x; }
static int (*const steps[])(int) = {add, negate};
int step(int i) { return steps[i](i); }
void decimal(int x) { printf("%d .La $a", x); }
void hex(int x) { printf("%x .La $a", x); }
void label(int x) { printf("%d .Lb $a", x); }
void dollar(int x) { printf("%d .La $b", x); }`;

sessionTest(
  ["clang", "gcc"],
  "a diff sees the data that code refers to, and not the function's own name",
  async ({ succeeds }) => {
    for (const by of ["", "--with gcc", "--with clang"]) {
      await succeeds(`%expect @triple {${by}} differs from @fivefold {${by}} --as asm
%expect @triple {${by}} same as @thrice {${by}} --as asm
%expect @triple {${by}} same as @triple {${by} -DK=7} --as asm
%expect @look {${by}} differs from @look {${by} -DK=7} --as asm
%expect @step {${by}} differs from @step {${by} -DK=7} --as asm
%expect @decimal {${by}} differs from @label {${by}} --as asm`);
    }
    await succeeds(`%expect @triple same as @thrice --as wat
%expect @triple differs from @fivefold --as wat
%expect @decimal differs from @dollar --as wat
%expect @decimal differs from @hex --as llvm
%expect @decimal differs from @hex --as mlir`);
  },
  CONSTANTS,
);

test("data is found behind another name, and behind an anchor", () => {
  const data = readData(`.set .LANCHOR0,. + 0
  a:
    .word 1
  b:
    .string "x  y"
    .set .LC1,b+2
    .text
  f:
    ret
    .long 9`);
  assert.equal(
    Array.from(data, ([label, { directives }]) => [label, ...directives]),
    [
      [".LANCHOR0", ".word 1", '.string "x  y"'],
      ["a", ".word 1"],
      ["b", '.string "x  y"'],
      [".LC1", ".set .LC1,b+2"],
    ],
  );
});

const EFFECTS = `%%c
#ifndef K
#define K 1
#endif
int printf(const char *, ...);
int table[64];
void fill(int n) { for (int i = 0; i < n; i++) table[i] = K * i; }
int last(int n) { fill(n); return n; }
void say(int n) { printf("%d", K * n); }`;

sessionTest(
  ["clang", "gcc"],
  "%bench says what it compared, and compares printed text",
  async ({ succeeds }) => {
    const textOf = async (variants) => (await succeeds(`%bench ${variants}`)).text;
    const unseen = await textOf("@fill(64) {} {-DK=2}");
    assert.match(unseen, /Nothing was compared: .* Global variables are not compared\./);
    assert.not.match(unseen, "agree");
    assert.match(await textOf("@last(64) {} {-DK=2}"), "in their results, bit for bit. Global variables are not");
    const misprinted = await textOf("@say(64) {} {-DK=2}");
    assert.match(misprinted, /Warning for .*-DK=2: .* it prints other text/);
    assert.not.match(misprinted, "agree");
    assert.match(await textOf("@say(64) {} {--with gcc} {--with clang}"), /in their printed text, bit for bit\.$/m);
  },
  EFFECTS,
);

const JUMPS = `%%c
void one(int n, int *restrict a) {
  int i = 0;
again:
  a[i] *= 5;
  if (++i < n) goto again;
}
void nested(int n, int m, int *restrict a) {
  for (int row = 0; row < m; row++) {
    int i = 0;
  again:
    a[row * n + i] *= 5;
    if (++i < n) goto again;
  }
}
void two(int n, int *restrict a, int *restrict b) {
  int i = 0, k = 0;
first:
  a[i] *= 5;
  if (++i < n) goto first;
second:
  b[k] *= 7;
  if (++k < n) goto second;
}
void after(int n, int *restrict a, int *restrict b) {
  int k = 0;
  for (int i = 0; i < n; i++) a[i] = a[a[i]];
again:
  b[k] *= 7;
  if (++k < n) goto again;
}
void chain(int n, int *a) {
  int i = 0;
again:
  a[i] = a[a[i]];
  if (++i < n) goto again;
}
void partly(int n, int *restrict a, int *restrict b) {
  int i = 0;
again:
  a[i] = 0;
  b[i] *= 5;
  if (++i < n) goto again;
}`;

sessionTest(
  ["clang"],
  "a remark in front of a loop of goto is about that loop, or leaves it in doubt",
  async ({ succeeds, fails }) => {
    await succeeds(`%expect @one vectorized --with clang
%expect @nested loop 1 not vectorized --with clang
%expect @nested loop 2 vectorized --with clang
%expect @after loop 1 not vectorized --with clang
%expect @after loop 2 vectorized --with clang
%expect @partly vectorized --with clang
%expect @chain not vectorized --with clang`);
    for (const loop of ["@one", "@two loop 1", "@two loop 2"])
      await fails(`%expect ${loop} not vectorized --with clang`, "vectorized");
  },
  JUMPS,
);

sessionTest(
  ["clang"],
  "%asm names the loop whose iterations divide the cycles",
  async ({ succeeds }) => {
    for (const call of ["@triangle(100, f32[10000]) --with clang", "@rows(100, f32[10000]) --with clang"]) {
      const { payloads, text } = await succeeds(`%asm ${call}`);
      const [line, iterations] = call.includes("triangle") ? [4, 4950] : [9, 300];
      assert.is(payloads[0].timings.iterations, iterations);
      assert.match(text, `cycles for each iteration of the loop at line ${line}:`);
    }
  },
  `%%c
void triangle(int n, float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      a[i * n + j] += 1;
}
void rows(int n, float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++)
      a[i * n + j] += 1;
}`,
);

sessionTest(
  ["clang", "opt"],
  "%check lets a backend reorder a reduction only if the input allows it",
  async ({ succeeds }) => {
    const { text } = await succeeds("%opt default<O2> @total as @wide\n%check @wide");
    assert.match(text, "allows a float reduction to be reordered");
    await succeeds(`%%llvm
declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
define float @ordered(ptr %a) {
  %lanes = load <4 x float>, ptr %a, align 4
  %first = call float @llvm.vector.reduce.fadd.v4f32(float 0.0, <4 x float> %lanes)
  %sum = fadd reassoc float %first, 1.0
  ret float %sum
}`);
    assert.not.match((await succeeds("%check @ordered")).text, "reordered");
  },
  `%%c -ffast-math
float total(int n, const float *a) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}`,
);

const TOUCHING = `%%c
void smooth(int rounds, int n, float *restrict a, float *restrict b) {
  for (int round = 0; round < rounds; round++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
    for (int i = 1; i < n - 1; i++) a[i] = b[i - 1] * b[i + 1];
  }
}
_Alignas(64) float own[1 << 20];
__attribute__((constructor)) static void prepare(void) { for (int i = 0; i < 1 << 20; i++) own[i] = 1; }
void column(int n, int stride) { for (int i = 0; i < n; i++) own[i * stride] += 1; }
void copy(int n) { __builtin_memcpy(own, own + 4096, n); }
void pick(int n, float *restrict to, const int *restrict at) {
#pragma clang loop vectorize_width(8)
  for (int i = 0; i < n; i++) if (at[i] % 2) to[i] = 2 * own[at[i] * 64];
}`;

sessionTest(
  ["clang"],
  "%roofline takes the lines that a call touches as its data",
  async ({ succeeds }) => {
    for (const backend of ["native", "wasm"]) {
      const calls =
        "@smooth(50, 1024, f32[4e6], f32[4e6]) @column(100, 1024) @copy(640) @pick(64, f32[64], i32[64] iota)";
      const [{ rows }] = (await succeeds(`%roofline ${calls} --backend ${backend}`)).payloads;
      assert.equal(
        rows.map(({ footprint }) => footprint),
        [2 * 4096, 100 * 64, 2 * 640, 2 * 256 + 32 * 64],
      );
      assert.is(rows[0].level, "L1");
    }
  },
  TOUCHING,
);

const manualCells = Array.from(
  readFileSync("docs/comparing.md", "utf8").matchAll(/^```lanebook\n(.*?)^```/gms),
  ([, cell]) => cell,
);

sessionTest(
  ["clang", "gcc", "opt"],
  "the manual's comparisons run",
  async ({ succeeds }) => {
    assert.ok(manualCells.length > 5);
    for (const cell of manualCells.slice(1)) await succeeds(cell);
  },
  manualCells[0],
);

test.run();
