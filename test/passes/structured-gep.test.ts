import { test } from "uvu";
import * as assert from "uvu/assert";
import { optimize, run } from "../../src/api/api.js";
import { globalImage } from "../../src/dialects/llvm/globals.js";
import { STRUCTURED_GEP, structuredPath } from "../../src/dialects/llvm/structured-gep.js";
import { symbolTable } from "../../src/ir/symbols.js";
import { runPasses } from "../../src/passes/driver.js";
import { cleanupPasses } from "../../src/passes/scalar/index.js";
import { foldStructuredGep } from "../../src/passes/structured-gep/fold.js";
import { lowerStructuredGep } from "../../src/passes/structured-gep/lower.js";
import { parseLlvm, printLlvm, printLlvmLines } from "../../src/syntax/llvm/index.js";
import { errorsOf, opsNamed, readLlvm, sourceAt } from "../support/llvm.js";

const PADDED = '\n!lanebook.layout = !{!99}\n!99 = !{!"padded"}';
const sgep = (type, base, ...indices) =>
  `call ptr (ptr, ...) @llvm.structured.gep.p0(${[`ptr elementtype(${type}) ${base}`, ...indices].join(", ")})`;

function after(passes, module) {
  runPasses(module, passes, { verifyEach: true });
  return module;
}

const folded = (module) => after([...cleanupPasses, foldStructuredGep, ...cleanupPasses], module);
const bodyOf = (module, name) =>
  printLlvmLines(symbolTable(module).get(name))
    .map(({ text }) => text)
    .join("\n");
const addressCount = (module, name) => opsNamed(symbolTable(module).get(name), STRUCTURED_GEP).length;

test("each invalid address has its own error", async () => {
  assert.equal(await errorsOf(() => parseLlvm(sourceAt("cases/sgep-invalid.ll"))), [
    "9:3 llvm.structured.gep: index 1 selects a struct field, so it must be a constant",
    "15:3 llvm.structured.gep: index 1 selects field 3, but the struct has 3 fields",
    "21:3 llvm.structured.gep: index 2 steps into a scalar; unlike getelementptr, there is no leading index",
    "27:3 llvm.structured.gep: index 2 must be an integer",
    "33:3 llvm.structured.gep: the base needs an elementtype attribute",
  ]);
});

test("a path gives each index its length or field", () => {
  const [cell, row] = opsNamed(parseLlvm(sourceAt("cases/sgep-addresses.ll")), STRUCTURED_GEP).map(structuredPath);
  const describe = ({ steps }) => steps.map((step) => `${step.kind} ${step.field ?? step.length}`);
  assert.equal(describe(cell), ["element 3", "field 1", "element 4"]);
  assert.equal(describe(row), ["element undefined"]);
});

test("chains are joined only where the types meet", () => {
  const module = folded(parseLlvm(sourceAt("cases/sgep-folds.ll")));
  assert.match(bodyOf(module, "nested"), "elementtype(%Pair) %p, i32 1, i32 %i)");
  assert.equal(
    ["nested", "stepped", "backward", "two_views"].map((name) => addressCount(module, name)),
    [1, 2, 2, 2],
  );
  assert.match(bodyOf(module, "two_views"), "icmp eq");
  assert.match(bodyOf(module, "index_math"), "%p, i32 4)");
});

test("bounds give poison, and decide a test only after an access", () => {
  const module = folded(parseLlvm(sourceAt("cases/sgep-bounds.ll")));
  assert.match(bodyOf(module, "end"), "ret ptr poison");
  assert.match(bodyOf(module, "range_unused"), "icmp ult i32 %i, 6");
  assert.match(bodyOf(module, "runtime"), "%p, i64 1000)");
  const used = after([foldStructuredGep], parseLlvm(sourceAt("cases/sgep-bounds.ll")));
  assert.match(bodyOf(used, "range_used"), "ret i1 true");
});

test("a range decides just the tests that all of it agrees on", () => {
  const outcome = (length, comparison, use = "store i8 0, ptr %e") => {
    const module = readLlvm(`define i1 @f(ptr %p, i8 %i, i1 %c) {
      %e = ${sgep(`[${length} x i8]`, "%p", "i8 %i")}
      ${use}
      %t = icmp ${comparison}
      ret i1 %t
    }`);
    return /ret i1 (\S+)/.exec(printLlvm(after([foldStructuredGep], module)))[1];
  };
  assert.is(outcome(6, "ule i8 %i, 5"), "true");
  assert.is(outcome(6, "ult i8 %i, 5"), "%t");
  assert.is(outcome(6, "sgt i8 0, %i"), "false");
  assert.is(outcome(6, "eq i8 %i, 6"), "false");
  assert.is(outcome(6, "ne i8 %i, 3"), "%t");
  assert.is(outcome(200, "sge i8 %i, 0"), "%t");
  assert.is(outcome(0, "ult i8 %i, 6"), "%t");
  assert.is(outcome(6, "ult i8 %i, 6", "store ptr %e, ptr %p"), "%t");
  const guarded = "br i1 %c, label %a, label %b\na:\nstore i8 0, ptr %e\nbr label %b\nb:";
  assert.is(outcome(6, "ult i8 %i, 6", guarded), "%t");
});

