/** Bundles the renderers for browsers: `node --import tsx renderers/build.ts [OUTPUT_FOLDER]`, by default `dist`. */
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const output = process.argv[2] ?? here("../dist");
const common: BuildOptions = { bundle: true, minify: true, format: "iife", target: "es2022", logLevel: "warning" };

async function buildExtension(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  // JupyterLab lets browsers keep the script for ever, so its name changes with its content.
  const { metafile } = await build({
    ...common,
    entryPoints: [here("jupyterlab/container.ts")],
    outdir: join(folder, "static"),
    entryNames: "remoteEntry.[hash]",
    metafile: true,
  });
  const load = relative(folder, Object.keys(metafile.outputs)[0]).replaceAll("\\", "/");
  const { version, description, license } = JSON.parse(await readFile(here("../package.json"), "utf8"));
  const modules = { load, extension: "./extension", mimeExtension: "./mimeExtension" };
  const jupyterlab = { extension: true, mimeExtension: true, _build: modules };
  const manifest = { name: "lanebook", version, description, license, jupyterlab };
  await writeFile(join(folder, "package.json"), `${JSON.stringify(manifest, undefined, 2)}\n`);
}

await buildExtension(join(output, "labextension"));
await build({
  ...common,
  entryPoints: [here("mount.ts")],
  globalName: "lanebookViews",
  outfile: join(output, "standalone", "lanebook-views.js"),
});
await build({ ...common, entryPoints: [here("explorer/main.ts")], outfile: join(output, "explorer", "explorer.js") });
