/** Every lanewise op, at several types and lane counts, against its definition. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { floatPredicates, integerPredicates } from "../../src/dialects/accessors.js";
import { CoreBuilder } from "../../src/dialects/core-builder.js";
import { integerAttr } from "../../src/ir/attributes.js";
import { POISON, UndefinedBehavior } from "../../src/ir/definition.js";
import { floatFromBits, roundFloat } from "../../src/ir/floats.js";
import { Block } from "../../src/ir/operation.js";
import { f32, f64, i1, i8, i16, i32, i64, integerType, vectorType } from "../../src/ir/types.js";
import { createArray, readScalar, writeScalar } from "../../src/runtime/arrays.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { compile, seededRandom, testCompiled } from "./support.js";

const random = seededRandom(1);
const names = (prefix, list) => list.split(" ").map((name) => `${prefix}.${name}`);
const same = (type, count, list) => list.map((name) => ({ name, inputs: Array(count).fill(type), output: type }));
const cast = (from, to, list) => names("arith", list).map((name) => ({ name, inputs: [from], output: to }));
const comparisons = (name, type, predicates) =>
  predicates.map((_, at) => ({ name, inputs: [type, type], output: i1, attributes: { predicate: integerAttr(at) } }));

const integers = [i1, i8, i16, i32, i64];
const floats = [f32, f64];

function integerCases(type) {
  return [
    ...same(type, 2, names("arith", "addi subi muli andi ori xori shli shrsi shrui minsi minui maxsi maxui")),
    ...(type === i1 ? [] : same(type, 2, names("arith", "divsi divui remsi remui"))),
    ...same(type, 2, names("llvm.intr", "sadd.sat uadd.sat ssub.sat usub.sat")),
    ...same(type, 3, names("llvm.intr", "fshl fshr")),
    ...same(type, 1, [...names("math", "absi ctlz cttz ctpop"), "llvm.intr.bitreverse"]),
    ...same(type, 1, type.width % 16 === 0 ? ["llvm.intr.bswap"] : []),
    ...same(type, 2, type === i32 ? ["math.ipowi"] : []),
    ...comparisons("arith.cmpi", type, integerPredicates),
    { name: "arith.select", inputs: [i1, type, type], output: type },
    ...integers
      .filter((to) => to !== type)
      .flatMap((to) => cast(type, to, to.width > type.width ? "extsi extui" : "trunci")),
    ...floats.flatMap((to) => cast(type, to, "sitofp uitofp")),
  ];
}

function floatCases(type) {
  return [
    ...same(type, 2, names("arith", "addf subf mulf divf remf minimumf maximumf minnumf maxnumf")),
    ...same(type, 2, names("math", "copysign powf atan2")),
    ...same(type, 1, ["arith.negf", ...names("math", "absf sqrt rsqrt ceil floor trunc round roundeven exp log")]),
    ...same(type, 3, ["math.fma", "math.clampf", "llvm.intr.fmuladd"]),
    { name: "math.fpowi", inputs: [type, i8], output: type },
    ...names("math", "isnan isinf isfinite isnormal").map((name) => ({ name, inputs: [type], output: i1 })),
    ...comparisons("arith.cmpf", type, floatPredicates),
    { name: "arith.select", inputs: [i1, type, type], output: type },
    ...(type === f32 ? cast(f32, f64, "extf") : cast(f64, f32, "truncf")),
    ...integers.flatMap((to) => cast(type, to, "fptosi fptoui")),
  ];
}

const randomBits = (width) => BigInt.asIntN(width, (BigInt(random(2 ** 32)) << 32n) | BigInt(random(2 ** 32)));
const edgeFloats = [0, -0, 0.5, -0.5, 1, 2.5, -1.5, 0.49999997, 1e-40, 5e-324, 3e9, Infinity, -Infinity, Number.NaN];

function randomLane(type) {
  const { width } = type;
  if (type.kind === "float") {
    const choices = [
      edgeFloats[random(edgeFloats.length)],
      floatFromBits(randomBits(width), type),
      random(4000) / 7 - 200,
    ];
    return roundFloat(choices[random(3)], type);
  }
  const choices = [randomBits(width), BigInt(random(70) - 3), (1n << BigInt(random(width))) - BigInt(random(2))];
  return BigInt.asIntN(width, choices[random(3)]);
}

/** An `i1` lies in memory as a wider integer, so that masks of several widths meet. */
const storedType = (type, position) => (type === i1 ? [i32, i8, i64, i16][position % 4] : type);
const SLOT = 256;

/** Each op of a case reads its operands from slots of one array, and writes its result to the next. */
function emitCase(builder, memory, { name, inputs, output, attributes }, { lanes, start, constant }) {
  const typeOf = (lane) => (lanes ? vectorType([lanes], lane) : lane);
  const place = (type, slot) => ({ type: storedType(type, start + slot), offset: SLOT * (start + slot) });
  const places = [...inputs, output].map(place);
  const operands = inputs.map((type, at) => {
    if (at === inputs.length - 1 && constant !== undefined) return builder.constant(constant, typeOf(type));
    const loaded = builder.load(typeOf(places[at].type), builder.offsetBytes(memory, places[at].offset), 1);
    return builder.resize(loaded, type, "signed");
  });
  const { op } = builder.value(name, operands, typeOf(output), attributes);
  const result = places.at(-1);
  builder.store(builder.resize(op.result, result.type, "signed"), builder.offsetBytes(memory, result.offset), 1);
  return { op, inputs, places, constant, lanes: lanes || 1 };
}

