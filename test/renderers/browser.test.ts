import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cfgView, listingView, tableView } from "../../kernel/views/index.js";
import { mimeType } from "../../renderers/payloads/mime.js";
import { testWith } from "../support/tools.js";
import { startBrowser } from "./browser.js";
import { releasedOutputs } from "./released.js";
import { manyBlocks, payloadOf, samples } from "./samples.js";

let started: ReturnType<typeof startBrowser> | undefined;

/** A view takes its size and its first scroll positions in the frame after it is drawn. */
async function render(page, [type, payload]) {
  const [typeText, json] = [type, JSON.stringify(payload)].map((text) => JSON.stringify(text));
  const isDrawn = await page.evaluate(
    `lanebookViews.renderPayload(${typeText}, JSON.parse(${json}), document.getElementById("host"))`,
  );
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  return isDrawn;
}

/** A test on a fresh page that is taller than its window. `show` draws a bundle there. */
function browserTest(name, body) {
  testWith(["chromium"], name, async () => {
    started ??= startBrowser();
    const { page, folder, errors } = await started;
    await page.setContent('<!doctype html><div id="host"></div><div style="height:3000px"></div>');
    await page.addScriptTag({ path: join(folder, "standalone", "lanebook-views.js") });
    await page.evaluate("scrollTo(0, 0)");
    const show = async (bundle) => assert.ok(await render(page, payloadOf(await bundle)));
    const count = (selector) => page.locator(selector).count();
    const status = () => page.locator(".lb-status").innerText();
    await body({ page, show, count, status });
    assert.equal(errors.splice(0), []);
  });
}

test.after(async () => (await started)?.close());

/** Runs in the page: the texts that lie on one another, or reach out of their node or picture. */
function misplacedTexts() {
  const faults = [];
  for (const svg of document.querySelectorAll("svg")) {
    const texts = Array.from(svg.querySelectorAll("text"), (text) => ({ text, box: text.getBoundingClientRect() }));
    for (const [index, { text, box }] of texts.entries()) {
      const frame = (text.closest("[data-node]")?.querySelector(".lb-frame") ?? svg).getBoundingClientRect();
      if (box.left < frame.left || box.right > frame.right + 0.5 || box.top < frame.top || box.bottom > frame.bottom) {
        faults.push(`clipped: ${text.textContent}`);
      }
      for (const { text: other, box: next } of texts.slice(index + 1)) {
        const across = Math.min(box.right, next.right) - Math.max(box.left, next.left);
        const down = Math.min(box.bottom, next.bottom) - Math.max(box.top, next.top);
        if (across > 1 && down > 1) faults.push(`${text.textContent} lies on ${other.textContent}`);
      }
    }
  }
  return faults;
}

browserTest("no text of a picture is clipped or lies on another", async ({ page }) => {
  const large = { large: () => cfgView(manyBlocks(250), { language: "mlir" }) };
  let pictures = 0;
  for (const [name, sample] of Object.entries({ ...samples, ...large })) {
    const svg = (await sample())["image/svg+xml"];
    if (!svg) continue;
    await page.setContent(svg);
    assert.equal(await page.evaluate(misplacedTexts), [], name);
    pictures++;
  }
  assert.is(pictures, 11);
});

browserTest("every view draws, in the theme of its page", async ({ page, show }) => {
  for (const sample of Object.values(samples)) await show(sample());
  const ink = () => page.locator(".lb-view").evaluate((view) => getComputedStyle(view).color);
  assert.is(await ink(), "rgb(29, 36, 48)");
  await page.evaluate('document.documentElement.style.colorScheme = "dark"');
  assert.is(await ink(), "rgb(221, 227, 236)");
});

browserTest("a value lights its definition, uses and source line", async ({ page, show, count, status }) => {
  await show(samples.cfg());
  await page.locator('[data-value="%x"]').last().click();
  assert.equal([await count(".lb-lit"), await count(".lb-definition")], [2, 1]);
  assert.match(await status(), /%x: 1 use +nest.mlir:8 +%x = memref.load/);
});

