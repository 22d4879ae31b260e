/** `lanebook cc` and `lanebook c++`: clang, with our vectorizer between the two halves of each compilation. */

import { type SpawnSyncReturns, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  firstHalf,
  isCompilation,
  isCxx,
  isVectorizing,
  type Job,
  obstacleIn,
  readDriverPlan,
  secondHalf,
  sourceOf,
  versionScriptsOf,
  withLineTables,
} from "../../src/cc/jobs.js";
import { llvmVersionOf, requireClang } from "../../src/host/node/clang.js";
import { timeLimit } from "../../src/host/node/clang-process.js";
import { inWorkspace } from "../../src/host/node/workspace.js";
import { unknownLocation } from "../../src/ir/location.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { describeWidth } from "../../src/passes/remarks.js";
import type { DebugLocation } from "../../src/syntax/llvm/vocabulary.js";
import { tuneForOneCompilation } from "../tuning.js";

/** The driver itself acts on these, and no job does. */
const DRIVER_ONLY = /^(?:-###$|-v$|--verbose$|-MJ)/;
/** In a version script. */
const HIDES_THE_REST = /\blocal\s*:(?:[^}]*[\s;])?\*\s*;/;

const isProfiling = (): boolean => Boolean(process.env.LANEBOOK_CC_PROFILE);

const warn = (message: string): void => console.error(`lanebook: warning: ${message}`);

/** With its input and output on ours. Gives the exit code. */
async function execute([program, ...args]: Job): Promise<number> {
  const [code] = await once(spawn(program, args, { stdio: "inherit" }), "close");
  return code ?? 1;
}

function verdictLine(verdict: LoopVerdict): string {
  const { location, function: name } = verdict;
  const { debug } = location as DebugLocation;
  return `${debug ? `${debug.file}:${debug.line}` : "lanebook"}: remark: a loop of ${name} is vectorized, ${describeWidth(verdict)}`;
}

/** Whether it has written the job's output. It throws if our code, or clang on our code, fails. */
async function finishWithOurLoops(job: Job, path: string, llvm: number): Promise<boolean> {
  const { improve } = await import("../../src/cc/index.js");
  const source = { name: `${sourceOf(job)} (as LLVM IR)`, text: await readFile(path, "utf8") };
  const profile = isProfiling()
    ? new (await import("../../src/cc/profile/index.js")).ProgramProfile(isCxx(job))
    : undefined;
  for (const warning of profile?.warningsOn(source.text) ?? []) warn(`${sourceOf(job)}: ${warning}`);
  const improved = improve(source, llvm, profile);
  const changed = profile ? profile.instrument(improved?.text ?? source.text) : improved?.text;
  if (changed === undefined) return false;
  await writeFile(path, changed);
  const [program, ...args] = secondHalf(job, path);
  const child = spawn(program, args, {
    stdio: ["ignore", "inherit", "pipe"],
    timeout: 1000 * timeLimit(unknownLocation),
  });
  const [[code], messages] = await Promise.all([once(child, "close"), text(child.stderr)]);
  if (code !== 0) throw new Error(messages || "clang did not finish");
  process.stderr.write(messages);
  if (process.env.LANEBOOK_CC_REMARKS)
    for (const verdict of improved?.verdicts ?? []) console.error(verdictLine(verdict));
  return true;
}

async function compile(planned: Job, folder: string, llvm: number): Promise<number> {
  const job = isProfiling() ? withLineTables(planned) : planned;
  const path = join(folder, "module.ll");
  const code = await execute(firstHalf(job, path));
  if (code !== 0) return code;
  try {
    if (await finishWithOurLoops(job, path, llvm)) return 0;
  } catch (error) {
    const [reason] = (error as Error).message.split("\n");
    warn(`clang compiles ${sourceOf(job)} alone, since Lanebook failed on it: ${reason}`);
  }
  // The first half has given the warnings.
  return execute(job.toSpliced(-3, 0, "-w"));
}

/** The driver names its temporary files in the plan. */
function askDriver(clang: string, args: readonly string[], folder: string): SpawnSyncReturns<string> {
  const env = { ...process.env, TMPDIR: folder };
  return spawnSync(clang, ["-###", ...args], { encoding: "utf8", env, maxBuffer: Infinity });
}

/** What a command must be given too for a profile: the runtime, if it links a program or a shared library. */
async function profileArguments(clang: string, args: readonly string[], folder: string): Promise<string[]> {
  const last = readDriverPlan(askDriver(clang, args, folder).stderr).jobs.at(-1);
  if (!last?.some((word) => /^-l(?:c|System)$/.test(word))) return [];
  const { compileObject } = await import("../../src/backends/native/compiler.js");
  const { runtimeForProgram, SHARED_PREFIX } = await import("../../src/cc/profile/runtime-source.js");
  for (const path of versionScriptsOf(last)) {
    // The linker reports a script that is missing.
    const script = await readFile(path, "utf8").catch(() => "");
    if (HIDES_THE_REST.test(script) && !script.includes(SHARED_PREFIX))
      warn(
        `${path}: list ${SHARED_PREFIX}* as global, or the profiles of a program and its libraries overwrite each other`,
      );
  }
  return ["-pthread", "-Xlinker", await compileObject(runtimeForProgram, folder, unknownLocation)];
}

function warnOfMissingProbes(jobs: readonly Job[]): void {
  for (const job of jobs) {
    const flag = obstacleIn(job);
    if (flag) warn(`${sourceOf(job)}: the profile will lack its loops, since clang compiles it alone under ${flag}`);
  }
}

/** Gives the exit code. */
export async function cc(language: "cc" | "c++", given: readonly string[]): Promise<number> {
  tuneForOneCompilation();
  const clang = requireClang(`lanebook ${language}`, unknownLocation);
  const asWritten = language === "c++" ? ["--driver-mode=g++", ...given] : given;
  return inWorkspace(async (folder) => {
    const args = isProfiling() ? [...(await profileArguments(clang, asWritten, folder)), ...asWritten] : asWritten;
    const asked = askDriver(clang, args, folder);
    const { jobs, messages } = readDriverPlan(asked.stderr);
    if (isProfiling()) warnOfMissingProbes(jobs);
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
