/** What `%bench` and `%sweep` say about their own times, and what they record. */
import { readFileSync } from "node:fs";
import { csvParse } from "d3";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compareRuns } from "../../kernel/report/compare.js";
import { compareTimings } from "../../kernel/report/compare-timings.js";
import { parseNotebook } from "../../renderers/notebook/format.js";
import { measurementOf, timingFormats } from "../../renderers/notebook/timings.js";
import { testWith } from "../support/tools.js";
import { openSession, saxpy } from "./support.js";

const { session, succeeds, fails } = openSession();
test.before(() => succeeds(`${saxpy}\nN = 256\nx = f32[N] random(seed=1)\ny = f32[N + 1]`));
test.after(() => session.close());

/** The last output, with its payload and its exported rows. */
async function measure(code) {
  const { outputs, payloads } = await succeeds(code);
  const { data } = outputs.at(-1);
  const measurement = measurementOf({ data });
  const [csv, json] = [timingFormats.csv([measurement]), timingFormats.json([measurement])];
  return { ...payloads.at(-1), data, measurement, csv: csvParse(csv), json: JSON.parse(json) };
}

function assertInEveryForm({ data }, words) {
  for (const type of ["text/plain", "text/html", "image/svg+xml"]) {
    const text = data[type].replace(/<[^>]*>/g, " ").replace(/\s+/g, " ");
    assert.match(text, words, `${type} must say: ${words}`);
  }
}

/** A loop over `%a` from `from` on, whose body stores `%y`. */
const loopOver = (name, from, body) => `func.func @${name}(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = arith.constant ${from} : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  scf.for %i = %from to %n step %c1 {
    ${body}
    memref.store %y, %a[%i] : memref<?xi32>
  }
  return
}`;
const lagging = (distance) =>
  loopOver(
    `lag${distance}`,
    distance,
    `%j = arith.subi %i, %from : index
    %x = memref.load %a[%j] : memref<?xi32>
    %y = arith.muli %x, %x : i32`,
  );

for (const [call, cause] of [
  ["@saxpy(0, y[:N], y[1:])", "a runtime check of the loop at line 5 failed"],
  ["@saxpy(0, x[:3], y[:3])", "the loop at line 5 is too short for its vectors"],
  ["@saxpy(0, x, y[:0])", "no loop ran"],
]) {
  test(`%bench says in every form that the vector loop was not reached: ${cause}`, async () => {
    const bench = await measure(`%bench ${call} --backend wasm`);
    const warning = `the input never reached the vector loop: ${cause}`;
    assertInEveryForm(bench, warning);
    for (const [scalar, ours] of [bench.csv, bench.json]) {
      assert.match(ours.warnings, warning);
      assert.equal([scalar.warnings, String(ours.vector_share)], ["", "0"]);
    }
  });
}

test("so does a speedup claim, whether it holds or not", async () => {
  assertInEveryForm(await measure("%expect @saxpy(0, y[:N], y[1:]) speedup > 0"), "never reached the vector loop");
  await fails("%expect @saxpy(0, y[:N], y[1:]) speedup > 1e6", /but it is .*; the input never reached the vector loop/);
});

test("the share counts the iterations of the vector loop and its epilogue", async () => {
  const { setups } = await measure("%sweep @saxpy(0, x, y[:N]) --vf 4 --uf 2 --over N=3,7,14,256");
  assert.equal(
    setups.filter(({ baseline }) => baseline).map(({ vectorShare, warnings }) => [vectorShare, warnings.length]),
    [
      [0, 1],
      [4 / 7, 1],
      [12 / 14, 0],
      [1, 0],
    ],
  );
  assert.match(setups[3].warnings[0], "reached only the narrower epilogue");
});

testWith(["clang"], "the work is found in nests, in short fixed loops, beside cold loops and in repeats", async () => {
  await succeeds(`%%c
void eight(int *a) { for (int i = 0; i < 8; i++) a[i] += i; }
void columns(float *restrict sums, const float *m, long n) {
#pragma omp simd
  for (long c = 0; c < 64; c++) {
    float sum = 0;
    for (long r = 0; r < n; r++) sum += m[r * 64 + c];
    sums[c] = sum;
  }
}
void mostly_serial(unsigned *a, int few, int many) {
  for (int i = 0; i < few; i++) a[i] += 1;
  for (int i = 1; i < many; i++) a[i] = a[i - 1] * a[i - 1] + 3;
}
void drain(int *restrict count, int *a) {
  for (int i = 0; i < *count; i++) a[i] += 1;
  *count = 128;
}`);
  const ours = async (call) => (await measure(`%bench ${call} --backend wasm`)).setups[1];
  for (const call of ["@eight(i32[8]) --vf 8", "@columns(f32[64], f32[100, 64], 100)"]) {
    const { vectorShare, warnings } = await ours(call);
    assert.equal([vectorShare, warnings], [1, []], call);
  }
  const serial = await ours("@mostly_serial(i32[1000], 64, 961)");
  assert.is(serial.vectorShare, 64 / 1024);
  assert.equal(serial.warnings, [
    "most iterations did not reach the vector loop: the work is in the loop at line 13, which is not vectorized",
  ]);
  const drained = await ours("@drain(i32[] [800], i32[800])");
  assert.equal(drained.warnings, ["the first call does 800 iterations, but the repeats that are timed do 128"]);
});

