import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Random } from "../../src/check/random.js";
import { sampleScalar } from "../../src/check/samples.js";
import { bitsOfFloat } from "../../src/dialects/arith/rounding.js";
import { POISON, UndefinedBehavior } from "../../src/ir/definition.js";
import { parseMlir, printMlir } from "../../src/syntax/mlir/index.js";
import { findTool, testWith } from "../support/tools.js";

/** The op in `text`, whose operands are `%a`, `%b` and `%c` of the types. */
function opOf(text, types, results = "%r") {
  const parameters = types.map((type, position) => `%${"abc"[position]}: ${type}`).join(", ");
  const module = parseMlir({
    name: "op.mlir",
    text: `func.func @f(${parameters}) {\n  ${results} = ${text}\n  return\n}`,
  });
  return module.body.first.body.first;
}

function evaluate(op, lanes) {
  try {
    return op.definition.evaluate(lanes, op);
  } catch (error) {
    if (error instanceof UndefinedBehavior) return "undefined";
    throw error;
  }
}

// biome-ignore format: a table
const meanings = [
  ["arith.addi %a, %b : i8", "i8", [127n, 1n], -128n],
  ["arith.addi %a, %b overflow<nsw> : i8", "i8", [127n, 1n], POISON],
  ["arith.addi %a, %b overflow<nuw> : i8", "i8", [127n, 1n], -128n],
  ["arith.addi %a, %b overflow<nuw> : i8", "i8", [-1n, 1n], POISON],
  ["arith.subi %a, %b overflow<nuw> : i8", "i8", [1n, 2n], POISON],
  ["arith.muli %a, %b : i128", "i128", [2n ** 64n, 2n ** 63n], -(2n ** 127n)],
  ["arith.shli %a, %b : i8", "i8", [1n, 8n], POISON],
  ["arith.shli %a, %b : i8", "i8", [1n, -1n], POISON],
  ["arith.shli %a, %b overflow<nsw> : i8", "i8", [1n, 7n], POISON],
  ["arith.shli %a, %b overflow<nuw> : i8", "i8", [1n, 7n], -128n],
  ["arith.shrui %a, %b exact : i8", "i8", [6n, 2n], POISON],
  ["arith.ori %a, %b {lanebook.disjoint} : i8", "i8", [3n, 1n], POISON],
  ["arith.cmpi ult, %a, %b {lanebook.samesign} : i8", "i8", [1n, -1n], POISON],
  ["arith.extui %a {lanebook.nneg} : i8 to i32", "i8", [-1n], POISON],
  ["arith.trunci %a overflow<nuw> : i32 to i8", "i32", [200n], -56n],
  ["arith.trunci %a overflow<nsw> : i32 to i8", "i32", [200n], POISON],
  ["arith.divsi %a, %b : i8", "i8", [1n, 0n], "undefined"],
  ["arith.divsi %a, %b : i8", "i8", [-128n, -1n], "undefined"],
  ["arith.divui %a, %b : i8", "i8", [1n, POISON], "undefined"],
  ["arith.divui %a, %b : i8", "i8", [POISON, 1n], POISON],
  ["arith.divsi %a, %b exact : i8", "i8", [7n, 2n], POISON],
  ["arith.fptosi %a : f32 to i8", "f32", [-128.5], -128n],
  ["arith.fptosi %a : f32 to i8", "f32", [128], POISON],
  ["arith.fptoui %a : f32 to i8", "f32", [-0.5], 0n],
  ["arith.fptoui %a : f32 to i8", "f32", [Number.NaN], POISON],
  // Through a double, the last bit is lost first, and the tie then goes down.
  ["arith.sitofp %a : i64 to f32", "i64", [2n ** 60n + 2n ** 36n + 1n], 2 ** 60 + 2 ** 37],
  ["arith.uitofp %a : i32 to f16", "i32", [65520n], Infinity],
  ["arith.addf %a, %b : bf16", "bf16", [256, 1], 256],
  ["arith.addf %a, %b fastmath<ninf> : f32", "f32", [2 ** 127, 2 ** 127], POISON],
  ["arith.cmpf olt, %a, %b fastmath<nnan> : f32", "f32", [Number.NaN, 1], POISON],
  ["arith.addf %a, %b : f128", "f128", [1, 2], "undefined"],
  ["arith.minimumf %a, %b : f32", "f32", [0, -0], -0],
  ["arith.truncf %a upward : f32 to f16", "f32", [2049], 2050],
  ["arith.truncf %a toward_zero : f32 to f16", "f32", [-1e9], -65504],
  ["arith.truncf %a to_nearest_away : f32 to f16", "f32", [2049], 2050],
  ["arith.truncf %a downward : f64 to f32", "f64", [-1e-60], -(2 ** -149)],
  ["math.fma %a, %b, %c : f64", "f64", [1 + 2 ** -30, 1 - 2 ** -30, -1], -(2 ** -60)],
  ["math.fma %a, %b, %c : f64", "f64", [2 ** 1023, 2, -(2 ** 1023)], 2 ** 1023],
  ["math.fma %a, %b, %c : f64", "f64", [2 ** -1074, 0.5, 2 ** -1074], 2 ** -1073],
  ["math.fma %a, %b, %c : f32", "f32", [1 + 2 ** -12, 1 + 2 ** -12, 2 ** -80], 1 + 2 ** -11 + 2 ** -23],
  ["llvm.intr.fmuladd(%a, %b, %c) : (f64, f64, f64) -> f64", "f64", [1 + 2 ** -30, 1 - 2 ** -30, -1], 0],
  ["math.powf %a, %b : f32", "f32", [1, Number.NaN], 1],
  ["math.ipowi %a, %b : i32", "i32", [-1n, -3n], -1n],
  ["math.isnormal %a : f32", "f32", [2 ** -127], 0n],
  ["math.clampf %a to [%b, %c] : f32", "f32", [1, 3, 2], POISON],
  ["arith.select %a, %b, %c : i1", "i1", [-1n, 0n, POISON], 0n],
  ["llvm.freeze %a : f32", "f32", [POISON], 0],
  ["index.cmp ult(%a, %b)", "index", [1n, -1n], -1n],
];

