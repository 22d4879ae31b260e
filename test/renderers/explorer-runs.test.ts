/** Runs and kernels, and what becomes of them when pages, files and servers come and go. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { mimeType } from "../../renderers/payloads/mime.js";
import { code, readJson, serve, startHub, stopAll, writeNotebook } from "../kernel/served.js";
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
async function reloadDuringSweep({ page, cell, open, click, saved, kernelIs }, { host, folder, temporary, leave }) {
  const earlier = { execution_count: 7, outputs: [{ output_type: "stream", name: "stdout", text: "earlier chart" }] };
  const sweep = code("%sweep @saxpy(2, f32[256] iota, f32[256]) --vf 2,4,8 --uf 1,2", earlier);
  const queued = [code("%expect @f() == 5"), code("%expect @f() == 6"), code("%run @f()")];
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
    await page.locator(".kernel-state").getByText("Busy, 1 of 4").or(page.getByText("Busy, 2 of 5")).waitFor();
    const phases = await page.locator(".cell").evaluateAll((cells) => cells.map(({ dataset }) => dataset.phase));
    assert.equal(phases, ["idle", "running", "waiting", "waiting", "waiting"]);
    assert.is.not(await page.locator(".save-state").innerText(), "Saved");
    await leave?.();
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

test.run();
