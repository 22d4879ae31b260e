/** In each loop, the array that is loaded holds its own indices, so the lanes say which iterations they really are. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { testWith } from "../support/tools.js";
import { openSession } from "./support.js";

const { session, succeeds, fails } = openSession();
test.after(() => session.close());

const define = (body) =>
  succeeds(
    `%%c\nvoid f(int *restrict d, const int *restrict a, int m, int n) {\n${body}\n}\nd = i32[400] zeros\na = i32[400] iota`,
  );
const valuesOf = ({ rows }, text) => rows.findLast((row) => row.text.includes(text)).values.map(Number);

const loops = [
  ["a peel", "for (int i = 0; i < n; i++) d[i] = a[i > 0 ? i - 1 : 0];", "", "iterations 1 to 4", [0, 1, 2, 3]],
  ["a peel, later", "for (int i = 0; i < n; i++) d[i] = a[i > 0 ? i - 1 : 0];", "8", "iterations 5 to 8", [4, 5, 6, 7]],
  ["a start and a step", "for (int i = 3; i < n; i += 2) d[i] = a[i];", "5", "iterations 4 to 7", [11, 13, 15, 17]],
  ["a reversed loop", "for (int i = n - 1; i >= 0; i--) d[i] = a[i];", "5", "iterations 4 to 7", [22, 23, 24, 25]],
  [
    "a nest",
    "for (int r = 0; r < m; r++)\nfor (int i = 0; i < n; i++) d[r * n + i] = a[r * n + i];",
    "2,9",
    "iterations 8 to 11, in iteration 2 of line 3",
    [68, 69, 70, 71],
  ],
  [
    "an interchange",
    "for (int i = 0; i < 12; i++)\nfor (int r = 0; r < m; r++) d[r * 12 + i] = a[r * 12 + i];",
    "3,5",
    "line 3: iterations 4 to 7, in iteration 3 of line 4",
    [40, 41, 42, 43],
  ],
];

for (const [what, body, iteration, title, stored] of loops) {
  testWith(["clang"], `the iterations of ${what} are those of the source`, async () => {
    await define(body);
    const { payloads } = await succeeds(`%lanes @f(d, a, 6, 30) --vf 4 ${iteration && `--iteration ${iteration}`}`);
    assert.match(payloads[0].title, title);
    assert.equal(valuesOf(payloads[0], "store"), stored);
  });
}

testWith(["clang"], "an iteration that no vector holds is not shown as another", async () => {
  await define(loops[0][1]);
  await fails("%lanes @f(d, a, 6, 30) --vf 4 --iteration 0", "the iterations before 1 are peeled");
  await define(loops[4][1]);
  await fails("%lanes @f(d, a, 6, 30) --vf 4 --iteration 40", "no vector loop of @f reaches iteration 40");
});

testWith(["clang"], "the lanes of an outer loop are its own iterations", async () => {
  await define(`#pragma clang loop vectorize_width(4)
    for (int i = 0; i < n; i++) { int s = 0;
    for (int r = 0; r < m; r++) s = s * 2 + a[r * 30 + i]; d[i] = s; }`);
  const [shown] = (await succeeds("%lanes @f(d, a, 2, 30) --iteration 9")).payloads;
  assert.match(shown.title, /: iterations 8 to 11$/);
  assert.equal(
    [valuesOf(shown, "= load"), valuesOf(shown, "store")],
    [
      [8, 9, 10, 11],
      [54, 57, 60, 63],
    ],
  );
  assert.match(shown.notes.join(), "its first iteration");
});

testWith(["clang"], "a jammed nest says which rows run side by side", async () => {
  await define("for (int r = 0; r < m; r++)\nfor (int i = 0; i < n; i++) d[i] += a[r * 30 + i];");
  const [jammed] = (await succeeds("%lanes @f(d, a, 8, 30) --vf 4 --iteration 5,5")).payloads;
  assert.match(jammed.title, "iterations 4 to 7, in iterations 4 to 7 of line 3");
  const loads = jammed.rows.filter(({ text }) => text.includes("= load"));
  // The second load is that of the sum so far.
  assert.equal(loads.map(({ values }) => Number(values[0])).toSpliced(1, 1), [124, 154, 184, 214]);
  const [last] = (await succeeds("%lanes @f(d, a, 10, 30) --vf 4 --iteration 9,5")).payloads;
  assert.match(last.title, "iterations 4 to 7, in iteration 9 of line 3");
  assert.equal(last.rows.filter(({ values }) => values.join() === "274,275,276,277").length, 1);
});

testWith(["clang"], "unsigned lanes are shown as unsigned, and signed ones as signed", async () => {
  await succeeds(`%%c
void add(unsigned char *restrict d, const unsigned char *restrict a, int n) { for (int i = 0; i < n; i++) d[i] = a[i] + 10; }
void square(char *restrict d, const unsigned char *restrict a, int n) { for (int i = 0; i < n; i++) d[i] = a[i] * a[i] >> 8; }
void copy(void *restrict d, const void *restrict a, int n) { for (int i = 0; i < n; i++) ((char *)d)[i] = ((char *)a)[i] ^ 1; }
void less(int *restrict d, const unsigned char *restrict a, int n) { for (int i = 0; i < n; i++) d[i] = a[i] - 200; }
void fill(unsigned char *d, int n) { for (int i = 0; i < n; i++) d[i] = 190; }
u = u8[] [190, 191, 192, 193]
v = u8[4] zeros
s = i8[] [-66, -65, -64, -63]
t = i8[4] zeros
w = i32[4] zeros`);
  const expected = [
    ["add(t, s, 4)", "= load", 190],
    ["add(t, s, 4)", "= add", 200],
    ["square(t, s, 4)", "= mul", 36100],
    ["copy(v, u, 4)", "store", 191],
    ["copy(t, s, 4)", "store", -65],
    ["less(w, u, 4)", "store", -10],
    ["fill(v, 4)", "store", 190],
  ];
  for (const [call, text, value] of expected) {
    const [{ rows }] = (await succeeds(`%lanes @${call} --vf 4`)).payloads;
    const row = rows.find((candidate) => candidate.text.startsWith("WIDEN") && candidate.text.includes(text));
    assert.is(Number(row.values[0]), value, `${call}: ${row.text}`);
  }
});

test.run();