test("each op means what LLVM says at the edges, and is printed as it was read", () => {
  for (const [text, type, lanes, expected] of meanings) {
    const op = opOf(text, Array(lanes.length).fill(type));
    const found = evaluate(op, lanes);
    assert.ok(Object.is(found, expected), `${text} on ${lanes.map(String)} gave ${String(found)}`);
    assert.match(printMlir(op.parentOp.parentOp), `%r = ${text}\n`);
  }
});

test("ill-typed ops are refused where they stand", () => {
  const faults = [
    ["arith.addi %a, %a : f32", "f32", "must be a signless integer or index"],
    ["arith.extsi %a : i32 to i16", "i32", "must be wider"],
    ["arith.index_cast %a : i32 to i64", "i32", "to or from an index"],
    ["arith.bitcast %a : i32 to f64", "i32", "same width"],
    ["arith.sitofp %a : vector<4xi32> to vector<2xf32>", "vector<4xi32>", "one shape"],
    ["arith.cmpi less, %a, %a : i32", "i32", "expected one of"],
    ['"arith.addi"(%a) : (i32) -> i32', "i32", "expects 2 operands"],
    ["llvm.intr.bswap(%a) : (i8) -> i8", "i8", "even number of bytes"],
  ];
  for (const [text, type, message] of faults) {
    assert.throws(
      () => opOf(text, [type]),
      (error) => /^op\.mlir:2:/.test(error.message) && error.message.includes(message),
      text,
    );
  }
});

const words = (text) => text.split(" ");

