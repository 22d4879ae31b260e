import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { dataflowAnalyses } from "../../src/analysis/dataflow/index.js";
import { Interpreter } from "../../src/backends/interpreter/index.js";
import { constantInteger } from "../../src/dialects/accessors.js";
import { symbolTable } from "../../src/ir/symbols.js";
import { lowerForBackend } from "../../src/passes/backend-pipeline.js";
import { runPasses } from "../../src/passes/driver.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { intRangeOptimizations, sccp } from "../../src/passes/scalar/propagation.js";
import { parseMlir, printMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";

const options = { target: targets.wasm, verifyEach: true };
const caseText = (name, extension = "mlir") => readFileSync(`test/cases/region-${name}.${extension}`, "utf8");

function after(text, ...passes) {
  const module = parseMlir({ name: "test.mlir", text });
  runPasses(module, passes, options);
  return module;
}

const functionOf = (module, name) => symbolTable(module).get(name);
const returned = (fn) => constantInteger(fn.body.terminator.operands[0]);
const opsNamed = (fn, name) => fn.nested().filter((op) => op.name === name);

function factsByName(analysis, fn) {
  const { ofValue } = dataflowAnalyses[analysis](fn);
  const values = [fn, ...fn.nested()].flatMap((op) => [
    ...op.results,
    ...op.regions.flatMap((region) => region.blocks.flatMap((block) => block.args)),
  ]);
  return Object.fromEntries(values.map((value) => [value.name, ofValue(value)]));
}

for (const name of ["int-ranges", "parallel-result", "sccp-through", "zero-trip"]) {
  test(`region-${name} prints the same after each analysis and after the pipeline`, () => {
    for (const passes of [[sccp], [intRangeOptimizations], defaultPipeline]) {
      const module = after(caseText(name), ...passes);
      lowerForBackend(module, "interp", options);
      let printed = "";
      new Interpreter(module, { write: (text) => (printed += text) }).call("main", []);
      assert.is(printed, caseText(name, "out"));
    }
  });
}

test("constants flow through every sequential region op", () => {
  const module = after(caseText("sccp-through"), sccp);
  const results = ["for", "if", "while", "switch", "region"].map((kind) =>
    returned(functionOf(module, `through_${kind}`)),
  );
  assert.equal(results, [7n, 5n, 3n, 20n, 6n]);
});

test("a region that a constant rules out is unreachable, and so is the edge to it", () => {
  const fn = functionOf(after(caseText("sccp-through")), "through_switch");
  const [branch] = opsNamed(fn, "scf.index_switch");
  const { isReachable, takes } = dataflowAnalyses.reachability(fn);
  assert.equal(
    branch.regions.map((region) => isReachable(region.entry)),
    [false, false, true],
  );
  const edges = branch.definition.regionEdges(branch, undefined, () => undefined);
  assert.equal(
    edges.filter((edge) => takes(branch, undefined, edge)).map((edge) => branch.regions.indexOf(edge.to)),
    [2],
  );
});

test("induction variables are bounded in forall, parallel and for", () => {
  const comparisons = (pass) =>
    opsNamed(functionOf(after(caseText("int-ranges"), pass), "count"), "arith.cmpi").map((op) => op.result.name);
  assert.equal(comparisons(intRangeOptimizations), ["d"]);
  assert.equal(comparisons(sccp), ["a", "b", "c", "d"]);
  const fn = functionOf(after(caseText("int-ranges")), "count");
  const { ofValue } = dataflowAnalyses.ranges(fn);
  assert.equal(
    fn
      .nested()
      .filter((op) => op.has("loop"))
      .map((loop) => ofValue(loop.body.args[0])),
    ["[0, 7]", "[1, 7]", "[2, 7]"],
  );
});

test("a value that no edge feeds is unknown", () => {
  const texts = [
    ...caseText("forall-shared-outs").split("// -----\n"),
    caseText("parallel-result"),
    caseText("zero-trip"),
  ];
  for (const text of texts) {
    for (const pass of [sccp, intRangeOptimizations]) assert.is(printMlir(after(text, pass)), printMlir(after(text)));
  }
  const facts = factsByName("sccp", functionOf(after(caseText("parallel-result")), "total"));
  assert.equal([facts.sum, facts.s, facts.ten], ["unknown", "unknown", "= 10"]);
});

test("the store in front of a loop that may not run is still a last writer", () => {
  for (const name of ["via_forall", "via_parallel"]) {
    const fn = functionOf(after(caseText("zero-trip")), name);
    const lines = opsNamed(fn, "memref.store").map((store) => store.location.line);
    assert.is(
      dataflowAnalyses["last-writers"](fn).ofOp(opsNamed(fn, "memref.load")[0]),
      `written at lines ${lines.join(", ")}`,
    );
  }
});

test("the old terminator of scf.parallel is refused", () => {
  assert.throws(() => after(caseText("old-terminator")), /scf\.reduce/);
});

const counters = `func.func @f(%a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  memref.store %one, %a[%c0] : memref<?xi32>
  memref.store %two, %a[%c0] : memref<?xi32>
  %first = memref.load %a[%c0] : memref<?xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%wraps = %first, %rises = %one) -> (i32, i32) {
    %x = memref.load %a[%i] : memref<?xi32>
    %j = arith.addi %i, %c1 : index
    memref.store %one, %a[%j] : memref<?xi32>
    %unused = arith.addi %wraps, %x : i32
    %next = arith.addi %rises, %one overflow<nsw> : i32
    scf.yield %unused, %next : i32, i32
  }
  return %r#1 : i32
}`;

test("a store hides the one before it, and reaches the next iteration", () => {
  const fn = functionOf(after(counters), "f");
  assert.equal(opsNamed(fn, "memref.load").map(dataflowAnalyses["last-writers"](fn).ofOp), [
    "written at line 7",
    "written at lines 7, 12",
  ]);
});

test("a cycle that feeds nothing is dead", () => {
  const facts = factsByName("liveness", functionOf(after(counters), "f"));
  const dead = Object.keys(facts).filter((name) => facts[name] === "dead" && !name.startsWith("r"));
  assert.equal(dead.sort(), ["first", "unused", "wraps", "x"]);
  assert.is(facts.rises, "live");
});

test("a counter that cannot wrap keeps its lower bound", () => {
  const facts = factsByName("ranges", functionOf(after(counters), "f"));
  assert.equal([facts.rises, facts.wraps], ["[1, max]", "unknown"]);
});

test.run();
