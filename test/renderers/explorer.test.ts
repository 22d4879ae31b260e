import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { mimeType } from "../../renderers/payloads/mime.js";
import { cli } from "../kernel/built.js";
import {
  code,
  hostileHtml,
  PIXEL,
  prose,
  readJson,
  serve,
  sourcesOf,
  startJupyter,
  stopAll,
  writeNotebook,
} from "../kernel/served.js";
import { constant, saxpy, scratchFolder, spin, until } from "../kernel/support.js";
import { closeBrowser, explorerTests, newPage } from "./explorer-page.js";

const root = scratchFolder();
const server = await serve([root]);
test.after(() => Promise.all([closeBrowser(), stopAll()]));

const explorerTest = explorerTests(server);

async function downloadOf(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const file = join(scratchFolder(), download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

explorerTest("edit, run, complete, explain, interrupt, autosave, reload and restart", async (explorer) => {
  const { page, cell, open, fill, press, click, sees, saved, kernelIs } = explorer;
  const file = writeNotebook(root, "edit.ipynb", code(""));
  await open(server, "edit.ipynb");
  await fill(0, constant("answer", 42).replace("return %c", "return %oops"));
  await press("Control+Enter");
  assert.is(await page.locator(".cm-lintRange-error").innerText(), "%oops");
  await fill(0, `${constant("answer", 42)}\n${spin}`);
  await press("Shift+Enter");
  await cell(0).getByText("[2]").waitFor();
  assert.is(await page.locator(".cm-lintRange-error").count(), 0);

  await page.keyboard.type("%run @an");
  await press("Tab");
  await page.getByRole("option", { name: "@answer" }).click();
  await page.keyboard.type("()");
  await press("Shift+Enter");
  await cell(1).locator(".output").getByText("42").waitFor();
  await cell(1).locator(".tok-symbol").hover();
  assert.match(await page.locator(".help").innerText(), "i32");

  await fill(2, "%run @spin(true, i32[1])");
  await press("Control+Enter");
  await cell(2).locator(".output").waitFor({ state: "attached" });
  await kernelIs("Busy");
  await press("i", "i");
  await sees("error: interrupted");
  await kernelIs("Idle");
  await saved();
  assert.equal(sourcesOf(file).slice(1), ["%run @answer()", "%run @spin(true, i32[1])"]);
  assert.is(readJson(file).metadata.language_info.name, "lanebook");

  await page.reload();
  await sees("error: interrupted");
  await fill(2, "%expect @answer() == 42");
  await press("Control+Enter");
  await sees("holds: @answer() == 42");
  await press("0", "0");
  await click("Restart");
  await cell(2).getByRole("button", { name: "Run the cell" }).click();
  assert.match(await cell(2).locator("pre.error").innerText(), /In\[1\].*@answer/);
});

explorerTest("cells are added, moved, deleted and brought back; run all stops at a failure", async (explorer) => {
  const { page, cell, open, press, click, saved } = explorer;
  const file = writeNotebook(root, "cells.ipynb", code("a = 1"), code("%nothing"), code("c = 3"));
  await open(server, "cells.ipynb");
  const after = async (...keys) => {
    await press(...keys, "Control+s");
    await saved();
    return sourcesOf(file);
  };
  assert.equal(await after("j", "d", "d"), ["a = 1", "c = 3"]);
  assert.equal(await after("z"), ["a = 1", "%nothing", "c = 3"]);
  assert.equal(await after("Control+Shift+ArrowUp", "c", "v", "Shift+M"), ["%nothing", "%nothing\n\na = 1", "c = 3"]);
  assert.equal(await after("z", "z", "z", "z", "Shift+Z", "z"), ["a = 1", "%nothing", "c = 3"]);
  await press("a", "m", "Enter");
  await page.keyboard.type("# A dd heading");
  await press("Shift+Enter");
  await cell(1).getByRole("heading", { name: "A dd heading" }).waitFor();
  await click("Run all");
  await cell(2).locator("pre.error").waitFor();
  await explorer.kernelIs("Idle");
  assert.equal(await page.locator(".prompt").allInnerTexts(), ["[1]", "", "[2]", "[ ]"]);
});

explorerTest(
  "every view is live, in the page and in its export, which also reads without scripts",
  async (explorer) => {
    const { page, cell, open, press, click, kernelIs } = explorer;
    const call = "@saxpy(2, f32[64] iota, f32[64])";
    const graphs = ["%cfg @saxpy", "%regions @saxpy", "%vplan @saxpy"];
    const others = ["%passes @saxpy", "%ir @saxpy", "%deps @saxpy", `%lanes ${call}`, `%bench ${call} --backend wasm`];
    writeNotebook(root, "views.ipynb", code(saxpy), ...[...graphs, ...others].map((source) => code(source)));
    await open(server, "views.ipynb");
    await click("Run all");
    await cell(8).locator(".lb-view").waitFor();
    await kernelIs("Idle");
    for (const index of [1, 2, 3, 4, 5, 7]) {
      await cell(index).locator(".lb-view [data-value]").last().dispatchEvent("click");
      await cell(index).locator(".lb-lit").first().waitFor({ state: "attached" });
    }
    await cell(6).locator("[data-item][data-row]").first().hover();
    await cell(6).locator(".lb-chosen").first().waitFor();
    await cell(1).locator(".lb-view").focus();
    await press("ArrowDown", "d", "d", "x");
    assert.is(await page.locator(".cell").count(), 9, "keys in a view are not commands on its cell");
    assert.match(fs.readFileSync(await downloadOf(page, () => page.getByText("CSV").click()), "utf8"), "\n\"'@saxpy(");

    await click("More");
    assert.is(readJson(await downloadOf(page, () => click("Download as .ipynb"))).cells[8].outputs.length, 1);
    await click("More");
    const exported = pathToFileURL(await downloadOf(page, () => click("Export as HTML"))).href;
    await explorer.saved();
    await page.goto(exported);
    const visible = (target, selector) => target.locator(selector).filter({ visible: true }).count();
    assert.equal([await visible(page, ".lb-view"), await visible(page, ".static")], [9, 0]);
    await page.locator("#cell-2 [data-value]").last().click();
    await page.locator(".lb-lit").first().waitFor();
    await page.emulateMedia({ media: "print" });
    assert.equal([await visible(page, ".lb-view"), await visible(page, ".static")], [0, 9]);
    const { page: scriptless } = await newPage({ javaScriptEnabled: false });
    await scriptless.goto(exported);
    assert.equal([await visible(scriptless, ".static"), (await visible(scriptless, "img")) >= 4], [9, true]);
    await scriptless.close();
  },
);

explorerTest("a foreign notebook can run and load nothing, and is kept whole", async (explorer) => {
  const { page, open, fill, press, sees, saved } = explorer;
  const hostile = hostileHtml(server.origin);
  const display = (data) => ({ output_type: "display_data", metadata: { kept: 1 }, data });
  const outputs = [
    display({ "text/html": [hostile] }),
    display({ [mimeType("graph")]: { version: 1, frames: 7 }, "text/plain": ["<i>fallback</i>"] }),
    display({ "application/x-other": "?" }),
  ];
  const attachments = { "a b.png": { "image/png": PIXEL } };
  const cells = [
    code(["edit me"]),
    code([], { outputs }),
    prose([hostile]),
    { cell_type: "diagram", metadata: {}, shapes: [] },
  ];
  const name = "<img src=x onerror=hacked=1> #?%.ipynb";
  const file = writeNotebook(root, name, ...cells, prose(["![](attachment:a%20b.png) ![](dot.png)"], { attachments }));
  fs.writeFileSync(join(root, "dot.png"), Buffer.from(PIXEL, "base64"));
  const before = readJson(file);
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await open(server, name);
  await sees("<i>fallback</i>");
  await page.locator(".prose img").nth(1).waitFor();
  await page.locator(".output").getByText("trap").click();
  assert.is(await page.getByText("harmless").count(), 2);
  assert.is(
    await page.locator(".cell :is(script, style, iframe, [onerror], [onload], [href^=javascript], p[style])").count(),
    0,
  );
  assert.is(await page.evaluate("window.hacked"), undefined);
  assert.not.match(requests.join("\n"), "leak");

  await fill(0, "edited");
  await press("Control+s");
  await saved();
  const joined = (cell) =>
    JSON.parse(JSON.stringify(cell, (key, value) => (/^(source|text\/html)$/.test(key) ? value.join("") : value)));
  assert.equal(joined(readJson(file).cells.slice(1)), joined(before.cells.slice(1)));
});

explorerTest("a change on disk or in another tab is never overwritten unasked", async (explorer) => {
  const { page, open, fill, press, click, sees, saved } = explorer;
  const file = writeNotebook(root, "shared.ipynb", code("start"));
  const other = await newPage();
  await Promise.all([open(server, "shared.ipynb"), other.open(server, "shared.ipynb")]);
  await other.fill(0, "theirs");
  await until(() => sourcesOf(file)[0] === "theirs", "the autosave");
  await other.page.close();
  await fill(0, "mine");
  await press("Control+s");
  await sees("shared.ipynb was changed");
  assert.equal(sourcesOf(file), ["theirs"]);
  await click("Overwrite");
  await saved();
  assert.equal([sourcesOf(file), sourcesOf(join(root, "shared-replaced.ipynb"))], [["mine"], ["theirs"]]);
  writeNotebook(root, "shared-copy.ipynb", code("an earlier copy"));

  writeNotebook(root, "shared.ipynb", code("from an editor"));
  await fill(0, "mine again");
  await click("Save mine as a copy");
  await page.getByRole("dialog").waitFor();
  await press("Enter");
  await page.getByRole("heading", { name: "shared-copy-2.ipynb" }).waitFor();
  assert.equal([sourcesOf(file), sourcesOf(join(root, "shared-copy-2.ipynb"))], [["from an editor"], ["mine again"]]);
  writeNotebook(root, "shared-copy-2.ipynb", code("newer"));
  await click("Load theirs");
  await sees("It lacks this page's text of one cell");
  await click("Load");
  await sees("newer");
});

explorerTest(
  "a notebook that is deleted on disk is not dropped unasked, and trouble behind another is told",
  async (explorer) => {
    const { page, open, show, fill, click, sees, saved } = explorer;
    const file = writeNotebook(root, "gone/a.ipynb", code("the last copy"));
    writeNotebook(root, "gone/b.ipynb", code(""));
    await open(server, "gone/a.ipynb");
    fs.rmSync(file);
    await page.evaluate("dispatchEvent(new Event('focus'))");
    await click("Close it");
    await sees("This page may have the last copy");
    await click("Cancel");
    assert.is(await page.getByText("Load theirs").count(), 0);
    await click("Save it again");
    await saved();
    assert.equal(sourcesOf(file), ["the last copy"]);

    writeNotebook(root, "gone/a.ipynb", code("theirs"));
    await fill(0, "mine");
    await show("b.ipynb");
    await sees("gone/a.ipynb is not saved");
    await click("Show it");
    await click("Overwrite");
    await saved();
    assert.equal([sourcesOf(file), await page.getByText("is not saved").count()], [["mine"], 0]);
  },
);

explorerTest("undoing a change of cells keeps what was typed since", async (explorer) => {
  const { page, open, press, saved } = explorer;
  const file = writeNotebook(root, "undo.ipynb", code("a"), code("b"));
  await open(server, "undo.ipynb");
  const typeAndUndo = async (keys, text) => {
    await press(...keys, "Enter", "Control+End");
    await page.keyboard.type(text);
    await press("Escape", "z", "Control+s");
    await saved();
    return sourcesOf(file);
  };
  assert.equal(await typeAndUndo(["m"], " typed"), ["a typed", "b"]);
  assert.is(readJson(file).cells[0].cell_type, "code");
  assert.equal(await typeAndUndo(["Shift+M"], "!"), ["a typed", "a typed\n\nb!", "b"]);
  assert.equal(await typeAndUndo(["a"], "new"), ["new", "a typed", "a typed\n\nb!", "b"]);
  assert.is(new Set(readJson(file).cells.map(({ id }) => id)).size, 4);
});

explorerTest("a mark goes with its cause, and the toolbar fits a narrow window", async (explorer) => {
  const { page, cell, open, fill, press, click } = explorer;
  const divide = `func.func @divide(%d: i32) -> i32 {\n  %q = arith.divsi %d, %d : i32\n  return %q : i32\n}`;
  writeNotebook(
    root,
    "marks in a notebook of a long name.ipynb",
    code(divide),
    code("%run @divide(0) --backend interp"),
  );
  await open(server, "marks in a notebook of a long name.ipynb");
  await click("Run all");
  await cell(0).locator(".cm-lintRange").first().waitFor();
  await fill(1, "%run @divide(1) --backend interp");
  await press("Control+Enter");
  await cell(1).getByText("[3]").waitFor();
  assert.is(await page.locator(".cm-lintRange").count(), 0);

  await page.setViewportSize({ width: 420, height: 720 });
  const edges = await page
    .locator(".pane:not([inert]) .toolbar > .control")
    .evaluateAll((all) => all.map((control) => control.getBoundingClientRect().right));
  assert.ok(edges.length > 0 && Math.max(...edges) <= 420, `${edges}`);
});

explorerTest("the file list makes folders and notebooks, renames, and explains a damaged file", async (explorer) => {
  const { page, fill, name, click, sees, kernelIs } = explorer;
  fs.writeFileSync(join(root, "cut.ipynb"), '{"cells": [');
  await page.goto(server.url);
  await page.getByRole("link", { name: "cut.ipynb" }).click();
  await sees("cut.ipynb is not a valid notebook");
  await click("New folder");
  await name("notes");
  await page.getByRole("link", { name: "notes" }).click();
  await sees("This folder is empty");
  await click("New notebook");
  await name("first");
  await kernelIs("Idle");
  await fill(0, "N = 1");
  await page.getByRole("link", { name: "first.ipynb" }).hover();
  await click("Rename first.ipynb");
  await name("second");
  await page.getByRole("link", { name: "second.ipynb" }).waitFor();
  await until(() => sourcesOf(join(root, "notes/second.ipynb"))[0] === "N = 1", "the autosave");
  assert.equal(fs.readdirSync(join(root, "notes")), ["second.ipynb"]);
  assert.is((await server.api("GET", "sessions")).body[0].path, "notes/second.ipynb");
  assert.is(fs.readFileSync(join(root, "cut.ipynb"), "utf8"), '{"cells": [');
});

explorerTest(
  "the page carries on after a dropped websocket, and after its server was started again, with any token",
  async (explorer) => {
    const { page, cell, open, fill, press, sees, saved, kernelIs } = explorer;
    const file = writeNotebook(root, "drop.ipynb", code(`${spin}\n%run @spin(true, i32[1])`));
    const first = await serve([root]);
    await page.addInitScript(
      "WebSocket = class extends WebSocket { constructor(...all) { super(...all); window.socket = this; } }",
    );
    await open(first, "drop.ipynb");
    await press("Control+Enter");
    await cell(0).locator(".output").first().waitFor({ state: "attached" });
    await page.evaluate("socket.close()");
    await press("i", "i");
    await sees("error: interrupted");
    await kernelIs("Idle");

    first.child.kill("SIGKILL");
    await kernelIs("Reconnecting");
    await fill(0, `${constant("f", 5)}\n%expect @f() == 5`);
    await sees("Not saved: the server cannot be reached");
    const second = await serve([root, "--port", first.port], { LANEBOOK_TOKEN: first.token });
    await kernelIs("Stopped");
    await press("Control+Enter");
    await sees("holds: @f() == 5");
    await press("Control+s");
    await saved();
    assert.match(sourcesOf(file)[0], "%expect @f() == 5");

    second.child.kill();
    await second.ended;
    await fill(0, `${constant("f", 6)}\n%expect @f() == 6`);
    const third = await serve([root, "--port", first.port]);
    await explorer.click("Enter its URL");
    await page.getByLabel("URL", { exact: true }).fill(third.url);
    await press("Enter");
    await kernelIs("Stopped");
    await explorer.click("Run all");
    await sees("holds: @f() == 6");
    await saved();
    assert.match(sourcesOf(file)[0], "%expect @f() == 6");
    assert.match(page.url(), third.token);
  },
);

explorerTest(
  "the page works on the kernels and files of a remote Jupyter Server, under a hub's prefix",
  async ({ open, fill, press, sees, saved, kernelIs }) => {
    const remoteRoot = scratchFolder();
    const file = writeNotebook(remoteRoot, "far.ipynb", code(""));
    const remote = await startJupyter("jupyter-server", remoteRoot, ["--ServerApp.base_url=/user/ada/"]);
    const refusal = await serve(["--remote", remote.origin], { JUPYTER_TOKEN: remote.token }).catch(String);
    assert.match(refusal, "has no kernel lanebook");
    execFileSync(process.execPath, [cli, "install"], { env: { ...process.env, JUPYTER_DATA_DIR: remote.home } });
    await open(await serve(["--remote", `${remote.origin}/lab?token=${remote.token}`]), "far.ipynb");
    await fill(0, `${constant("f", 5)}\n%expect @f() == 5`);
    await press("Control+Enter");
    await sees("holds: @f() == 5");
    await kernelIs("Idle");
    await saved();
    assert.equal(readJson(file).cells[0].outputs.at(-1).text, ["holds: @f() == 5\n"]);
    assert.is((await remote.api("GET", "kernels")).body[0].name, "lanebook");

    writeNotebook(remoteRoot, "far.ipynb", code("changed there"));
    await fill(0, "changed here");
    await press("Control+s");
    await sees("far.ipynb was changed");
    assert.equal(sourcesOf(file), ["changed there"]);
  },
  ["jupyter-server"],
);

test.run();
