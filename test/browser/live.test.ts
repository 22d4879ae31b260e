/** What a reader does with a live report: edit, rerun, interrupt, and ask for what a browser lacks. */
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compareRuns } from "../../kernel/report/compare.js";
import { parseNotebook } from "../../renderers/notebook/format.js";
import { code, writeNotebook } from "../kernel/served.js";
import { constant, saxpy, scratchFolder, spin } from "../kernel/support.js";
import { closeBrowser, newPage } from "../renderers/explorer-page.js";
import { testWith } from "../support/tools.js";
import { downloadedBy, lanebook, succeeds } from "./support.js";

test.after(closeBrowser);

/** The author's files are gone by the time that the page opens. */
function liveTest(name, { cells, files = {}, tools = [] }, body) {
  testWith(["chromium", ...tools], name, async () => {
    const [folder, elsewhere] = [join(scratchFolder(), "my work"), scratchFolder()];
    mkdirSync(folder);
    for (const [path, content] of Object.entries(files)) writeFileSync(join(folder, path), content);
    const file = writeNotebook(folder, "a.ipynb", ...cells.map((text) => code(text)));
    const { stderr } = succeeds(folder, "report", file, "--live", "--inplace", "-o", join(elsewhere, "a.html"));
    const stored = parseNotebook(readFileSync(file), "a.ipynb");
    rmSync(folder, { recursive: true });
    const { page, faults, click } = await newPage({ offline: true, viewport: { width: 1280, height: 720 } });
    await page.goto(pathToFileURL(join(elsewhere, "a.html")).href);
    const cell = (count) => page.locator(`#cell-${count}`);
    const press = (count, label) => cell(count).getByRole("button", { name: label, exact: true }).click();
    const ends = (text) => page.locator(".live-bar .status").filter({ hasText: text }).waitFor();
    async function rerun(count, text) {
      await press(count, "Edit");
      await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.insertText(text);
      await page.keyboard.press("Shift+Enter");
    }
    const own = (count, text) => cell(count).locator(".outputs").getByText(text).first().waitFor();
    const kept = async () => parseNotebook(Buffer.from(await page.evaluate(downloadedBy, "Download notebook")), "kept");
    await body({ page, click, cell, press, ends, rerun, own, kept, stored, stderr });
    assert.equal(faults, []);
    await page.close();
  });
}

liveTest(
  "a cell runs on the edited cells above it, an endless one is interrupted, and the author's outputs stay",
  { cells: [constant("f", 41), spin, "%run @f()"] },
  async ({ click, cell, press, ends, rerun, own, kept }) => {
    await rerun(1, constant("f", 1234));
    await ends("Done");
    await press(3, "Run");
    await own(3, /1234/);
    await rerun(3, "%run @spin(true, i32[1])");
    await ends("Running In[3]");
    await click("Interrupt");
    await ends("Interrupted");
    await cell(3).locator(".authors").getByText("41").filter({ visible: true }).first().waitFor();
    await rerun(3, "%expect @f() == 1234 # <img src=x>");
    await own(3, "holds: @f() == 1234");
    assert.match((await kept()).cells[0].source, "1234");
    await press(1, "Reset");
    await press(3, "Run");
    await own(3, /but .*41/);
  },
);

liveTest(
  "the reader's timings stand beside the author's, and say when they measure something else",
  { cells: [saxpy, "%backend native\nN = 512", "%bench @saxpy(2, f32[N], f32[N]) --backend wasm"], tools: ["clang"] },
  async ({ cell, press, ends, rerun, own }) => {
    const beside = cell(3).locator(".beside");
    await press(3, "Run");
    await ends("Done");
    await own(3, "The author chose native code");
    assert.match(await beside.innerText(), /author's time[\s\S]*Yours: .*Chrome[\s\S]*The author's: .*Node/);
    assert.not.match(await beside.innerText(), "not what the author measured");
    await rerun(2, "N = 64");
    await press(3, "Run");
    await beside.getByText("not what the author measured: it has other arguments, bindings").waitFor();
  },
);

