import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../src/api/api.js";
import { emitText } from "../../src/api/emit.js";
import { instructionName, isKept } from "../../src/dialects/llvm/kept.js";
import { IVDEP, isScoped, loopHints, SIMD } from "../../src/dialects/loop-attributes.js";
import { definedFunctions } from "../../src/ir/symbols.js";
import { parseLlvm, printLlvm, printLlvmLines } from "../../src/syntax/llvm/index.js";
import { parseMlir, printMlir } from "../../src/syntax/mlir/index.js";
import { fuzzLlvm } from "../fuzz/llvm.js";
import { errorsOf, opsNamed, pipeThrough, readLlvm, sourceAt } from "../support/llvm.js";
import { testWith } from "../support/tools.js";

const everything = sourceAt("syntax/every-construct.ll");
const cases = readdirSync(new URL("../cases", import.meta.url), { recursive: true })
  .filter((name) => name.endsWith(".ll") && name !== "sgep-invalid.ll")
  .map((name) => sourceAt(`cases/${name}`));
const normalized = (text) => pipeThrough("opt", ["-passes=verify", "-S"], text);
const reprinted = (text, options?) => printLlvm(readLlvm(text), options);
const fromMlir = (text, options?) => printLlvm(parseMlir({ name: "in.mlir", text }), options);

testWith(["opt"], "every case prints as IR that LLVM verifies", () => {
  for (const source of [everything, ...cases]) normalized(printLlvm(parseLlvm(source)));
  normalized(printLlvm(parseLlvm(everything), { forNative: true }));
});

