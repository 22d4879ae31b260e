/**
 * Times the explorer from Shift-Enter to a painted graph, warm: `node --import tsx test/bench/explorer.ts`.
 *
 * One cell defines a function, and the next, `%cfg`, is timed. Each run has a function of another shape, so nothing is remembered.
 * The clock is the page's. Medians are printed, with the longest time for which the page could not answer.
 */
import { median } from "simple-statistics";
import { code, serve, stopAll, writeNotebook } from "../kernel/served.js";
import { scratchFolder } from "../kernel/support.js";
import { closeBrowser, newPage } from "../renderers/explorer-page.js";
import { manyBlocksText } from "../renderers/samples.js";

const GOALS = [
  { blocks: 50, milliseconds: 300, warmUps: 5, runs: 9 },
  { blocks: 2000, milliseconds: 3000, warmUps: 1, runs: 3 },
];

/** Runs in the page. The result settles once a new graph has been painted. */
const WATCH = `window.measured = new Promise((resolve) => {
  const graph = () => document.querySelector(".output [data-node]");
  const old = graph();
  let start, stall = 0;
  addEventListener("keydown", (event) => { start = event.timeStamp; }, { capture: true });
  const tasks = new PerformanceObserver((list) => {
    for (const task of list.getEntries()) if (task.startTime >= start) stall = Math.max(stall, task.duration);
  });
  tasks.observe({ type: "longtask" });
  new MutationObserver((_, observer) => {
    if (!graph() || graph() === old) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => {
      const time = performance.now() - start;
      setTimeout(() => resolve({ time, stall, nodes: document.querySelectorAll("[data-node]").length }), 100);
    }));
  }).observe(document.body, { childList: true, subtree: true });
}); undefined`;

const root = scratchFolder();
writeNotebook(root, "bench.ipynb", code(""), code("%cfg @many"), code(""));
const { page, open, fill, press, saved, kernelIs, cell } = await newPage({ viewport: { width: 1280, height: 1400 } });
await open(await serve([root]), "bench.ipynb");

async function measure(blocks, run) {
  await fill(0, manyBlocksText(blocks).replaceAll(/\^b1\b/g, `^${"b".repeat(50 + run)}`));
  const start = performance.now();
  await press("Shift+Enter");
  await page.locator(".cell[data-phase=idle]").nth(2).waitFor();
  const defining = performance.now() - start;
  await press("Control+s");
  await saved();
  await cell(1).scrollIntoViewIfNeeded();
  await page.evaluate(WATCH);
  await press("Shift+Enter");
  const result = await page.evaluate("measured");
  await kernelIs("Idle");
  return { ...result, defining };
}

for (const { blocks, milliseconds, warmUps, runs } of GOALS) {
  const results = [];
  for (let run = -warmUps; run < runs; run++) results.push(await measure(blocks, run));
  const [time, stall, nodes, defining] = ["time", "stall", "nodes", "defining"].map((name) =>
    Math.round(median(results.slice(warmUps).map((result) => result[name]))),
  );
  console.log(`${blocks} blocks, ${nodes} drawn: ${time} ms (goal ${milliseconds} ms), longest stall ${stall} ms`);
  console.log(`  the cell that defines it took about ${defining} ms`);
  if (time > milliseconds) process.exitCode = 1;
}
await Promise.all([closeBrowser(), stopAll()]);
