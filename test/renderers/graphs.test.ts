import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../kernel/built.js";
import { code, serve, startJupyter, stopAll, writeNotebook } from "../kernel/served.js";
import { openSession, scratchFolder } from "../kernel/support.js";
import { testWith } from "../support/tools.js";
import { closeBrowser, newPage } from "./explorer-page.js";
import { conditionalSum, manyCarried, nests, SCORE } from "./graph-inputs.js";

const root = scratchFolder();
test.after(() => Promise.all([closeBrowser(), stopAll()]));

async function saveNotebook() {
  const { session, succeeds } = openSession();
  const cells = [];
  const sources = [`${conditionalSum}\n%vplan @sum --target avx512`, nests(5), SCORE, `${manyCarried}\n%regions @many`];
  for (const source of sources) {
    const graphs = (await succeeds(source)).outputs.filter(({ data }) => data?.["image/svg+xml"]);
    const outputs = graphs.map(({ data }) => ({ output_type: "display_data", metadata: {}, data }));
    cells.push(code(source, { outputs }));
  }
  await session.close();
  writeNotebook(root, "graphs.ipynb", ...cells);
}

let saved: Promise<void> | undefined;

function graphTest(name, tools, body) {
  testWith(["chromium", "clang", ...tools], name, async () => {
    saved ??= saveNotebook();
    await saved;
    const explorer = await newPage({ viewport: { width: 1280, height: 720 } });
    const graph = (title) =>
      explorer.page.locator(".lb-graph", { has: explorer.page.locator(".lb-title", { hasText: title }) });
    try {
      await body({ ...explorer, graph });
      assert.equal(explorer.faults, []);
    } finally {
      await explorer.page.close();
    }
  });
}

/** Whether the browser shows all of the element, through every frame that scrolls or clips it. */
function isInSight(locator) {
  return locator.evaluate(
    (element) =>
      new Promise((resolve) => {
        new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio > 0.995)).observe(element);
      }),
  );
}

const scaleOf = (view) => view.locator(".lb-content").evaluate((content) => content.getCTM().a);

/** The plan opens on its loop at a readable size, and arrow keys bring the whole view and each node into sight. */
async function walkPlan(view) {
  await view.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await view
    .page()
    .waitForFunction((content) => content.getCTM().a < 1, await view.locator(".lb-content").elementHandle());
  assert.ok(await isInSight(view), "the whole view");
  assert.ok(await isInSight(view.locator("[data-node]", { hasText: "CANONICAL-INDUCTION" })), "its subject");
  assert.ok((await scaleOf(view)) * 12 > 10.9);
  await view.evaluate((element) => element.scrollIntoView({ block: "start" }));
  await view.focus();
  for (let step = 0; step < 18; step++) {
    await view.page().keyboard.press("ArrowRight");
    const card = view.locator(".lb-selected[data-node]:not([data-cluster]) > .lb-frame");
    if (await card.count()) assert.ok(await isInSight(card), `step ${step}`);
  }
  for (const part of ["select", ".lb-note", ".lb-status mark"]) assert.ok(await isInSight(view.locator(part)), part);
}

graphTest("graphs in the explorer fit the window, and can be read from near and far", [], async (explorer) => {
  const { open, graph, press } = explorer;
  await open(await serve([root]), "graphs.ipynb");
  await walkPlan(graph("@sum"));

  const cfg = graph("@score");
  await cfg.scrollIntoViewIfNeeded();
  assert.ok(await isInSight(cfg.locator("[data-node]", { hasText: "ran 606×" }).first()), "the hottest block");
  await cfg.focus();
  await press("-", "-", "-");
  assert.match((await cfg.locator(".lb-names text").allTextContents()).join(), "for.cond1,606×");
  await press("0");
  const chips = await cfg.locator(".lb-chip").all();
  assert.ok(chips.length > 75);
  const inSight = await Promise.all(chips.map(isInSight));
  assert.ok(inSight.filter(Boolean).length > 60);
  await cfg.locator(".lb-chip", { hasText: "150×" }).last().click();
  assert.match(await cfg.locator(".lb-status").innerText(), "total += a[i];");
  assert.ok(await isInSight(cfg.locator("g.lb-selected")));

  await cfg.getByLabel("Search").fill("if.else");
  assert.match(await cfg.locator(".lb-status").innerText(), /^if\.else /);

  const regions = graph("@many");
  await regions.getByLabel("Search").fill("next iteration");
  assert.ok(await isInSight(regions.locator(".lb-match").getByText("next iteration")));
});

graphTest("a graph fits the window of a report", [], async ({ page, graph }) => {
  const report = join(root, "graphs.html");
  execFileSync(process.execPath, [cli, "report", join(root, "graphs.ipynb"), "-o", report], { stdio: "pipe" });
  await page.goto(pathToFileURL(report).href);
  await walkPlan(graph("@sum"));
});

graphTest("a graph fits the window of JupyterLab", ["jupyter-lab"], async ({ page, graph }) => {
  const extensions = scratchFolder();
  cpSync(join(cli, "../../../labextension"), join(extensions, "lanebook"), { recursive: true });
  const { origin, token } = await startJupyter("jupyter-lab", root, [
    `--LabApp.extra_labextensions_path=${extensions}`,
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  ]);
  await page.goto(`${origin}/lab?token=${token}`);
  await page.waitForFunction("window.jupyterapp?.restored.then(() => true)");
  const file = { path: "graphs.ipynb", kernelPreference: { shouldStart: false, canStart: false } };
  await page.evaluate(`void jupyterapp.commands.execute("docmanager:open", ${JSON.stringify(file)})`);
  await walkPlan(graph("@sum"));
});

test.run();