test("an index past its row is undefined behavior, not the next row", async () => {
  const text = `${sourceAt("cases/sgep-bounds.ll").text}
    @grid = global [2 x [3 x i32]] [[3 x i32] [i32 1, i32 2, i32 3], [3 x i32] [i32 4, i32 5, i32 6]]
    define i32 @at(i32 %j) {
      %v = call i32 @row_overflow(ptr @grid, i32 %j)
      ret i32 %v
    }`;
  const at = (j) => run(readLlvm(text), "at", [j], { backend: "interp" });
  assert.is(Number((await at(2))[0]), 3);
  assert.match((await errorsOf(() => at(3)))[0], "poison");
});

test("lowering zero-extends indices, and follows the layout", () => {
  const { text } = sourceAt("cases/sgep-addresses.ll");
  const natural = after([lowerStructuredGep], readLlvm(text));
  const padded = after([lowerStructuredGep], readLlvm(text + PADDED));
  assert.match(printLlvm(natural), "getelementptr inbounds [3 x %Row], ptr @rows, i64 0");
  assert.equal(
    [natural, padded].map((module) => globalImage(symbolTable(module).get("rows")).bytes.length),
    [72, 240],
  );
  assert.match(
    bodyOf(after([lowerStructuredGep], parseLlvm(sourceAt("cases/sgep-folds.ll"))), "backward"),
    "zext i32 -1",
  );
});

/** Copies an initialized global into a stack slot through a callee, then sums the slot: 100 * (1 + ... + 20). */
const twoObjects = `%S = type { i8, [20 x i32] }
  @table = global %S { i8 100, [20 x i32] [${Array.from({ length: 20 }, (_, at) => `i32 ${at + 1}`)}] }
  define internal void @scale(ptr %to, ptr %from) noinline {
  entry:
    %factorAt = ${sgep("%S", "%from", "i32 0")}
    %small = load i8, ptr %factorAt
    %factor = zext i8 %small to i32
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %source = ${sgep("%S", "%from", "i32 1", "i32 %i")}
    %target = ${sgep("[0 x i32]", "%to", "i32 %i")}
    %x = load i32, ptr %source
    %y = mul i32 %x, %factor
    store i32 %y, ptr %target
    %next = add nuw nsw i32 %i, 1
    %more = icmp ult i32 %next, 20
    br i1 %more, label %loop, label %exit
  exit:
    ret void
  }
  define i32 @main() {
  entry:
    %slot = alloca i32, i32 20
    call void @scale(ptr %slot, ptr @table)
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
    %at = ${sgep("[20 x i32]", "%slot", "i32 %i")}
    %x = load i32, ptr %at
    %total = add i32 %sum, %x
    %next = add nuw nsw i32 %i, 1
    %more = icmp ult i32 %next, 20
    br i1 %more, label %loop, label %exit
  exit:
    ret i32 %total
  }`;

test("a program gives one result under both layouts, however it is run", async () => {
  for (const [text, expected] of [
    [sourceAt("cases/sgep-addresses.ll").text, 42],
    [twoObjects, 21000],
  ]) {
    for (const layout of ["", PADDED]) {
      const read = () => readLlvm(text + layout);
      const lowered = after([lowerStructuredGep], read());
      const vectorized = optimize(read(), { vf: 4 }).module;
      for (const [module, backend] of [
        [read(), "interp"],
        [lowered, "interp"],
        [vectorized, "interp"],
        [vectorized, "wasm"],
      ]) {
        assert.is(Number((await run(module, "main", [], { backend }))[0]), expected, `${backend} ${layout}`);
      }
    }
  }
});

test("padding refuses what would see the bytes of a padded object", async () => {
  for (const use of [
    "%q = getelementptr i8, ptr %slot, i64 4",
    "call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 8, i1 false)",
    "%both = load [2 x i32], ptr %slot",
    "%wide = load i64, ptr %e",
  ]) {
    const module = readLlvm(`define void @f() {
      %slot = alloca [2 x i32]
      %e = ${sgep("[2 x i32]", "%slot", "i32 0")}
      ${use}
      ret void
    }${PADDED}`);
    assert.match((await errorsOf(() => after([lowerStructuredGep], module)))[0], /^4:7 .* cannot be padded/, use);
  }
});

test.run();
