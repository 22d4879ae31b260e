/** Code for other machines: built, printed, emulated and simulated; scalable code that runs here; and measured costs. */
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fitCosts } from "../../kernel/calibration/fit.js";
import { hostTarget, targets } from "../../src/targets/index.js";
import { findTool, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import { openSession, saxpy, scratchFolder } from "./support.js";

const cwd = scratchFolder();
copyFileSync("test/kernel/machines.c", join(cwd, "loops.c"));
writeFileSync(join(cwd, "saxpy.mlir"), saxpy);
const EMULATORS = ["clang", "ld.lld", "qemu-aarch64", "qemu-riscv64"];
const SAXPY = "void f(int n, float *y, const float *x) { for (int i = 0; i < n; i++) y[i] += 2 * x[i]; }";

function lanebook(line, input, env = {}) {
  const options = { cwd, input, encoding: "utf8", env: { ...process.env, ...env } };
  return spawnSync(process.execPath, [cli, ...line.split(" ")], options);
}

function output(line, input, env) {
  const { status, stdout, stderr } = lanebook(line, input, env);
  assert.is(status, 0, stderr);
  return stdout;
}

const clang = (line, input) => execFileSync(findTool("clang"), line.split(" "), { cwd, input, encoding: "utf8" });

let printed = "";
/** What clang's own build of the loops prints on this machine. */
function expected() {
  printed ||= clang("loops.c -o loops") + execFileSync(join(cwd, "loops"), { encoding: "utf8" });
  return `${printed}0\n`;
}

function sessionTest(tools, name, body) {
  testWith(tools, name, async () => {
    const opened = openSession(cwd);
    try {
      await opened.succeeds(`%%c\n${SAXPY}\na = f32[37] iota\nb = f32[37] fill(1)`);
      await body(opened);
    } finally {
      await opened.session.close();
    }
  });
}

testWith(["clang"], "each target gets its own instructions, from C and from MLIR, also through printed LLVM IR", () => {
  for (const [target, own, foreign] of [
    ["sse", /mulps|addps/, /%[yz]mm/],
    ["avx2", /%ymm/, /%zmm/],
    ["avx512", /%zmm/, /ld1w/],
    ["neon", /fadd\s+v\d+\.4s/, /ld1w/],
    ["sve", /whilelo.*ld1w/s, /%xmm/],
    ["rvv", /vsetvli\s+zero, \w+, e32.*vle32\.v\s+v\d+, \(\w+\)\n/s, /%xmm/],
  ]) {
    const fromIr = clang(
      `-O1 --target=${targets[target].triple} -S -x ir - -o -`,
      output(`opt saxpy.mlir --emit llvm --target ${target}`),
    );
    for (const text of [output(`opt - --from c --emit asm --target ${target}`, SAXPY), fromIr]) {
      assert.match(text, own);
      assert.not.match(text, foreign);
    }
  }
});

testWith(["clang"], "the triple and the features of LLVM IR are the default", () => {
  const ir = clang("--target=aarch64-linux-gnu -march=armv8-a+sve -O1 -S -emit-llvm -x c - -o -", SAXPY);
  assert.match(output("opt - --emit asm", ir), "ld1w");
  assert.not.match(output("opt saxpy.mlir --emit asm"), process.arch === "x64" ? /v\d+\.4s/ : /%xmm/);
  assert.match(output("opt - --emit asm --target rvv", ir), "vle32.v");
});

testWith(
  ["clang"],
  "NEON has structured loads, pairwise sums, saturation, and dot products where the processor does",
  () => {
    const loop = (body) =>
      `int f(int n, unsigned char *restrict a, unsigned char *b) { int s = 0; for (int i = 0; i < n; i++) ${body} return s; }`;
    const asm = (body, cpu = "cortex-a72") => output(`opt - --from c --emit asm --cpu ${cpu}`, loop(body));
    assert.match(asm("a[i] = b[3 * i] ^ b[3 * i + 1] ^ b[3 * i + 2];"), "ld3");
    assert.match(asm("s += a[i];"), "uadalp");
    assert.match(asm("a[i] = a[i] + b[i] > 255 ? 255 : a[i] + b[i];"), "uqadd");
    assert.match(asm("s += a[i] * b[i];", "neoverse-n1"), "udot");
    assert.not.match(asm("s += a[i] * b[i];"), "udot");
  },
);

testWith(EMULATORS, "dot products of bytes give the sums of scalar code, under qemu and as wasm", () => {
  const source = ["signed", "unsigned"].map(
    (sign) =>
      `int ${sign}_dot(int n, ${sign} char *a, ${sign} char *b) { int s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }`,
  );
  assert.match(output("check - --from c --cpu neoverse-n1", source.join("\n")), "neon, under qemu");
});

testWith(["clang"], "a function that may run without SVE gets none, whatever the one in front of it has", () => {
  const source = `__attribute__((target("+sve"))) ${SAXPY.replace(" f(", " fast(")}\n${SAXPY}`;
  const ir = clang("--target=aarch64-linux-gnu -O1 -S -emit-llvm -x c - -o -", source);
  const [, plain] = output("opt - --emit asm", ir).split(/^f:/m);
  assert.match(plain, /v\d+\.4s/);
  assert.not.match(plain, /\bz\d+/);
});

testWith(EMULATORS, "IR that holds one machine's calling convention is not compiled for another", () => {
  const source = `#include <stdarg.h>
    __attribute__((noinline)) int first(int n, ...) { va_list all; va_start(all, n); return va_arg(all, int); }
    int main(void) { return first(1, 6); }`;
  const ir = clang("--target=x86_64-linux-gnu -O1 -S -emit-llvm -x c - -o -", source);
  assert.match(lanebook("build - --target neon -o x.o", ir).stderr, "reads variadic arguments as x86_64 passes them");
  const { stdout, stderr } = lanebook("run - --target neon --backend native", ir);
  assert.equal([stdout, stderr.includes("as code for this machine")], ["6\n", true]);
  assert.is(output("run - --from c --target neon", source), "6\n");
});

testWith(EMULATORS, "a recurrence of booleans and a division of integers are right in wide scalable vectors", () => {
  const source = `void f(int n, unsigned char *restrict a, unsigned char *b) { _Bool was = 0; for (int i = 0; i < n; i++) { a[i] = was ? b[i] : 1; was = b[i] > 99; } }
    void g(int n, int *restrict a, int *b) { for (int i = 0; i < n; i++) a[i] /= (b[i] & 7) + 1; }`;
  for (const flags of ["sve --vf 32 --vscale 1", "rvv --vf 2 --vscale 2"])
    assert.match(
      output(`check - --from c --uf 1 --backend native --target ${flags}`, source),
      /@g: no pass.*native backend: ran \d+ inputs\n/s,
    );
});

testWith(["clang"], "an unknown target or processor lists the known ones", () => {
  assert.match(lanebook("build saxpy.mlir -o x.o --target mips").stderr, /avx512, neon, sve, rvv/);
  assert.match(
    lanebook("build saxpy.mlir -o x.o --target neon --cpu znver4").stderr,
    /no processor 'znver4'.*cortex-a72/s,
  );
  assert.match(
    lanebook("build saxpy.mlir -o x.o --target sve --cpu cortex-a72").stderr,
    "lacks sve; its best target is neon",
  );
});

testWith(EMULATORS, "a program prints under qemu what it prints here, at several lengths", () => {
  for (const flags of ["neon", "sve --vscale 1", "sve --vscale 8", "rvv --vscale 2", "rvv --vscale 16"])
    assert.is(output(`run loops.c --target ${flags}`), expected(), flags);
  const verdicts = JSON.parse(output("remarks loops.c --json --target sve")).filter((loop) => loop.function !== "main");
  assert.equal(
    verdicts.filter((loop) => !loop.scalable),
    [],
  );
});

testWith(EMULATORS, "C is translated for the target, and a fault under qemu is reported", () => {
  assert.is(output("run - --from c --target neon", "int main(void) { return (char)-1; }"), "255\n");
  assert.match(
    lanebook("run - --from c --target rvv", "int main(void) { return *(volatile int *)8; }").stderr,
    "segmentation fault",
  );
});

testWith(["clang"], "without qemu the plan runs here, and a note names the package", () => {
  const bin = join(cwd, "bin");
  mkdirSync(bin);
  symlinkSync(findTool("clang"), join(bin, "clang"));
  const { stdout, stderr } = lanebook("run loops.c --target sve", "", { PATH: bin });
  assert.is(stdout, expected());
  assert.match(stderr, /the plan is for sve, but it ran as wasm.*; .*apt install qemu-user/);
});

testWith(["clang"], "a missing header of another machine names the packages", () => {
  const { stderr } = lanebook("build - --from c --target rvv -o x.o -- -nostdlibinc", "#include <stdio.h>");
  assert.match(stderr, "apt install libc6-dev-riscv64-cross");
});

testWith(EMULATORS, "clang's own scalable code runs on the interpreter and as wasm", () => {
  for (const machine of ["aarch64-linux-gnu -march=armv8-a+sve", "riscv64-linux-gnu -march=rv64gcv"]) {
    const ir = clang(`--target=${machine} -O2 -S -emit-llvm loops.c -o -`);
    assert.match(ir, "<vscale x");
    for (const flags of ["interp --vscale 2", "wasm --vscale 8"])
      assert.is(output(`run - --backend ${flags}`, ir), expected());
  }
});

test("scalable MLIR runs at the length that is asked for", () => {
  const text = `func.func @main() -> i32 {
    %three = arith.constant 3 : index
    %mask = vector.create_mask %three : vector<[2]xi1>
    %ones = arith.constant dense<1> : vector<[2]xi32>
    %hundreds = arith.constant dense<100> : vector<[2]xi32>
    %lanes = arith.select %mask, %hundreds, %ones : vector<[2]xi1>, vector<[2]xi32>
    %sum = vector.reduction <add>, %lanes : vector<[2]xi32> into i32
    return %sum : i32
  }`;
  assert.equal(
    [1, 4].map((vscale) => output(`run - --vscale ${vscale}`, text)),
    ["200\n", "305\n"],
  );
});

testWith(["clang"], "a distance must allow the longest vectors, and a hint asks for scalable ones", () => {
  const verdictOf = (body, target = "sve") =>
    JSON.parse(output(`remarks - --from c --json --target ${target}`, `void f(int n, int *a) {\n${body}\n}`))[0];
  const lagging = (distance) =>
    `#pragma clang loop vectorize_width(4, scalable)\nfor (int i = 0; i < n; i++) a[i + ${distance}] = a[i] * 3;`;
  const widthOf = ({ vf, scalable }) => `${scalable ? "vscale x " : ""}${vf}`;
  const verdicts = [
    verdictOf(lagging(64)),
    verdictOf(lagging(63)),
    verdictOf(lagging(31)),
    verdictOf(lagging(64), "rvv"),
  ];
  assert.equal(verdicts.map(widthOf), ["vscale x 4", "vscale x 2", "4", "4"]);
  assert.equal(
    verdicts.map(({ hints }) => hints.find(({ name }) => name.includes("scalable")).fate),
    ["applied", "applied", "refused", "refused"],
  );
});

sessionTest(
  EMULATORS,
  "%run, %expect and %check execute another machine's code, and %bench says that it does not",
  async ({ succeeds }) => {
    const { text } = await succeeds("%run @f(37, a, b) --target sve --vscale 4 --uf 1");
    assert.match(text, "on sve at a vscale of 4, under qemu");
    assert.match(text, "(3 × 16)");
    await succeeds("%expect @f(37, a, b) leaves a[36] == 38 --target rvv");
    assert.match((await succeeds("%check @f(37, a, b) --target sve")).text, /vscale +1, 2, 8/);
    assert.match(
      (await succeeds("%bench @f(37, a, b) --target neon")).text,
      "the plan is for neon, but it ran as wasm",
    );
  },
);

sessionTest(
  EMULATORS,
  "%why reads C as the target does, and %profile refuses a scalable plan",
  async ({ succeeds, fails }) => {
    await succeeds(
      "%%c\nvoid g(int n, int *a, char *b) { for (int i = 0; i < n; i++) a[i + 1] = b[i] < 0 ? a[i] * a[i] : 1; }",
    );
    await succeeds("%expect @g vectorized --target sve");
    await fails("%profile @f(37, a, b) --target sve", "has no length for the vectors of sve");
  },
);

sessionTest(["clang", "llvm-mca"], "%asm gives only estimates for another machine", async ({ succeeds }) => {
  for (const target of ["sve", "rvv"]) {
    const {
      payloads: [asm],
    } = await succeeds(`%asm @f(37, a, b) --target ${target}`);
    const hot = asm.loops.find(({ isHot }) => isHot);
    assert.equal([hot.version, hot.cycles > 0, asm.timings], ["vector, scalable", true, undefined]);
    assert.match(asm.notes.join("\n"), "llvm-mca's estimate for");
  }
});

sessionTest(
  ["clang"],
  "%lanes shows a vector of the chosen length, and %vplan several targets",
  async ({ succeeds, fails }) => {
    const {
      payloads: [lanes],
    } = await succeeds("%lanes @f(37, a, b) --target sve --vscale 2 --iteration 36");
    assert.is(lanes.lanes, 8);
    const [{ rows }] = (await succeeds("%vplan @f --targets avx512,sve,rvv")).payloads;
    assert.match(rows[0].join(), /^plan,VF 16 .*,VF vscale x 4 .*,VF vscale x 2/);
    const hasRecipe = (label) =>
      rows
        .find((row) => row[0].includes(label))
        .slice(1)
        .map((cell) => cell !== "–");
    assert.equal(["EXPLICIT-VECTOR-LENGTH", "active lane mask", "fadd"].map(hasRecipe), [
      [false, false, true],
      [false, true, true],
      [true, true, true],
    ]);
    await fails("%vplan @f --targets sve,mips", "a target is wasm");
  },
);

test("the fit finds the costs that explain the measurements, and leaves the others", () => {
  const { cpu } = targets.avx2;
  const observations = [1, 2, 3, 4, 5, 6].flatMap((count) => [
    { cycles: 3 * count * cpu.costs.load, estimate: ({ costs }) => count * costs.load },
    { cycles: 0.5 * count * cpu.costs.store, estimate: ({ costs }) => count * costs.store },
  ]);
  const { costs } = fitCosts(cpu, observations, () => {});
  const ratios = ["load", "store", "gather"].map((name) => costs[name] / cpu.costs[name]);
  assert.ok(
    ratios[0] > 2.6 && ratios[0] < 3.2 && ratios[1] > 0.45 && ratios[1] < 0.58 && ratios[2] === 1,
    String(ratios),
  );
});

testWith(["clang"], "calibrate stores costs, which native plans then use", () => {
  const env = { LANEBOOK_COSTS: join(cwd, "my settings", "costs.json") };
  assert.match(lanebook("calibrate", "", env).stderr, "[5/5] timing");
  const file = JSON.parse(readFileSync(env.LANEBOOK_COSTS, "utf8"));
  const [table] = Object.values(file);
  assert.match(table.origin, "measured on this machine");
  if (hostTarget().name.startsWith("avx")) {
    const { integer, multiply, divide } = table.machine.instructions;
    assert.ok(integer[0].latency < multiply[0].latency && multiply[0].latency < divide[0].latency);
  }

  const isVectorized = () => JSON.parse(output("remarks saxpy.mlir --json --target native", "", env))[0].vectorized;
  assert.ok(isVectorized());
  table.costs.vectorOp = 1000;
  writeFileSync(env.LANEBOOK_COSTS, JSON.stringify(file));
  assert.not.ok(isVectorized());
  writeFileSync(env.LANEBOOK_COSTS, "{");
  assert.match(lanebook("remarks saxpy.mlir --target native", "", env).stderr, /costs\.json.*no table of costs/);
});

test.run();
