import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseCell } from "../../kernel/language/cell.js";
import { Scope } from "../../kernel/language/scope.js";
import { fragmentText } from "../../kernel/language/state.js";
import { sample, speedup } from "../../kernel/measure/timing.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { readElements } from "../../src/runtime/arrays.js";

const steps = (text) => parseCell({ name: "In[1]", text });
const outline = (text) => steps(text).map((step) => `${step.at.line} ${step.kind} ${step.name ?? step.language}`);

function bound(text) {
  const bindings = steps(text);
  return new Scope(bindings).lookUp(bindings.at(-1).name, bindings.at(-1).at);
}

const elements = (text) => readElements(bound(text)).map(Number);

test("a value named like a command stays IR", () => {
  const code = "func.func @f(%ir: i32) -> i32 {\n%run = arith.addi %ir,\n%ir : i32\nreturn %run : i32\n}\n%run @f(1)";
  assert.equal(outline(code), ["1 code mlir", "6 command run"]);
  assert.equal(outline('%run = type { i32 }\nsource_filename = "a{.c"\n%ir @f ; {'), ["1 code llvm", "3 command ir"]);
});

test("code keeps its lines and columns", () => {
  const [, code] = steps("%%mlir\r\nN = 4\r\n# note\r\n  #map = affine_map<(i) -> (i)>\r\n%help");
  assert.is(code.source.text, "\n\n\n  #map = affine_map<(i) -> (i)>\n");
});

test("C keeps its directives, comments and continued lines", () => {
  const code =
    "%%c\n# include <math.h>\n/* {\n%run @f\n*/ char c = '{'; int\nx = 1;\n#define M \\\ny = 2\n# note\nN = 3\n%why";
  assert.equal(outline(code), ["2 code c", "10 binding N", "11 command why"]);
});

test("comments alone are no work", () => {
  assert.equal(steps("\uFEFF// a\n; b\n# c\n#d\n\n"), []);
});

test("papermill's parameters bind", () => {
  const cell =
    "# Parameters\nN = 4\ns = \"a # b\"\nt = True\nu='a b'\nv=true\nw = -2.5e-1\nsizes = [1, 2]\nall = [N, s, t, u, v, w, sizes]";
  assert.equal(bound(cell), [4n, "a # b", 1n, "a b", 1n, -0.25, [1n, 2n]]);
});

test("options stand anywhere around the operands", () => {
  const [{ operands, options }] = steps('%expect --vf=4 @f contains "a --b" --passes cse, dce # why');
  assert.is(fragmentText(operands).trim(), '@f contains "a --b"');
  assert.equal(
    [...options].map(([name, value]) => `${name} ${fragmentText(value)}`),
    ["vf 4", "passes cse, dce"],
  );
});

test("arithmetic is C's", () => {
  assert.equal(bound("N = 7\nx = [N+1, N/2, -N%4, 1<<N-3, -2**2, 2**-1, N/2.0, (N-1)*1_000, 0x10]"), [
    8n,
    3n,
    -3n,
    16n,
    -4n,
    0.5,
    3.5,
    6000n,
    16n,
  ]);
});

test("recipes fill arrays", () => {
  assert.equal(elements("a = i32[2, 2] iota(10, step=-2)"), [10, 8, 6, 4]);
  assert.equal(elements("a = f16[2] fill(2.5)"), [2.5, 2.5]);
  assert.equal(elements("a = f64[1e0 + 1]"), [0, 0]);
  assert.equal(bound("a = i8[] [[1, 2, 3], [4, 5, 6]]").shape, [2, 3]);
  const order = elements("a = index[50] permutation");
  assert.equal(
    order.toSorted((a, b) => a - b),
    elements("a = index[50] iota"),
  );
  assert.not.equal(order, elements("a = index[50] iota"));
});

test("random arrays follow their seed, or else their name", () => {
  assert.equal(elements("a = f32[9] random(seed=1)"), elements("b = f32[9] random(1)"));
  assert.not.equal(elements("a = f32[9] random(seed=1)"), elements("a = f32[9] random(seed=2)"));
  assert.not.equal(elements("a = f32[9] random"), elements("b = f32[9] random"));
  assert.equal([...new Set(elements("a = i16[99] random(low=-1, high=2)"))].sort(), [-1, 0, 1]);
});

test("slices share their array", () => {
  const [whole, tail] = bound("a = i32[3, 2] iota\nb = [a, a[1:]]");
  assert.is(tail.buffer, whole.buffer);
  assert.equal([tail.byteOffset, tail.shape], [8, [2, 2]]);
  assert.equal(elements("a = i32[3, 4] iota\nb = a[-1, 1:-1]"), [9, 10]);
  assert.is(bound("a = i32[3, 4] iota\nb = a[1][2]"), 6n);
});

const faults = [
  ["%rn @f", "1:1: error: unknown command %rn"],
  ["%run @f --vff 4", "1:9: error: %run has no option --vff"],
  ["%run @f --vf", "1:9: error: --vf needs a value"],
  ["%%cobol", "1:1: error: unknown language"],
  ["N = 1\n%%c", "2:1: error: a line that names the language must be the first"],
  ["void f(int n) {}", "begin the cell with %%c"],
  ["a = f32[M] iota", "1:9: error: M is not bound"],
  ["a = f32[4] randm", "1:12: error: expected zeros, fill"],
  ["a = f32[4] random(sead=1)", "1:19: error: random takes seed, low or high"],
  ["a = f32[-1]", "cannot be negative"],
  ["a = f32[1e9]", "over the limit"],
  ["a = i8[2] [1, 256]", "256 does not fit in 8 bits"],
  ["a = i8[2] fill(0.5)", "expected a whole number"],
  ["a = f32[3] [1, 2]", "3 elements, but the list has 2"],
  ["a = f32[4]\nb = a[5:]", "2:7: error: 5 is out of range"],
  ["a = f32[4, 4]\nb = a[:, 1]", "must be contiguous"],
  ["N = N + 1", "N is made from itself"],
  ["N = 1 / 0", "1:7: error: division by zero"],
  ["N = 9 ** 9 ** 9", "over the limit"],
  [`N = ${"(".repeat(100_000)}`, "levels of nesting"],
  [`N = 1${"+1".repeat(100_000)}`, "levels of nesting"],
];

for (const [cell, message] of faults) {
  test(`refuses ${JSON.stringify(cell.slice(0, 40))}`, () => {
    assert.throws(
      () => bound(cell),
      (error) => error instanceof DiagnosticError && error.message.includes(message),
    );
  });
}

test("a ratio's interval is that of the sign test", () => {
  const rounds = Array.from({ length: 31 }, (_, round) => round + 1);
  // Of 31 values, the 10th and the 22nd enclose the median with a probability of 97%.
  assert.equal(
    speedup(
      rounds.map(() => 1),
      rounds,
    ),
    { value: 16, low: 10, high: 22, withinNoise: false },
  );
  assert.is(
    speedup(
      rounds.map(() => 12),
      rounds,
    ).withinNoise,
    true,
  );
});

test("variants take turns, and a slow first call is not sampled", () => {
  const order = [];
  const timer = (name, nanoseconds) => (repeats) => {
    const slowdown = order.includes(name) ? 1 : 1000;
    order.push(name);
    return slowdown * repeats * nanoseconds;
  };
  const samples = sample([timer("a", 100), timer("b", 25)], () => {});
  assert.equal(
    samples.map((times) => [...new Set(times)]),
    [[100], [25]],
  );
  assert.is(order.slice(-8).join(""), "bbaaaabb");
});

test.run();
