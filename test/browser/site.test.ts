/** A site on a plain file server, under a path of its own. */
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { code, notebookOf, PIXEL, prose, writeNotebook } from "../kernel/served.js";
import { constant, scratchFolder, spin } from "../kernel/support.js";
import { closeBrowser, newPage } from "../renderers/explorer-page.js";
import { findTool, testWith } from "../support/tools.js";
import { downloadedBy, lanebook, succeeds } from "./support.js";

const folder = scratchFolder();
const notes = join(folder, "notes");
const TYPES = { html: "text/html", js: "text/javascript" };
const server = createServer(({ url }, response) => {
  const file = join(folder, new URL(url, "http://site").pathname.replace(/\/$/, "/index.html"));
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "Content-Type": TYPES[file.split(".").at(-1)] ?? "application/octet-stream" });
  response.end(fs.readFileSync(file));
});
let home = "";

test.before(async () => {
  fs.mkdirSync(join(notes, "more #1"), { recursive: true });
  fs.writeFileSync(join(notes, "dot.png"), Buffer.from(PIXEL, "base64"));
  fs.writeFileSync(join(notes, "private.txt"), "no notebook reads this");
  fs.writeFileSync(join(notes, "more #1/f.mlir"), constant("loaded", 77));
  writeNotebook(notes, "a.ipynb", prose("![](dot.png)"), code(constant("f", 41)), code("%run @f()"));
  writeNotebook(notes, "more #1/b.ipynb", code("%load f.mlir\n%run @loaded()"));
  if (findTool("clang"))
    writeNotebook(notes, "c.ipynb", code("%%c\nint square(int x) { return x * x; }\n%run @square(111)"));
  succeeds(folder, "site", "notes", "-o", "out");
  await once(server.listen(0, "127.0.0.1"), "listening");
  home = `http://127.0.0.1:${server.address().port}/out/`;
});

test.after(async () => {
  await closeBrowser();
  server.close();
});

function siteTest(name, body, tools = []) {
  testWith(["chromium", ...tools], name, async () => {
    const explorer = await newPage({ viewport: { width: 1280, height: 720 } });
    const { page, kernelIs, cell } = explorer;
    const visit = async (path) => {
      await page.goto(`${home}?${new URLSearchParams({ path })}`);
      await kernelIs("Idle");
    };
    const shows = (index, text) => cell(index).locator(".outputs").getByText(text).first().waitFor();
    await body({ ...explorer, visit, shows });
    assert.equal(explorer.faults, []);
    await page.close();
  });
}

siteTest("a change stays in the browser, and deleting it brings back the site's notebook", async (site) => {
  const { page, visit, cell, fill, click, press, shows, saved, kernelIs } = site;
  await visit("a.ipynb");
  await cell(0).locator("img[src^='data:image/png']").waitFor({ state: "attached" });
  await fill(1, constant("f", 1234));
  await click("Run all");
  await shows(2, /1234/);
  await saved();
  await page.reload();
  await shows(2, /1234/);
  assert.match(await page.evaluate(downloadedBy, "Download"), "1234");

  await fill(2, `${spin}\n%run @spin(true, i32[1])`);
  await press("Control+Enter");
  await shows(2, /spin/);
  await click("Interrupt");
  await shows(2, "interrupted");
  await saved();

  await page.getByRole("link", { name: "a.ipynb" }).hover();
  await click("Delete a.ipynb");
  await click("Delete");
  await page.getByRole("link", { name: "a.ipynb" }).click();
  await kernelIs("Idle");
  await cell(1).getByText("41").waitFor();
});

siteTest(
  "a notebook in a folder loads its file, and nothing else is published",
  async ({ page, visit, click, shows }) => {
    await visit("more #1/b.ipynb");
    await click("Run all");
    await shows(0, /77/);
    assert.not.match(await page.content(), "private.txt");
  },
);

siteTest(
  "a C cell reruns on its IR, unless the reader has a header that might change it",
  async ({ page, visit, click, shows, saved }) => {
    await visit("c.ipynb");
    await click("Run all");
    await shows(0, /12321/);
    const header = { name: "config.h", mimeType: "text/plain", buffer: Buffer.from("#define K 4") };
    await page.locator("input[type=file]").setInputFiles(header);
    await page.getByText("config.h").waitFor();
    await saved();
    await visit("c.ipynb");
    await click("Run all");
    await shows(0, "needs clang");
  },
  ["clang"],
);