browserTest("the wheel scrolls the page; with Ctrl it zooms; dragging pans; Fit shows all", async ({ page, show }) => {
  await show(samples.julia());
  const content = page.locator(".lb-content");
  const before = await content.boundingBox();
  await page.mouse.move(500, 300);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page.waitForFunction(
    (width) => document.querySelector(".lb-content").getBoundingClientRect().width > width + 9,
    before.width,
  );
  const zoomed = await content.boundingBox();
  await page.mouse.down();
  await page.mouse.move(440, 300);
  await page.mouse.up();
  assert.is(Math.round(zoomed.x - (await content.boundingBox()).x), 60);

  await page.getByRole("button", { name: "Fit" }).click();
  const [fitted, window] = [await content.boundingBox(), await page.locator(".lb-viewport").boundingBox()];
  assert.ok(fitted.y >= window.y && fitted.y + fitted.height <= window.y + window.height);
  await page.mouse.move(500, 300);
  await page.mouse.wheel(0, 200);
  await page.waitForFunction("scrollY > 0");
  assert.is((await content.boundingBox()).width, fitted.width);
});

browserTest("keys move along edges, fold a loop and show dominators", async ({ page, show, count, status }) => {
  await show(samples.cfg());
  await page.locator(".lb-view").focus();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("ArrowDown", "ArrowDown");
  assert.match(await status(), "^for_header");
  await press("v");
  assert.match(await status(), "%i: ");
  const blocks = await count("[data-node]");
  await press("d");
  assert.is(await count('[data-kind="dominator"]'), blocks - 1);
  const { height } = await page.locator(".lb-content").boundingBox();
  await press("d", "ArrowLeft", "Enter");
  assert.is(await count("[data-node]"), 3);
  assert.ok((await page.locator(".lb-content").boundingBox()).height < height / 2);
  await page.locator("[data-fold]").click();
  assert.is(await count("[data-node]"), blocks);
});

browserTest("search unfolds a large graph and draws the text that comes into view", async ({ page, show, count }) => {
  await show(cfgView(manyBlocks(2000), { language: "mlir" }));
  assert.is(await count('[data-value="%v1777"]'), 0);
  await page.getByLabel("Search").fill("%v1777 =");
  assert.is(await page.locator(".lb-count").innerText(), "1 of 1");
  const { y } = await page.locator('[data-value="%v1777"]').boundingBox();
  assert.ok(y > 0 && y < 800);
  assert.ok((await count("[data-value]")) < 300);
});

browserTest("a plan keeps its selection from step to step, and marks LLVM's rule", async ({ page, show, count }) => {
  await show(samples.vplan());
  await page.locator('[data-value="ir<%big>"]').first().click();
  assert.equal([await count(".lb-lit"), await count('.lb-related[data-kind="mask"]')], [4, 3]);
  await page.getByRole("button", { name: "Previous step" }).click();
  assert.is(await count(".lb-lit"), 3);
  assert.is(await count(".lb-changed"), 0);
  await page.getByRole("button", { name: "LLVM's rule" }).click();
  assert.is(await count(".lb-content .lb-changed"), 2);
});

browserTest("the SVG that is downloaded needs no style sheet", async ({ page, show }) => {
  await show(samples.regions());
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("SVG", { exact: true }).click()]);
  const svg = readFileSync(await download.path(), "utf8");
  assert.is(download.suggestedFilename(), "nest.svg");
  assert.match(svg, "scf.for");
  assert.not.match(svg, "var(");
  assert.is(
    await page.evaluate(
      (text) => new DOMParser().parseFromString(text, "image/svg+xml").querySelector("parsererror"),
      svg,
    ),
    null,
  );
});

