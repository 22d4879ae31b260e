import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Source } from "../../ir/location.js";
import type { Files } from "../host.js";
import { sourceOf } from "../source.js";
import { inWorkspace } from "./workspace.js";

/** `-` is standard input. */
export async function readSource(path: string): Promise<Source> {
  return path === "-" ? sourceOf("<stdin>", await buffer(process.stdin)) : sourceOf(path, await readFile(path));
}

function list(folder: string): string[] {
  try {
    // A path with a slash at its end exists only for a folder, or a link to one.
    return readdirSync(folder).map((name) => (existsSync(join(folder, `${name}/`)) ? `${name}/` : name));
  } catch {
    return [];
  }
}

export const files: Files = {
  textAt: (path) => (existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8") : undefined),
  read: readFile,
  readNow: (path) => readFileSync(path),
  sizeOf: (path) => statSync(path).size,
  list,
  write: writeFile,
  folderOf: dirname,
  nameOf: basename,
  join,
  resolve,
  realPath: (path) => (existsSync(path) ? realpathSync(path) : resolve(path)),
  relative: (path) => relative(".", path),
  inTemporaryFolder: inWorkspace,
};
