import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { commands } from "../../kernel/language/command-table.js";
import { testWith } from "../support/tools.js";
import { constant, openSession, saxpy, scratchFolder } from "./support.js";

const folder = scratchFolder();
const { session, succeeds, fails } = openSession(folder);
test.after(() => session.close());

const prefixSum = `func.func @prefix(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  scf.for %i = %c1 to %n step %c1 {
    %j = arith.subi %i, %c1 : index
    %x = memref.load %a[%j] : memref<?xi32>
    %y = memref.load %a[%i] : memref<?xi32>
    %m = arith.muli %x, %c3 : i32
    %s = arith.xori %m, %y : i32
    memref.store %s, %a[%i] : memref<?xi32>
  }
  return
}`;

const divide = `func.func @divide(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  return %q : i32
}`;

test("a defining cell gives one verdict for each loop, on the cell's own lines", async () => {
  const { payloads, cell } = await succeeds(`N = 100\n${saxpy}\n${prefixSum}\nx = f32[N] iota\ny = f32[N] fill(1)`);
  const verdicts = payloads[0].loops.map((loop) => [loop.function, loop.at.source, loop.at.line, loop.vectorized]);
  assert.equal(verdicts, [
    ["saxpy", cell, 6, true],
    ["prefix", cell, 20, false],
  ]);
});

testWith(["clang"], "%why tells of inlined copies that fare differently, from either side", async () => {
  await succeeds(`%%c
void shift(int *a, int n, int k) { for (int i = 0; i < n; i++) a[i] = (a[i - k] * 3) ^ a[i]; }
void relay(int *a, int k) { shift(a, 1024, k); }
void next(int *a) { relay(a, 1); }`);
  const notesOf = async (name) => (await succeeds(`%why @${name}`)).payloads[0].loops[0].notes.join("\n");
  assert.match(await notesOf("shift"), /its callers inline: vectorized in @\w+ but not in @next/);
  assert.match(await notesOf("next"), /the copy in @next is not vectorized: \w/);
  assert.not.match(await notesOf("relay"), /copy|copies/);
});

for (const backend of ["wasm", "interp", "native"]) {
  testWith(backend === "native" ? ["clang"] : [], `%run shows changes and iterations on ${backend}`, async () => {
    const { payloads } = await succeeds(`%run @saxpy(0.1, x[:19], y[1:20]) --vf 4 --uf 2 --backend ${backend}`);
    const [changed, ...counts] = payloads[0].rows;
    assert.equal(changed.slice(0, 2), ["y", "f32[100], 18 changed"]);
    assert.match(changed[2], "[1, 1, 1.1, 1.2, 1.3,");
    assert.equal(counts[0].slice(1), ["vector loop", "16 iterations (2 × 8)"]);
    assert.is(
      counts.reduce((total, row) => total + Number.parseInt(row[2], 10), 0),
      19,
    );
  });
}

test("%run counts iterations without passes, also of loops that are branches", async () => {
  const countsOf = async (cell) =>
    (await succeeds(cell)).payloads
      .at(-1)
      .rows.slice(-2)
      .map((row) => row[2]);
  assert.is((await countsOf("%run @saxpy(2, x[:19], y[:19]) --passes none"))[1], "19 iterations");
  await succeeds(`define void @nested(i32 %n) {
entry:
  br label %tested_first
tested_first:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %tested_last, label %exit
tested_last:
  %j = phi i32 [ 0, %tested_first ], [ %after, %tested_last ]
  %after = add i32 %j, 1
  %again = icmp slt i32 %after, 3
  br i1 %again, label %tested_last, label %latch
latch:
  %next = add i32 %i, 1
  br label %tested_first
exit:
  ret void
}`);
  for (const backend of ["wasm", "interp"]) {
    const counts = await countsOf(`%run @nested(5) --passes none --backend ${backend}`);
    assert.equal(counts, ["5 iterations", "15 iterations"]);
  }
});

