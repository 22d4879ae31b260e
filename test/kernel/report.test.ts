import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { csvParse } from "d3";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compareRuns } from "../../kernel/report/compare.js";
import { injectParameters } from "../../kernel/report/parameters.js";
import { parseNotebook } from "../../renderers/notebook/format.js";
import { mimeType } from "../../renderers/payloads/mime.js";
import { cli } from "./built.js";
import { code, notebookOf, PIXEL, prose, readJson, sourcesOf, writeNotebook } from "./served.js";
import { constant, processesNaming, saxpy, scratchFolder, spin, until } from "./support.js";

const folder = scratchFolder();
const text = (name) => fs.readFileSync(join(folder, name), "utf8");
const parameters = code("N = 8\nname = 'a'", { metadata: { tags: ["parameters"] } });

function report(...args) {
  return spawnSync(process.execPath, [cli, "report", ...args], { cwd: folder, encoding: "utf8", timeout: 200_000 });
}

function succeeds(...args) {
  const result = report(...args);
  assert.is(result.status, 0, result.stderr + result.stdout);
  return result;
}

test("a report is one file with pictures, and two runs give the same bytes", () => {
  fs.writeFileSync(join(folder, "dot.png"), Buffer.from(PIXEL, "base64"));
  const run = code("%run @saxpy(2, f32[N] random(seed=1), f32[N])\n%cfg @saxpy\n%vplan @saxpy");
  const file = writeNotebook(folder, "a.ipynb", prose("# A <report>\n![](dot.png)"), parameters, code(saxpy), run);
  const before = text("a.ipynb");
  assert.match(succeeds("a.ipynb", "-p", "N=77").stderr, "[4/4] %run @saxpy");
  succeeds(file, "-p", "N=77", "-o", "again.html");
  const html = text("a.html");
  assert.ok(html === text("again.html"));
  assert.is(text("a.ipynb"), before);
  for (const part of ["<title>A &lt;report&gt;</title>", "f32[77]", 'src="data:image/svg+xml', PIXEL]) {
    assert.ok(html.includes(part), part);
  }
  assert.not.match(html.slice(0, html.lastIndexOf("<script>")), /(?:src|href)="(?!data:)/);
});

test("a failed expectation names its cell, is in the HTML, and leaves the notebook alone", () => {
  writeNotebook(folder, "b.ipynb", prose("text"), code(constant("f", 1)), code("%expect @f() == 2"), code("%help"));
  const before = text("b.ipynb");
  const { status, stderr } = report("b.ipynb", "--inplace", "-o", "b.html");
  assert.is(status, 1);
  assert.match(stderr, /b\.ipynb: cell 3 \(In\[2\], id c2\) failed:\nIn\[2\]:1:1: error: expected @f\(\) == 2/);
  assert.not.match(stderr, "%help");
  assert.match(text("b.html"), /In\[2\]<\/a> failed.*error: expected @f\(\) == 2/s);
  assert.is(text("b.ipynb"), before);
});

test("bad input and usage are refused before anything runs", () => {
  fs.writeFileSync(join(folder, "cut.ipynb"), '{"cells": [');
  writeNotebook(folder, "c.ipynb", code("N = 1"));
  const cases = [
    [["cut.ipynb", "--inplace"], 1, /cut\.ipynb is not a valid notebook/],
    [["c.ipynb", "-o", "c.ipynb"], 2, /names a notebook/],
    [["c.ipynb", "-o", "nowhere/c.html"], 1, /no folder nowhere/],
    [["c.ipynb", "-p", "N"], 2, /NAME=VALUE/],
  ];
  for (const [args, status, message] of cases) {
    const result = report(...args);
    assert.equal([result.status, /\[1\//.test(result.stderr)], [status, false]);
    assert.match(result.stderr, message);
  }
  assert.is(text("cut.ipynb"), '{"cells": [');
});

test("parameters follow the tagged cell, replace earlier ones, and stay values", () => {
  const notebook = notebookOf(prose("text"), parameters, code("%help"));
  injectParameters(notebook, ["N=1"]);
  const warnings = injectParameters(notebook, ["N=1e3", "name=a b\n%help", "fast=true"]);
  assert.equal(warnings, ["the cell tagged 'parameters' does not bind fast"]);
  assert.is(notebook.cells.length, 4);
  assert.is(notebook.cells[2].source, '# Parameters\nN = 1e3\nname = "a b\\n%help"\nfast = True\n');
});

const measured = join(folder, "measured.ipynb");
const load = () => parseNotebook(fs.readFileSync(measured), "measured.ipynb");

test("--inplace stores final outputs, timings are exported, and --check passes until a result changes", () => {
  fs.writeFileSync(join(folder, "f.mlir"), constant("f", 41));
  const bench = code("%bench @saxpy(2, f32[N], f32[N]) --backend wasm\n%passes @saxpy");
  writeNotebook(folder, "measured.ipynb", parameters, code(saxpy), bench, code("%load f.mlir\n%run @f()"));
  succeeds(measured, "--inplace", "-p", "N=512", "--timings", "t.csv");
  assert.is(sourcesOf(measured)[1], "# Parameters\nN = 512\n");
  const [{ data }, ...others] = readJson(measured).cells[3].outputs;
  assert.is(others.length, 1);
  const rows = csvParse(text("t.csv"));
  assert.equal(
    rows.map((row) => [row.title, row.variant, Number(row.median_ns)]),
    ["scalar", "lanebook"].map((variant, at) => [
      "'@saxpy(2, f32[N], f32[N])",
      variant,
      data[mimeType("bench")].timings[at].median,
    ]),
  );

  const { stdout } = succeeds(measured, "--check", "--timings", "t.json");
  assert.match(stdout, /wasm lanebook: [\d.]+× \(.* to .*\), now [\d.]+×.*\noutputs match in 5 cells/);
  assert.is(JSON.parse(text("t.json"))[1].title, "@saxpy(2, f32[N], f32[N])");

  fs.writeFileSync(join(folder, "f.mlir"), constant("f", 42));
  const changed = report(measured, "--check");
  assert.is(changed.status, 1);
  assert.match(
    changed.stdout,
    /cell 5 \(In\[5\], id c3\) differs[\s\S]*\n {2}-.*41.*\n {2}\+.*42[\s\S]*differ in 1 of 5/,
  );
  assert.not(fs.existsSync(join(folder, "measured.html")));
});

test("another target, a slower speedup and a missed speed expectation are reported, and do not fail", () => {
  const [stored, rerun] = [load(), load()];
  const ratio = (notebook) => notebook.cells[3].outputs[0].data[mimeType("bench")].timings[1].ratio;
  Object.assign(ratio(stored), { value: 4, low: 3.9, high: 4.1 });
  Object.assign(ratio(rerun), { value: 2, low: 1.9, high: 2.1 });
  const warning = "In[4]:1:1: warning: expected @f() speedup >= 3, but it is 2\n%expect @f() speedup >= 3\n^\n";
  rerun.cells[3].outputs.push({ output_type: "stream", name: "stderr", text: warning });
  const slower = compareRuns(stored, rerun);
  assert.ok(slower.passes);
  assert.match(slower.lines.join("\n"), "4× (3.9 to 4.1), now 2× (1.9 to 2.1): LOWER, 0.5 of the stored speedup");

  rerun.cells[3].outputs[1].data[mimeType("passes")].steps[1].pass = "another";
  assert.not(compareRuns(stored, rerun).passes);
  stored.metadata.language_info.target = "riscv64";
  const elsewhere = compareRuns(stored, rerun);
  assert.ok(elsewhere.passes);
  assert.match(elsewhere.lines.join("\n"), /"another"[\s\S]*the target differs: stored on riscv64/);
});

test("Ctrl-C ends a report, and leaves no process or file", async () => {
  const [temporary, work] = [scratchFolder(), scratchFolder()];
  const file = writeNotebook(work, "spin.ipynb", code(spin), code("%run @spin(true, i32[1])"));
  const child = spawn(process.execPath, [cli, "report", file], { env: { ...process.env, TMPDIR: temporary } });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await until(() => log.includes("[2/2]"), "the second cell");
  child.kill("SIGINT");
  assert.equal(await once(child, "close"), [null, "SIGINT"]);
  assert.equal([processesNaming(temporary), fs.readdirSync(temporary), fs.readdirSync(work)], [[], [], ["spin.ipynb"]]);
});

test.run();
