/** What a C program prints, by clang -O0 with traps on undefined behavior. Nothing of Lanebook takes part. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findTool } from "../../support/tools.js";

const FLAGS = "-O0 -w -ffp-contract=off -fsanitize=undefined -fsanitize-trap=undefined -x c - -lm".split(" ");

export function inTemporaryFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "lanebook-oracle-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** `ending` is `returned`, `trapped` or `timed out`. Throws if clang rejects the program. */
export function askOracle(text, seconds) {
  return inTemporaryFolder((folder) => {
    const program = join(folder, "program");
    const built = spawnSync(findTool("clang"), [...FLAGS, "-o", program], { input: text, encoding: "utf8" });
    if (built.status !== 0) throw new Error(`clang rejects a generated program:\n${built.stderr}`);
    const { stdout, status, error } = spawnSync(program, { encoding: "utf8", timeout: 1000 * seconds });
    if (error && error.code !== "ETIMEDOUT") throw error;
    if (error) return { output: stdout, ending: "timed out" };
    return { output: stdout, ending: status === 0 ? "returned" : "trapped" };
  });
}
