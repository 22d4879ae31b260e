/**
 * Bundles the command line and the child processes over what `tsc` has written, since loading hundreds of modules takes longer
 * than most commands do. The chunks stand in `dist/kernel`, where `package.ts` expects to find itself.
 */
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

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
