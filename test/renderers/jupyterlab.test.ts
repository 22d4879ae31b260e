import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTool, testWith } from "../support/tools.js";
import { startBrowser } from "./browser.js";
import { payloadOf, samples } from "./samples.js";

const SOURCE = "func.func @id(%x: i32) -> i32 {\n  return %x : i32\n}\n%run @id(1)";

function notebookWith(bundles) {
  const outputs = bundles.map((data) => ({ output_type: "display_data", metadata: {}, data }));
  return {
    nbformat: 4,
    nbformat_minor: 5,
    metadata: { language_info: { name: "lanebook", mimetype: "text/x-lanebook" } },
    cells: [{ id: "only", cell_type: "code", execution_count: 1, metadata: {}, source: SOURCE, outputs }],
  };
}

/** JupyterLab with nothing of the user's: its data, settings and notebooks are all in `folder`. */
function startLab(folder) {
  const homes = ["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"].map((name) => [name, folder]);
  const flags = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--IdentityProvider.token=test",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    `--ServerApp.root_dir=${folder}`,
  ];
  const lab = spawn(findTool("jupyter-lab"), flags, { env: { ...process.env, ...Object.fromEntries(homes) } });
  const address = new Promise((resolve, reject) => {
    let log = "";
    lab.stderr.on("data", (chunk) => {
      log += chunk;
      const url = /http:\/\/127\.0\.0\.1:[1-9]\d*\/lab/.exec(log)?.[0];
      if (url) resolve(url);
    });
    lab.on("exit", () => reject(new Error(log)));
  });
  return { lab, address };
}

/** From a view with a selection: to its cell, through all four outputs, and back. */
async function useKeys(page) {
  const isOnCell = async () => (await page.locator(".jp-Cell:focus").count()) === 1;
  for (const key of ["Escape", "Escape", "d", "d"]) await page.keyboard.press(key);
  assert.ok(await isOnCell());
  for (const output of await page.locator(".jp-OutputArea-output").all()) {
    await page.keyboard.press("o");
    const { y } = await output.locator(":focus").boundingBox();
    assert.ok(y > 0 && y < 650, `${y}`);
    // It would cut the cell.
    await page.keyboard.press("x");
  }
  for (const key of ["Tab", "x", "o"]) await page.keyboard.press(key);
  assert.ok(await isOnCell());
  assert.is(await page.locator(".lb-view").count(), 3);
}

testWith(
  ["chromium", "jupyter-lab"],
  "JupyterLab draws an untrusted notebook live, shares the keys, and highlights its cells",
  async () => {
    const { folder, page, errors, close } = await startBrowser();
    mkdirSync(join(folder, "labextensions"));
    cpSync(join(folder, "labextension"), join(folder, "labextensions", "lanebook"), { recursive: true });
    const damaged = { ...samples.table(), [payloadOf(samples.table())[0]]: { version: 1 } };
    const bundles = [samples.deps(), samples.bench(), damaged, await samples.vplan()];
    writeFileSync(join(folder, "saved.ipynb"), JSON.stringify(notebookWith(bundles)));
    const { lab, address } = startLab(folder);
    try {
      await page.setViewportSize({ width: 1280, height: 720 });
      page.setDefaultTimeout(90_000);
      await page.goto(`${await address}?token=test`);
      await page.waitForFunction("window.jupyterapp?.restored.then(() => true)");
      const run = (command, args) =>
        page.evaluate(`void jupyterapp.commands.execute("${command}", ${JSON.stringify(args)})`);
      await run("docmanager:open", { path: "saved.ipynb", kernelPreference: { shouldStart: false, canStart: false } });

      const graph = page.locator(".lb-view.lb-framed");
      await graph.locator('[data-value="ir<%x>"]').first().click();
      assert.is(await graph.locator(".lb-lit").count(), 3);
      assert.is(await page.locator(".lb-view").count(), 3);
      assert.match(await page.locator(".jp-OutputArea-output pre").innerText(), "iterations");

      // `b` would add a cell, were it not the view's key.
      await page.keyboard.press("b");
      assert.is(await graph.locator(".lb-content .lb-changed").count(), 2);
      assert.is(await page.locator(".jp-Cell").count(), 1);

      await useKeys(page);
      const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("CSV").press("Enter")]);
      assert.is(download.suggestedFilename(), "bench-saxpy-2-x-y.csv");
      assert.match(readFileSync(await download.path(), "utf8"), "median_ns");

      const tokens = await page.locator(".jp-Cell .cm-line span").allInnerTexts();
      for (const token of ["func.func", "%x", "i32", "%run"]) assert.ok(tokens.includes(token), token);

      const ink = () => graph.evaluate((view) => getComputedStyle(view).color);
      const lightInk = await ink();
      await run("apputils:change-theme", { theme: "JupyterLab Dark" });
      await page.waitForSelector('body[data-jp-theme-light="false"]', { state: "attached" });
      assert.is.not(await ink(), lightInk);

      await graph.press("Shift+Enter");
      await page.locator(".jp-Cell").nth(1).waitFor();
      assert.equal(errors, []);
    } finally {
      if (lab.kill("SIGKILL")) await once(lab, "exit");
      await close();
    }
  },
);

test.run();
