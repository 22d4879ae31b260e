/** The tour as a live report, opened from disk, against the run in Node that the report stores. */
import { copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compareRuns } from "../../kernel/report/compare.js";
import { parseNotebook } from "../../renderers/notebook/format.js";
import { measurementOf } from "../../renderers/notebook/timings.js";
import { scratchFolder } from "../kernel/support.js";
import { closeBrowser, newPage } from "../renderers/explorer-page.js";
import { findTool, testWith } from "../support/tools.js";
import { downloadedBy, succeeds } from "./support.js";

const folder = scratchFolder();
const url = pathToFileURL(join(folder, "tour.html")).href;
const read = (bytes) => parseNotebook(bytes, "tour.ipynb");
const isOver = () => /^Done|failed/.test(document.querySelector(".live-bar .status").textContent);

test.before(() => {
  copyFileSync("notebooks/tour.ipynb", join(folder, "tour.ipynb"));
  succeeds(folder, "report", "tour.ipynb", "--live", "--inplace");
});
test.after(closeBrowser);

/** `page` is Playwright's or Puppeteer's. */
async function assertEqualsNode(page, browser) {
  assert.is(await page.evaluate(() => document.querySelector(".live-bar .status").textContent), "Done.");
  const rerun = read(Buffer.from(await page.evaluate(downloadedBy, "Download notebook")));
  const { lines } = compareRuns(read(readFileSync(join(folder, "tour.ipynb"))), rerun);
  assert.match(lines.at(-1), /^outputs match in \d\d cells$/, lines.join("\n"));
  const records = rerun.cells.flatMap(({ outputs = [] }) =>
    outputs.flatMap((each) => measurementOf(each)?.record ?? []),
  );
  assert.ok(records.length >= 4);
  for (const record of records) {
    assert.match(record.browser, browser);
    assert.match(record.timer, /clock ticks every .* in tiers/);
  }
  const counts = await page.evaluate(() =>
    [".rerun", ".beside table"].map((part) => document.querySelectorAll(part).length),
  );
  assert.equal(counts, [rerun.cells.filter(({ cell_type }) => cell_type === "code").length, records.length]);
}

test("a live report stays under 5 MB beside a plain one", () => {
  succeeds(folder, "report", "tour.ipynb", "-o", "plain.html");
  const [live, plain] = ["tour.html", "plain.html"].map((name) => statSync(join(folder, name)).size);
  assert.ok(live - plain < 3.5e6, `${live} against ${plain}`);
});

testWith(["chromium"], "offline in Chromium, the tour gives Node's results and plans", async () => {
  const { page, faults, click } = await newPage({ offline: true });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);
  await page.getByRole("button", { name: "Run all" }).waitFor();
  assert.is(page.workers().length, 0);
  await click("Run all");
  await page.waitForFunction(isOver, undefined, { timeout: 240_000 });
  await assertEqualsNode(page, /^Chrome \d+$/);
  assert.equal(faults, []);
  assert.equal(
    requests.filter((each) => !/^(?:blob|data):/.test(each)),
    [url],
  );
});

testWith(["firefox-esr"], "in Firefox, the tour gives Node's results and plans", async () => {
  const browser = await launch({ browser: "firefox", executablePath: findTool("firefox-esr") });
  try {
    const page = await browser.newPage();
    await page.goto(url);
    await (await page.waitForSelector(".live-bar button")).click();
    await page.waitForFunction(isOver, { timeout: 240_000, polling: 200 });
    await assertEqualsNode(page, /^Firefox \d+$/);
  } finally {
    await browser.close();
  }
});

test.run();