browserTest("a value stays selected from pass to pass", async ({ page, show, count, status }) => {
  await show(samples.passes());
  await page.locator('[data-value="%inside"]').first().click();
  await page.keyboard.press("ArrowDown");
  assert.match(await page.locator('.lb-timeline [aria-pressed="true"]').innerText(), "lower-scf");
  assert.ok((await count('[data-row="-"]')) > 0);
  await page.keyboard.press("d");
  assert.equal([await count('[data-row="-"]'), await count(".lb-lit")], [0, 2]);
  assert.match(await status(), "%inside  nest.mlir:9");
});

browserTest("a search finds the pass that removed an op, and its count follows the step", async ({ page, show }) => {
  await show(samples.passes());
  const count = () => page.locator(".lb-bar .lb-count").innerText();
  await page.getByLabel("Search").fill("scf.if");
  assert.is(await count(), "1 of 2");
  assert.match(await page.locator(".lb-timeline .lb-match").innerText(), "lower-scf");
  await page.keyboard.press("Enter");
  assert.match(await page.locator('.lb-timeline [aria-pressed="true"]').innerText(), "lower-scf");
  assert.match(await page.locator(".lb-cursor").innerText(), /^- +%next = scf.if/);
  await page.keyboard.press("Escape");
  assert.equal([await count(), await page.getByLabel("Search").inputValue()], ["2 of 2", "scf.if"]);
  await page.keyboard.press("ArrowUp");
  assert.equal([await count(), await page.locator(".lb-code .lb-match").count()], ["2 found", 1]);
});

browserTest("a number lights one value, also where each step numbers anew", async ({ page, count, status }) => {
  const lines = (...texts) => texts.map(([origin, text]) => ({ origin, text }));
  const input = lines([0, "%0 = a"], [1, "%1 = b"], [2, "%2 = c %1"]);
  const steps = [
    { pass: "input", edits: input },
    { pass: "dce", edits: [{ drop: 3 }, ...lines([1, "%0 = b"], [2, "%1 = c %0"])] },
  ];
  const payload = { version: 1, title: "", language: "mlir", steps, unchanged: [], timings: [], sources: [] };
  await render(page, [mimeType("passes"), payload]);
  await page.locator('[data-value="%1"]').first().click();
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.locator(".lb-lit").allInnerTexts(), ["%1", "%1", "%0", "%0"]);
  assert.equal([await count('[data-row="-"] [data-value="%0"].lb-lit'), await status()], [0, "%1 → %0"]);
});

browserTest("an arc ends under the accesses that it joins", async ({ page, show }) => {
  await show(samples.deps());
  const ends = await page
    .locator('svg [data-item="6"] path')
    .first()
    .evaluate((arc) => {
      const lines = [...arc.ownerSVGElement.querySelectorAll("text[data-row]")];
      return [0, arc.getTotalLength()].map((length) => {
        const { x, y } = arc.getPointAtLength(length);
        const line = lines.findLast((text) => text.getAttribute("y") < y);
        return line.textContent.slice(line.getCharNumAtPosition({ x, y: line.getAttribute("y") - 3 }));
      });
    });
  assert.equal(ends, ["b[i];", "b[i + 2] = kept;"]);
});

browserTest("the passes zoom and fit, and a step downloads as a picture", async ({ page, show }) => {
  await show(samples.passes());
  await page.locator(".lb-view").press("ArrowDown");
  const rowHeight = async () => (await page.locator("[data-row]").first().boundingBox()).height;
  const before = await rowHeight();
  await page.keyboard.press("+");
  assert.ok((await rowHeight()) > 1.1 * before);
  await page.keyboard.press("0");
  assert.ok((await rowHeight()) < 1.1 * before);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Download as SVG").click()]);
  assert.match(readFileSync(await download.path(), "utf8"), /<svg.*cf\.cond_br/s);
});