test("every command starts from fresh arrays, which follow their sizes", async () => {
  const [first, second] = [await succeeds("%run @saxpy(2, x, y)"), await succeeds("%run @saxpy(2, x, y)")];
  assert.is(second.text, first.text);
  assert.match((await succeeds("N = 3\n%run @saxpy(2, x, y)\nN = 100")).text, "[1, 3, 5]");
});

test("overlapping arguments take the fallback loop", async () => {
  await succeeds(`%expect @saxpy(1, y, y[1:]) fallback iterations == N - 1
%expect @saxpy(1, y, y[1:]) leaves y[:4] == [1, 2, 3, 4]
%expect @saxpy(1, x, y) fallback iterations == 0`);
});

test("a later cell calls an earlier one, and a new definition reaches old callers", async () => {
  await succeeds(constant("base", 1));
  await succeeds(
    "func.func @user() -> i32 {\n %v = call @base() : () -> i32\n return %v : i32\n}\n%expect @user() == 1",
  );
  await succeeds(
    "define i32 @twice() {\n %v = call i32 @user()\n %w = shl i32 %v, 1\n ret i32 %w\n}\n%expect @twice() == 2",
  );
  await succeeds("define i32 @base() {\n ret i32 21\n}\n%expect @twice() == 42");
  await succeeds("define i64 @base() {\n ret i64 21\n}");
  await fails("%run @user()", /In\[\d+\]:2:\d+: error: .*@base/);
});

test("globals stay defined, and start afresh for each command", async () => {
  await succeeds("@count = global i32 5");
  await succeeds(
    "define i32 @next() {\n %v = load i32, ptr @count\n %w = add i32 %v, 1\n store i32 %w, ptr @count\n ret i32 %w\n}",
  );
  await succeeds("%expect @next() == 6\n%expect @next() == 6");
});

testWith(["clang"], "each C cell keeps its own strings and static functions", async () => {
  const cell = (name, value, more) => `%%c
int puts(const char *); int one(void);
static int __attribute__((noinline)) helper(void) { return ${value}; }
int ${name}(void) { puts("${name}"); return helper()${more}; }`;
  await succeeds(cell("one", 1, ""));
  const { text } = await succeeds(`${cell("two", 20, " + one()")}\n%expect @two() == 21`);
  assert.match(text, "two\none\n");
});

test("a fault is located, and leaves the session as it was", async () => {
  await succeeds(`${constant("kept", 7)}\n${divide}`);
  await fails("func.func @kept() -> i32 {\n  %c = arith.constant 8 i32\n}", /^In\[\d+\]:2:\d+: error: /);
  await fails("K = 1\nfunc.func @kept(%a: f32) -> i32 {\n  return %a : f32\n}", /^In\[\d+\]:3:3: error: /);
  await fails(`${constant("kept", 9)}\n%run @divide(1, 0)`, /In\[\d+\]:\d+:\d+: error: .*zero/);
  await fails("%run @divide(1, 0) --backend interp", /In\[\d+\]:6:\d+: error: .*zero/);
  await fails("func.func @kept() {\n  return\n%run @kept()", ":1:1: note: what begins here is never closed");
  await succeeds("%expect @kept() == 7");
});

test("the interpreter checks bounds", async () => {
  await fails("%run @saxpy(1, x[:8], y) --backend interp", /:7:\d+: error: .*bounds/);
});

test("a command's mistakes are named at their column", async () => {
  await fails("%run @nope()", ":1:6: error: there is no function @nope");
  await fails("%run @saxpy(1, x)", ":1:6: error: @saxpy takes 3 arguments, not 2");
  await fails("%run @saxpy(1, x, i32[4])", "argument 3 of @saxpy must be an array f32[?]");
  await fails("%run @saxpy(1, x, z)", ":1:19: error: z is not bound");
  await fails("%ir @saxpy --vf 3", ":1:17: error: vf must be a power of two");
  await fails("%ir @saxpy --after nothing", "the pipeline has no 'nothing'");
  await fails("%pipeline cse, nothing", "there is no pass 'nothing'");
  await fails("%backend gpu", ":1:10: error: the backend is interp, wasm");
  await fails("%load missing.mlir", "cannot read missing.mlir");
  await fails("%c = arith.constant 1 : i32", "must be inside a function");
});

