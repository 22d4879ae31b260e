/** Every kind of view by keys alone, in a window of 1280x720. No test here touches the pointer. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readBundle } from "../../kernel/server/page.js";
import { lanesView } from "../../kernel/views/index.js";
import { notebookDocument } from "../../renderers/notebook/document.js";
import { mimeType, payloadKinds } from "../../renderers/payloads/mime.js";
import { code, notebookOf, serve, stopAll, writeNotebook } from "../kernel/served.js";
import { scratchFolder } from "../kernel/support.js";
import { testWith } from "../support/tools.js";
import { closeBrowser, newPage } from "./explorer-page.js";
import { releasedOutputs } from "./released.js";
import { payloadOf, samples, wideLanes } from "./samples.js";

const root = scratchFolder();
const server = await serve([root]);
test.after(() => Promise.all([closeBrowser(), stopAll()]));

const display = (data) => ({ output_type: "display_data", metadata: {}, data });
const stream = { output_type: "stream", name: "stdout", text: "a line\n".repeat(80) };
const cellWith = (...outputs) => code("%help", { execution_count: 1, outputs });

async function bundleOf(kind) {
  const own = { graph: samples.cfg, loops: samples.deps, lanes: () => lanesView(wideLanes(16)) }[kind] ?? samples[kind];
  if (own) return own();
  const { type, payload } = releasedOutputs().find((output) => output.type === mimeType(kind));
  return { [type]: payload };
}

const bundles = await Promise.all(payloadKinds.map(bundleOf));

/** Runs in the page: whether the element is what one sees at its own top left, or at its middle if it is small. */
function isInSight(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const seen = document.elementFromPoint(left + Math.min(width / 2, 30), top + Math.min(height / 2, 12));
  return element.contains(seen) && element.checkVisibility({ opacityProperty: true });
}

function keyboardTest(name, body) {
  testWith(["chromium"], name, async () => {
    const explorer = await newPage({ viewport: { width: 1280, height: 720 } });
    const { page } = explorer;
    const inSight = (selector) => page.locator(selector).first().evaluate(isInSight);
    const has = async (selector) => (await page.locator(selector).count()) > 0;
    const openWith = (...cells) => {
      const file = `${name.replace(/\W+/g, "-")}.ipynb`;
      writeNotebook(root, file, ...cells);
      return explorer.open(server, file);
    };
    try {
      await body({ ...explorer, inSight, has, openWith });
      assert.equal(explorer.faults, []);
    } finally {
      await page.close();
      for (const { id } of (await server.api("GET", "kernels")).body) await server.api("DELETE", `kernels/${id}`);
    }
  });
}

const CONTROLS = "button:not(.lb-timeline *), input, select, summary, a, .lb-sortable";
const SELECTED = '[data-node].lb-selected, [data-row].lb-chosen, .lb-timeline [aria-pressed="true"]';

/** From a cell with one output of each kind and then a text: into each, through all of its controls, and back. */
async function walkOutputs({ page, press, inSight, has }) {
  for (const [index, kind] of payloadKinds.entries()) {
    assert.is(payloadOf(bundles[index])[0], mimeType(kind));
    const output = page.locator(".output").nth(index);
    await press("o");
    assert.is(await output.locator(".lb-view:focus").count(), 1, kind);
    assert.ok(await inSight(":focus"), kind);

    for (const key of kind === "graph" ? Array(6).fill("ArrowDown") : ["ArrowDown", "End"]) {
      await press(key);
      assert.ok(await output.locator(SELECTED).first().evaluate(isInSight), `${kind}: ${key}`);
    }

    const controls = await output.locator(CONTROLS).filter({ visible: true }).count();
    assert.ok(controls > 0, kind);
    for (let reached = 0; reached < controls; ) {
      await press("Tab");
      assert.is(await output.locator(":focus").count(), 1, `${kind}: control ${reached + 1} of ${controls}`);
      if (!(await has(`:is(${CONTROLS}):focus`))) continue;
      assert.ok(await inSight(":focus"), `${kind}: control ${++reached}`);
    }
    // In the search field, O is a letter.
    if (await has("input:focus")) await press("Escape");
  }
  await press("o");
  assert.ok((await has(".output pre:focus")) && (await inSight(":focus")));
  for (const kind of payloadKinds.toReversed()) {
    await press("Shift+O");
    assert.ok((await has(".lb-view:focus")) && (await inSight(":focus")), `back to ${kind}`);
  }
  await press("Shift+O");
  assert.ok((await has(".cell:focus")) && (await inSight(":focus")));
  for (const keys of [
    ["Shift+O", "Escape"],
    ["o", "o", "Escape", "Escape"],
  ]) {
    await press(...keys);
    assert.ok(await has(".cell:focus"), keys.join());
  }
}