testWith(["opt"], "LLVM sees the same globals and kept instructions after the round trip", () => {
  const essence = (text) =>
    normalized(text).match(/^[@$].*|^ +.*(asm|atomic|cmpxchg|fence|catch|filter|indirectbr).*/gm);
  const withoutGroups = (lines) => lines.map((line) => line.replace(/#\d+|!\d+/g, "").replaceAll('"0"', "0"));
  const expected = withoutGroups(essence(everything.text)).map((line) =>
    line.replace('@"gr\\C3\\B6\\C3\\9Fe" sync', "@distance sync"),
  );
  assert.equal(withoutGroups(essence(printLlvm(parseLlvm(everything)))), expected);
});

testWith(["mlir-opt"], "every case prints as MLIR that MLIR verifies", () => {
  const texts = cases.map((source) => printMlir(parseLlvm(source)));
  pipeThrough("mlir-opt", ["--split-input-file"], texts.join("\n// -----\n"));
  pipeThrough("mlir-opt", ["--allow-unregistered-dialect"], printMlir(parseLlvm(everything)));
});

test("printing settles after one round, through LLVM IR or through MLIR", () => {
  for (const source of [everything, ...cases]) {
    const once = reprinted(reprinted(source.text));
    assert.fixture(reprinted(once), once);
    const mlir = printMlir(parseLlvm(source));
    assert.fixture(printMlir(parseMlir({ name: "in.mlir", text: mlir })), mlir);
  }
});

test("line endings, a byte order mark, tabs and comments change nothing", () => {
  const saved = `\uFEFF; é 日本\n/* block */${everything.text.trimEnd()}`
    .replaceAll("\n", "\r\n")
    .replace(/^ {2}/gm, "\t");
  assert.fixture(reprinted(saved), reprinted(everything.text));
});

test("what cannot be compiled is kept under its own name, at its line", () => {
  const kept = parseLlvm(everything).nested().filter(isKept);
  assert.equal(kept.map(instructionName), [
    "scalable shufflevector",
    "atomicrmw",
    "cmpxchg",
    "fence",
    "inline assembly",
    "call with operand bundles",
    "indirectbr",
    "invoke",
    "landingpad",
    "resume",
  ]);
  assert.match(everything.text.split("\n")[kept[1].location.line - 1], "atomicrmw");
});

test("typed pointers are read as opaque ones", () => {
  const text = reprinted(`%List = type { i32, %List*, void (%List)* }
    define i32 @f(%List addrspace(1)* %p, i8** %q) {
      %next = getelementptr %List, %List addrspace(1)* %p, i64 0, i32 0
      %x = load i32, i32 addrspace(1)* %next
      ret i32 %x
    }`);
  assert.match(text, "%List = type { i32, ptr, ptr }");
  assert.match(text, "@f(ptr addrspace(1) %p, ptr %q)");
});

const loop = (metadata, access = "") => `define void @f(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  store i8 0, ptr %p${access}
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
${metadata}`;
const latchOf = (module) => opsNamed(module, "cf.cond_br")[0];

test("followups are read in both shapes, and printed back", () => {
  const shared = `!0 = distinct !{!0, !{!"llvm.loop.vectorize.enable", i1 true}, !{!"other.hint"}, !1}
    !2 = !{!"llvm.loop.unroll.count", i32 4}`;
  const shapes = [
    '!1 = !{!"llvm.loop.vectorize.followup_all", !2}',
    '!1 = !{!"llvm.loop.vectorize.followup_all", !3}\n!3 = distinct !{!3, !2}',
  ].map((followup) => loop(`${shared}\n${followup}`));
  for (const text of [...shapes, reprinted(shapes[1])]) {
    assert.equal(loopHints(latchOf(readLlvm(text))), [
      { name: "vectorize.enable", value: true },
      { name: "lanebook.foreign.other.hint" },
      { name: "vectorize.followup_all", followup: [{ name: "unroll.count", value: 4 }] },
    ]);
  }
  assert.not.match(reprinted(shapes[0], { forNative: true }), "vectorize");
});

test("an access is scoped by a group, a list of groups or a loop id, and by nothing else", () => {
  const listing = '!0 = distinct !{!0, !{!"llvm.loop.parallel_accesses", !1}}\n!1 = distinct !{}\n!2 = distinct !{}';
  for (const [access, expected] of [
    [", !llvm.access.group !1", true],
    [", !llvm.access.group !{!2, !1}", true],
    [", !llvm.mem.parallel_loop_access !0", true],
    [", !llvm.mem.parallel_loop_access !{!0}", true],
    [", !llvm.access.group !2", false],
    ["", false],
  ]) {
    for (const text of [loop(listing, access), reprinted(loop(listing, access))]) {
      const module = readLlvm(text);
      assert.is(isScoped(opsNamed(module, "llvm.store")[0], latchOf(module)), expected, access);
    }
  }
});

test("Julia's marks and debug lines survive the round trip", () => {
  const text = reprinted(sourceAt("cases/julia/axpy_ivdep.unopt.ll").text);
  const marked = readLlvm(text)
    .nested()
    .filter((op) => op.attributes.has(SIMD) && op.attributes.has(IVDEP));
  assert.is(marked.length, 1);
  assert.match(text, /fmul .*!dbg/);
});

test("a function that Julia printed without its module is read", () => {
  const text = reprinted(`define void @julia_f_1(ptr %x) #0 {
top:
  %v = load ptr, ptr @"jl_global#3", align 8, !tbaa !7
  call void @j_throw_2(ptr %v)
  unreachable
}`);
  assert.match(text, "declare void @j_throw_2(ptr)");
  assert.match(text, '@"jl_global#3" = external global');
});

test("plain metadata is printed back, unless moving its load could make it undefined behavior", () => {
  const text = reprinted(`define ptr @f(ptr %p) {
    %q = load ptr, ptr %p, !nonnull !{}, !noundef !{}, !dereferenceable !{i64 8}
    ret ptr %q
  }`);
  assert.match(text, /load ptr, ptr %p, align 8, !nonnull !0\n/);
});

test("each printed line knows its block and op", () => {
  const [fn] = definedFunctions(readLlvm(loop("!0 = distinct !{!0}")));
  const line = printLlvmLines(fn).find(({ text }) => text.includes("store"));
  assert.equal([line.block.name, line.op.name], ["loop", "llvm.store"]);
});

const inFunction = (body) => `define i32 @f(i32 %a, ptr %p) {\n${body}\n}`;
const faults = [
  [inFunction("  ret i32 %b"), "2:11 use of undefined value %b"],
  [inFunction("  %x = add i64 %a, 1"), "2:16 %a has type i32, not i64"],
  [inFunction("  %a = add i32 1, 1"), "2:3 redefinition of %a"],
  [inFunction("  %x = addd i32 1, 1"), "2:8 expected an instruction, found 'addd' (did you mean 'add'?)"],
  [inFunction("  br label %nowhere"), "2:12 use of undefined label %nowhere"],
  [inFunction("  %x = add i32 1, 1"), "3:1 block %0 does not end with a terminator, such as 'br' or 'ret'"],
  [inFunction("  br label %b\nb:\n  %x = phi i32 [ 1, %b ]\n  br label %b"), "4:8 this phi has no value for %0"],
  [inFunction("  call void @g()\n  ret i32 0"), "2:13 use of undefined symbol @g"],
  [inFunction("  store i8 0, ptr %p, align 3"), "2:29 an alignment must be a power of two, up to 2^32"],
  [`${inFunction("  ret i32 0, !tbaa !4")}\n!3 = !{}`, "2:20 use of undefined metadata !4"],
  [inFunction("  ret i64 0"), "2:3 'llvm.return' op does not return the function's result type"],
  ["@g = global float 0.1", "1:19 expected a value of type float, found '0.1'"],
  ["@g = global [2 x i8] [i8 1]", "1:22 [2 x i8] has 2 members, not 1"],
  ["@g = global %T undef", "1:13 use of undefined type %T"],
  ["%T = type { [2 x %T] }", "1:1 the type %T contains itself"],
  ['@g = global [1 x i8] c"a', "1:23 this string has no closing quote"],
  ["define void @f() {\n  ret void", "1:18 this '{' is never closed"],
  ['target datalayout = "e-p:x"', "1:21 'p:x' is no part of a data layout"],
  [`@g = global ${"[1 x ".repeat(300)}`, "1:1293 this is over the limit of 256 levels of nesting"],
];

test("a fault is reported where it is", async () => {
  for (const [text, expected] of faults) assert.equal(await errorsOf(() => readLlvm(text)), [expected]);
});

test("an op without a form in LLVM IR is an error at its line", async () => {
  const text = "func.func @f(%m: memref<4xf32>) {\n  return\n}";
  assert.equal(await errorsOf(() => fromMlir(text)), ["1:1 the type memref<4xf32> has no form in LLVM IR"]);
});

/** Calls of intrinsics that the reader spells out, with what LLVM's reference says that they give. */
const expansions = [
  ["{ i8, i1 }", "sadd.with.overflow.i8(i8 127, i8 1)", true],
  ["{ i8, i1 }", "sadd.with.overflow.i8(i8 -1, i8 1)", false],
  ["{ i8, i1 }", "uadd.with.overflow.i8(i8 -1, i8 1)", true],
  ["{ i8, i1 }", "ssub.with.overflow.i8(i8 0, i8 -128)", true],
  ["{ i8, i1 }", "usub.with.overflow.i8(i8 2, i8 2)", false],
  ["{ i8, i1 }", "smul.with.overflow.i8(i8 -16, i8 8)", false],
  ["{ i8, i1 }", "smul.with.overflow.i8(i8 16, i8 8)", true],
  ["{ i8, i1 }", "umul.with.overflow.i8(i8 16, i8 8)", false],
  ["i8", "scmp.i8.i32(i32 -5, i32 3)", -1],
  ["i8", "ucmp.i8.i32(i32 -5, i32 3)", 1],
  ["i32", "fptosi.sat.i32.f32(float 3.0e9)", 2147483647],
  ["i8", "fptosi.sat.i8.f32(float -128.5)", -128],
  ["i8", "fptoui.sat.i8.f32(float -3.0)", 0],
  ["i32", "fptosi.sat.i32.f32(float 0x7FF8000000000000)", 0],
  ["i1", "is.fpclass.f64(double 0xFFF8000000000000, i32 3)", true],
  ["i1", "is.fpclass.f32(float 0xFFF0000000000000, i32 504)", false],
  ["i1", "is.fpclass.f32(float -0.0, i32 32)", true],
  ["i1", "is.fpclass.f32(float 0x36A0000000000000, i32 264)", false],
  ["i32", "lrint.i32.f64(double 2.5)", 2],
  ["i32", "lround.i32.f64(double -2.5)", -3],
  ["i32", "expect.i32(i32 4, i32 1)", 4],
];

test("intrinsics that are spelled out keep their meaning", async () => {
  for (const [type, call, expected] of expansions) {
    const pick = type.startsWith("{") ? `extractvalue ${type} %r, 1` : `freeze ${type} %r`;
    const scalar = type.startsWith("{") ? "i1" : type;
    const module = readLlvm(`define i64 @f() {
      %r = call ${type} @llvm.${call}
      %x = ${pick}
      %wide = ${scalar === "i1" ? "zext" : "sext"} ${scalar} %x to i64
      ret i64 %wide
    }`);
    assert.is(opsNamed(module, "llvm.call").length, 0, call);
    assert.is(Number((await run(module, "f", [], { backend: "interp" }))[0]), Number(expected), call);
  }
});

/** Ops that LLVM lacks, each giving the i32 `%r` from `%a` = -7 and `%b` = 2. */
const spelledOut = [
  ["%r = arith.ceildivsi %a, %b : i32", -3],
  ["%r = arith.floordivsi %a, %b : i32", -4],
  ["%r = arith.ceildivui %a, %b : i32", 2147483645],
  ["%low, %r = arith.mulsi_extended %a, %b : i32", -1],
  ["%low, %r = arith.mului_extended %a, %b : i32", 1],
  ["%s, %c = arith.addui_extended %a, %a : i32, i1\n%r = arith.extui %c : i1 to i32", 1],
  ["%r = math.ipowi %a, %b : i32", 49],
  ["%r = math.ipowi %b, %a : i32", 0],
  ["%p:2 = func.call @swap(%a, %b) : (i32, i32) -> (i32, i32)\n%r = arith.subi %p#0, %p#1 : i32", 9],
  ["%c = arith.cmpi sgt, %a, %b : i32\ncf.cond_br %c, ^join(%a : i32), ^join(%b : i32)\n^join(%r: i32):", 2],
  [
    `%x = vector.from_elements %a, %b : vector<2xi32>
     %y = vector.broadcast %b : i32 to vector<3xi32>
     %z = vector.shuffle %x, %y [0, 2, 4, 1] : vector<2xi32>, vector<3xi32>
     %r = vector.reduction <mul>, %z, %a : vector<4xi32> into i32`,
    392,
  ],
  [
    `%steps = vector.step : vector<4xindex>
     %most = vector.reduction <maxui>, %steps : vector<4xindex> into index
     %r = arith.index_cast %most : index to i32`,
    3,
  ],
];

testWith(["opt"], "core ops that LLVM lacks are printed with their meaning", async () => {
  const functions = spelledOut.map(
    ([body], position) => `func.func @f${position}() -> i32 {
      %a = arith.constant -7 : i32
      %b = arith.constant 2 : i32
      ${body}
      return %r : i32
    }`,
  );
  const swap = "func.func private @swap(%a: i32, %b: i32) -> (i32, i32) { return %b, %a : i32, i32 }";
  const folded = pipeThrough(
    "opt",
    ["-O2", "-S"],
    await emitText(parseMlir({ name: "in.mlir", text: [swap, ...functions].join("\n") }), "llvm"),
  );
  assert.equal(
    Array.from(folded.matchAll(/ret i32 (\S+)/g), ([, value]) => Number(value)),
    spelledOut.map(([, expected]) => expected),
  );
});

test("mutated text is read or refused with a location", () => {
  const { accepted, refused, failures } = fuzzLlvm({ count: 400 });
  assert.equal(failures, []);
  assert.ok(accepted > 40 && refused > 40);
});

test.run();