/** A true claim, the same claim made false, and what is then said to be so. */
const claims = [
  ["@saxpy vectorized", "@prefix vectorized", "line 20: not vectorized"],
  ["@prefix not vectorized", "@saxpy not vectorized", "line 6: vectorized"],
  ["@saxpy vf == 8 --vf 8", "@saxpy vf == 8 --vf 4", "VF 4"],
  ["@saxpy line 6 checks == 1", "@saxpy loop 1 checks == 0", "1 runtime check"],
  ["@prefix blocked by dependence", "@saxpy blocked by dependence", "no blocker"],
  ['@saxpy contains "f32x4.mul" --as wat', '@saxpy contains "vector<" --after none', "no line has"],
  ['@saxpy contains "broadcast ir<%k>" --as vplan', '@saxpy lacks "WIDEN" --as vplan', "there is the line"],
  ['@prefix lacks "vector<"', '@saxpy lacks "vector<"', "there is the line"],
  ["@divide(7, 2) == 3", "@divide(7, 2) >= 4", "it is 3"],
  ["@divide(-1, 1) == 0xffffffff", "@divide(-1, 1) != -1", "it is -1"],
  ["@divide(7, 2) == @divide(9, 3)", "@divide(7, 2) == @divide(8, 2)", "result 1 is 3 against 4"],
  ["@saxpy(0.1, x, y) leaves y[1] == 1.1", "@saxpy(0.1, x, y) leaves y == 1", "element 1 is 1.1"],
  ["@saxpy(0.1, x, y) leaves y[1] == 1 within 0.2", "@saxpy(0.1, x, y) leaves y[1] == 1 within 0.01", "it is 1.1"],
  ["@saxpy(1, x, y) speedup > 0", "@saxpy(1, x, y) speedup over @divide(1, 1) > 1e6", "but it is 0."],
];

for (const [truth, lie, found] of claims) {
  test(`%expect ${truth}`, async () => {
    await succeeds(`%expect ${truth}`);
    assert.is((await fails(`%expect ${lie}`, found)).failure.name, "FailedExpectation");
  });
}

test("%expect states a hint's fate", async () => {
  const hinted = saxpy
    .replace("@saxpy", "@hinted")
    .replace("  }\n", "  } {loop_annotation = #llvm.loop_annotation<vectorize = <width = 2 : i32>>}\n");
  await succeeds(`${hinted}\n%expect @hinted hint vectorize.width applied`);
  await fails("%expect @hinted hint vectorize.width refused", "vectorize.width applied");
});

test("%expect error takes the failure of the step before it", async () => {
  await succeeds('%run @divide(1, 0) --backend interp\n%expect error "zero"');
  await succeeds('func.func @broken() -> i32 {\n return\n}\n%expect error "return"');
  await fails('%run @divide(1, 0) --backend interp\n%expect error "overflow"', "but the error is");
  await fails('%run @divide(1, 1)\n%expect error "zero"', "nothing just before it");
});

test("LANEBOOK_SPEED=report lets a missed speedup pass, and nothing else", async () => {
  process.env.LANEBOOK_SPEED = "report";
  const lenient = openSession();
  try {
    const { text } = await lenient.succeeds(`${divide}\n%expect @divide(1, 1) speedup > 1e6`);
    assert.match(text, "warning: expected @divide(1, 1) speedup > 1e6");
    await lenient.fails("%expect @divide(1, 1) == 2", "it is 1");
  } finally {
    delete process.env.LANEBOOK_SPEED;
    await lenient.session.close();
  }
});

