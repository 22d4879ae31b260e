/** Reports on paper: Chromium prints them to PDF, and pdftotext reads back what is on the pages. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readBundle } from "../../kernel/server/page.js";
import { diffView, lanesView, listingView, tableView } from "../../kernel/views/index.js";
import { notebookDocument } from "../../renderers/notebook/document.js";
import { code, notebookOf, prose, serve, stopAll, writeNotebook } from "../kernel/served.js";
import { scratchFolder } from "../kernel/support.js";
import { findTool, testWith } from "../support/tools.js";
import { closeBrowser, newPage } from "./explorer-page.js";
import { samples, wideLanes } from "./samples.js";

const folder = scratchFolder();
test.after(() => Promise.all([closeBrowser(), stopAll()]));

const numbered = (stem, count) => Array.from({ length: count }, (_, index) => `${stem}${index}z`);
const markdownTable = (...rows) =>
  rows
    .toSpliced(
      1,
      0,
      rows[0].map(() => "---"),
    )
    .map((row) => `|${row.join("|")}|`)
    .join("\n");
const display = (data) => ({ output_type: "display_data", metadata: {}, data });
const showing = (...bundles) => code("%help", { execution_count: 1, outputs: bundles.map(display) });

const paneOf = (text) => ({ title: "", language: "text", lines: [{ text, tone: "added" }] });

function reportOf(...cells) {
  const options = { name: "paper.ipynb", viewsScript: readBundle("views").toString(), readFile: async () => "" };
  return notebookDocument(notebookOf(...cells), options);
}

async function openReport(cells, options = {}) {
  const { page } = await newPage({ viewport: { width: 1280, height: 720 }, ...options });
  const file = join(folder, "paper.html");
  writeFileSync(file, await reportOf(...cells));
  await page.goto(pathToFileURL(file).href);
  return page;
}

async function printed(page, format = "A4") {
  const path = join(folder, "paper.pdf");
  await page.pdf({ path, format, margin: { top: "1cm", right: "1cm", bottom: "1cm", left: "1cm" } });
  return execFileSync(findTool("pdftotext"), ["-raw", path, "-"], { encoding: "utf8" });
}

const printTest = (name, body) => testWith(["chromium", "pdftotext"], name, body);
const missingFrom = (text, words) => words.filter((word) => !text.includes(word));

printTest("wide grids, wide tables and long lines print whole, with scripts and without", async () => {
  const lines = Object.fromEntries(
    ["fence", "source", "listing", "stream", "error", "left", "right"].map((name) => [
      name,
      numbered(name, 60).join(" "),
    ]),
  );
  const [headings, cells, columns] = [numbered("measurement", 10), numbered("cell", 10), numbered("column", 14)];
  const grid = wideLanes(64);
  const whole = [
    ...headings,
    ...cells,
    ...columns,
    ...grid.rows[1].values,
    ...Object.values(lines).flatMap((line) => line.split(" ")),
  ];
  const [crowded, word] = [numbered("WIDEST", 40), numbered("word", 60).join("")];
  const outputs = [
    display(lanesView(grid)),
    display(tableView({ title: "", columns, rows: [columns.map(() => 1234.5678)], notes: [] })),
    display(diffView({ title: "", panes: [paneOf(lines.left), paneOf(lines.right)], notes: [] })),
    display(listingView({ title: "", language: "text", text: lines.listing })),
    { output_type: "stream", name: "stdout", text: lines.stream },
    { output_type: "error", ename: "error", evalue: lines.error, traceback: [lines.error] },
  ];
  const notebook = [
    prose(`${markdownTable(headings, cells)}\n\n\`\`\`\n${lines.fence}\n\`\`\``),
    prose(
      `${markdownTable(
        crowded,
        crowded.map(() => ""),
      )}\n\n${word}`,
    ),
    code(`// ${lines.source}`, { execution_count: 1, outputs }),
  ];
  for (const [javaScriptEnabled, format] of [
    [true, "A4"],
    [false, "Letter"],
  ]) {
    const page = await openReport(notebook, { javaScriptEnabled });
    const text = await printed(page, format);
    assert.equal(missingFrom(text, whole), []);
    assert.equal(
      missingFrom(text.replace(/\s/g, ""), [...crowded, word]),
      [],
      "these are broken, since nothing else fits",
    );
    await page.close();
  }
});

printTest("folds print as the reader has left them", async () => {
  const page = await openReport([code(numbered("// line", 70).join("\n")), showing(samples.bench(), samples.passes())]);
  const folded = ["line69z", "IR hash", "cf.cond_br"];
  assert.equal(missingFrom(await printed(page), folded), folded);
  await page.getByText("70 lines").click();
  await page.locator(".live summary").click();
  await page.getByRole("button", { name: "lower-scf" }).click();
  assert.equal(missingFrom(await printed(page), folded), []);
  await page.close();
});

printTest("a source has its line numbers, and every GEP its picture", async () => {
  const page = await openReport([
    code("%%c\r\nint first;\r\n\r\nint second;"),
    showing(await samples.gep(), await samples.vplan()),
  ]);
  const text = await printed(page);
  assert.match(text, /1 %%c\s+2 int first;\s+3\s+4 int second;/);
  assert.equal(missingFrom(text, ["%weight points at float", "%beyond is poison", "This shows 1 of 2 steps"]), []);
  await page.close();
});

printTest("the explorer prints all of the notebook or source file on show, and none of its controls", async () => {
  const [lines, words, grid] = [numbered("line", 300), numbered("word", 60), wideLanes(64)];
  const source = [words.join(" "), ...lines].map((line) => `// ${line}`).join("\n");
  const headings = numbered("measurement", 10);
  const outputs = showing(lanesView(grid), samples.passes());
  writeNotebook(folder, "long.ipynb", code(source), prose(markdownTable(headings, headings)), outputs);
  writeFileSync(join(folder, "long.txt"), source);
  const { page, open, show } = await newPage();
  await open(await serve([folder]), "long.ipynb");
  await page.getByRole("button", { name: "lower-scf" }).click();
  const text = await printed(page);
  assert.equal(missingFrom(text, [...lines, ...words, ...headings, ...grid.rows[1].values, "cf.cond_br"]), []);
  assert.not.match(text, /Run all|long\.txt/);
  await show("long.txt");
  assert.match(await printed(page), /301\s+\/\/ line299z\s*$/);
  await page.close();
});

test("the title is the text of the first heading, and the banner names a cell as the page does", async () => {
  const titles = [
    ["```sh\n# a comment\n```\n# The `dot` *loop*, [again](x) #", "The dot loop, again"],
    ["On vector<float> &amp; <b>more</b>\n===", "On vector&lt;float&gt; &amp; more"],
    ["    # indented code\n\n## A section", "paper.ipynb"],
  ];
  for (const [source, title] of titles) assert.match(await reportOf(prose(source)), `<title>${title}</title>`);
  const error = { output_type: "error", ename: "error", evalue: "no", traceback: [] };
  const html = await reportOf(prose("text"), code("N = 1"), code("%run", { execution_count: 2, outputs: [error] }));
  assert.match(html, '<a href="#cell-3">In[2]</a> failed');
});

test.run();
