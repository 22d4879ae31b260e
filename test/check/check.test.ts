import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkPasses, checkRewrite } from "../../src/check/index.js";
import { detailsOf, faultsOf } from "../../src/check/report.js";
import { overflowFlags } from "../../src/dialects/core-builder.js";
import { formatDiagnostic } from "../../src/ir/diagnostics.js";
import { definePass } from "../../src/passes/pass.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { openSession, saxpy } from "../kernel/support.js";

const options = { target: targets.wasm };
const mlir = (text) => parseMlir({ name: "t", text });
const llvm = (text) => parseLlvm({ name: "t", text });
const faults = (report) => faultsOf(report).map(formatDiagnostic).join("\n");
const compare = (first, second) => checkRewrite([first, "f"], [second, "f"], options);

/** A loop over `%i` up to `%n`, whose body starts on line 5. */
const loop = (body, attributes = "") =>
  mlir(`func.func @f(%n: index, %d: memref<?xi32>, %a: memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      ${body}
    } ${attributes}
    return
  }`);

const doubling = `%v = memref.load %a[%i] : memref<?xi32>
  %w = arith.addi %v, %v : i32
  memref.store %w, %d[%i] : memref<?xi32>`;

test("the first pass that changes a result is named, with the smallest input", async () => {
  const assumeNoWrap = definePass("assume-no-wrap", "", (fn) => {
    for (const op of fn.nested()) {
      if (op.name === "arith.addi") op.attributes.set("overflowFlags", overflowFlags("nsw").overflowFlags);
    }
  });
  const passes = [...defaultPipeline.slice(0, 1), assumeNoWrap, ...defaultPipeline.slice(1)];
  const text = faults(await checkPasses(loop(doubling), "f", passes, options));
  assert.match(text, /t:1:1: error: pass assume-no-wrap changes what @f does: %d\[0\] is poison, not -?\d+/);
  assert.match(text, /%n = 1\n/);
});

test("the default pipeline passes, bit for bit, and inputs that are out of bounds are counted", async () => {
  const report = await checkPasses(loop(doubling), "f", defaultPipeline, options);
  assert.is(faults(report), "");
  assert.ok(report.inputs > 20 && report.runs.some(({ title }) => title === "pass lower-memref"));
  assert.is(report.tolerance, undefined);
  assert.match(new Map(detailsOf(report)).get("undefined behavior"), /discarded; the first: line 5, .*out of bounds/);
});

const copyTwo = (order, attribute = "") =>
  llvm(`define void @f(ptr ${attribute} %d, ptr %a) {
    %a1 = getelementptr i32, ptr %a, i64 1
    %d1 = getelementptr i32, ptr %d, i64 1
    %x = load i32, ptr %a
    ${order.map((step) => ({ load: "%y = load i32, ptr %a1", store: "store i32 %x, ptr %d" })[step]).join("\n")}
    store i32 %y, ptr %d1
    ret void
  }`);

test("bare pointers overlap unless they are noalias", async () => {
  assert.match(faults(await compare(copyTwo(["store", "load"]), copyTwo(["load", "store"]))), "%a = %d + -4 bytes");
  assert.is(faults(await compare(copyTwo(["store", "load"], "noalias"), copyTwo(["load", "store"], "noalias"))), "");
});

test("a read past what the original reads is caught, unless it is dereferenceable", async () => {
  const reading = (attribute, more) =>
    llvm(`define i32 @f(ptr ${attribute} %a) {
      %x = load i32, ptr %a
      ${more}
      ret i32 %x
    }`);
  const wider = "%y = load i64, ptr %a, align 4";
  assert.match(faults(await compare(reading("", ""), reading("", wider))), "reads 8 bytes at offset 0");
  assert.is(faults(await compare(reading("dereferenceable(8)", ""), reading("dereferenceable(8)", wider))), "");
});

