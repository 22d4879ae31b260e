/** Profiles of calls and of whole programs, and the survey of a project. `bench/profile.ts` judges the shares. */
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sum } from "d3";
import { chromium } from "playwright-core";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { rankLoops } from "../../renderers/draw/profile.js";
import { findTool, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import "./served.js";
import { openSession, saxpy, scratchFolder } from "./support.js";

/** By line: how often the loop started, and the iterations of each version. */
function countsOf(profile) {
  const versionsOf = ({ versions }) => Object.fromEntries(versions.map(({ name, iterations }) => [name, iterations]));
  return Object.fromEntries(profile.loops.map((loop) => [loop.at.line, [loop.runs, versionsOf(loop)]]));
}

const LOOPS = `%%c
void add(int n, int *to, const int *from) {
  for (int i = 0; i < n; i++) to[i] += from[i];
}
static int count(int n) {
  int calls = 1;
  for (int i = 0; i < n; i++) calls += count(i);
  return calls;
}
int all(int n, int *a, int *b, int lag) {
  for (int round = 0; round < n / 5; round++) {
    add(n, a, b);
    add(n - 1, a + lag, a);
  }
  return count(n / 3);
}
void product(int n, float *restrict a, float *restrict b, float *restrict c) {
  for (int r = 0; r < n; r++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < n; k++) s += a[r * n + k] * b[k * n + j];
      c[r * n + j] = s;
    }
}
unsigned seldom(int n, unsigned x, unsigned *a) {
  for (int i = 0; i < n; i++) {
    if (i == 0)
      for (int k = 0; a[k]; k++) x += a[k];
    x = x * x + 1;
  }
  return x;
}`;

testWith(["clang"], "a profile counts runs and iterations, by the version that did them", async () => {
  const { succeeds, fails, session } = openSession();
  try {
    await succeeds(LOOPS);
    const {
      payloads: [all],
      text,
    } = await succeeds("%profile @all(19, i32[19], i32[19], 1) --vf 4 --uf 1");
    assert.equal(countsOf(all), {
      3: [6, { vector: 3 * 16, remainder: 3 * 3, fallback: 3 * 18 }],
      7: [64, { scalar: 63 }],
      11: [1, { scalar: 3 }],
    });
    assert.match(text, /The overhead of profiling was -?\d/);
    assert.ok(all.timings.samples > 0 && all.timings.loops.flat().reduce((a, b) => a + b) <= all.timings.samples);

    const [product] = (await succeeds("%profile @product(23, f32[529], f32[529], f32[529])")).payloads;
    const trips = rankLoops(product).map(({ at, runs, iterations }) => [at.line, runs, iterations]);
    assert.equal(trips.sort(), [
      [18, 1, 23],
      [19, 23, 23 ** 2],
      [21, 23 ** 2, 23 ** 3],
    ]);

    // The inner loop does two of a million iterations, so no load on the machine can put it first.
    const [seldom] = (await succeeds("%profile @seldom(1e6, 3, u32[] [1, 2, 0])")).payloads;
    assert.is(rankLoops(seldom)[0].at.line, 26);

    await succeeds("%expect @add(19, i32[19], i32[19]) line 3 trips == 19");
    await fails("%expect @add(19, i32[19], i32[19]) line 4 trips == 19", "no loop on that line ran, only on 3");
    await fails("%profile @add(19, 0, 0)", "segmentation fault");
    await succeeds("%run @add(3, i32[3], i32[3]) --backend native");
  } finally {
    await session.close();
  }
});

test("without clang, loops are ranked by their iterations, and a note says what to install", async () => {
  process.env.LANEBOOK_CLANG = "no-such-program";
  const { succeeds, session } = openSession();
  try {
    const { payloads, text } = await succeeds(`${saxpy}\n%profile @saxpy(2, f32[9], f32[9]) --vf 4 --uf 1`);
    assert.equal(countsOf(payloads[1]), { 5: [undefined, { vector: 8, remainder: 1 }] });
    assert.match(
      text,
      "There are no times, so the loops are ranked by their iterations: Sampling native code needs clang",
    );
  } finally {
    delete process.env.LANEBOOK_CLANG;
    await session.close();
  }
});

const files = {
  "include/shared.h": `static inline void clear(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = i ^ 5;
}
`,
  "scan.c": `#include "shared.h"
void scan(int *restrict out, int n) {
  clear(out, n);
  int running = 0;
  for (int i = 0; i < n; i++) out[i] = running += out[i];
}
`,
  "main.cpp": `#include <cstdio>
#include <unistd.h>
#include "shared.h"
extern "C" void scan(int *, int);
namespace dsp {
template <class T> __attribute__((noinline)) T total(const T *a, int n) {
  T sum = 0;
  for (int i = 0; i < n; i++) sum += a[i]; // </td><script>
  return sum;
}
}
static int whole[1001];
static float parts[1001];
int main(int count, char **) {
  if (fork() == 0) return 0;
  float sum = 0;
  for (int round = 0; round < 3000 * count; round++) {
    scan(whole, 1000 + count);
    parts[round % 1001] = whole[1000];
    sum += dsp::total(parts, 1000 + count);
  }
  clear(whole, count);
  std::printf("%d %g", whole[1000], sum);
}
`,
  "broken.c": "int f( {\n",
};

const cwd = join(scratchFolder(), "a project");
mkdirSync(join(cwd, "include"), { recursive: true });
for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
const commands = ["scan.c", "main.cpp", "broken.c"].map((file) => ({
  directory: ".",
  file,
  command: `cc -O2 -Iinclude -c ${file}`,
}));
writeFileSync(join(cwd, "compile_commands.json"), JSON.stringify(commands));

function run(command, variables = {}) {
  const env = { ...process.env, XDG_CACHE_HOME: join(cwd, "cache"), ...variables };
  const result = spawnSync(command[0], command.slice(1), { cwd, env, encoding: "utf8" });
  assert.is(result.status, 0, result.stderr);
  return result;
}

const lanebook = (line, variables) => run([process.execPath, cli, ...line.split(" ")], variables);

function buildAndRun(LANEBOOK_CC_PROFILE) {
  const lines = [
    "cc -O2 -Iinclude -fPIC -shared scan.c -o libscan.so",
    "c++ -O2 -Iinclude -c main.cpp",
    "c++ main.o -L. -lscan -Wl,-rpath,. -o main",
  ];
  for (const line of lines) assert.is(lanebook(line, { LANEBOOK_CC_PROFILE }).stderr, "");
  return run(["./main"]).stdout;
}

testWith(["clang", "g++"], "a program and its shared library write one profile, which a notebook shows", async () => {
  assert.is(buildAndRun(""), buildAndRun("1"));
  const { succeeds, fails, session } = openSession(cwd);
  try {
    const [profile] = (await succeeds("%profile lanebook-profile.json")).payloads;
    const loops = Object.fromEntries(rankLoops(profile).map((loop) => [`${loop.file}:${loop.at.line}`, loop]));
    const facts = ({ function: name, runs, iterations, vectorized }) => [name, runs, iterations, vectorized];
    assert.equal(facts(loops["scan.c:5"]), ["scan", 3000, 3000 * 1001, true]);
    assert.equal(facts(loops["main.cpp:17"]), ["main", 1, 3000, false]);
    assert.equal(facts(loops["main.cpp:8"]).slice(0, 3), ["dsp::total", 3000, 3000 * 1001]);
    assert.is(loops["include/shared.h:2"].iterations, 3000 * 1001 + 1);
    await fails("%profile scan.c", "it is no profile of a program");
    await fails("%profile nothing.json", "cannot read nothing.json");
  } finally {
    await session.close();
  }
});

testWith(
  ["clang", "g++", "chromium"],
  "a survey lists each loop once, outlives a bad file, and redoes only what changed",
  async () => {
    const survey = () => lanebook("survey --project . --profile lanebook-profile.json -o loops.html").stderr;
    const first = survey();
    assert.match(first, /\[\d\/3\] broken.c: failed: .*broken.c:1:8: error:/);
    assert.not.match(first, "unchanged");
    assert.is(survey().match(/unchanged/g).length, 2);
    writeFileSync(join(cwd, "scan.c"), `${files["scan.c"]}// A comment.\n`);
    assert.equal(survey().match(/\S+(?=: \d+ loops?, unchanged)/g), ["main.cpp"]);
    writeFileSync(join(cwd, "include/shared.h"), files["include/shared.h"].replace("^ 5", "^ 6"));
    assert.not.match(survey(), "unchanged");
    assert.not.match(readFileSync(join(cwd, "loops.html"), "utf8"), "</td><script>");

    const browser = await chromium.launch({ executablePath: findTool("chromium") });
    try {
      const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
      await page.goto(pathToFileURL(join(cwd, "loops.html")).href);
      const table = page.locator(".live").first();
      const rows = () =>
        table
          .locator("tbody tr")
          .evaluateAll((all) => all.map((row) => Array.from(row.cells, (cell) => cell.textContent)));
      await table.getByRole("columnheader", { name: "loop" }).click();
      const sorted = await rows();
      assert.equal(
        sorted.map((row) => row[2].split("\n")[0]),
        ["include/shared.h:2", "main.cpp:8", "main.cpp:17", "scan.c:5"],
      );
      const [time, , , code, ours, clang] = sorted[3];
      assert.match(time, /%$/);
      assert.equal([code.slice(0, 9), ours[0], clang[0]], ["for (int ", "✓", "✗"]);
      assert.match(sorted[1][3], "// </td><script>");
      assert.match(sorted[1].slice(6).join(" "), /reassociate.* [\d.]+×$/);
      await table.getByRole("searchbox").fill("dsp::");
      assert.is(await table.locator("tr.lb-match").count(), 1);
      assert.match(await page.locator("main").innerText(), /broken\.c\s+\S.*expected parameter/);
    } finally {
      await browser.close();
    }
  },
);

/** Builds one file with a profile, runs it, and gives what was printed and recorded. */
function profileOf(name, text, flags = "-O2") {
  writeFileSync(join(cwd, name), text);
  const driver = name.endsWith(".cpp") ? "c++" : "cc";
  const { stderr } = lanebook(`${driver} ${flags} ${name} -o single`, { LANEBOOK_CC_PROFILE: "1" });
  const { stdout } = run(["./single"], { LANEBOOK_PROFILE: "single.json" });
  return { stderr, stdout, ...JSON.parse(readFileSync(join(cwd, "single.json"), "utf8")) };
}

const LAMBDAS = `#include <algorithm>
#include <cstdio>
#include <thread>
__attribute__((noinline)) void order(int *a, int n) { std::sort(a, a + n, [](int x, int y) { return x > y; }); }
__attribute__((noinline)) void triple(int n, int *a) {
  std::thread worker([=] { for (int i = 0; i < n; i++) a[i] *= 3; });
  worker.join();
}
int main() {
  static int a[100];
  for (int i = 0; i < 100; i++) a[i] = i;
  order(a, 100);
  triple(100, a);
  std::printf("%d %d", a[0], a[98]);
}
`;

testWith(["clang", "g++"], "the loops of lambdas, whose symbols LLVM quotes, are vectorized and profiled", () => {
  for (const flags of ["-O2", "-O2 -g -fno-discard-value-names"]) {
    const { stderr, stdout, sites } = profileOf("lambdas.cpp", LAMBDAS, flags);
    assert.equal([stderr, stdout], ["", "297 3"]);
    assert.ok(sites.some((site) => site.function.includes("$") && site.line === 6 && site.vectorized));
  }
  const { stderr } = lanebook("c++ -O2 -c lambdas.cpp", { LANEBOOK_CC_REMARKS: "1" });
  assert.match(stderr, /a loop of \S*\$\S* is vectorized/);
  assert.not.match(stderr, "warning");
});

/** Each way out of `leave` is followed by a sleep in no loop, and then by one in the loop on line 12. */
const leaving = (leap, guarded) => `#include <setjmp.h>
#include <unistd.h>
static jmp_buf back;
__attribute__((noinline)) void stop(int i) { if (i == 3) ${leap}; }
__attribute__((noinline)) void leave(int n) {
  for (int i = 0; i < n; i++) stop(i);
}
__attribute__((noinline)) void outside(int n) { ${guarded} usleep(100000); }
int main(int count, char **words) {
  outside(9 * count);
  volatile int n = 9;
  for (volatile int round = 0; round < count; round = round + 1) { ${guarded} usleep(100000); }
}
`;

testWith(["clang", "g++"], "the time after an exception or a longjmp is not that of the loop that it left", () => {
  const programs = {
    "throws.cpp": leaving("throw i", "try { leave(n); } catch (float) {} catch (int) {}"),
    "jumps.c": leaving("longjmp(back, 1)", "if (!setjmp(back)) leave(n);"),
  };
  for (const [name, text] of Object.entries(programs)) {
    const { stderr, samples, sites } = profileOf(name, text);
    const samplesOn = (line) => sum(sites, (site) => (site.line === line ? site.samples : 0));
    assert.is(stderr, "");
    assert.ok(samplesOn(6) < samplesOn(12), `${name}: the catching loop has its sleep`);
    assert.ok(samplesOn(6) < samples - samplesOn(6) - samplesOn(12), `${name}: the first sleep is in no loop`);
  }
});

const DISPATCH = `int run(const char *code) {
  static void *steps[] = {&&done, &&more};
  int count = 0;
more:
  count++;
  goto *steps[(int)*code++];
done:
  return count;
}
int plain(const char *code) { int count = 0; while (code[count] > 1) count++; return count; }
`;

testWith(["clang"], "a profile build warns of the loops that get no probes", () => {
  writeFileSync(join(cwd, "dispatch.c"), DISPATCH);
  const warningsOf = (flags, LANEBOOK_CC_PROFILE) =>
    lanebook(`cc ${flags} -c dispatch.c`, { LANEBOOK_CC_PROFILE }).stderr;
  assert.is(
    warningsOf("-O2", "1"),
    "lanebook: warning: dispatch.c: the profile will lack the loops of @run, which has a computed goto or an asm goto\n",
  );
  for (const flag of ["-flto=full", "-flto=thin"])
    assert.match(warningsOf(`-O2 ${flag}`, "1"), `will lack its loops, since clang compiles it alone under ${flag}`);
  assert.equal([warningsOf("-O2", ""), warningsOf("-O2 -flto", "")], ["", ""]);
});

testWith(["clang"], "a version script that hides the profile is warned of, and the advice gives one profile", () => {
  const build = (line) => lanebook(`cc -O2 -Iinclude ${line}`, { LANEBOOK_CC_PROFILE: "1" }).stderr;
  const link = (script) => {
    writeFileSync(join(cwd, "exports.map"), script);
    return build("-fPIC -shared scan.c -Wl,--version-script=exports.map -o libhidden.so");
  };
  assert.match(link("{ global: scan; local: *; };"), "exports.map: list lanebook_profile* as global");
  assert.is(link("{ global: scan; lanebook_profile*; local: *; };"), "");
  const caller =
    "void scan(int *, int);\nint a[99];\nint main(int n, char **w) { for (int i = 0; i < 7 * n; i++) scan(a, 99); }\n";
  const { sites } = profileOf("caller.c", caller, "-O2 -L. -Wl,--no-as-needed,-rpath,. -lhidden");
  assert.equal([...new Set(sites.map((site) => site.function))].sort(), ["main", "scan"]);
});

testWith(["clang"], "a survey names the file whose verdict it shows for a header's loop", () => {
  const folder = join(cwd, "steps");
  mkdirSync(folder);
  writeFileSync(
    join(folder, "sum.h"),
    "float sum(float *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }\n",
  );
  const entries = Object.entries({ "exact.c": "", "fast.c": "-ffast-math" }).map(([file, flag]) => {
    writeFileSync(join(folder, file), '#include "sum.h"\n');
    return { directory: ".", file, command: `cc -O2 ${flag} -c ${file}` };
  });
  writeFileSync(join(folder, "compile_commands.json"), JSON.stringify(entries));
  lanebook("survey --project steps -o steps.html");
  assert.match(
    readFileSync(join(cwd, "steps.html"), "utf8"),
    /✓ vectorized, VF \d+ × UF \d+ \(for fast\.c; in 1 of 2 copies\)/,
  );
});

testWith(["clang"], "remarks can be kept to a function or a line", () => {
  const places = (options) =>
    JSON.parse(lanebook(`remarks scan.c --project . --json ${options}`).stdout).map(
      ({ name, line }) => `${name}:${line}`,
    );
  assert.equal(places("--function clear"), ["clear:2"]);
  assert.equal(places("--line shared.h:2"), ["clear:2"]);
  assert.equal(places("--line 5"), ["scan:5"]);
});

test.run();