liveTest(
  "speedups over another baseline are not passed off as the author's",
  { cells: [saxpy, "%bench @saxpy(2, f32[64], f32[64]) {--vf 2} {--vf 4} --backend wasm"] },
  async ({ cell, rerun }) => {
    await rerun(2, "%bench @saxpy(2, f32[64], f32[64]) {--vf 4} {--vf 2} --backend wasm");
    await cell(2)
      .locator(".beside")
      .getByText(/not what the author measured.*baseline/)
      .waitFor();
  },
);

const scale =
  '%%c -DK=3\n#include "helper.h"\nvoid scale(int n, int *a) { for (int i = 0; i < n; i++) a[i] = twice(a[i]) * K; }';
const sources = {
  tools: ["clang", "rustc", "g++", "c++filt"],
  files: {
    "helper.h": "static int twice(int x) { return 2 * x; }\n",
    "total.c":
      "\ufeffint total(int n, const unsigned char *a) {\r\n  int s = 0;\r\n  for (int i = 0; i < n; i++) s += a[i];\r\n  return s;\r\n}\r\n",
    "data.bin": Buffer.from([1, 2, 3, 250]),
    "large.bin": Buffer.alloc(2 ** 21),
  },
  cells: [
    `${scale}\n%why @scale\n%run @scale(4, i32[4] iota)`,
    '%load total.c\nd = u8[] load("data.bin")\n%run @total(4, d)\n%vplan @total',
    "%%cpp\n#include <numeric>\nnamespace my { int sum(const int *a, int n) { return std::accumulate(a, a + n, 0); } }\n%run @my::sum(i32[9] iota, 9)",
    '%%rust\n#[no_mangle]\npub extern "C" fn cube(x: i32) -> i32 { x.wrapping_mul(x).wrapping_mul(x) }\n%run @cube(3)',
    "%run @scale(4, i32[4] iota) --backend native",
    'e = u8[] load("large.bin")',
  ],
};

liveTest("C, C++ and Rust rerun on the IR and the files that the page carries", sources, async (reader) => {
  const { click, cell, ends, rerun, own, kept, stored, stderr } = reader;
  assert.match(stderr, /large\.bin \(2 MiB\) is left out/);
  await click("Run all");
  await ends(/^In\[5\], In\[6\] failed/);
  await own(5, /native backend needs clang.*download the notebook/);
  await own(6, "this page does not hold that file");
  assert.ok(await cell(5).locator(".authors[open]").isVisible());
  assert.equal(compareRuns(stored, await kept()).lines, ["outputs match in 6 cells"]);

  await rerun(1, `${scale}\n%run @scale(1, i32[] [700]) --vf 2\n%ir @scale\n\n`);
  await own(1, /4200/);
  await rerun(1, scale.replace("* K", "+ K"));
  await own(1, /Compiling C needs clang, which a browser lacks.*Undo your edit/);
});

testWith(["clang"], "report warns when the IR that it carries takes it over 5 MB", () => {
  const folder = scratchFolder();
  // Each cell's IR holds the whole text, which hardly compresses.
  writeFileSync(join(folder, "noise.h"), `#define NOISE "${randomBytes(400_000).toString("base64url")}"\n`);
  const cell = (count) => code(`%%c\n#include "noise.h"\nconst char *text${count}(void) { return NOISE; }`);
  writeNotebook(folder, "a.ipynb", ...[1, 2, 3, 4, 5].map(cell));
  assert.match(succeeds(folder, "report", "a.ipynb", "--live").stderr, "over 5 MB");
});

test("report refuses two outputs in one file, and a folder, before it runs anything", () => {
  const folder = scratchFolder();
  writeNotebook(folder, "a.ipynb", code("%help"));
  const refusals = [
    [["-o", "t.csv", "--timings", "./t.csv"], "give each a file of its own"],
    [["-o", "."], "is a folder"],
    [["-o", "new/"], "is a folder"],
  ];
  for (const [flags, message] of refusals) {
    const { status, stderr } = lanebook(folder, "report", "a.ipynb", ...flags);
    assert.ok(status > 0 && stderr.includes(message) && !stderr.includes("%help"), stderr);
  }
});

test.run();
