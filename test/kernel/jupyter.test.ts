/** The installed kernel under Jupyter's own tools. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTool, testWith } from "../support/tools.js";
import { cli } from "./built.js";
import { saxpy, scratchFolder } from "./support.js";

const folder = scratchFolder();
const env = { ...process.env, JUPYTER_DATA_DIR: join(folder, "data"), LANEBOOK_SPEED: "report" };

function succeeds(program, args, more = {}) {
  const { status, stderr } = spawnSync(program, args, { env: { ...env, ...more }, encoding: "utf8", timeout: 400_000 });
  assert.is(status, 0, stderr);
  return stderr;
}

const lanebook = (...args) => succeeds(process.execPath, [cli, ...args]);
const outputsOf = (path) => JSON.parse(readFileSync(path, "utf8")).cells.flatMap((cell) => cell.outputs ?? []);
const kernelspec = join(folder, "data/kernels/lanebook/kernel.json");

test("install writes a kernelspec", () => {
  lanebook("install");
  assert.is(JSON.parse(readFileSync(kernelspec, "utf8")).interrupt_mode, "message");
});

testWith(["jupyter"], "jupyter_kernel_test passes", () => {
  const python = join(dirname(realpathSync(findTool("jupyter"))), "python");
  const report = succeeds(python, ["test/kernel/conformance.py"]);
  const skipped = Array.from(report.matchAll(/^(test_\w+) .* skipped/gm), (match) => match[1]);
  assert.equal(skipped, ["test_clear_output", "test_pager"]);
});

testWith(["jupyter"], "nbconvert runs the tour without clang, and gets the kinds of output that are stored", () => {
  const args = ["nbconvert", "--to", "notebook", "--execute", "--output-dir", folder, "notebooks/tour.ipynb"];
  succeeds("jupyter", args, { LANEBOOK_CLANG: join(folder, "no-clang") });
  const kinds = (path) => outputsOf(path).flatMap(({ data }) => (data ? [Object.keys(data).sort().join()] : []));
  assert.equal(kinds(join(folder, "tour.ipynb")), kinds("notebooks/tour.ipynb"));
  assert.ok(kinds("notebooks/tour.ipynb").filter((types) => types.includes("image/svg+xml")).length >= 3);
});

testWith(["papermill"], "papermill's parameters reach arrays that were bound before them", () => {
  const cell = (id, source, tags = []) => ({
    id,
    cell_type: "code",
    source,
    metadata: { tags },
    outputs: [],
    execution_count: null,
  });
  const cells = [
    cell("a", 'N = 100\nwhere = "wasm"\nx = f32[N] iota', ["parameters"]),
    cell("b", `${saxpy}\n%run @saxpy(1, x, x) --backend where`),
  ];
  const metadata = { kernelspec: { name: "lanebook", display_name: "Lanebook", language: "lanebook" } };
  const [input, output] = [join(folder, "in.ipynb"), join(folder, "out.ipynb")];
  writeFileSync(input, JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata, cells }));
  succeeds("papermill", [input, output, "-l", "python", "-p", "N", "3", "-p", "where", "interp"]);
  assert.match(outputsOf(output).at(-1).data["text/plain"].join(""), /on interp.*\[0, 2, 4\]/s);
});

test("uninstall removes it", () => {
  lanebook("uninstall");
  assert.not.ok(existsSync(dirname(kernelspec)));
});

test.run();
