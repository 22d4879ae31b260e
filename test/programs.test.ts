/**
 * Each C program in `test/programs` must print and return, on every backend, what it does under `clang -O0`.
 * `PROGRAMS=simd npm test -- programs` runs those whose name has "simd".
 */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse } from "../src/api/api.js";
import { backendNames, targetOf } from "../src/api/choices.js";
import { load } from "../src/api/emit.js";
import { optimizeInPlace } from "../src/api/optimize.js";
import { cloneOp } from "../src/ir/clone.js";
import { findTool, testWith } from "./support/tools.js";

const folder = "test/programs";
const scratch = mkdtempSync(join(tmpdir(), "lanebook-programs-"));
const transcript = (printed, status) => `${printed}[exit status ${status}]`;

function underClang(path) {
  const binary = join(scratch, "reference");
  execFileSync(findTool("clang"), ["-O0", "-w", path, "-lm", "-o", binary]);
  const { stdout, status, signal } = spawnSync(binary, { encoding: "utf8", timeout: 20_000 });
  assert.is(signal, null, `${path} does not end well under clang`);
  return transcript(stdout, status);
}

/** Takes the steps of `lanebook run`. */
async function underLanebook(input, backend) {
  const module = cloneOp(input);
  optimizeInPlace(module, { target: targetOf(backend) });
  let printed = "";
  const write = (text) => {
    printed += text;
  };
  const program = await load(module, backend, { entries: ["main"], write, writeError: () => {} });
  try {
    // After `exit(0)` there is no result.
    const [result = 0n] = program.call("main", []);
    // Destructors and exit handlers print when the program is disposed of.
    program.dispose();
    return transcript(printed, BigInt.asUintN(8, result));
  } finally {
    program.dispose();
  }
}

for (const name of readdirSync(folder).filter((file) => file.endsWith(".c"))) {
  if (!name.includes(process.env.PROGRAMS ?? "")) continue;
  testWith(["clang"], `${name} does what it does under clang -O0`, async () => {
    const path = join(folder, name);
    const expected = underClang(path);
    const module = await parse(readFileSync(path, "utf8"), { language: "c", name: path });
    for (const backend of backendNames) assert.equal(await underLanebook(module, backend), expected, `on ${backend}`);
  });
}

test.after(() => rmSync(scratch, { recursive: true }));
test.run();
