/** Each limit of `docs/limits.md` is refused by name, and what is merely long runs. */
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { DiagnosticError, optimize, parse, print, run } from "../src/index.js";
import { limits } from "../src/ir/limits.js";
import { testWith } from "./support/tools.js";

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
const wording = ({ most, of }) => `${most.toLocaleString("en")} ${of}`;
const inFunction = (body) => `func.func @f(%x: i32) -> i32 {\n${body}\n}`;

const nestedLoops = (depth) => `define i32 @f(i32 %x) {
head0:
  br label %head1
${lines(
  depth,
  (outer) => `head${outer + 1}:
  br label %head${outer + 2}
latch${outer + 1}:
  %more${outer} = icmp slt i32 %x, 0
  br i1 %more${outer}, label %head${outer + 1}, label %latch${outer}`,
)}
head${depth + 1}:
  br label %latch${depth}
latch0:
  ret i32 %x
}`;

/** Counts the levels that it enters. */
const nestedIfs = (depth) => `define i32 @f(i32 %x) {
${lines(
  depth,
  (level) => `if${level}:
  %enters${level} = icmp sgt i32 %x, ${level}
  br i1 %enters${level}, label %if${level + 1}, label %end${level}
end${level}:
  %count${level} = phi i32 [${level}, %if${level}], [%count${level + 1}, %end${level + 1}]
  ${level === 0 ? "ret i32 %count0" : `br label %end${level - 1}`}`,
)}
if${depth}:
  br label %end${depth}
end${depth}:
  %count${depth} = phi i32 [${depth}, %if${depth}]
  br label %end${depth - 1}
}`;

const manyRows = `func.func @f(%m: memref<30000x2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0, %c0] : memref<30000x2xi32>, vector<30000x2xi32>
  %r = vector.extract %v[0, 0] : i32 from vector<30000x2xi32>
  return %r : i32
}`;

const hugeGlobal = `@g = global [2000000000 x i8] zeroinitializer
define i32 @f(i32 %x) {
  %v = load i32, ptr @g
  ret i32 %v
}`;

// Output and graphs are the kernel's, and are tested with it.
const refusals = [
  ["sourceSize", "a long source", () => " ".repeat(limits.sourceSize.most + 1)],
  ["nestingDepth", "regions", () => inFunction("scf.execute_region {".repeat(5000))],
  ["nestingDepth", "types", () => `func.func private @f(${"tuple<".repeat(5000)}`],
  ["nestingDepth", "attributes", () => `module attributes {a.b = ${"[".repeat(5000)}`],
  ["nestingDepth", "affine expressions", () => `#m = affine_map<(d) -> (${"d floordiv 2 + ".repeat(5000)}d)>`],
  ["nestingDepth", "constant expressions", () => `@g = global ptr ${"getelementptr (i8, ptr ".repeat(5000)}`],
  ["nestingDepth", "named types", () => `%t0 = type {}\n${lines(5000, (at) => `%t${at + 1} = type {%t${at}}`)}`],
  ["nestingDepth", "the loops of a CFG", () => nestedLoops(300)],
  ["unrollGrowth", "a vector with many rows", () => manyRows],
  ["arraySize", "a global", () => hugeGlobal],
];

for (const [limit, what, text] of refusals) {
  test(`${limit} is named for ${what}`, async () => {
    const attempt = async () => run(optimize(await parse(text())).module, "f", [1]);
    const error = await attempt().catch((thrown) => thrown);
    assert.instance(error, DiagnosticError);
    assert.match(error.message, `over the limit of ${wording(limits[limit])}`);
  });
}

test("the manual states each limit as it is", () => {
  const page = readFileSync("docs/limits.md", "utf8");
  for (const limit of Object.values(limits)) assert.match(page, wording(limit));
});

test("ifs that nest deeper than regions may are run", async () => {
  const { module } = optimize(await parse(nestedIfs(400)));
  for (const backend of ["interp", "wasm"]) assert.equal(await run(module, "f", [333], { backend }), [333n]);
});

/** Adds the counter `length` times in each iteration. */
const chainInLoop = (length) =>
  inFunction(`%c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %r = scf.for %i = %c0 to %x step %c1 iter_args(%v0 = %c0) -> i32 : i32 {
      ${lines(length, (at) => `%v${at + 1} = arith.addi %v${at}, %i : i32`)}
      scf.yield %v${length} : i32
    }
    return %r : i32`);

test("a chain that no recursion could follow is read, optimized, printed and run", async () => {
  const { module, loops } = optimize(await parse(chainInLoop(15_000)));
  assert.is(loops[0].blockers[0].code, "too-large");
  assert.match(await print(module), "scf.for");
  for (const backend of ["interp", "wasm"]) assert.equal(await run(module, "f", [4], { backend }), [90_000n]);
});

testWith(["clang"], "clang is not asked to optimize a long chain", async () => {
  const assembly = async (length) => (await print(await parse(chainInLoop(length)), "asm")).split("\n");
  assert.ok((await assembly(500)).length < 500);
  assert.ok((await assembly(6000)).length > 6000);
});

test.run();