function meaning(op, operands) {
  try {
    return op.definition.evaluate(operands, op);
  } catch (error) {
    if (!(error instanceof UndefinedBehavior)) throw error;
    return POISON;
  }
}

/** Operands for which the op is defined, and its result. */
function sample(op, inputs, constant) {
  for (let tries = 0; tries < 200; tries++) {
    const operands = inputs.map((type, at) => (at === inputs.length - 1 ? constant : undefined) ?? randomLane(type));
    const expected = meaning(op, operands);
    if (expected !== POISON) return { operands, expected };
  }
}

function agrees(op, operands, actual, expected) {
  if (Object.is(actual, expected)) return true;
  // The sign of a NaN, and which zero is the smaller number, are left open.
  if (op.name === "math.copysign") return Number.isNaN(operands[1]);
  if (op.name.endsWith("numf")) return actual === expected;
  return op.definition?.isInexact && Math.abs(actual - expected) <= Math.abs(expected) * 3e-7 + 3e-45;
}

function buildModule(groups) {
  const text = groups.map((_, at) => `func.func @group${at}(%memory: !llvm.ptr) { return }`).join("\n");
  const module = parseMlir({ name: "ops.mlir", text });
  const emitted = module.body.ops().map((fn, at) => {
    const { cases, lanes, withConstants } = groups[at];
    const builder = CoreBuilder.before(fn.body.terminator);
    return cases.map((spec, position) => {
      const probe = emitCase(new CoreBuilder(fn, new Block()), fn.body.args[0], spec, { lanes: 0, start: 0 });
      const constant =
        withConstants && spec.inputs.length > 1 ? sample(probe.op, spec.inputs).operands.at(-1) : undefined;
      return { ...emitCase(builder, fn.body.args[0], spec, { lanes, start: 5 * position, constant }), op: probe.op };
    });
  });
  return { module, emitted };
}

function checkGroup(program, name, emitted) {
  const memory = createArray(i8, [5 * SLOT * emitted.length]);
  const view = new DataView(memory.buffer);
  const laneOffset = ({ type, offset }, lane) => offset + (lane * type.width) / 8;
  const checks = emitted.flatMap(({ op, inputs, places, constant, lanes }) =>
    Array.from({ length: lanes }, (_, lane) => {
      const { operands, expected } = sample(op, inputs, constant) ?? { operands: [] };
      for (const [at, value] of operands.entries())
        writeScalar(view, laneOffset(places[at], lane), places[at].type, value);
      return { op, operands, expected, result: places.at(-1), lane, lanes };
    }),
  );
  program.call(name, [memory]);
  return checks.flatMap(({ op, operands, expected, result, lane, lanes }) => {
    const actual = readScalar(view, laneOffset(result, lane), result.type);
    if (expected === undefined || agrees(op, operands, actual, expected)) return [];
    const what = `${op.name} ${op.integer("predicate") ?? ""} on ${lanes} lanes of ${op.operands.at(-1).type.width} bits`;
    return [`${what}: (${operands.join(", ")}) gave ${actual}, not ${expected}`];
  });
}

async function checkGroups(backend, groups, rounds) {
  const { module, emitted } = buildModule(groups);
  const program = await compile(backend, module);
  const faults = emitted.flatMap((group, at) =>
    Array.from({ length: rounds }, () => checkGroup(program, `group${at}`, group)),
  );
  program.dispose();
  assert.equal(faults.flat().slice(0, 12), []);
}

const allCases = [...integers.map(integerCases), ...floats.map(floatCases)];

testCompiled("lanewise ops mean what their definitions say", (backend) => {
  const laneCounts = backend === "wasm" ? [0, 1, 3, 4, 18] : [0, 2];
  return checkGroups(
    backend,
    laneCounts.flatMap((lanes) => allCases.map((cases) => ({ cases, lanes }))),
    6,
  );
});

test("wasm: a constant operand changes nothing", () => {
  const groups = [0, 4, 16].flatMap((lanes) => allCases.map((cases) => ({ cases, lanes, withConstants: true })));
  const divisions = [i8, i16, i32, i64].flatMap((type) => same(type, 2, names("arith", "divsi divui remsi remui")));
  return checkGroups("wasm", [...groups, ...Array(20).fill({ cases: divisions, lanes: 16, withConstants: true })], 3);
});

test("wasm: scalars may have any width up to 64", () => {
  const groups = [5, 24, 33, 48].map((width) => ({ cases: integerCases(integerType(width)), lanes: 0 }));
  return checkGroups("wasm", groups, 30);
});

test("wasm: fma rounds once, also where the product cancels or is subnormal", async () => {
  for (const type of floats) {
    const { name } = type;
    const module = parseMlir({
      name: "fma.mlir",
      text: `func.func @fma(%a: ${name}, %b: ${name}, %c: ${name}) -> ${name} {
        %r = math.fma %a, %b, %c : ${name}
        return %r : ${name}
      }`,
    });
    const op = module.body.first.body.first;
    const program = await compile("wasm", module);
    for (let round = 0; round < 3000; round++) {
      const [a, b] = [randomLane(type), randomLane(type)];
      const c = roundFloat([randomLane(type), -a * b, a * b * 2 ** (random(120) - 60)][round % 3], type);
      const [actual] = program.call("fma", [a, b, c]);
      assert.ok(Object.is(actual, meaning(op, [a, b, c])), `fma(${a}, ${b}, ${c}) in ${name} gave ${actual}`);
    }
  }
});

test.run();
