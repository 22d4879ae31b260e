/** Runs and kernels, and what becomes of them when pages, files and servers come and go. */
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { mimeType } from "../../renderers/payloads/mime.js";
import { cli } from "../kernel/built.js";
import {
  code,
  notebookOf,
  readJson,
  serve,
  sourcesOf,
  startHub,
  startJupyter,
  stopAll,
  writeNotebook,
} from "../kernel/served.js";
import { constant, processesNaming, saxpy, scratchFolder, spin } from "../kernel/support.js";
import { closeBrowser, explorerTests, newPage } from "./explorer-page.js";

const root = scratchFolder();
const server = await serve([root]);
const explorerTest = explorerTests(server);
test.after(() => Promise.all([closeBrowser(), stopAll()]));

const SPIN = `${spin}\n%run @spin(true, i32[1])`;
const outputsOf = (file) => readJson(file).cells.map(({ outputs }) => JSON.stringify(outputs));
const countsOf = (file) => readJson(file).cells.map((cell) => cell.execution_count);

/** The executors are paused meanwhile, so the sweep cannot end before the page is back. */
async function reloadDuringSweep(
  { page, cell, open, press, click, saved, kernelIs },
  { host, folder, temporary, leave },
) {
  const earlier = { execution_count: 7, outputs: [{ output_type: "stream", name: "stdout", text: "earlier chart" }] };
  const sweep = code("%sweep @saxpy(2, f32[256] iota, f32[256]) --vf 2,4,8 --uf 1,2", earlier);
  const queued = [code("%deleted"), code("%expect @f() == 5"), code("%expect @f() == 6"), code("%run @f()")];
  const file = writeNotebook(folder, "sweep.ipynb", code(`${saxpy}\n${constant("f", 5)}`), sweep, ...queued);
  await open(host, "sweep.ipynb");
  await click("Run all");
  await cell(1)
    .getByText(/: (compiling|timing)/)
    .waitFor();
  const executors = processesNaming(temporary);
  for (const { pid } of executors) process.kill(pid, "SIGSTOP");
  try {
    await page.getByText("Outputs are saved as cells finish").waitFor();
    assert.equal([countsOf(file)[1], outputsOf(file)[1]], [null, "[]"]);
    await page.reload();
    await cell(1)
      .getByText(/: (compiling|timing)/)
      .waitFor();
    await page.getByText(/Busy, (1 of 5|2 of 6)/).waitFor();
    const phases = await page.locator(".cell").evaluateAll((cells) => cells.map(({ dataset }) => dataset.phase));
    assert.equal(phases, ["idle", "running", "waiting", "waiting", "waiting", "waiting"]);
    assert.is.not(await page.locator(".save-state").innerText(), "Saved");
    await press("j", "j", "d", "d");
    await page.getByText("Outputs are saved as cells finish").waitFor();
    await leave();
  } finally {
    for (const { pid } of executors) process.kill(pid, "SIGCONT");
  }
  return async () => {
    await cell(3).locator("pre.error").waitFor();
    await kernelIs("Idle");
    await saved();
    assert.equal(countsOf(file), [1, 2, 3, 4, null]);
    assert.match(outputsOf(file)[1], mimeType("sweep"));
    assert.not.match(outputsOf(file)[1], "earlier chart");
    assert.match(outputsOf(file)[2], "holds: @f() == 5");
  };
}

explorerTest("a sweep and the cells behind it outlive a reload, and then a closed page", async (explorer) => {
  const { page, open, click, saved } = explorer;
  const leave = () => page.goto("about:blank");
  const arrives = await reloadDuringSweep(explorer, { host: server, folder: root, temporary: server.temporary, leave });
  while ((await server.api("GET", "kernels")).body[0].execution_state !== "idle");
  await open(server, "sweep.ipynb");
  await arrives();

  await click("More");
  await click("Clear all outputs");
  await saved();
  await page.reload();
  await saved();
  assert.is(await page.locator(".output").count(), 0, "outputs that were saved once do not come again");
});

explorerTest(
  "a notebook runs on a JupyterHub, where a sweep outlives the page and the local server too",
  async (explorer) => {
    const folder = scratchFolder();
    const hub = await startHub(folder);
    const attach = () => serve(["--remote", hub.origin], { JUPYTER_TOKEN: hub.token });
    const host = await attach();
    const leave = async () => {
      await explorer.page.goto("about:blank");
      host.child.kill();
      await host.ended;
    };
    const arrives = await reloadDuringSweep(explorer, { host, folder, temporary: hub.temporary, leave });
    await explorer.open(await attach(), "sweep.ipynb");
    await arrives();
  },
  ["jupyterhub"],
);

