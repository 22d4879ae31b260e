/**
 * Bundles the command line and the child processes over what `tsc` has written, since loading hundreds of modules takes longer
 * than most commands do. The chunks stand in `dist/kernel`, where `package.ts` expects to find itself. Then it
 * bundles the kernel for browsers.
 */
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { forBrowsers } from "./browser/bundling.js";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

await build({
  entryPoints: [
    "cli/main.ts",
    "cli/lanebook-cc.ts",
    "cli/lanebook-cxx.ts",
    "executor/main.ts",
    "sandbox/main.ts",
    "survey/main.ts",
  ].map(here),
  outdir: here("../dist/kernel"),
  chunkNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  packages: "external",
  logLevel: "warning",
});

await build({
  ...forBrowsers,
  entryPoints: {
    worker: here("executor/main.browser.ts"),
    live: here("browser/live/main.ts"),
    site: here("browser/site/main.ts"),
  },
  outdir: here("../dist/browser"),
});
