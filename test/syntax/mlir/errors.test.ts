import { test } from "uvu";
import * as assert from "uvu/assert";
import { allDefinitions } from "../../../src/ir/definition.js";
import { isLocated } from "../../fuzz/mutate.js";
import { read, reprint } from "./support.js";

function errorOf(text) {
  try {
    read(text);
  } catch (error) {
    if (!isLocated(error)) throw error;
    return error;
  }
  assert.unreachable("it was accepted");
}

test("an error shows its file, line, column and a caret", () => {
  const { message } = errorOf("func.func @f() {\r\n\t%x = linalg.matmul ins(%a)\r\n}");
  const [head, ...excerpt] = message.split("\n");
  assert.match(head, "in.mlir:2:7: error: unknown op 'linalg.matmul'");
  assert.equal(excerpt, ["\t%x = linalg.matmul ins(%a)", "\t     ^"]);
});

const inFunction = (
  body,
) => `func.func @f(%n: index, %x: f32, %c: i1, %m: memref<4x8xf32>, %v: vector<4xf32>, %t: tensor<4xf32>) {
  ${body}
  return
}`;
const inAttribute = (text) => `module attributes {demo.x = ${text}} {}`;

// Each row is a text, with ‸ where the error must point, and a part of the message.
const faults = [
  ["func.func @f() {‸", "expected '}', but found the end of the input"],
  ["func.func private @f(‸i32x)", "expected a type"],
  ["‸func.func @f()", "must be declared 'private'"],
  ["func.func private @f()\n‸func.func private @f()", "redefinition of symbol @f"],
  ["func.func @f() -> i32 { ‸return }", "must have types (i32), but found ()"],
  ["func.func @f() { cf.br ‸^nowhere }", "undefined block ^nowhere"],
  ["func.func @f() { cf.br ^a ^a: return ‸^a: return }", "redefinition of block ^a"],
  ["#a = 1\n‸#a = 2", "redefinition of alias #a"],
  [inAttribute('‸"open'), "no closing quote"],
  [inAttribute('"a‸\\q"'), "unknown escape"],
  [inAttribute("‸#missing"), "undefined alias #missing"],
  [inAttribute("‸256 : i8"), "256 is out of range for i8"],
  [inAttribute("‸1 : f32"), "needs a decimal point"],
  [inAttribute("‸1.0 : i32"), "no value of type i32"],
  [inAttribute("dense<‸[1, 2]> : vector<3xi8>"), "has 2 elements, but its type has 3"],
  [inAttribute('dense<‸"0x010203"> : vector<2xi16>'), "has 3 bytes, but its type needs 4"],
  [inAttribute("vector<‸?xf32>"), "positive constants"],
  [inAttribute("memref<4xf32‸, strided<[1, 1]>>"), "layout of rank 2"],
  [inAttribute("affine_map<(i, j) -> (i ‸* j)>"), "not affine"],
  [inAttribute("#llvm.loop_annotation<vectorize = <‸widht = 4>>"), "unknown loop hint 'vectorize.widht'"],
  [inAttribute("1, ‸demo.x = 2"), "given twice"],
  ...[
    ["vector.print ‸%y : f32", "undefined value %y"],
    ["vector.print ‸%x : f64", "%x has type f32, but is used as f64"],
    ["vector.print ‸%x#1 : f32", "has only 1 result"],
    ["‸%x = vector.vscale", "redefinition of %x"],
    ["‸%a, %b = vector.vscale", "has 1 result, but 2 would be named"],
    ["‸vector.print %y : index\n%y = vector.vscale", "does not dominate"],
    ["scf.if %c { %y = vector.vscale }\nvector.print ‸%y : index", "undefined value %y"],
    ["%y = memref.load %m[%n, %n]‸\n%z = vector.vscale", "expected ':'"],
    ["‸func.call @g() : () -> ()", "@g, which is no 'func.func'"],
    ["‸func.call @f() : () -> ()", "uses @f as () -> ()"],
    ["‸memref.load %m[%n] : memref<4x8xf32>", "needs 2 indices"],
    ["‸memref.alloc() : memref<?xf32>", "needs 1 size"],
    ["‸memref.cast %m : memref<4x8xf32> to memref<5x?xf32>", "the shapes differ"],
    ["‸memref.subview %m[1, 0] [2, 8] [1, 1] : memref<4x8xf32> to memref<2x8xf32>", "strided<[8, 1], offset: 8>"],
    ["‸memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x8xf32> to memref<2x2xf32>", "gives the layout"],
    ["‸memref.subview %m[0, 0] [5, 8] [1, 1] : memref<4x8xf32> to memref<5x8xf32>", "past the end of axis 0"],
    ["‸memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<30xf32>", "group of size 32"],
    ["‸memref.get_global @f : memref<f32>", "no 'memref.global'"],
    ["‸memref.atomic_rmw addi %x, %m[%n, %n] : (f32, memref<4x8xf32>) -> f32", "cannot apply 'addi' to f32"],
    ["‸scf.for %i = %x to %x step %x : f32 {}", "must be a signless integer or index"],
    ["scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { ‸scf.yield %n : index }", "must have types (f32)"],
    ["‸scf.if %c -> f32 { scf.yield %x : f32 }", "needs an else region"],
    ["scf.while : () -> f32 { ‸scf.condition(%c) } do { scf.yield }", "must have types (f32)"],
    ["‸scf.index_switch %n case 1 {} case 1 {} default {}", "case value twice"],
    ["‸scf.for %i = %n to %n step %n {} {loop_annotation = 4}", "must be an #llvm.loop_annotation"],
    ["‸scf.for %i = %n to %n step %n {} {lanebook.hints = [4]}", "must be a list of hints"],
    [
      "scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> { scf.forall.in_parallel { ‸tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32> } }",
      "only insert into an output block argument",
    ],
    ["‸affine.for %i = 0 to 4 step 0 {}", "step that is positive"],
    ["affine.apply affine_map<(i, j) -> (i)>‸(%n)", "expected 2 dimensions"],
    ["‸vector.extract %v[4] : f32 from vector<4xf32>", "position outside"],
    ["‸vector.broadcast %v : vector<4xf32> to vector<8xf32>", "keep its size"],
    ["‸vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>", "from -1 to 7"],
    ["‸vector.reduction <xor>, %v : vector<4xf32> into f32", "cannot apply 'xor' to f32"],
    ["‸vector.load %m[%n, %n] : memref<4x8xf32>, vector<4xi32>", "element types differ"],
    ['‸"memref.load"() : () -> f32', "expects at least 1 operand"],
    ['‸"scf.parallel"(%n) ({}) : (index) -> ()', "operandSegmentSizes"],
  ].map(([body, message]) => [inFunction(body), message]),
];

