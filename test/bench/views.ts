/**
 * Times a CFG from its function to the screen, warm: `node --import tsx test/bench/views.ts`.
 * Each run draws a function of another shape, so no layout is remembered. The median of the runs is printed.
 */
import { join } from "node:path";
import { median } from "simple-statistics";
import { cfgView } from "../../kernel/views/index.js";
import { startBrowser } from "../renderers/browser.js";
import { manyBlocks, payloadOf } from "../renderers/samples.js";

const GOALS = [
  { blocks: 50, milliseconds: 300, warmUps: 5, runs: 9 },
  { blocks: 2000, milliseconds: 3000, warmUps: 1, runs: 3 },
];

/** Runs in the page, and returns once a frame with the picture has been painted. */
async function paint([type, json]) {
  lanebookViews.renderPayload(type, JSON.parse(json), document.body);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

const { page, folder, close } = await startBrowser();
await page.addScriptTag({ path: join(folder, "standalone", "lanebook-views.js") });
for (const { blocks, milliseconds, warmUps, runs } of GOALS) {
  const [kernel, browser] = [[], []];
  for (let run = -warmUps; run < runs; run++) {
    const fn = manyBlocks(blocks);
    fn.regions[0].blocks[1].name = "b".repeat(40 + run);
    const start = performance.now();
    const [type, payload] = payloadOf(await cfgView(fn, { language: "mlir" }));
    const laidOut = performance.now();
    await page.evaluate(paint, [type, JSON.stringify(payload)]);
    if (run < 0) continue;
    kernel.push(laidOut - start);
    browser.push(performance.now() - laidOut);
  }
  const [inKernel, inBrowser] = [kernel, browser].map((times) => Math.round(median(times)));
  console.log(
    `${blocks} blocks: ${inKernel} ms in the kernel + ${inBrowser} ms in the browser (goal ${milliseconds} ms)`,
  );
  if (inKernel + inBrowser > milliseconds) process.exitCode = 1;
}
await close();
