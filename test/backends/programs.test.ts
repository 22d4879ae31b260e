/** Whole programs on the compiled backends: arguments, memory, calls, output and faults. */

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { buildNative } from "../../src/backends/native/index.js";
import { assembleWasm, emitWat } from "../../src/backends/wasm/index.js";
import { keepFastMathFlags } from "../../src/dialects/accessors.js";
import { f32, i32 } from "../../src/ir/types.js";
import { lowerForBackend } from "../../src/passes/backend-pipeline.js";
import { createArray, readElements } from "../../src/runtime/arrays.js";
import { Trap } from "../../src/runtime/program.js";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { testWith } from "../support/tools.js";
import { compile, testCompiled } from "./support.js";

const llvm = (text) => parseLlvm({ name: "test.ll", text });

function lowered(text, backend) {
  const module = parseMlir({ name: "test.mlir", text });
  lowerForBackend(module, backend, { target: targets.wasm });
  return module;
}

async function rejection(promise) {
  return promise.then(
    () => assert.unreachable("it should have failed"),
    (error) => error.message,
  );
}

const signatures = `
  func.func @shift(%to: memref<?xf32>, %from: memref<?xf32>, %by: f32) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %n = memref.dim %to, %zero : memref<?xf32>
    scf.for %i = %zero to %n step %one {
      %x = memref.load %from[%i] : memref<?xf32>
      %y = arith.addf %x, %by : f32
      memref.store %y, %to[%i] : memref<?xf32>
    }
    return
  }
  func.func @swap(%a: i8, %b: vector<3xi1>, %c: f64) -> (f64, vector<3xi1>, i8) {
    return %c, %b, %a : f64, vector<3xi1>, i8
  }
  func.func @column(%m: memref<2x3xi32>) -> memref<2xi32, strided<[3], offset: 1>> {
    %c = memref.subview %m[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
    return %c : memref<2xi32, strided<[3], offset: 1>>
  }
  memref.global "private" @calls : memref<i64> = dense<5>
  func.func @count() -> i64 {
    %cell = memref.get_global @calls : memref<i64>
    %old = memref.load %cell[] : memref<i64>
    %one = arith.constant 1 : i64
    %new = arith.addi %old, %one : i64
    memref.store %new, %cell[] : memref<i64>
    return %new : i64
  }
  func.func @pick(%x: index) -> index {
    %r = scf.index_switch %x -> index
    ${[7, -2, 8, 100].map((value) => `case ${value} { %c = arith.constant ${2 * value} : index \n scf.yield %c : index }`).join("\n")}
    default { scf.yield %x : index }
    return %r : index
  }`;

testCompiled("arguments and results follow the signature as it was read", async (backend) => {
  const program = await compile(backend, signatures);
  const whole = createArray(f32, [4], (at) => at);
  const window = (start) => ({ ...whole, byteOffset: 4 * start, shape: [3] });
  program.call("shift", [window(1), window(0), 10]);
  assert.equal(readElements(whole), [0, 10, 20, 30]);
  assert.equal(program.call("swap", [200, [1, 0, 1], 0.1]), [0.1, [-1n, 0n, -1n], -56n]);
  assert.equal(readElements(program.call("column", [createArray(i32, [2, 3], BigInt)])[0]), [1n, 4n]);
  assert.equal(
    [-2, 6, 7, 8, 9, 100].flatMap((x) => program.call("pick", [x])),
    [-4n, 6n, 14n, 16n, 9n, 200n],
  );
  assert.throws(
    () => program.call("shift", [whole, 1, 2]),
    /test.mlir:2:3: error: argument 2 of @shift must be an array f32\[\?\]/,
  );
  assert.throws(() => program.call("swap", [256, [0, 0, 0], 0]), /argument 1 of @swap must fit in i8/);
  assert.throws(() => program.call("absent", []), /there is no function @absent/);

  assert.ok(program.timer("count", [])(1000) > 0);
  assert.equal(program.call("count", []), [1006n]);
  program.timer("shift", [whole, whole, 1])(3);
  assert.equal(readElements(whole), [0, 10, 20, 30]);
  program.dispose();
});

const runtimeUses = String.raw`
  @format = private constant [16 x i8] c"%s %d %.2f \C3\A9\0A\00\00"
  @word = private constant [3 x i8] c"hi\00"
  @table = global { ptr, ptr } { ptr @twice, ptr @word }
  declare i32 @printf(ptr, ...)
  declare ptr @calloc(i64, i64)
  declare ptr @realloc(ptr, i64)
  declare void @free(ptr)
  define internal { i32, double } @twice(ptr byval(i32) %p) {
    %x = load i32, ptr %p
    store i32 0, ptr %p
    %y = shl i32 %x, 1
    %r = insertvalue { i32, double } { i32 0, double 0.125 }, i32 %y, 0
    ret { i32, double } %r
  }
  define i32 @main() {
    %small = call ptr @calloc(i64 2, i64 4)
    store i32 -21, ptr %small
    %large = call ptr @realloc(ptr %small, i64 3000000)
    %entries = load { ptr, ptr }, ptr @table
    %function = extractvalue { ptr, ptr } %entries, 0
    %text = extractvalue { ptr, ptr } %entries, 1
    %pair = call { i32, double } %function(ptr byval(i32) %large)
    %whole = extractvalue { i32, double } %pair, 0
    %fraction = extractvalue { i32, double } %pair, 1
    call i32 (ptr, ...) @printf(ptr @format, ptr %text, i32 %whole, double %fraction)
    %kept = load i32, ptr %large
    call void @free(ptr %large)
    ret i32 %kept
  }`;

