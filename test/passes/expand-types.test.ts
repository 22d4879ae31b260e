/** Each op on a type that WebAssembly lacks gives what the interpreter gives, on edge values and seeded random ones. */
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileInterpreter } from "../../src/backends/interpreter/index.js";
import { compileWasm } from "../../src/backends/wasm/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { floatFromBits } from "../../src/ir/floats.js";
import { definedFunctions, symbolName } from "../../src/ir/symbols.js";
import { laneCount } from "../../src/ir/types.js";
import { lowerForBackend } from "../../src/passes/backend-pipeline.js";
import { Trap } from "../../src/runtime/program.js";
import { sourceSignature } from "../../src/runtime/signature.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";

const RUNS = 40;

function integers(width) {
  const bit = fc.integer({ min: 0, max: width }).map(BigInt);
  const nearPower = fc.tuple(bit, fc.bigInt(-2n, 2n)).map(([shift, offset]) => (1n << shift) + offset);
  const random = fc
    .tuple(fc.bigInt(-(1n << BigInt(width)), 1n << BigInt(width)), bit)
    .map(([value, shift]) => value >> shift);
  return fc.oneof(nearPower, random, bit).map((value) => BigInt.asIntN(width, value));
}

function valuesOf(type) {
  if (type.kind === "vector")
    return fc.array(valuesOf(type.element), { minLength: laneCount(type), maxLength: laneCount(type) });
  if (type.kind !== "float") return integers(type.width);
  const anyBits = fc.bigInt(0n, (1n << BigInt(type.width)) - 1n).map((bits) => floatFromBits(bits, type));
  const scaled = fc
    .tuple(fc.integer({ min: -4097, max: 4097 }), fc.integer({ min: -36, max: 8 }))
    .map(([m, e]) => m * 2 ** e);
  return fc.oneof(anyBits, scaled, integers(100).map(Number), fc.constantFrom(0, -0, Infinity, Number.NaN));
}

/** A case is the types of `%a`, `%b`, ..., the type of `%r`, and the ops that compute it. */
async function compare(cases) {
  const functions = cases.map(([inputs, result, body], at) => {
    const parameters = inputs.map((type, position) => `%${"abc"[position]}: ${type}`);
    return `func.func @f${at}(${parameters}) -> ${result} {\n${body}\nreturn %r : ${result}\n}`;
  });
  const module = parseMlir({ name: "ops.mlir", text: functions.join("\n") });
  const [reference, lowered] = ["interp", "wasm"].map((backend) => {
    const copy = cloneOp(module);
    lowerForBackend(copy, backend, { target: targets.wasm, verifyEach: true });
    return copy;
  });
  const [interpreter, wasm] = [await compileInterpreter(reference), await compileWasm(lowered)];
  const show = (values) => values.flat().map((value) => (Object.is(value, -0) ? "-0" : String(value)));

  definedFunctions(module).forEach((fn, at) => {
    let defined = 0;
    for (const args of fc.sample(fc.tuple(...sourceSignature(fn).inputs.map(valuesOf)), {
      seed: at,
      numRuns: RUNS,
      unbiased: true,
    })) {
      let expected = [];
      try {
        expected = interpreter.call(symbolName(fn), args);
      } catch (error) {
        if (error instanceof Trap) continue;
        throw error;
      }
      defined++;
      assert.equal(show(wasm.call(symbolName(fn), args)), show(expected), `${functions[at]}\non ${show(args)}`);
    }
    assert.ok(defined >= 3, `${functions[at]} is almost never defined`);
  });
}

const same = (type, arity) => (name) => {
  const inputs = Array(arity).fill(type);
  return [inputs, type, `%r = "${name}"(${["%a", "%b", "%c"].slice(0, arity)}) : (${inputs}) -> ${type}`];
};
const cast = (name, from, to) => [[from], to, `%r = ${name} %a : ${from} to ${to}`];
const named = (prefix, names) => names.split(" ").map((name) => prefix + name);

