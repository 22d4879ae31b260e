import { test } from "uvu";
import * as assert from "uvu/assert";
import { constantInteger } from "../../src/dialects/accessors.js";
import { read } from "../syntax/mlir/support.js";

/** Each edge of the op as `from>to`, where P is the op and a number is a region, then `value:input` for what it carries. */
function edgesOf(text) {
  const module = read(`func.func @f(%n: index, %c: i1, %x: f32, %y: f32, %t: tensor<4xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %minus1 = arith.constant -1 : index
    %false = arith.constant false
    ${text}
    return
  }`);
  const op = module.body.first.body.last.previous;
  const nameOf = (region) => (region ? op.regions.indexOf(region) : "P");
  const terminators = op.regions.flatMap((region) => region.blocks.map((block) => block.terminator));
  return [undefined, ...terminators].flatMap((from) =>
    op.definition.regionEdges(op, from, constantInteger).map(({ to, forwarded, inputs }) => {
      assert.is(forwarded.length, inputs.length);
      const carried = forwarded.map((value, at) => ` ${value.name}:${inputs[at].name}`);
      return `${nameOf(from?.block.parent)}>${nameOf(to)}${carried.join("")}`;
    }),
  );
}

const whileLoop = (condition) =>
  `%r = scf.while (%a = %x) : (f32) -> f32 { scf.condition(${condition}) %a : f32 } do { ^bb0(%b: f32): scf.yield %y : f32 }`;
const carrying = ["P>0 x:a", "P>P x:r", "0>0 y:a", "0>P y:r"];
const allFour = ["P>0", "P>P", "0>0", "0>P"];

const expectations = [
  ["%r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f32 { scf.yield %y : f32 }", carrying],
  ["scf.for %i = %c0 to %c4 step %c1 {}", ["P>0", "0>0", "0>P"]],
  ["scf.for %i = %c0 to %c4 step %n {}", ["P>0", "0>0", "0>P"]],
  ["scf.for %i = %c0 to %c4 step %c4 {}", ["P>0", "0>P"]],
  ["scf.for %i = %c0 to %minus1 step %c1 {}", ["P>P", "0>P"]],
  ["scf.for unsigned %i = %c0 to %minus1 step %c1 {}", ["P>0", "0>0", "0>P"]],
  ["scf.if %c {}", ["P>0", "P>P", "0>P"]],
  ["%r = scf.if %false -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }", ["P>1", "0>P x:r", "1>P y:r"]],
  [whileLoop("%c"), ["P>0 x:a", "0>1 a:b", "0>P a:r", "1>0 y:a"]],
  [whileLoop("%false"), ["P>0 x:a", "0>P a:r", "1>0 y:a"]],
  ["scf.index_switch %n case 4 {} default {}", ["P>0", "P>1", "0>P", "1>P"]],
  ["scf.index_switch %c4 case 4 {} default {}", ["P>1", "0>P", "1>P"]],
  ["scf.index_switch %c1 case 4 {} default {}", ["P>0", "0>P", "1>P"]],
  ["%r = scf.execute_region -> f32 { cf.br ^end ^end: scf.yield %x : f32 }", ["P>0", "0>P x:r"]],
  [
    `%r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> f32 {
      scf.reduce(%y : f32) { ^bb0(%a: f32, %b: f32): scf.reduce.return %a : f32 }
    }`,
    allFour,
  ],
  ["%r = scf.forall (%i) in (%n) shared_outs(%o = %t) -> tensor<4xf32> {}", allFour],
  ["scf.forall (%i, %j) in (%n, 0) {}", ["P>P", "0>P"]],
  ["scf.forall (%i, %j) in (1, 4) {}", ["P>0", "0>0", "0>P"]],
  ["%r = affine.for %i = 0 to %n iter_args(%a = %x) -> f32 { affine.yield %y : f32 }", carrying],
  ["affine.for %i = 0 to min affine_map<(i) -> (8, i floordiv 8 + 1)>(%minus1) {}", ["P>P", "0>P"]],
  ["affine.parallel (%i) = (0) to (%n) {}", allFour],
  ["affine.if affine_set<(i) : (i >= 0)>(%n) {}", ["P>0", "P>P", "0>P"]],
  ["affine.if affine_set<(i) : (i mod 4 == 3)>(%minus1) {}", ["P>0", "0>P"]],
];

for (const [text, expected] of expectations) {
  test(text, () => assert.equal(edgesOf(text), expected));
}

test.run();