browserTest("a pair's row lights its arc", async ({ page, show }) => {
  await show(samples.deps());
  await page.getByText("a and b may overlap").hover();
  assert.is(await page.locator("svg .lb-chosen").textContent(), "4");
  await page.locator(".lb-view").press("ArrowDown");
  assert.is(await page.locator("svg .lb-chosen").textContent(), "5");
});

browserTest("charts, grids and excerpts zoom, pan, fit and download", async ({ page, show }) => {
  const figures = { bench: "svg", sweep: "svg", why: "svg", deps: "svg", lanes: "table" };
  const files = new Set();
  for (const [name, selector] of Object.entries(figures)) {
    await show(samples[name]());
    const box = () => page.locator(selector).boundingBox();
    const before = await box();
    await page.evaluate('host.style.width = "280px"');
    for (let step = 0; step < 5; step++) await page.locator(".lb-view").press("+");
    const zoomed = await box();
    assert.ok(zoomed.width > 2 * before.width, name);
    await page.mouse.move(200, zoomed.y + 20);
    await page.mouse.down();
    await page.mouse.move(160, zoomed.y + 20);
    await page.mouse.up();
    assert.is(Math.round(zoomed.x - (await box()).x), 40, name);

    await page.getByRole("button", { name: "Fit" }).click();
    const { width } = await box();
    assert.ok(width > 240 && width <= 280, `${name}: ${width}`);
    await page.evaluate('host.style.width = ""');
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Download as SVG").click()]);
    await page.evaluate((svg) => host.setHTMLUnsafe(svg), readFileSync(await download.path(), "utf8"));
    assert.ok((await page.locator("svg text").count()) > 5, name);
    assert.match(await page.locator("svg text").first().textContent(), new RegExp(`^%${name} (?:@|iteration)`));
    assert.equal(await page.evaluate(misplacedTexts), [], name);
    files.add(download.suggestedFilename());
  }
  assert.is(files.size, 5);
});

browserTest("keys and search walk the rows of a chart and the lanes of a grid", async ({ page, show, count }) => {
  const press = async (...keys) => {
    for (const key of keys) await page.locator(".lb-view").press(key);
  };
  await show(samples.bench());
  await press("ArrowDown", "ArrowDown");
  assert.match(await page.locator("svg .lb-chosen").textContent(), /^lanebook.*4×/);
  await page.getByLabel("Search").fill("clang");
  assert.match(await page.locator("svg .lb-chosen").textContent(), /^clang/);

  await show(samples.sweep());
  await press("End");
  assert.is(await page.locator("svg .lb-chosen").getAttribute("data-item"), "5");

  await show(samples.lanes());
  await press("End", "ArrowUp", "ArrowUp", "v", "ArrowRight", "ArrowRight");
  assert.equal(await page.locator(".lb-lit").allInnerTexts(), Array(3).fill("ir<%x>"));
  assert.equal(await page.locator(".lb-lane").allInnerTexts(), ["lane 1", "0", "false", "(off)"]);
  await press("Escape");
  assert.is(await count(".lb-lit, .lb-lane, .lb-chosen"), 0);
});

browserTest("Escape leaves every view", async ({ page, show, count }) => {
  for (const [name, sample] of Object.entries(samples)) {
    await show(sample());
    await page.locator(".lb-view").press("Escape");
    assert.is(await count(".lb-view:focus"), 0, name);
  }
});

browserTest("the payloads of each release are still drawn", async ({ page }) => {
  for (const { type, payload, words } of releasedOutputs()) {
    assert.ok(await render(page, [type, payload]), type);
    assert.match(await page.locator(".lb-view").textContent(), words);
  }
});

browserTest("a listing can be searched", async ({ page, show, count }) => {
  await show(listingView({ title: "", language: "llvm", text: "%a = add i32 1, 2\n%b = mul i32 %a, %a\n".repeat(8) }));
  await page.locator(".lb-view").press("/");
  await page.keyboard.type("MUL");
  await page.keyboard.press("Enter");
  assert.equal([await count(".lb-match"), await page.locator(".lb-count").innerText()], [8, "2 of 8"]);
});

