import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "uvu";
import { host } from "../../src/host/index.js";

/** The full path of a program on PATH, under LLVM 22's suffixed name or its own. */
export function findTool(name) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = [`${name}-22`, name].flatMap((file) => folders.map((folder) => join(folder, file)));
  return paths.find((path) => existsSync(path));
}

/** A test that needs outside programs. When one is missing, it is skipped and says so. */
export function testWith(tools, name, body) {
  const missing = tools.filter((tool) => !findTool(tool));
  if (missing.length === 0) return test(name, body);
  console.log(`skipped: ${name} (needs ${missing.join(" and ")})`);
  test.skip(name, body);
}

/** A test that compiles code for AVX2 and runs it. */
export function testOnAvx2(name, body) {
  if (host.processor().features.has("avx2")) return testWith(["clang"], name, body);
  console.log(`skipped: ${name} (needs a processor with AVX2)`);
  test.skip(name, body);
}
