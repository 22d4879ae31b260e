/**
 * Examines one file of a survey, in a process of its own, so that no fault or lack of memory can end the survey.
 * It reads its task from standard input, and writes its answer to standard output.
 */

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { host } from "../../src/host/index.js";
import { readSource } from "../../src/host/node/files.js";
import { type Source, unknownLocation } from "../../src/ir/location.js";
import { readingFlags } from "../../src/syntax/c/flags.js";
import { version } from "../package.js";
import { saveAtomically } from "../server/saving.js";
import { tuneForOneCompilation } from "../tuning.js";
import type { Answer, Task } from "./task.js";

/** The preprocessed text stands for the file and all its headers, and this module's text for the build of Lanebook. */
async function storeOf(source: Source, { language }: Task): Promise<string> {
  const clang = host.compiler("clang", unknownLocation);
  const flags = ["-C", ...readingFlags(source, language, "preprocessed")];
  const { stdout } = await clang.run(flags, source.text, { directory: source.directory });
  const build = readFileSync(fileURLToPath(import.meta.url), "utf8");
  const key = JSON.stringify([version, build, clang.version, host.processor().model, source, stdout]);
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "lanebook", "survey");
  return join(folder, `${createHash("sha256").update(key).digest("hex")}.json`);
}

async function answer(task: Task): Promise<Answer> {
  const source = { ...(await readSource(task.file)), directory: task.directory, flags: task.flags };
  const store = await storeOf(source, task);
  const stored = host.files.textAt(store);
  if (stored !== undefined) return { loops: JSON.parse(stored), isReused: true };
  const loops = await (await import("./examine.js")).examineFile(source, task.language);
  try {
    mkdirSync(dirname(store), { recursive: true });
    saveAtomically(store, JSON.stringify(loops));
  } catch {
    // Without a cache folder, the next survey only takes longer.
  }
  return { loops };
}

tuneForOneCompilation();
const task = (await json(process.stdin)) as Task;
process.stdout.write(
  JSON.stringify(await answer(task).catch((error: Error): Answer => ({ loops: [], failure: error.message }))),
);
