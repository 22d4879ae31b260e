/** Where this copy of Lanebook is. It runs from `dist`, or from its sources under tsx. */
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const extension = extname(import.meta.url);
const isSource = extension === ".ts";

export const packageRoot = fileURLToPath(new URL(isSource ? ".." : "../..", import.meta.url));

export const version: string = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version;

/** What Node needs to run a module of the kernel, such as `cli/main`. */
export function nodeArguments(module: string): string[] {
  const file = fileURLToPath(new URL(module + extension, import.meta.url));
  return isSource ? ["--import", import.meta.resolve("tsx"), file] : [file];
}