explorerTest("a restart stops the running cell alike in every tab", async (explorer) => {
  const { page, cell, open, press, click } = explorer;
  const file = writeNotebook(root, "restart.ipynb", code(SPIN), code("a = 1"), code("b = 2"));
  await open(server, "restart.ipynb");
  await click("Run all");
  await cell(0).locator(".output").first().waitFor({ state: "attached" });
  const other = await newPage();
  await other.page.goto(page.url());
  await other.sees("Busy, 1 of 3");
  await press("0", "0");
  await click("Restart");
  for (const tab of [explorer, other]) {
    await tab.sees("the kernel was restarted or shut down before this cell finished");
    await tab.kernelIs("Idle");
    await tab.saved();
  }
  await other.page.close();
  assert.equal(countsOf(file), [1, null, null]);
});

async function runs({ cell, fill, press }, source, expected) {
  await fill(0, source);
  await press("Control+Enter");
  await cell(0).locator(".output").getByText(expected).waitFor();
}

explorerTest("a kernel follows its notebook, ends with it, and is listed meanwhile", async (explorer) => {
  const { page, open, show, name, fileTool, click, saved, kernelIs } = explorer;
  const kernelPaths = async () => (await server.api("GET", "sessions")).body.map(({ path }) => path);
  for (const stem of ["first", "other"]) writeNotebook(root, `follow/${stem}.ipynb`, code(""));
  await open(server, "follow/first.ipynb");
  await runs(explorer, `${constant("f", 5)}\n%expect @f() == 5`, "holds");
  await saved();
  await show("other.ipynb");
  await page.reload();
  await fileTool("Rename", "first.ipynb");
  await name("second");
  await show("second.ipynb");
  await runs(explorer, "%expect @f() == 5 # again", "holds");
  await saved();

  await show("other.ipynb");
  await page.reload();
  fs.rmSync(join(root, "follow/second.ipynb"));
  await click("New notebook");
  await name("second");
  await page.getByRole("heading", { name: "second.ipynb" }).waitFor();
  await runs(explorer, "%run @f()", /In\[1\].*error.*@f/);

  await click("New notebook");
  await name("unused");
  await page.getByRole("heading", { name: "unused.ipynb" }).waitFor();
  await kernelIs("Idle");
  await show("second.ipynb");
  while ((await kernelPaths()).includes("follow/unused.ipynb"));
  await click("Shut down the kernel of follow/second.ipynb");
  await click("Shut down");
  await kernelIs("Stopped");
  while ((await kernelPaths()).includes("follow/second.ipynb"));
});

explorerTest("another tab follows a rename, and keeps the kernel", async (explorer) => {
  writeNotebook(root, "tabs/old.ipynb", code(""));
  await explorer.open(server, "tabs/old.ipynb");
  await runs(explorer, constant("f", 5), "defined");
  await explorer.saved();
  const other = await newPage();
  await other.open(server, "tabs/old.ipynb");
  await explorer.fileTool("Rename", "old.ipynb");
  await explorer.name("new");
  await explorer.page.waitForURL(/new\.ipynb/);
  await other.page.evaluate(() => dispatchEvent(new Event("focus")));
  await other.page.getByRole("heading", { name: "new.ipynb" }).waitFor();
  await runs(other, "%expect @f() == 5", "holds");
  await other.saved();
  await other.page.close();
  assert.equal(fs.readdirSync(join(root, "tabs")), ["new.ipynb"]);
  assert.match(outputsOf(join(root, "tabs/new.ipynb"))[0], "holds");
});

explorerTest("outputs stay with the text that made them, through copies and conflicts", async (explorer) => {
  const { page, cell, open, fill, press, click, sees, saved } = explorer;
  const stored = { execution_count: 9, outputs: [{ output_type: "stream", name: "stdout", text: "their result" }] };
  const writeTheirs = (name) => writeNotebook(root, name, code("a = 1", stored), code("b = 2", stored));
  const interruptKernel = async () => {
    const [{ id }] = (await server.api("GET", "kernels")).body;
    await server.api("POST", `kernels/${id}/interrupt`);
  };
  writeNotebook(root, "mixed.ipynb", code(SPIN), code(""));
  await open(server, "mixed.ipynb");
  await press("Control+Enter");
  await cell(0).locator(".output").first().waitFor({ state: "attached" });
  await press("c", "j", "v");
  await sees("Outputs are saved as cells finish");
  assert.equal(outputsOf(join(root, "mixed.ipynb")), ["[]", "[]", "[]"]);

  const theirs = outputsOf(writeTheirs("mixed.ipynb"));
  await fill(1, "mine = 1");
  await click("Save mine as a copy");
  await explorer.name("mixed-copy");
  await page.getByRole("heading", { name: "mixed-copy.ipynb" }).waitFor();
  await page.locator(".pane:not([inert]) .cell[data-phase=running]").waitFor();

  const copy = writeTheirs("mixed-copy.ipynb");
  await page.goto("about:blank");
  await interruptKernel();
  await open(server, "mixed-copy.ipynb");
  await saved();
  assert.equal([outputsOf(join(root, "mixed.ipynb")), outputsOf(copy)], [theirs, theirs]);
});