function* exactOps() {
  for (const type of words("i1 i7 i16 i32 i64")) {
    const binary =
      "addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui shli shrsi shrui maxsi maxui minsi minui";
    for (const name of words(binary))
      if (type !== "i1" || !name.includes("div")) yield [`arith.${name} %a, %b : ${type}`, type, 2];
    for (const name of words("slt sge ult ule ugt uge")) yield [`arith.cmpi ${name}, %a, %b : ${type}`, type, 2];
    for (const name of words("absi ctlz cttz ctpop")) yield [`math.${name} %a : ${type}`, type, 1];
    for (const name of words("sitofp uitofp"))
      for (const to of words("f32 f64")) yield [`arith.${name} %a : ${type} to ${to}`, type, 1];
    const intrinsics = {
      "sadd.sat": 2,
      "uadd.sat": 2,
      "ssub.sat": 2,
      "usub.sat": 2,
      fshl: 3,
      fshr: 3,
      bitreverse: 1,
      bswap: 1,
    };
    for (const [name, count] of Object.entries(intrinsics)) {
      const call = `(${["%a", "%b", "%c"].slice(0, count).join(", ")}) : (${Array(count).fill(type).join(", ")}) -> ${type}`;
      if (name !== "bswap" || type.length === 3) yield [`llvm.intr.${name}${call}`, type, count];
    }
  }
  for (const type of words("f32 f64")) {
    for (const name of words("addf subf mulf divf remf maximumf minimumf"))
      yield [`arith.${name} %a, %b : ${type}`, type, 2];
    for (const name of words("oeq one ord olt oge ueq une uno ult uge"))
      yield [`arith.cmpf ${name}, %a, %b : ${type}`, type, 2];
    for (const name of words("absf sqrt ceil floor trunc round roundeven"))
      yield [`math.${name} %a : ${type}`, type, 1];
    for (const name of words("fptosi fptoui")) yield [`arith.${name} %a : ${type} to i16`, type, 1];
    yield [`math.fma %a, %b, %c : ${type}`, type, 3];
  }
}

const nameOf = (type) => type.name ?? `i${type.width}`;
const bitsOf = (lane, type) => (type.kind === "float" ? bitsOfFloat(lane, type) : lane);

/** A function that prints the bits of the op's result, and the lines of `main` that call it. */
function probe([text, type, count], number, random) {
  const op = opOf(text, Array(count).fill(type));
  const [from, to] = [op.operands[0].type, op.result.type];
  const samples = Array.from({ length: 8 }, () =>
    op.operands.map(() => sampleScalar(from, random.pick(["small", "wide", "edgy"]), random)),
  );
  const defined = samples.filter((lanes) => !["undefined", POISON, Number.NaN].includes(evaluate(op, lanes)));
  const literal = (lane) => `0x${BigInt.asUintN(from.width, bitsOf(lane, from)).toString(16)}`;
  const types = Array(count).fill(type).join(", ");
  return {
    definition: `func.func @f${number}(${op.operands.map((_, at) => `%${"abc"[at]}: ${type}`).join(", ")}) {
      %r = ${text}
      %bits = arith.bitcast %r : ${nameOf(to)} to i${to.width}
      vector.print %bits : i${to.width}
      return
    }`,
    calls: defined.flatMap((lanes, sample) => {
      const names = lanes.map((_, at) => `%v${number}_${sample}_${at}`);
      const constants = lanes.map((lane, at) => `${names[at]} = arith.constant ${literal(lane)} : ${type}`);
      return [...constants, `func.call @f${number}(${names.join(", ")}) : (${types}) -> ()`];
    }),
    expected: defined.map((lanes) => {
      const bits = bitsOf(evaluate(op, lanes), to);
      return [`${text} on ${lanes}`, String(to.width === 1 ? -bits : bits)];
    }),
  };
}

testWith(["mlir-opt", "mlir-runner", "llvm-config"], "the exact ops agree with mlir-runner, bit for bit", () => {
  const random = new Random(1);
  const probes = [...exactOps()].map((entry, number) => probe(entry, number, random));
  const main = `func.func @main() {\n${probes.flatMap(({ calls }) => calls).join("\n")}\nreturn\n}`;
  const tool = (name, args, input) =>
    execFileSync(findTool(name), args, { input, encoding: "utf8", maxBuffer: 2 ** 26 });
  const source = [...probes.map(({ definition }) => definition), main].join("\n");
  const lowered = tool("mlir-opt", ["--arith-expand", "--convert-vector-to-llvm", "--convert-to-llvm"], source);
  const library = join(tool("llvm-config", ["--libdir"]).trim(), "libmlir_c_runner_utils.so.22.1");
  const printed = tool("mlir-runner", ["-O0", "-entry-point-result=void", `-shared-libs=${library}`], lowered)
    .trim()
    .split("\n");
  const expected = probes.flatMap((one) => one.expected);
  assert.ok(expected.length > 1000);
  assert.equal(
    expected.filter(([, bits], line) => printed[line] !== bits),
    [],
  );
});

test.run();
