import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as assert from "uvu/assert";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { findTool } from "./tools.js";

export const readLlvm = (text, options?) => parseLlvm({ name: "in.ll", text }, options);

/** `path` starts at the `test` folder. */
export const sourceAt = (path) => ({ name: path, text: readFileSync(new URL(`../${path}`, import.meta.url), "utf8") });

export const opsNamed = (root, name) => root.nested().filter((op) => op.name === name);

/** What the tool prints. It must succeed without a warning. */
export function pipeThrough(tool, args, input) {
  const { status, stdout, stderr } = spawnSync(findTool(tool), args, { input, encoding: "utf8" });
  assert.is(stderr, "");
  assert.is(status, 0);
  return stdout;
}

/** The diagnostics that `action` throws, each as `line:column message`. */
export async function errorsOf(action) {
  try {
    await action();
  } catch (error) {
    if (!error.diagnostics) throw error;
    return error.diagnostics.map(({ location, message }) => `${location.line}:${location.column} ${message}`);
  }
  assert.unreachable("there was no error");
}
