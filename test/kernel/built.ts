/** The command line, compiled into a scratch folder: it starts three times as fast as under tsx, and as users start it. */
import { copyFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { scratchFolder } from "./support.js";

const root = scratchFolder();
const entryPoints = ["src", "kernel", "renderers"].map((folder) => `${folder}/**/*.ts`);
buildSync({ entryPoints, outbase: ".", outdir: join(root, "dist"), format: "esm", target: "node20" });
copyFileSync("package.json", join(root, "package.json"));
symlinkSync(resolve("node_modules"), join(root, "node_modules"));

export const cli = join(root, "dist/kernel/cli/main.js");