test("%bench differs between runs only in its timings", async () => {
  const cell = "r = f32[N] random(seed=5)\n%bench @saxpy(2, r, y) --backend wasm";
  const [first, second] = [(await succeeds(cell)).payloads[0], (await succeeds(cell)).payloads[0]];
  assert.equal({ ...first, timings: [] }, { ...second, timings: [] });
  assert.equal([first.elements, first.bytes, first.record.seeds], [100, 800, { r: 5 }]);
  assert.equal(
    first.rows.map(({ variant }) => variant),
    ["scalar", "lanebook"],
  );
  const { low, value, high } = first.timings[1].ratio;
  assert.ok(low > 0 && low <= value && value <= high);
});

testWith(["clang"], "%bench has a row for clang, with LLVM's verdict", async () => {
  const { rows } = (await succeeds("%bench @saxpy(2, x, y) --backend native")).payloads[0];
  assert.equal(
    rows.map(({ variant }) => variant),
    ["scalar", "lanebook", "clang"],
  );
  assert.match(rows[2].verdict, "vectorized loop");
});

test("a false promise stops %bench before it times, and the interpreter finds it", async () => {
  await succeeds(saxpy.replace("@saxpy", "@promised").replace("  }\n", "  } {lanebook.simd, lanebook.ivdep}\n"));
  await fails(
    "%bench @promised(1, y, y[1:]) --backend wasm",
    /lanebook and scalar disagree on wasm: element 2 of argument 2/,
  );
  await fails("%run @promised(1, y, y[1:]) --backend interp", /promise/);
});

test("%sweep measures each point beside its prediction", async () => {
  const widths = (await succeeds("%sweep @saxpy(2, x, y) --vf 2,4 --uf 1")).payloads[0];
  assert.equal(
    widths.points.map(({ x, predicted }) => [x, predicted > 0]),
    [
      [1, false],
      [2, true],
      [4, true],
    ],
  );
  const sizes = (await succeeds("%sweep @saxpy(2, x, y) --over N=8,1e3")).payloads[0];
  assert.equal(
    sizes.points.map(({ series, elements }) => `${series} ${elements}`),
    ["scalar 8", "lanebook 8", "scalar 1000", "lanebook 1000"],
  );
});

test("the graphs are pictures", async () => {
  const { outputs } = await succeeds("%cfg @saxpy\n%regions @saxpy\n%vplan @saxpy");
  const pictures = outputs.map(({ data }) => data["image/svg+xml"]);
  for (const [position, text] of ["load", "scf.for", "WIDEN"].entries()) assert.match(pictures[position], text);
});

test("a command without a name takes a Julia function, not its wrapper", async () => {
  const { payloads } = await succeeds(`${readFileSync("test/cases/julia/clamp_checked.ll", "utf8")}\n%cfg`);
  assert.match(payloads.at(-1).title, "@julia_clamp_checked!");
  await succeeds("%why @julia_clamp_checked!_279");
});

test("%cfg counts the blocks of a call", async () => {
  const { outputs } = await succeeds("%cfg @saxpy(1, x[:77], y[:77])");
  assert.match(outputs[0].data["image/svg+xml"], /×\s?77|77\s?×/);
});

test("a pasted plan is drawn, and stays for %vplan", async () => {
  const dump =
    "VPlan 'Initial VPlan for VF={4},UF>=1' {\nbody:\n  WIDEN ir<%pasted> = add ir<%a>, ir<1>\nNo successors\n}";
  const { outputs } = await succeeds(`%%vplan\n${dump}\n%vplan`);
  assert.equal(
    outputs.map(({ data }) => data["image/svg+xml"].includes("%pasted")),
    [true, true],
  );
});

