import { existsSync, readFileSync, statSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { checkLimit } from "../../ir/limits.js";
import type { Source } from "../../ir/location.js";
import type { Files } from "../host.js";
import { inWorkspace } from "./workspace.js";

/** `-` is standard input. A lone carriage return ends a line, as it does for clang. */
export async function readSource(path: string): Promise<Source> {
  const name = path === "-" ? "<stdin>" : path;
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path));
  checkLimit("sourceSize", bytes.length, { source: { name, text: "" }, line: 0, column: 0 });
  return { name, text: new TextDecoder().decode(bytes).replace(/\r(?!\n)/g, "\n") };
}

export const files: Files = {
  textAt: (path) => (existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8") : undefined),
  read: readFile,
  write: writeFile,
  folderOf: dirname,
  nameOf: basename,
  join,
  resolve,
  inTemporaryFolder: inWorkspace,
};
