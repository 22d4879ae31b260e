/** `lanebook cc` and `lanebook c++`: clang, with our vectorizer between the two halves of each compilation. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  firstHalf,
  isCompilation,
  isVectorizing,
  type Job,
  readDriverPlan,
  secondHalf,
  sourceOf,
} from "../../src/cc/jobs.js";
import { llvmVersionOf, requireClang } from "../../src/host/node/clang.js";
import { timeLimit } from "../../src/host/node/clang-process.js";
import { inWorkspace } from "../../src/host/node/workspace.js";
import { unknownLocation } from "../../src/ir/location.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import type { DebugLocation } from "../../src/syntax/llvm/vocabulary.js";
import { tuneForOneCompilation } from "./tuning.js";

/** The driver itself acts on these, and no job does. */
const DRIVER_ONLY = /^(?:-###$|-v$|--verbose$|-MJ)/;

/** With its input and output on ours. Gives the exit code. */
async function execute([program, ...args]: Job): Promise<number> {
  const [code] = await once(spawn(program, args, { stdio: "inherit" }), "close");
  return code ?? 1;
}

function verdictLine({ location, function: name, vf, uf }: LoopVerdict): string {
  const { debug } = location as DebugLocation;
  return `${debug ? `${debug.file}:${debug.line}` : "lanebook"}: remark: a loop of ${name} is vectorized, VF ${vf} × UF ${uf}`;
}

/** Whether it has written the job's output. It throws if our code, or clang on our code, fails. */
async function finishWithOurLoops(job: Job, path: string, llvm: number): Promise<boolean> {
  const { improve } = await import("../../src/cc/index.js");
  const improved = improve({ name: `${sourceOf(job)} (as LLVM IR)`, text: await readFile(path, "utf8") }, llvm);
  if (!improved) return false;
  await writeFile(path, improved.text);
  const [program, ...args] = secondHalf(job, path);
  const child = spawn(program, args, {
    stdio: ["ignore", "inherit", "pipe"],
    timeout: 1000 * timeLimit(unknownLocation),
  });
  const [[code], messages] = await Promise.all([once(child, "close"), text(child.stderr)]);
  if (code !== 0) throw new Error(messages || "clang did not finish");
  process.stderr.write(messages);
  if (process.env.LANEBOOK_CC_REMARKS) for (const verdict of improved.verdicts) console.error(verdictLine(verdict));
  return true;
}

async function compile(job: Job, folder: string, llvm: number): Promise<number> {
  const path = join(folder, "module.ll");
  const code = await execute(firstHalf(job, path));
  if (code !== 0) return code;
  try {
    if (await finishWithOurLoops(job, path, llvm)) return 0;
  } catch (error) {
    const [reason] = (error as Error).message.split("\n");
    console.error(`lanebook: warning: clang compiles ${sourceOf(job)} alone, since Lanebook failed on it: ${reason}`);
  }
  // The first half has given the warnings.
  return execute(job.toSpliced(-3, 0, "-w"));
}

/** Gives the exit code. */
export async function cc(language: "cc" | "c++", given: readonly string[]): Promise<number> {
  tuneForOneCompilation();
  const clang = requireClang(`lanebook ${language}`, unknownLocation);
  const args = language === "c++" ? ["--driver-mode=g++", ...given] : given;
  return inWorkspace(async (folder) => {
    // The driver names its temporary files in the plan.
    const asked = spawnSync(clang, ["-###", ...args], {
      encoding: "utf8",
      env: { ...process.env, TMPDIR: folder },
      maxBuffer: Infinity,
    });
    const { jobs, messages } = readDriverPlan(asked.stderr);
    const isPlain =
      asked.status === 0 && !/^\S+: error: /m.test(asked.stderr) && !given.some((arg) => DRIVER_ONLY.test(arg));
    if (!isPlain || !jobs.some(isVectorizing)) return execute([clang, ...args]);
    for (const message of messages) console.error(message);
    let failure = 0;
    for (const job of jobs) {
      // As clang does, it goes on to the other files after a fault, but does not link.
      if (failure !== 0 && !isCompilation(job)) break;
      const code = isVectorizing(job) ? await compile(job, folder, llvmVersionOf(clang)) : await execute(job);
      failure ||= code;
    }
    return failure;
  });
}