keyboardTest("the explorer leads to every kind of view and each of its controls", async (explorer) => {
  await explorer.openWith(cellWith(...bundles.map(display), stream));
  await explorer.press("Enter", "o", "Escape");
  assert.match(await explorer.page.locator(".cm-content").innerText(), "o", "in an editor, O is a letter");
  await walkOutputs(explorer);
});

keyboardTest("a report does the same", async (explorer) => {
  const options = { name: "keys", viewsScript: readBundle("views").toString(), readFile: async () => "" };
  const file = join(root, "keys.html");
  writeFileSync(file, await notebookDocument(notebookOf(cellWith(...bundles.map(display), stream)), options));
  await explorer.page.goto(pathToFileURL(file).href);
  await explorer.press("Tab");
  await walkOutputs(explorer);
});

keyboardTest("a view's d does not delete the cell that Escape has led to", async ({ page, press, has, openWith }) => {
  await openWith(cellWith(display(await samples.cfg())), cellWith(display(samples.passes())), code(""));
  const cells = () => page.locator(".cell").count();
  for (const way of [[], ["ArrowDown"]]) {
    await press(...way, "o", "Escape", "Escape", "d", "d", "d");
    assert.equal([await has(".cell:focus"), await cells()], [true, 3]);
  }
  await press("ArrowUp", "d", "d");
  assert.is(await cells(), 2);
});

keyboardTest("Home and End move in a graph, and its search follows the stepper", async ({ page, press, openWith }) => {
  await openWith(cellWith(display(await samples.vplan())));
  const selected = () => page.locator(".lb-viewport .lb-selected").first().textContent();
  await press("o", "End");
  const last = await selected();
  await press("Home");
  assert.is.not(await selected(), last);
  await press("/", "e", "Escape", "[", "]");
  assert.match(await page.locator(".lb-count").innerText(), /^\d+ found$/);
  assert.ok(await page.locator(".lb-match").count());
});

keyboardTest("keys follow a value through the passes", async ({ page, press, openWith }) => {
  await openWith(cellWith(display(samples.passes())));
  const status = () => page.locator(".lb-status").innerText();
  await press("o", "j", "j", "v");
  assert.match(await status(), "%zero  nest.mlir:2");
  await press("/");
  await page.keyboard.type("%inside = ");
  await press("Escape", "v", "ArrowDown");
  assert.match(await status(), "%inside  nest.mlir:9");
  assert.ok((await page.locator(".lb-lit").count()) >= 2);
});

keyboardTest("the recipes stay in sight while the lanes scroll", async ({ page, press, inSight, openWith }) => {
  await openWith(cellWith(display(lanesView(wideLanes(16)))));
  await press("o", "End");
  for (const [key, lane] of [
    ["ArrowRight", "lane 15"],
    ["ArrowLeft", "lane 0"],
  ]) {
    await press(...Array(16).fill(key));
    assert.is(await page.locator("th.lb-lane").innerText(), lane);
    for (const part of [".lb-chosen .lb-lane", ".lb-chosen td:nth-child(2)", "[colspan] > span"]) {
      assert.ok(await inSight(part), `${part} at ${lane}`);
    }
  }
});

test.run();
