/** Sweeps the expansions of the elementary functions against references that are far more precise. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileNative } from "../../src/backends/native/index.js";
import { compileWasm } from "../../src/backends/wasm/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { f32, f64 } from "../../src/ir/types.js";
import { lowerForBackend } from "../../src/passes/backend-pipeline.js";
import { createArray } from "../../src/runtime/arrays.js";
import { parseMlir, printMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { preciseFunctions, ulpsBetween } from "../support/precise-math.js";
import { testWith } from "../support/tools.js";

/** Between the f32 bit patterns that are tried. Setting it also prints the worst errors. */
const STRIDE = Number(process.env.LANEBOOK_SWEEP_STRIDE ?? 32771);
const names = Object.keys(preciseFunctions);

function kernel(name, lane, lanes) {
  const type = lanes === 1 ? lane : `vector<${lanes}x${lane}>`;
  const [dialect, suffix] = lanes === 1 ? ["memref", ""] : ["vector", `, ${type}`];
  return `func.func @${name}_${lane}_${lanes}(%a: memref<?x${lane}>, %n: index) {
    affine.for %i = 0 to %n step ${lanes} {
      %x = ${dialect}.load %a[%i] : memref<?x${lane}>${suffix}
      %y = math.${name} %x : ${type}
      ${dialect}.store %y, %a[%i] : memref<?x${lane}>${suffix}
    }
    return
  }`;
}

const kernels = names.flatMap((name) =>
  ["f32", "f64"].flatMap((lane) => [1, 4].map((lanes) => kernel(name, lane, lanes))),
);
const module = parseMlir({ name: "sweep.mlir", text: kernels.join("\n") });
const source = cloneOp(module);
lowerForBackend(module, "wasm", { target: targets.wasm });
const program = await compileWasm(module);

/** The results for vectors, which must be those for scalars. */
function evaluate(name, type, inputs, on = program) {
  const Numbers = type === f32 ? Float32Array : Float64Array;
  const [scalar, vector] = [1, 4].map((lanes) => {
    const array = createArray(type, [Math.ceil(inputs.length / 4) * 4]);
    new Numbers(array.buffer).set(inputs);
    on.call(`${name}_${type.name}_${lanes}`, [array, array.shape[0]]);
    return new Numbers(array.buffer, 0, inputs.length);
  });
  assert.is(
    vector.findIndex((y, at) => !Object.is(y, scalar[at])),
    -1,
    `${name} differs between scalars and vectors`,
  );
  return vector;
}

function ulpsOfSingle(result, exact) {
  if (Object.is(result, Math.fround(exact))) return 0;
  const error = Math.abs(result - exact) / 2 ** (Math.max(Math.floor(Math.log2(Math.abs(exact))), -126) - 23);
  return Number.isNaN(error) ? Infinity : error;
}

/** Evenly spread between two numbers, with the low bits in use. */
const spread = (low, high, count) =>
  Array.from({ length: count }, (_, k) => low + (high - low) * ((k * Math.SQRT2) % 1));
const powers = (low, high) => spread(low, high, 1500).map((exponent) => 2 ** exponent);
const nearQuarterTurns = [...spread(1, 200, 300), ...spread(1, 660_000, 700)].map((k) => Math.round(k) * (Math.PI / 2));
const angles = [...spread(-7, 7, 2500), ...powers(-40, 40), ...nearQuarterTurns];
const doubles = {
  exp: [...spread(-745, 709.78, 3000), ...spread(-1, 1, 2000), ...powers(-60, 0)],
  log: [...powers(-1074, 1023.99), ...spread(0.4, 3, 3500), ...powers(-52, -1).map((x) => 1 + x)],
  sin: angles,
  cos: angles,
  tanh: [...spread(-1.2, 1.2, 3500), ...spread(-20, 20, 1000), ...powers(-60, 0)],
};

const report = (name, type, worst) => process.env.LANEBOOK_SWEEP_STRIDE && console.log(name, type.name, worst);

for (const name of names) {
  test(`${name} is within 2 ULP in f32`, () => {
    let worst = 0;
    for (let start = 0; start < 2 ** 32; start += STRIDE * 2 ** 20) {
      const bits = new Uint32Array(Math.min(2 ** 20, Math.ceil((2 ** 32 - start) / STRIDE))).map(
        (_, k) => start + k * STRIDE,
      );
      const inputs = new Float32Array(bits.buffer);
      worst = evaluate(name, f32, inputs).reduce(
        (most, y, at) => Math.max(most, ulpsOfSingle(y, Math[name](inputs[at]))),
        worst,
      );
    }
    report(name, f32, worst);
    assert.ok(worst <= 2, `${worst} ULP`);
  });

  test(`${name} is within 2 ULP in f64`, () => {
    const inputs = doubles[name];
    const errors = evaluate(name, f64, inputs).map((y, at) => ulpsBetween(y, preciseFunctions[name](inputs[at])));
    const worst = errors.reduce((a, b) => Math.max(a, b));
    report(name, f64, worst);
    assert.ok(worst > 0.4 && worst <= 2, `${worst} ULP at ${inputs[errors.indexOf(worst)]}`);
  });

  test(`${name} is exact in the special cases`, () => {
    const inputs = [
      0,
      -0,
      Infinity,
      -Infinity,
      Number.NaN,
      ...({ exp: [1e30, -1e30], log: [1, -1], tanh: [1e30, -1e30] }[name] ?? []),
    ];
    for (const type of [f32, f64]) {
      const results = evaluate(name, type, inputs);
      assert.equal(
        inputs.filter((x, at) => !Object.is(results[at], Math[name](x))),
        [],
        type.name,
      );
    }
  });
}

testWith(["clang"], "native code gives the same bits", async () => {
  lowerForBackend(source, "native", { target: targets.sse });
  const native = await compileNative(source);
  for (const name of names) {
    const inputs = doubles[name].filter((x) => Math.abs(x) < 2 ** 20);
    for (const type of [f32, f64])
      assert.equal([...evaluate(name, type, inputs, native)], [...evaluate(name, type, inputs)], name);
  }
  native.dispose();
});

test("only large angles are left to the C library", () => {
  assert.equal([...new Set(printMlir(module).match(/math\.(exp|log|sin|cos|tanh)\b/g))], ["math.sin", "math.cos"]);
});

test.run();