for (const [marked, message] of faults) {
  test(message, () => {
    const before = marked.slice(0, marked.indexOf("‸")).split("\n");
    const [diagnostic] = errorOf(marked.replace("‸", "")).diagnostics;
    assert.match(diagnostic.message, message);
    assert.equal([diagnostic.location.line, diagnostic.location.column], [before.length, before.at(-1).length + 1]);
  });
}

test("no op's verifier trusts the number of its operands, results or regions", () => {
  const shapes = [
    "() : () -> ()",
    "(%m) : (memref<4x8xf32>) -> f32",
    "(%c) ({}, {}) : (i1) -> ()",
    "(%x, %v) ({}) : (f32, vector<4xf32>) -> (index, index)",
  ];
  let refused = 0;
  for (const { name } of allDefinitions()) {
    for (const shape of shapes) {
      try {
        reprint(inFunction(`"${name}"${shape}`));
      } catch (error) {
        assert.ok(isLocated(error), `${name}${shape}: ${error.stack}`);
        refused++;
      }
    }
  }
  assert.ok(refused > allDefinitions().length * 3);
});

const times = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

const excesses = {
  regions: "module {".repeat(100_000),
  types: inAttribute("tuple<".repeat(100_000)),
  attributes: inAttribute("[".repeat(100_000)),
  "LLVM types": inAttribute(`!llvm.${"array<1 x ".repeat(100_000)}`),
  parentheses: inAttribute(`affine_map<(i) -> ${"(".repeat(100_000)}`),
  sums: inAttribute(`affine_map<(i) -> (${"i + ".repeat(100_000)}i)>`),
  "aliases of aliases": `!t0 = i1\n${times(1000, (n) => `!t${n + 1} = tuple<!t${n}>`)}`,
};

for (const [name, text] of Object.entries(excesses)) {
  test(`${name} that nest too deeply are refused`, () => {
    assert.match(errorOf(text).message, "over the limit of 256 levels of nesting");
  });
}

test("regions may nest almost to the limit", () => {
  assert.is(reprint(inFunction("scf.if %c {".repeat(250) + "}".repeat(250))).match(/scf.if/g).length, 250);
});

test("aliases that double at each step are refused where they are used, unless only a location uses them", () => {
  for (const double of [(n) => `[#a${n}, #a${n}]`, (n) => `#demo.pair<#a${n}, #a${n}>`]) {
    const aliases = `#a0 = 1\n${times(60, (n) => `#a${n + 1} = ${double(n)}`)}\n`;
    assert.match(errorOf(aliases + inAttribute("#a60")).message, "characters of source");
    assert.is(reprint(`${aliases}module {} loc(fused<#a60>[])`), "module {\n}\n");
  }
});

test.run();