testCompiled("globals, the heap, indirect calls and printf work together", async (backend) => {
  const program = await compile(backend, llvm(runtimeUses));
  assert.equal(program.call("main", []), [-21n]);
  assert.is(program.output.join(""), "hi -42 0.12 é\n");
  const write = () => {
    throw new Error("too much output");
  };
  const refusing = await compile(backend, llvm(runtimeUses), { write });
  assert.throws(() => refusing.call("main", []), /too much output/);
});

const faults = `
  func.func private @exit(i32)
  func.func @divide(%a: i32, %b: i32) -> i32 {
    %q = arith.divsi %a, %b : i32
    return %q : i32
  }
  func.func @check(%holds: i1) {
    cf.assert %holds, "it must hold"
    return
  }
  func.func @peek(%m: memref<?xf32>, %i: index) -> vector<4xf32> {
    %x = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
    return %x : vector<4xf32>
  }
  func.func @deep(%m: memref<1xi32>) {
    %local = memref.alloca() : memref<1xi32>
    memref.copy %m, %local : memref<1xi32> to memref<1xi32>
    func.call @deep(%local) : (memref<1xi32>) -> ()
    func.call @deep(%local) : (memref<1xi32>) -> ()
    func.call @leave(%local) : (memref<1xi32>) -> ()
    return
  }
  func.func @leave(%m: memref<1xi32>) {
    %zero = arith.constant 0 : index
    %status = memref.load %m[%zero] : memref<1xi32>
    func.call @exit(%status) : (i32) -> ()
    return
  }
  func.func @with_data() {
    vector.print str "data moves the code"
    return
  }`;

testCompiled("a fault is a located trap, and the program goes on", async (backend) => {
  const program = await compile(backend, faults);
  const traps = (name, args, pattern) =>
    assert.throws(
      () => program.call(name, args),
      (error) => error instanceof Trap && assert.match(error.message, pattern) === undefined,
    );
  const isWasm = backend === "wasm";
  const cell = (value) => createArray(i32, [1], () => value);
  traps("divide", [1, 0], isWasm ? /:4:10: error: division by zero/ : /:3:3: error: division by zero/);
  traps("check", [0], /:8:5: error: assertion failed: it must hold/);
  traps(
    "peek",
    [createArray(f32, [4]), 2 ** 58 + 2 ** 28],
    isWasm ? /:12:10: error: memory access out of bounds/ : /segmentation fault|bus error/,
  );
  traps("deep", [cell(0n)], /stack overflow/);
  traps("leave", [cell(3n)], /:26:5: error: the program exited with status 3/);
  assert.equal(program.call("leave", [cell(0n)]), []);
  assert.equal(program.call("divide", [-7, 2]), [-3n]);
});

testCompiled("a function that nothing defines is named where it is called", async (backend) => {
  const text = "func.func private @nowhere()\nfunc.func @main() {\nfunc.call @nowhere() : () -> ()\nreturn }";
  const message = await rejection(compile(backend, text).then((program) => program.call("main", [])));
  assert.match(message, /test.mlir:3:1: error: @nowhere has no body/);
});

test("a built wasm module imports only what it calls", async () => {
  const text = `func.func private @unused()
    func.func private @hidden(%x: f32) -> f32 { %y = math.atan %x : f32 \n return %y : f32 }
    func.func @"größe"(%x: f32) -> f32 { %y = func.call @hidden(%x) : (f32) -> f32 \n %z = math.erf %x : f32 \n return %y : f32 }`;
  const compiled = new WebAssembly.Module(await assembleWasm(lowered(text, "wasm")));
  assert.equal(WebAssembly.Module.imports(compiled), [{ module: "env", name: "atanf", kind: "function" }]);
  const { exports } = new WebAssembly.Instance(compiled, { env: { atanf: (x) => x + 1 } });
  assert.equal(Object.keys(exports), ["memory", "größe"]);
  assert.is(exports.größe(2), 3);
});