test("inputs reach through pointers in memory and into globals", async () => {
  const chasing = (op) =>
    llvm(`@scale = external global float
    define float @f(ptr %box) {
      %p = load ptr, ptr %box
      %x = load float, ptr %p
      %k = load float, ptr @scale
      %r = ${op} float %x, %k
      ret float %r
    }`);
  const text = faults(await compare(chasing("fadd"), chasing("fmul")));
  assert.match(text, "(the pointer at byte 0 of %box) = f32[] [");
  assert.match(text, "@scale = f32[] [");
});

test("NaN and -0 are tried, and floats get a tolerance only where they may be reordered", async () => {
  const of = (body) =>
    mlir(`func.func @f(%x: memref<8xf32>) -> f32 {
    %zero = arith.constant -0.0 : f32
    %r = affine.for %i = 0 to 8 iter_args(%s = %zero) -> f32 {
      ${body}
      affine.yield %t : f32
    }
    return %r : f32
  }`);
  const sum = (index, flags) =>
    of(`%v = affine.load %x[${index}] : memref<8xf32> %t = arith.addf %s, %v ${flags} : f32`);
  assert.match(faults(await compare(sum("%i", ""), sum("7 - %i", ""))), "the result is");
  const reordered = await compare(sum("%i", "fastmath<reassoc>"), sum("7 - %i", ""));
  assert.is(faults(reordered), "");
  assert.match(reordered.tolerance.reason, "line 4 allows floats to be reordered");
  assert.match(faults(await compare(sum("%i", "fastmath<reassoc>"), sum("0", ""))), "the result is");

  const load = "%v = affine.load %x[%i] : memref<8xf32>";
  const selecting = of(`${load} %c = arith.cmpf ogt, %v, %s : f32 %t = arith.select %c, %v, %s : f32`);
  assert.match(
    faults(await compare(selecting, of(`${load} %t = arith.maximumf %v, %s : f32`))),
    /the result is (NaN|0), not/,
  );
});

test("frozen poison may be any value", async () => {
  const giving = (value) =>
    llvm(`define i32 @f() {
    %frozen = freeze i32 poison
    ret i32 ${value}
  }`);
  assert.is(faults(await compare(giving("%frozen"), giving("7"))), "");
  assert.match(faults(await compare(giving("7"), giving("%frozen"))), "the result is 0, not 7");
});

test("a promise fails the check only if no caller could keep it", async () => {
  const overlapping = await checkPasses(loop(doubling, "{lanebook.ivdep}"), "f", [], options);
  assert.is(faults(overlapping), "");
  assert.match(new Map(detailsOf(overlapping)).get("broken promise"), "broken ivdep promise");
  const toOneCell = doubling.replace("%d[%i]", "%d[%c0]");
  assert.match(
    faults(await checkPasses(loop(toOneCell, "{lanebook.ivdep}"), "f", [], options)),
    /t:7:\d+: error: .*broken ivdep promise/,
  );
});

test("a function that is undefined on every input does not pass", async () => {
  const module = mlir(
    "func.func @f(%x: i32) -> i32 { %z = arith.constant 0 : i32 %r = arith.divsi %x, %z : i32 return %r : i32 }",
  );
  assert.match(
    faults(await checkPasses(module, "f", defaultPipeline, options)),
    /could not test @f.*division by zero/s,
  );
});

test("%check takes generated inputs, given ones, or a second function", async () => {
  const { session, succeeds, fails } = openSession();
  try {
    await succeeds(`${saxpy}\n${saxpy.replace("@saxpy", "@other").replace("addf", "subf")}\na = f32[9] iota`);
    assert.match((await succeeds("%check @saxpy")).text, /no pass changes a result on \d\d inputs.*the wasm backend/s);
    assert.match((await succeeds("%check @saxpy(2, a, a[1:])")).text, "no pass changes a result on 1 input");
    await fails("%check @saxpy(2, a[1:], a)", "index 8 is out of bounds");
    await fails("%check @saxpy @other", "@other changes what @saxpy does: %y[0] is");
    assert.match((await succeeds("%check @saxpy(2, a, a[9:]) @other")).text, "@other does the same on 1 input");
  } finally {
    await session.close();
  }
});

test.run();