siteTest("a new notebook and an imported one are kept, and replace nothing", async (site) => {
  const { page, visit, click, fill, saved, sees, cell } = site;
  await visit("a.ipynb");
  await page.locator("nav").getByRole("button", { name: "New notebook" }).click();
  await click("Create");
  await page.waitForURL(/Untitled/);
  await fill(0, "mine = 1");
  await saved();
  const upload = (text) =>
    page
      .locator("input[type=file]")
      .setInputFiles({ name: "a.ipynb", mimeType: "text/plain", buffer: Buffer.from(text) });
  await upload("{");
  await sees("a.ipynb is not a valid notebook");
  await upload(JSON.stringify(notebookOf(code("imported = 2"))));
  await page.waitForURL(/a-2\.ipynb/);
  for (const [path, index, text] of [
    ["Untitled.ipynb", 0, "mine"],
    ["a-2.ipynb", 0, "imported"],
    ["a.ipynb", 1, "41"],
  ]) {
    await visit(path);
    await cell(index).getByText(text).waitFor();
  }
});

siteTest(
  "a link carries a notebook to another browser, where it runs only when asked",
  async ({ page, visit, click, fill }) => {
    await visit("a.ipynb");
    await fill(1, `// größe & <b>\n${constant("f", 4321)}`);
    await click("Link");
    const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
    const other = await newPage();
    await other.page.goto(link);
    await other.kernelIs("Idle");
    await other.cell(1).getByText("// größe & <b>").waitFor();
    assert.is(await other.page.locator(".outputs > *").count(), 0);
    await other.click("Run all");
    await other.cell(2).locator(".outputs").getByText(/4321/).first().waitFor();
    await other.saved();
    const first = other.page.url();
    await other.page.goto("about:blank");
    await other.page.goto(link);
    await other.cell(2).locator(".outputs").getByText(/4321/).first().waitFor();
    assert.is(other.page.url(), first, "opened again, it is the same notebook");
    await other.page.close();
  },
);

siteTest("the text of a link stays text, and a broken link says so", async ({ page, sees, kernelIs }) => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script> [here](javascript:alert(1))';
  const cells = [
    ["markdown", markup],
    ["raw", markup],
    ["code", markup],
  ];
  const fragment = gzipSync(JSON.stringify({ name: "../<i>a", cells })).toString("base64url");
  await page.goto(`${home}#notebook=${fragment}`);
  await kernelIs("Idle");
  assert.is(await page.title(), "-i-a.ipynb · Lanebook");
  assert.is(await page.locator("main :is(script, [onerror], [href^=javascript])").count(), 0);
  await page.goto(`${page.url()}#notebook=${fragment.slice(0, -9)}`);
  await sees("may have been cut short");
});

siteTest("opened from disk, a site says that it needs a server", async ({ page, sees }) => {
  await page.goto(pathToFileURL(join(folder, "out/index.html")).href);
  await sees("needs a web server");
});

test("site replaces only an earlier site, and names what is wrong", () => {
  fs.mkdirSync(join(folder, "blog"));
  fs.writeFileSync(join(folder, "blog/index.html"), "mine");
  fs.writeFileSync(join(folder, "bad.ipynb"), "{");
  assert.match(lanebook(folder, "site", "notes", "-o", "blog").stderr, "not a site's");
  assert.match(lanebook(folder, "site", "bad.ipynb", "-o", "new").stderr, "bad.ipynb is not a valid notebook");
  assert.match(lanebook(folder, "site", "none", "-o", "new").stderr, "there is no notebook or folder none");
  assert.not.ok(fs.existsSync(join(folder, "new")));
  const count = (...places) => {
    succeeds(folder, "site", ...places, "-o", "twice");
    return fs.readdirSync(join(folder, "twice/files")).length;
  };
  assert.is(count("notes/a.ipynb", "notes/more #1") - count("notes/a.ipynb"), 2);
});

test.run();
