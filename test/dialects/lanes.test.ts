/** Each lane op, by its expansion on the interpreter and by what wasm makes of it, against its meaning written out. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse, run } from "../../src/index.js";

const a = [3, -7, 32767, -32768, 0, 12, -1, 5];
const b = [9, 2, 32767, -32768, 4, -6, 100, 1];
const wrap = (number) => (number << 16) >> 16;
const chosen = b.map((lane) => lane < 0);
const bytesOf = (lanes) => Array.from(new Uint8Array(Int16Array.from(lanes).buffer));
const distances = bytesOf(a).map((byte, at) => Math.abs(byte - bytesOf(b)[at]));
const total = (numbers) => numbers.reduce((sum, number) => sum + number);

const V = "vector<8xi16>";
// The ops that give %r, its type, and its lanes.
// biome-ignore format: a table
const cases = {
  reverse: [`%r = "lanes.reverse"(%a) : (${V}) -> ${V}`, V, a.toReversed()],
  splice: [`%r = "lanes.splice"(%a, %b) <{count = 3}> : (${V}, ${V}) -> ${V}`, V, [...a.slice(5), ...b.slice(0, 5)]],
  splat_last: [`%r = "lanes.splat_last"(%a) : (${V}) -> ${V}`, V, a.map(() => 5)],
  scan: [`%r = "lanes.scan"(%a) <{kind = #vector.kind<add>}> : (${V}) -> ${V}`, V, a.map((_, at) => wrap(total(a.slice(0, at + 1))))],
  active: [`%i = arith.constant 10 : i64  %n = arith.constant 13 : i64
    %m = "lanes.active"(%i, %n) : (i64, i64) -> vector<8xi1>
    %r = arith.extui %m : vector<8xi1> to ${V}`, V, [1, 1, 1, 0, 0, 0, 0, 0]],
  fill_forward: [`%z = arith.constant dense<0> : ${V}  %m = arith.cmpi slt, %b, %z : ${V}
    %v, %found = "lanes.fill_forward"(%a, %m) : (${V}, vector<8xi1>) -> (${V}, vector<8xi1>)
    %r = arith.select %found, %v, %z : vector<8xi1>, ${V}`, V, a.map((_, at) => a[chosen.lastIndexOf(true, at)] ?? 0)],
  dot: [`%r = "lanes.dot"(%a, %b) : (${V}, ${V}) -> vector<4xi32>`, "vector<4xi32>",
    [0, 2, 4, 6].map((at) => (a[at] * b[at] + a[at + 1] * b[at + 1]) | 0)],
  byte_sum: [`%x = vector.bitcast %a : ${V} to vector<16xi8>  %y = vector.bitcast %b : ${V} to vector<16xi8>
    %s = "lanes.byte_sum"(%x, %y) : (vector<16xi8>, vector<16xi8>) -> vector<2xi64>
    %r = arith.trunci %s : vector<2xi64> to vector<2xi32>`, "vector<2xi32>", [total(distances.slice(0, 8)), total(distances.slice(8))]],
};

for (const [name, [ops, type, expected]] of Object.entries(cases)) {
  test(`lanes.${name}`, async () => {
    const text = `func.func @f(%p: !llvm.ptr, %q: !llvm.ptr, %out: !llvm.ptr) {
      %a = llvm.load %p {alignment = 2} : !llvm.ptr -> ${V}
      %b = llvm.load %q {alignment = 2} : !llvm.ptr -> ${V}
      ${ops}
      llvm.store %r, %out {alignment = 2} : ${type}, !llvm.ptr
      return
    }`;
    for (const backend of ["interp", "wasm"]) {
      const out = new (type === V ? Int16Array : Int32Array)(expected.length);
      await run(await parse(text), "f", [Int16Array.from(a), Int16Array.from(b), out], { backend });
      assert.equal([...out], expected, backend);
    }
  });
}

test.run();