test("%sweep has no point for a width that a dependence refuses, and says why", async () => {
  const sweep = await measure(`${lagging(4)}\n%sweep @lag4(i32[N]) --vf 2,4,8,16 --uf 1,2`);
  assert.equal(
    sweep.points.map(({ x }) => x),
    [1, 2, 4, 2, 4],
  );
  const reason = "No point for VF 8, VF 16: a dependence at distance 4 limits the loop at line 6 to VF 4.";
  assertInEveryForm(sweep, reason);
  assert.match(sweep.csv[0].notes, reason);

  const none = await measure(`${lagging(1)}\n%sweep @lag1(i32[N]) --vf 2,4`);
  assert.equal([none.points.length, none.omitted.length], [1, 2]);
  assertInEveryForm(none, "No point for VF 2, VF 4: not vectorized");
});

test("%sweep marks a width that the input does not fill, and predicts nothing for it", async () => {
  const sweep = await measure("%sweep @saxpy(0, x[:4], y[:4]) --vf 4,8");
  assert.equal(
    sweep.points.map(({ predicted }) => predicted > 0),
    [false, true, false],
  );
  assertInEveryForm(sweep, "never reached the vector loop");
  assert.match(sweep.data["text/plain"], "Warning for VF 8 × UF 1:");
});

testWith(["clang"], "%sweep is about the loop that does the work, and not the first", async () => {
  const { points, omitted } = await measure(`%%c
void two(int *a, int few, int many) {
  for (int i = 0; i < few; i++) a[i] += 1;
  for (int i = 4; i < many; i++) a[i] = a[i - 4] ^ 5;
}
%sweep @two(i32[400], 64, 400) --vf 4,8`);
  assert.equal(
    points.map(({ note }) => note),
    [undefined, "predicted for the loop at line 4 alone"],
  );
  assert.match(omitted[0].reason, "limits the loop at line 4 to VF 4");
});

test("the scalar row of vector code is not called scalar", async () => {
  const bench = await measure(`func.func @wide(%v: vector<4xf32>) -> vector<4xf32> {
  %w = arith.mulf %v, %v : vector<4xf32>
  return %w : vector<4xf32>
}
%bench @wide([1, 2, 3, 4]) --backend wasm`);
  assert.is(bench.rows[0].verdict, "the input is already vector code");
  assertInEveryForm(bench, "this row is not scalar");
});

test("a row records its options and arguments, and exports every column that is shown", async () => {
  const options = "--backend wasm --vf 8 --uf 2 --alias-checks overlap --target sse";
  const { json, csv, timings, rows, measurement } = await measure(`%bench @saxpy(0.5, x, y[1:]) ${options}`);
  const { target, vf, uf, alias_checks, baseline, bindings, loops, ns_per_element, gb_per_s } = json[1];
  assert.equal([target, vf, uf, alias_checks, baseline, json[0].vf], ["sse", 8, 2, "overlap", "scalar", 1]);
  assert.is(json[1].arguments, "0.5, f32[256], f32[256]");
  assert.is(bindings, "N = 256; x = f32[N] random(seed=1); y = f32[N + 1]");
  assert.equal([loops, ns_per_element, gb_per_s], [rows[1].verdict, timings[1].median / 256, 2048 / timings[1].median]);
  assert.equal(csv.columns, Object.keys(json[0]));

  const other = await measure(`%bench @saxpy(0.5, x, y[1:]) ${options.replace("--uf 2", "--uf 1")}`);
  assert.match(compareTimings([measurement], [other.measurement])[1], /\(with other uf\)$/);

  const sweep = await measure("%sweep @saxpy(0, x, y[1:]) --over N=64,128");
  const { axis, x, series, predicted, chosen } = sweep.json[3];
  assert.equal([axis, x, series, predicted, chosen], ["N", 128, "lanebook", sweep.points[3].predicted, false]);
  assert.match(sweep.json[3].bindings, "N = 128;");
});

test("two calls in one claim each count their own elements", async () => {
  const { json } = await measure("%expect @saxpy(0, x, y[1:]) speedup over @saxpy(0, x[:16], y[:16]) > 0");
  assert.equal(
    json.map(({ elements }) => elements),
    [16, 256],
  );
});

/** Written by release 0.1.0, and never edited. The JSON is named as text, so that no formatter takes it. */
const stored = (extension) => readFileSync(new URL(`timings-0.1.0/timings.${extension}`, import.meta.url));
const storedNotebook = () => parseNotebook(stored("ipynb"), "timings.ipynb");

test("released timings export as they did, with the new columns behind the old", () => {
  const measurements = storedNotebook().cells.flatMap(({ outputs }) => outputs.flatMap((o) => measurementOf(o) ?? []));
  for (const [format, parse, extension] of [
    ["csv", csvParse, "csv"],
    ["json", JSON.parse, "json.txt"],
  ]) {
    const [then, now] = [parse(stored(extension).toString()), parse(timingFormats[format](measurements))];
    const width = Object.keys(then[0]).length;
    assert.equal(
      now.map((row) => Object.entries(row).slice(0, width)),
      then.map(Object.entries),
    );
  }
});

testWith(
  ["clang"],
  "released timings compare with a new run, and what they did not record is no difference",
  async () => {
    const [old, rerun] = [storedNotebook(), storedNotebook()];
    await succeeds(old.cells[0].source);
    for (const cell of rerun.cells.slice(1, 3)) {
      const { data, record } = await measure(cell.source);
      record.pipeline = measurementOf(cell.outputs[0]).record.pipeline;
      cell.outputs[0].data = data;
    }
    const report = compareRuns(old, rerun).lines.join("\n");
    assert.not.match(report, "id wasm) differs");
    assert.match(report, /wasm lanebook: [\d.]+× .*, now [\d.]+×/);
    assert.match(report, /native clang: .*\(the stored clang row went through Lanebook's lowering\)/);
  },
);

test.run();
