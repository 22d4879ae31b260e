import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../kernel/support.js";

/** Runs `action` with more variables in the environment. One that is `undefined` is taken out. */
export async function withEnvironment(variables, action) {
  const saved = process.env;
  process.env = { ...saved, ...variables };
  try {
    return await action();
  } finally {
    process.env = saved;
  }
}

const root = scratchFolder();

export const newFolder = () => mkdtempSync(join(root, "folder-"));
