/** What real compilers print ends as counted loops, and a long CFG does not nest deeply. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Interpreter } from "../../../src/backends/interpreter/index.js";
import { optimize, parse, print } from "../../../src/index.js";
import { enclosingFunction, symbolName } from "../../../src/ir/symbols.js";
import { i32 } from "../../../src/ir/types.js";
import { runPasses } from "../../../src/passes/driver.js";
import { raiseCfg } from "../../../src/passes/structure/raise-cfg.js";
import { createArray } from "../../../src/runtime/arrays.js";
import { compileC } from "../../../src/syntax/c/index.js";
import { parseLlvm } from "../../../src/syntax/llvm/index.js";
import { targets } from "../../../src/targets/index.js";
import { scratchFolder } from "../../kernel/support.js";
import { findTool, testWith } from "../../support/tools.js";
import { toCountedLoops } from "./passes.js";

const options = { target: targets.wasm };
const sourceAt = (name) => ({ name, text: readFileSync(name, "utf8") });
const clean = (module) => runPasses(module, toCountedLoops, options).remarks;
const opsNamed = (op, name) => op.nested().filter((inner) => inner.name === name);

testWith(["clang"], "every benchmark kernel is a counted loop, but for the two searches", async () => {
  const { module } = await compileC(sourceAt("test/bench/kernels.c"));
  const { loops } = clean(module);
  const searches = opsNamed(module, "scf.while").map((loop) => symbolName(enclosingFunction(loop)));
  assert.equal(searches, ["search_key", "search_product"]);
  assert.is(opsNamed(module, "scf.for").length, loops.length - 2);
  assert.is(opsNamed(module, "llvm.alloca").length, 0);
  const lines = sourceAt("test/bench/kernels.c").text.split("\n");
  for (const { location } of loops) assert.match(lines[location.line - 1], /for \(/);
});

testWith(["clang"], "small structs that are passed by value dissolve into their fields", async () => {
  const text = `
    typedef struct { float x, y, z; } Point;
    typedef struct { int low, high; } Span;
    static Point spread(float a) { Point p = { a, a * 2, a * 3 }; return p; }
    static float total(Point p) { return p.x + p.y + p.z; }
    static Span around(int i) { Span s = { i - 1, i + 2 }; return s; }
    static int area(Span s) { return s.low * s.high; }
    float f(const Span *spans, int n) {
      float sum = 0;
      for (int i = 0; i < n; i++) sum += total(spread(i)) + area(around(i)) + area(spans[i]);
      return sum;
    }`;
  const { module } = await compileC({ name: "structs.c", text });
  clean(module);
  const [loop] = opsNamed(module, "scf.for");
  assert.equal(
    loop
      .nested()
      .map((op) => op.name)
      .filter((name) => !/^(arith\.|scf\.|llvm\.(load|getelementptr))/.test(name)),
    [],
  );
  const spans = createArray(i32, [6], (index) => BigInt(index));
  assert.equal(new Interpreter(module).call("f", [spans, 3n]), [46]);
});

test("an unoptimized Julia @simd loop keeps only its own loads, and no branch or call", () => {
  for (const [name, loads] of Object.entries({ total_simd: 1, axpy_ivdep: 2 })) {
    const module = parseLlvm(sourceAt(`test/cases/julia/${name}.unopt.ll`));
    clean(module);
    const [loop] = opsNamed(module, "scf.for");
    assert.equal(
      ["llvm.load", "scf.if", "llvm.call"].map((op) => opsNamed(loop, op).length),
      [loads, 0, 0],
    );
  }
});

test("a long chain of early returns nests only so deep", () => {
  const steps = Array.from(
    { length: 400 },
    (_, step) => `
    test${step}:
      %x${step + 1} = add i32 %x${step}, -1
      %done${step} = icmp eq i32 %x${step}, 0
      br i1 %done${step}, label %exit${step}, label %test${step + 1}
    exit${step}:
      ret i32 ${step}`,
  );
  const module = parseLlvm({
    name: "chain.ll",
    text: `define i32 @f(i32 %x0) {${steps.join("")}\ntest400:\n ret i32 -1\n}`,
  });
  runPasses(module, [raiseCfg], options);
  const depthOf = (op) => (op.parentOp ? 1 + depthOf(op.parentOp) : 0);
  assert.ok(module.nested().every((op) => depthOf(op) < 50));
  const program = new Interpreter(module);
  assert.equal(
    [7n, 350n, 3000n].flatMap((x) => program.call("f", [x])),
    [7n, 350n, -1n],
  );
});

testWith(["clang"], "an invoke elsewhere costs a loop nothing, and unwinding still works", async () => {
  const text = `#include <pthread.h>
    #include <stdio.h>
    static void report(int *sum) { printf("%d\\n", *sum); }
    static int twice(int x) { return 2 * x; }
    int a[999];
    int main(int argc, char **argv) {
      int sum __attribute__((cleanup(report))) = 0;
      for (int round = 0; ; round++) {
        int part = 0;
        for (int i = 0; i < 998 + argc; i++) part += a[i] += i ^ round;
        sum += twice(part);
        if (round == 2) pthread_exit(0);
      }
    }`;
  const clang = (flags, input) => execFileSync(findTool("clang"), [...flags, "-"], { input, encoding: "utf8" });
  const ir = clang(
    ["-fexceptions", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", "-xc"],
    text,
  );
  const { module, loops } = optimize(await parse(ir, { language: "llvm" }));
  assert.equal(
    loops.map(({ vectorized, blockers }) => [vectorized, blockers[0]?.code]),
    [
      [false, "control-flow"],
      [true, undefined],
    ],
  );
  const program = join(scratchFolder(), "unwinds");
  const outputs = [ir, await print(module, "llvm")].map((code) => {
    clang(["-w", "-pthread", "-o", program, "-xir"], code);
    return execFileSync(program, { encoding: "utf8" });
  });
  assert.match(outputs[0], /^\d+\n$/);
  assert.is(outputs[1], outputs[0]);
});

test.run();
