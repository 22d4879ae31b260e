/**
 * Runs clang so that it ends when we do. A process that gets SIGKILL cannot clean up, so a shell does that for it:
 *
 *   Lanebook ── lifeline ──▶ sh ─┬─ clang ─ cc1, ld      one process group, apart from ours
 *                                └─ watcher
 *
 * Nothing is ever written to the lifeline. It closes when we die, or when the time limit has killed the shell, and the
 * watcher then kills the whole group. So does the shell if a signal ends clang, whose children would stay behind.
 */

import { type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fail, required } from "../../ir/diagnostics.js";
import { type Location, unknownLocation } from "../../ir/location.js";
import type { ClangRun, ClangRunOptions } from "../host.js";

const LIFELINE_FD = 3;
const SUPERVISOR = `{ read _ <&${LIFELINE_FD}; kill -s KILL 0; } >/dev/null 2>&1 &
"$@" ${LIFELINE_FD}<&-
status=$?
if [ $status -gt 128 ]; then kill -s KILL 0; fi
{ kill -s KILL $!; wait; } 2>/dev/null
exit $status`;

const DEFAULT_SECONDS = 120;
/** Node's timers count milliseconds in 32 bits. */
const LONGEST_TIMER = 2 ** 31 - 1;
/** Nothing else in this process runs while clang is asked for its version. */
const VERSION_SECONDS = 10;

export function timeLimit(location: Location): number {
  const written = process.env.LANEBOOK_CLANG_TIMEOUT;
  const seconds = written ? Number(written) : DEFAULT_SECONDS;
  if (seconds > 0) return seconds;
  return fail(location, `LANEBOOK_CLANG_TIMEOUT is "${written}", but must be a number of seconds above 0`);
}

function supervised(
  command: readonly [string, ...string[]],
  seconds: number,
  env: NodeJS.ProcessEnv,
): [program: string, args: string[], options: SpawnOptions] {
  const timeout = Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER);
  const options = { env, timeout, killSignal: "SIGKILL" } as const;
  // Windows has no such shell, and there Node ends a process's children with it.
  if (process.platform === "win32") return [command[0], command.slice(1), options];
  const stdio = Array.from({ length: LIFELINE_FD + 1 }, () => "pipe" as const);
  return ["/bin/sh", ["-c", SUPERVISOR, "sh", ...command], { ...options, stdio, detached: true }];
}

export async function runClang(
  clang: string,
  args: readonly string[],
  input: string,
  { location = unknownLocation, folder, directory }: ClangRunOptions = {},
): Promise<ClangRun> {
  const seconds = timeLimit(location);
  const [program, words, options] = supervised([clang, ...args], seconds, {
    ...process.env,
    ...(folder && { TMPDIR: folder }),
  });
  const child = spawn(program, words, { ...options, cwd: directory });
  child.on("exit", () => child.stdio[LIFELINE_FD]?.destroy());
  // A clang that rejects its arguments exits without reading, and its own message says why.
  child.stdin?.on("error", () => {}).end(input);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(required(child.stdout, "pipe from clang")),
    text(required(child.stderr, "pipe from clang")),
  ]);
  if (child.killed && code !== 0) {
    fail(
      location,
      `${clang} did not finish within ${seconds} s, and was stopped. To give it longer, set LANEBOOK_CLANG_TIMEOUT to a number of seconds.`,
    );
  }
  return { succeeded: code === 0, stdout, stderr };
}

/** What `clang --version` prints; nothing if it fails or hangs. */
export function versionText(clang: string): string {
  const { status, stdout } = spawnSync(...supervised([clang, "--version"], VERSION_SECONDS, process.env));
  return status === 0 ? stdout.toString() : "";
}
