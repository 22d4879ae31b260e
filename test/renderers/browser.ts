/** Chromium, and the bundles that it loads. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { findTool } from "../support/tools.js";

/** Builds the bundles into a fresh folder and starts a browser. `close` undoes both. */
export async function startBrowser() {
  const folder = mkdtempSync(join(tmpdir(), "lanebook-views-"));
  const script = fileURLToPath(new URL("../../renderers/build.ts", import.meta.url));
  execFileSync(process.execPath, ["--import", "tsx", script, folder]);
  const browser = await chromium.launch({ executablePath: findTool("chromium") });
  const page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  async function close() {
    await browser.close();
    rmSync(folder, { recursive: true, force: true });
  }
  return { folder, page, errors, close };
}