const throughMemory = (type, as) => [
  [type],
  as,
  `%one = arith.constant 1 : i64
   %slot = "llvm.alloca"(%one) {elem_type = ${type}} : (i64) -> !llvm.ptr
   "llvm.store"(%a, %slot) : (${type}, !llvm.ptr) -> ()
   %r = "llvm.load"(%slot) {alignment = 1} : (!llvm.ptr) -> ${as}`,
];

for (const type of ["i128", "i80"]) {
  test(`ops on ${type}`, () =>
    compare([
      ...named("arith.", "addi subi muli andi ori xori shli shrui shrsi divui divsi remui remsi").map(same(type, 2)),
      ...named("arith.", "minsi maxsi minui maxui ceildivsi floordivsi").map(same(type, 2)),
      ...named("llvm.intr.", "sadd.sat ssub.sat uadd.sat usub.sat").map(same(type, 2)),
      ...[...named("math.", "absi ctlz cttz ctpop"), ...named("llvm.intr.", "bswap bitreverse")].map(same(type, 1)),
      ...named("llvm.intr.", "fshl fshr").map(same(type, 3)),
      ...named("", "eq ne slt sge ule ugt").map((how) => [
        [type, type],
        "i1",
        `%r = arith.cmpi ${how}, %a, %b : ${type}`,
      ]),
      ...["i7", "i64", "i72"].flatMap((narrow) => [
        cast("arith.extsi", narrow, type),
        cast("arith.extui", narrow, type),
        cast("arith.trunci", type, narrow),
      ]),
      ...["f32", "f64"].flatMap((float) => [
        ...named("arith.", "sitofp uitofp").map((name) => cast(name, type, float)),
        ...named("arith.", "fptosi fptoui").map((name) => cast(name, float, type)),
      ]),
      throughMemory(type, type),
      throughMemory(type, "vector<5xi16>"),
    ]));
}

test("vectors of odd and wide integers", () =>
  compare(
    ["i4", "i33", "i96"].flatMap((lane) => {
      const type = `vector<4x${lane}>`;
      const nibbles = `vector<${lane.slice(1)}xi4>`;
      return [
        ...named("arith.", "addi muli minsi maxui").map(same(type, 2)),
        cast("arith.sitofp", type, "vector<4xf32>"),
        cast("vector.bitcast", type, nibbles),
        [[type], lane, `%r = vector.reduction <maxsi>, %a : ${type} into ${lane}`],
        [[type, type], type, `%r = vector.shuffle %a, %b [7, 0, 4, 2] : ${type}, ${type}`],
        [
          [type, "i2"],
          lane,
          `%i = arith.index_castui %b : i2 to index\n%r = vector.extract %a[%i] : ${lane} from ${type}`,
        ],
        [[type, lane], type, `%r = vector.insert %b, %a[2] : ${lane} into ${type}`],
        [[type], type, `%k = arith.constant dense<[1, -2, 3, -4]> : ${type}\n%r = arith.subi %k, %a : ${type}`],
        throughMemory(type, type),
      ];
    }),
  ));

for (const half of ["f16", "bf16"]) {
  const vector = `vector<4x${half}>`;
  test(`ops on ${half}`, () =>
    compare([
      ...[half, vector].flatMap((type) => named("arith.", "addf mulf divf maximumf").map(same(type, 2))),
      ...[half, vector].flatMap((type) => ["arith.negf", "math.sqrt", "math.floor"].map(same(type, 1))),
      same(half, 3)("math.fma"),
      ...["f32", "f64"].flatMap((float) => [
        cast("arith.extf", vector, `vector<4x${float}>`),
        cast("arith.truncf", `vector<8x${float}>`, `vector<8x${half}>`),
      ]),
      cast("arith.sitofp", "i32", half),
      cast("arith.fptosi", half, "i32"),
      [[half, half], "i1", `%r = arith.cmpf olt, %a, %b : ${half}`],
      [[vector], half, `%r = vector.reduction <mul>, %a : ${vector} into ${half}`],
      [[half], half, `%k = arith.constant 0.1 : ${half}\n%r = arith.subf %k, %a : ${half}`],
      throughMemory(vector, vector),
    ]));
}

test.run();
