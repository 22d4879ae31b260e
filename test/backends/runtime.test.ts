import { test } from "uvu";
import * as assert from "uvu/assert";
import { f16, i1, integerType } from "../../src/ir/types.js";
import { createArray, readElements } from "../../src/runtime/arrays.js";
import { libm } from "../../src/runtime/libm.js";
import { formatPrintf } from "../../src/runtime/printf.js";

function sprintf(format, ...values) {
  const next = () => values.shift();
  return formatPrintf(format, { integer: next, float: next, string: (limit) => next().slice(0, limit) });
}

const formats = [
  ["%d|%5d|%-5d|%05d|%+d|%.3d", [-1n, 42n, 42n, -42n, 7n, 7n], "-1|   42|42   |-0042|+7|007"],
  ["%u %lu %hhd %#x %#o %X", [-1n, -1n, 200n, 255n, 8n, 255n], "4294967295 18446744073709551615 -56 0xff 010 FF"],
  ["%g %g %g %g %g %g", [0, -0, 100000, 999999.5, 0.0001, 1.5e-5], "0 -0 100000 1e+06 0.0001 1.5e-05"],
  ["%.0f %.0f %.1f %.2f %f", [0.5, 2.5, 0.25, 1.005, 1e22], "0 2 0.2 1.00 10000000000000000000000.000000"],
  [
    "%e %.0E %#g %.17g %g",
    [12345.678, 25, 1, 0.1, 5e-324],
    "1.234568e+04 2E+01 1.00000 0.10000000000000001 4.94066e-324",
  ],
  ["%05f %G %a %.1a", [Infinity, Number.NaN, 1, 0.7], "  inf NAN 0x1p+0 0x1.6p-1"],
  ["%c%.2s|%*d|%%|%p", [65n, "bcd", -3n, 1n, 0n], "Abc|1  |%|(nil)"],
];

for (const [format, values, expected] of formats) {
  test(`printf formats ${format}`, () => assert.is(sprintf(format, ...values), expected));
}

test("libm follows C where JavaScript differs", () => {
  const call = (name, ...args) => libm.get(name)(...args);
  assert.equal([call("pow", 1, Number.NaN), call("round", -2.5), call("rint", 2.5)], [1, -3, 2]);
  assert.equal([call("remainder", 5, 2), call("remainder", 7, 2), call("ldexp", 1, -1074)], [1, -1, 5e-324]);
  assert.ok(Math.abs(call("erf", 0.5) - 0.5204998778130465) < 3e-16);
  assert.ok(Math.abs(call("erfc", 1.5) / 0.033894853524689274 - 1) < 1e-15);
});

test("arrays keep elements of any width", () => {
  const roundTrip = (type, values) => readElements(createArray(type, [values.length], (at) => values[at]));
  assert.equal(roundTrip(integerType(24), [-1n, 2n ** 23n]), [-1n, -(2n ** 23n)]);
  assert.equal(roundTrip(i1, [1n, 0n]), [-1n, 0n]);
  assert.equal(roundTrip(f16, [0.1]), [0.0999755859375]);
});

test.run();