test("wasm takes a long chain of ops with a few locals, since engines limit them", () => {
  const step = (at) =>
    `%x${at} = load i32, ptr %p\n%s${at + 1} = add i32 %s${at}, %x${at}\nstore i32 %s${at + 1}, ptr %q`;
  const steps = Array.from({ length: 8000 }, (_, at) => step(at));
  const text = emitWat(llvm(`define void @sum(i32 %s0, ptr %p, ptr %q) {\n${steps.join("\n")}\nret void\n}`));
  assert.is(text.match(/i32\.store/g).length, 8000);
  assert.ok(text.match(/\(local \$/g).length < 5);
});

test("wasm compiles loops nested to its limit, and refuses deeper ones", async () => {
  const nest = (depth) => `func.func @nest(%i0: index, %one: index) {
    ${Array.from({ length: depth }, (_, level) => `scf.for %i${level + 1} = %i${level} to %one step %one {`).join("\n")}
    vector.print %one : index ${"}".repeat(depth)}
    return }`;
  const program = await compile("wasm", nest(60));
  program.call("nest", [0, 1]);
  assert.is(program.output.join(""), "1\n");
  assert.match(await rejection(compile("wasm", nest(200))), /test.mlir:63:1: error: .* more than 120 nested/);
});

test("wasm nests loops with two tests as deeply as others, and copies only the innermost", async () => {
  const levels = Array.from({ length: 55 }, (_, level) => level);
  const open = (level) => `scf.while (%i${level} = %zero) : (index) -> () {
    %below${level} = arith.cmpi slt, %i${level}, %one : index
    %same${level} = arith.cmpi eq, %i${level}, %zero : index
    %both${level} = arith.andi %below${level}, %same${level} : i1
    scf.condition(%both${level}) } do {`;
  const close =
    "scf.yield %one : index } attributes {loop_annotation = #llvm.loop_annotation<unroll = <count = 4 : i32>>}\n";
  const program = await compile(
    "wasm",
    `func.func @nest(%zero: index, %one: index) {
    ${levels.map(open).join("\n")}
    vector.print %one : index ${close.repeat(levels.length)}
    return }`,
  );
  program.call("nest", [0, 1]);
  assert.is(program.output.join(""), "1\n");
});

testCompiled("pointers of 16 bits are refused, in any address space", async (backend) => {
  const module = llvm(`target datalayout = "e-p1:16:16"
    define i8 @first(ptr addrspace(1) %p) {
      %x = load i8, ptr addrspace(1) %p
      ret i8 %x
    }`);
  assert.match(await rejection(compile(backend, module)), /test.ll:\d+:\d+: error: .* addresses have 16 bits/);
});

const hinted = `func.func @scale(%a: memref<4096xf32>) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %n = arith.constant 4096 : index
    scf.for %i = %zero to %n step %one {
      %x = memref.load %a[%i] : memref<4096xf32>
      %y = arith.mulf %x, %x fastmath<fast> : f32
      %z = arith.addf %y, %x fastmath<fast> : f32
      memref.store %z, %a[%i] : memref<4096xf32>
    } {loop_annotation = #llvm.loop_annotation<vectorize = <disable = false, width = 4 : i32>>}
    return
  }`;

testWith(
  ["clang"],
  "natively, scalar input stays scalar whatever its hints say, and is fused only as its flags permit",
  async () => {
    const assembly = Buffer.from(await buildNative(lowered(hinted, "native"), "asm")).toString();
    assert.not.match(assembly, /mulps|fmadd\d*ps|\.4s/);
    const strict = lowered(hinted, "native");
    for (const op of strict.nested()) keepFastMathFlags(op, ["reassoc", "nnan", "ninf", "nsz", "arcp", "afn"]);
    const unfused = Buffer.from(await buildNative(strict, "asm")).toString();
    assert.match(unfused, /mulss|fmul\ss\d/);
    assert.not.match(unfused, /mulps|\.4s|fmadd/);
  },
);

testWith(["clang"], "a module for another machine compiles unless it depends on that machine's layout", async () => {
  const forArm = (type) =>
    llvm(`target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"
    target triple = "armv7-unknown-linux-gnueabihf"
    define ${type} @second(ptr %p) "target-cpu"="cortex-a9" "target-features"="+neon" {
      %at = getelementptr ${type}, ptr %p, i32 1073741825
      %x = load ${type}, ptr %at
      ret ${type} %x
    }`);
  const program = await compile("native", forArm("i32"));
  assert.equal(program.call("second", [createArray(i32, [2], (at) => BigInt(at + 5))]), [6n]);
  assert.match(
    await rejection(compile("native", forArm("ptr"))),
    /test.ll:4:\d+: error: this depends on the data layout/,
  );
});

test("without clang, the native backend says what to install and leaves no file", async () => {
  const saved = { ...process.env };
  const folder = mkdtempSync(join(tmpdir(), "lanebook-test-"));
  Object.assign(process.env, { TMPDIR: folder, LANEBOOK_CLANG: join(folder, "absent") });
  try {
    assert.match(await rejection(buildNative(lowered(hinted, "native"), "so")), /The native backend needs clang/);
    assert.equal(readdirSync(folder), []);
  } finally {
    for (const name of ["TMPDIR", "LANEBOOK_CLANG"]) delete process.env[name];
    Object.assign(process.env, saved);
    rmSync(folder, { recursive: true });
  }
});

test.run();