browserTest("text stays text, and a damaged payload is not drawn", async ({ page, show, count }) => {
  const markup = "<b id=bold>&amp;</b>";
  await show(tableView({ title: markup, columns: [markup], rows: [[markup]], notes: [markup] }));
  assert.equal([await count("#bold"), await page.getByText(markup).count()], [0, 4]);

  const [type, graph] = payloadOf(await samples.cfg());
  const damages = [
    (copy) => Object.assign(copy, { version: 2 }),
    (copy) => Object.assign(copy, { selected: 1 }),
    (copy) => Object.assign(copy.frames[0].layout.nodes[1], { parent: 1 }),
    (copy) => Object.assign(copy.frames[0].layout.edges[0], { to: 999 }),
  ];
  for (const damage of damages) {
    const copy = structuredClone(graph);
    damage(copy);
    assert.is(await render(page, [type, copy]), false);
  }
  assert.is(await render(page, ["text/html", markup]), false);
  assert.is(await count("table"), 1);

  await page.evaluate("window.realObserver = ResizeObserver; ResizeObserver = undefined");
  const isDrawn = await render(page, [type, graph]);
  await page.evaluate("void (ResizeObserver = realObserver)");
  assert.equal([isDrawn, await count("table")], [false, 1], "a drawing that fails leaves what was there");
});

function showReleased(page, kind) {
  const { type, payload } = releasedOutputs().find((output) => output.type === mimeType(kind));
  return render(page, [type, payload]);
}

/** The texts of the lit lines of a pane that are in its view. */
function litIn(pane) {
  return pane.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    const lit = [...element.querySelectorAll(".lb-chosen")];
    return lit
      .filter((line) => line.getBoundingClientRect().top >= top && line.getBoundingClientRect().top < bottom)
      .map((line) => line.textContent);
  });
}

browserTest("assembly and its source light each other, and scroll to each other", async ({ page }) => {
  await showReleased(page, "asm");
  const [source, code] = [0, 1].map((at) => page.locator(".lb-code").nth(at));
  await source.getByText("s += a[i] * b[i]").hover();
  assert.match((await litIn(code)).join("\n"), /^ ?9 /);
  await code
    .locator("[data-row]", { hasText: /^ ?5 +v?mulps/ })
    .first()
    .hover();
  assert.match((await litIn(source)).join(), "y[i] += k * x[i]");
});

browserTest("a bar of a profile leads to its loop in the source, and so does a key", async ({ page }) => {
  await showReleased(page, "profile");
  await page.locator("svg [data-item]", { hasText: "@all, line 28" }).locator("rect").first().hover({ force: true });
  assert.match((await litIn(page.locator(".lb-code"))).join(), "c[k] = 0");
  await page.mouse.move(0, 800);
  await page.locator(".lb-view").focus();
  await page.keyboard.press("Home");
  assert.match(await page.locator("tr.lb-chosen").innerText(), "@saxpy, line 4");
});

browserTest(
  "a long table sorts by numbers with their units, and a search hides the other rows",
  async ({ page, show }) => {
    const rows = Array.from({ length: 50 }, (_, at) => [`loop ${at}`, at === 7 ? "2 ms" : `${at} µs`]);
    await show(tableView({ title: "Times", columns: ["name", "time"], rows, notes: [] }));
    const firstName = () => page.locator("tbody td:visible").first().innerText();
    await page.getByRole("columnheader", { name: "time" }).click();
    assert.is(await firstName(), "loop 7");
    await page.keyboard.press("Enter");
    assert.is(await firstName(), "loop 0");
    await page.getByRole("searchbox").fill("loop 4");
    assert.is(await page.locator("tbody tr:visible").count(), 11);
  },
);

test.run();