/** Leaves the notebook in `after`, with a kernel that was restarted there. */
async function renameFolderAndRestart(explorer, host, folder) {
  const { page, open, name, fileTool, press, click, kernelIs } = explorer;
  writeNotebook(folder, "before/moved.ipynb", code(""));
  fs.writeFileSync(join(folder, "before/here.mlir"), constant("here", 1));
  await open(host, "before/moved.ipynb");
  await runs(explorer, "%load here.mlir\n%expect @here() == 1", "holds");
  await page.locator(".crumbs button").first().click();
  await fileTool("Rename", "before");
  await name("after");
  await page.waitForURL(/after/);
  await explorer.saved();
  await page.reload();
  await kernelIs("Idle");
  // The cell is run before the restart has reached the server.
  await page.route(/\/restart\?/, (route) => setTimeout(() => route.continue(), 1000));
  await press("0", "0");
  await click("Restart");
  await runs(explorer, "%load here.mlir\n%expect @here() != 2", "holds: @here() != 2");
}

explorerTest("a kernel works in the folder where its notebook is now", async (explorer) => {
  await renameFolderAndRestart(explorer, server, root);
  fs.mkdirSync(join(root, "after/deeper"));
  fs.writeFileSync(join(root, "after/deeper/there.mlir"), constant("there", 2));
  await explorer.fileTool("Rename", "moved.ipynb");
  await explorer.name("deeper/moved");
  await explorer.page.waitForURL(/deeper/);
  await runs(explorer, "%load there.mlir\n%expect @here() == 1\n%expect @there() == 2", "holds: @there() == 2");
});

explorerTest(
  "a remote server keeps its Python notebooks and full folders, and its silence is told",
  async (explorer) => {
    const { page, fill, fileTool, click, sees, saved, kernelIs } = explorer;
    const folder = scratchFolder();
    const remote = await startJupyter("jupyter-server", folder);
    execFileSync(process.execPath, [cli, "install"], { env: { ...process.env, JUPYTER_DATA_DIR: remote.home } });
    const host = await serve(["--remote", remote.origin], { JUPYTER_TOKEN: remote.token });
    const kernelspec = { name: "python3", display_name: "Python 3", language: "python" };
    const python = JSON.stringify({ ...notebookOf(code("print(1)")), metadata: { kernelspec } });
    fs.writeFileSync(join(folder, "python.ipynb"), python);
    await page.goto(`${host.url}&path=python.ipynb`);
    await sees("This notebook is for Python 3");
    await click("Run all");
    await click("Cancel");
    assert.equal((await remote.api("GET", "sessions")).body, []);
    assert.is(fs.readFileSync(join(folder, "python.ipynb"), "utf8"), python);

    await renameFolderAndRestart(explorer, host, folder);
    await saved();
    await page.locator(".crumbs button").first().click();
    await fileTool("Delete", "after");
    await click("Delete");
    await sees("the folder is not empty");
    assert.equal(explorer.faults.splice(0), ["the folder is not empty"]);
    assert.is((await host.api("DELETE", "contents/python.ipynb")).status, 204);

    remote.child.kill("SIGSTOP");
    try {
      await fill(0, "typed meanwhile");
      await sees(/Not saved: .* it does not answer/);
      await kernelIs("Reconnecting");
    } finally {
      remote.child.kill("SIGCONT");
    }
    await saved();
    await kernelIs("Idle");
    assert.equal(sourcesOf(join(folder, "after/moved.ipynb")), ["typed meanwhile"]);
  },
  ["jupyter-server"],
);

explorerTest("a cell that prints without end is drawn by its tail, and whole once it is stopped", async (explorer) => {
  const { cell, open, press, sees } = explorer;
  const printing = SPIN.replace("scf.yield", "func.call @printNewline() : () -> ()\n    scf.yield");
  writeNotebook(root, "endless.ipynb", code(printing));
  await open(server, "endless.ipynb");
  await press("Control+Enter");
  const stream = cell(0).locator(".output pre").getByText(/^…/);
  await stream.waitFor();
  await press("i", "i");
  await sees("error: interrupted");
  await stream.waitFor({ state: "detached" });
});

test.run();
