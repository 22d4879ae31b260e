/** How the kernel is bundled for browsers. Only the build and tests use this. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { version } from "../package.js";

/** Takes each `NAME.browser.ts` in the place of `NAME.ts`. */
const browserVariants: Plugin = {
  name: "browser variants",
  setup(bundler) {
    // wabt names these for the case that it finds itself in Node.
    bundler.onResolve({ filter: /^(?:fs|path)$/ }, ({ importer }) =>
      importer.includes("wabt") ? { external: true } : undefined,
    );
    bundler.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const variant = resolve(resolveDir, path.replace(/\.js$/, ".browser.ts"));
      return existsSync(variant) ? { path: variant } : undefined;
    });
  },
};

export const forBrowsers: BuildOptions = {
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2023",
  logLevel: "warning",
  define: { LANEBOOK_VERSION: JSON.stringify(version) },
  plugins: [browserVariants],
};
