import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTool, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import { constant, saxpy, scratchFolder } from "./support.js";

const cwd = scratchFolder();
writeFileSync(join(cwd, "saxpy.mlir"), `\uFEFF${saxpy.replaceAll("\n", "\r\n")}`);

function lanebook(line, input) {
  const args = [cli, ...line.split(" ")];
  return spawnSync(process.execPath, args, { cwd, input, encoding: "utf8", maxBuffer: 2 ** 26 });
}

function output(line, input) {
  const { status, stdout, stderr } = lanebook(line, input);
  assert.is(status, 0, stderr);
  return stdout;
}

test("opt prints the input's language, and all of a large output", () => {
  const text = output(
    "opt - --passes none",
    `@big = constant [2000000 x i8] c"${"x".repeat(2e6)}"\ndeclare void @last()`,
  );
  assert.ok(text.length > 2e6);
  assert.match(text.slice(-200), "declare void @last()");
});

test("opt goes on after a bad part of a split file, and reports the file's line", () => {
  const input = `${constant("a", 1)}\n// -----\nnonsense\n// -----\n${constant("b", 2)}`;
  const { status, stdout, stderr } = lanebook("opt - --split-input-file --passes none", input);
  assert.is(status, 1);
  assert.match(stdout, /@a.*\n\/\/ -----\n.*@b/s);
  assert.match(stderr, /^<stdin>:6:1: error: /);
});

test("run prints what the program prints, and then its results as mlir-runner does", () => {
  const program = `func.func @f(%a: memref<?xf32>, %i: index) -> (f32, index) {
    %v = memref.load %a[%i] : memref<?xf32>
    vector.print %v : f32
    return %v, %i : f32, index
  }`;
  assert.is(output("run - --entry f --args f32[4]iota(0.5),2", program), "2.5\n2.500000e+00\n2\n");
});

test("remarks gives a verdict as JSON", () => {
  const [loop, ...others] = JSON.parse(output("remarks saxpy.mlir --json --vf 8 --uf 2"));
  const expected = {
    function: "saxpy",
    line: 5,
    vectorized: true,
    vf: 8,
    uf: 2,
    runtimeChecks: 1,
    file: "saxpy.mlir",
    conditions: ["%y is at a safe distance from %x"],
    blockers: [],
    hints: [],
  };
  assert.equal([loop, others], [{ ...expected, name: "saxpy", reordersFloats: false, fusesFloats: false }, []]);
});

test("build makes a module that runs on its own", async () => {
  output("build - -o seven.wasm", constant("seven", 7));
  const { instance } = await WebAssembly.instantiate(readFileSync(join(cwd, "seven.wasm")));
  assert.is(instance.exports.seven(), 7);
});

testWith(["clang"], "build makes an object that C links with", () => {
  output("build - --from c -o twice.o", "int twice(int x) { return 2 * x; }");
  writeFileSync(join(cwd, "main.c"), "int twice(int); int main(void) { return twice(21); }");
  spawnSync(findTool("clang"), ["main.c", "twice.o", "-o", "main"], { cwd });
  assert.is(spawnSync(join(cwd, "main")).status, 42);
});

test("draw writes a picture", () => {
  assert.match(output("draw saxpy.mlir --view vplan"), /^<svg .* data-node=.*WIDEN/s);
});

const mistakes = [
  ["opt saxpy.mlir --vf 3", 2, "power of two"],
  ["opt saxpy.mlir --passes nothing", 2, "there is no pass 'nothing'"],
  ["opt saxpy.go", 2, "give --from"],
  ["opt missing.mlir", 1, "no such file"],
  ["run saxpy.mlir", 1, "there is no function @main"],
];

for (const [line, code, message] of mistakes) {
  test(`lanebook ${line} exits with ${code}`, () => {
    const { status, stdout, stderr } = lanebook(line);
    assert.equal([status, stdout], [code, ""]);
    assert.match(stderr, message);
    assert.not.match(stderr, "internal error");
  });
}

test("in front of a file, -- only ends the options", () => {
  assert.match(
    output("opt --passes none -o out.ll --emit llvm -- saxpy.mlir") + readFileSync(join(cwd, "out.ll")),
    "@saxpy",
  );
  assert.match(output("opt --from mlir -- -", constant("seven", 7)), "@seven");
  assert.match(lanebook("report -- missing.ipynb").stderr, "there is no notebook missing.ipynb");
});

test.run();