test("%why, %deps, %ir and %passes explain", async () => {
  assert.match((await succeeds("%why @prefix")).text, "(dependence)");
  assert.match((await succeeds("%deps @prefix")).text, "distance 1");
  assert.match((await succeeds("%ir @saxpy --as llvm --vf 4")).text, "fmul <4 x float>");
  assert.match((await succeeds("%passes @saxpy")).text, "vectorize");
});

test("counting iterations breaks no promise", async () => {
  await succeeds(`func.func @cleared(%flags: memref<4xi32>) {
  %zero = arith.constant 0 : i32
  scf.forall (%i) in (4) {
    memref.store %zero, %flags[%i] : memref<4xi32>
  }
  return
}
%expect @cleared(i32[4] iota) scalar iterations == 4 --backend interp --passes identify-loops`);
});

test("settings last, and a parameter can choose them", async () => {
  await succeeds('where = "interp"\n%backend where\n%pipeline none');
  assert.match((await succeeds("%run @divide(4, 2)")).text, "on interp");
  await succeeds('%expect @saxpy lacks "vector<"\n%pipeline default\n%backend default\n%expect @saxpy vectorized');
});

test("%load defines a file as people save it, and names it in messages", async () => {
  writeFileSync(join(folder, "my file.mlir"), `\uFEFF${divide.replace("@divide", "@loaded").replaceAll("\n", "\r\n")}`);
  await succeeds("%load my file.mlir\n%expect @loaded(6, 3) == 2");
  await fails("%run @loaded(1, 0) --backend interp", /^my file\.mlir:2:/);
});

const manual = readFileSync("docs/cells.md", "utf8");

test("the manual's cells run", async () => {
  const cells = Array.from(
    `${manual}${readFileSync("README.md", "utf8")}`.matchAll(/^```lanebook\n(.*?)^```/gms),
    (match) => match[1],
  );
  assert.ok(cells.length > 0);
  for (const cell of cells) await succeeds(cell);
});

test("%help and the manual cover every command", async () => {
  const { text } = await succeeds("%help");
  for (const { name } of commands) assert.ok(text.includes(`%${name} `) && manual.includes(`\`%${name} `), name);
  assert.match((await succeeds("%help %sweep")).text, "--over NAME=A,B,C");
});

test("%lanes shows one vector of a guarded store, with the lanes that are masked off", async () => {
  await succeeds(`func.func @halve(%a: memref<12xi32>, %limit: i32) {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 12 {
    %x = affine.load %a[%i] : memref<12xi32>
    %big = arith.cmpi sgt, %x, %limit : i32
    scf.if %big {
      %half = arith.shrsi %x, %one : i32
      affine.store %half, %a[%i] : memref<12xi32>
    }
  }
  return
}
counts = i32[12] iota`);
  const { payloads } = await succeeds("%lanes @halve(counts, 5) --vf 4 --iteration 6");
  const row = (text) => payloads[0].rows.find((candidate) => candidate.text.includes(text));
  assert.match(payloads[0].title, "iterations 4 to 7");
  assert.equal([row("= load").values, row("= icmp").form], [["4", "5", "6", "7"], "mask"]);
  assert.equal([row("= getelementptr").form, row("= getelementptr").values], ["scalar", ["+16"]]);
  assert.equal(
    [row("store").values, row("store").active],
    [
      ["2", "2", "3", "3"],
      [false, false, true, true],
    ],
  );
  await succeeds('%lanes @halve(counts, 5) --vf 4 --iteration 12\n%expect error "no vector loop"');
});

test("%run counts the source iterations of an unrolled loop", async () => {
  await succeeds(`func.func @clear(%a: memref<19xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 19 {
    affine.store %zero, %a[%i] : memref<19xi32>
  } {loop_annotation = #llvm.loop_annotation<unroll = <count = 4 : i32>>}
  return
}
%expect @clear(i32[19]) scalar iterations == 16 --vf 1
%expect @clear(i32[19]) vector iterations == 16 --vf 2`);
});

test.run();
