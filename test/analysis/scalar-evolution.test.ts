/** The polynomial of each value, written out by hand, and what it assumes. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { WhileIteration } from "../../src/analysis/while-iteration.js";
import { WhileRecurrences } from "../../src/analysis/while-recurrences.js";
import { analyzed } from "./support.js";

const constants = [-1, 0, 1, 2, 3, 255].map((number) => `%c${number} = arith.constant ${number} : i32`).join("\n");
const spell = (polynomial) => String(polynomial).replaceAll("- ", "+ -").split(" + ").sort().join(" + ");
const spellAssumption = ({ value, bits, extension }) => `${spell(value)} fits ${extension} ${bits}`;

const counted = analyzed(`func.func @f(%a: !llvm.ptr, %n: i32, %m: i32) {
  ${constants}
  %last:3 = scf.for %i = %c1 to %n step %c2 iter_args(%sum = %m, %wraps = %c0, %p = %a) -> (i32, i32, !llvm.ptr) : i32 {
    %row = arith.muli %i, %m overflow<nsw> : i32
    %loose = arith.addi %i, %m : i32
    %square = arith.muli %i, %i overflow<nsw> : i32
    %shifted = arith.shli %i, %c2 overflow<nsw> : i32
    %odd = arith.ori %shifted, %c3 : i32
    %overlapping = arith.ori %i, %c1 : i32
    %not = arith.xori %i, %c-1 : i32
    %byte = arith.andi %i, %c255 : i32
    %loaded = llvm.load %p : !llvm.ptr -> i32
    %field = llvm.getelementptr %a[%row, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, f64)>
    %nextSum = arith.subi %sum, %c3 overflow<nsw> : i32
    %nextWraps = arith.addi %wraps, %c1 : i32
    %nextP = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i32
    scf.yield %nextSum, %nextWraps, %nextP : i32, i32, !llvm.ptr
  }
  return
}`);

// biome-ignore format: a table
const integers = [
  ["i", "1 + 2 * iteration"],
  ["row", "%m + 2 * %m * iteration"],
  ["loose", "%m + 1 + 2 * iteration", "%m + 1 + 2 * iteration fits signed 32"],
  ["square", "1 + 4 * iteration + 4 * iteration * iteration"],
  ["odd", "7 + 8 * iteration"],
  ["overlapping", "%overlapping"],
  ["not", "-2 + -2 * iteration"],
  ["byte", "1 + 2 * iteration", "1 + 2 * iteration fits unsigned 8"],
  ["loaded", "%loaded"],
  ["sum", "%m + -3 * iteration"],
  ["wraps", "iteration", "iteration fits signed 32"],
];

for (const [name, expected, ...assumed] of integers) {
  test(`%${name} is ${expected}`, () => {
    const { value, assumptions } = counted.evolution.extended(counted.named(name), "signed");
    assert.equal([spell(value), ...assumptions.map(spellAssumption)], [expected, ...assumed]);
  });
}

test("addresses count in bytes from their base", () => {
  const addresses = ["p", "field"].map((name) => counted.evolution.address(counted.named(name)));
  assert.equal(
    addresses.map(({ base, value }) => [base.name, spell(value)]),
    [
      ["a", "12 * iteration"],
      ["a", "16 * %m + 32 * %m * iteration + 8"],
    ],
  );
});

test("a while loop is seen along the path that goes on, and is left as it was", () => {
  const { module, loop, named } = analyzed(`func.func @f(%n: i32, %s: i32, %first: i32) {
    ${constants}
    %start = arith.addi %n, %c3 : i32
    scf.while (%down = %start, %up = %c0, %behind = %first) : (i32, i32, i32) -> (i32, i32, i32) {
      %goesOn = arith.cmpi sgt, %down, %c0 : i32
      %less = arith.subi %down, %s overflow<nsw> : i32
      %nextDown = arith.select %goesOn, %less, %down : i32
      %nextUp = arith.addi %up, %c2 overflow<nuw> : i32
      %widened = arith.extsi %up : i32 to i64
      scf.condition(%goesOn) %nextDown, %nextUp, %up : i32, i32, i32
    } do {
    ^bb0(%x: i32, %y: i32, %z: i32):
      scf.yield %x, %y, %z : i32, i32, i32
    }
    return
  }`);
  const size = module.nested().length;
  const recurrences = new WhileRecurrences(new WhileIteration(loop));
  const describe = (name) => {
    const { start, step, exact, assumptions, premises } = recurrences.of(named(name));
    const readings = Object.keys(exact).filter((reading) => exact[reading]);
    return [spell(start), spell(step), ...readings, ...assumptions.map(spellAssumption), ...premises.map(spell)];
  };
  assert.equal(describe("down"), ["%start", "-1 * %s", "signed"]);
  assert.equal(describe("up"), ["0", "2", "unsigned"]);
  assert.equal(describe("widened"), ["0", "2", "signed", "2 * iteration fits signed 32"]);
  assert.equal(describe("behind"), ["%first", "2", "%first + 2"]);
  assert.is(module.nested().length, size);
});

test.run();
