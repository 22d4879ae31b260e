/** Finds and runs the user's clang. */
import { spawn } from "node:child_process";
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";

const CLANG_NAME = /^clang(?:-?(\d+)(?:\.\d+)*)?(?:\.exe)?$/;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** `LANEBOOK_CLANG`, a path or a name on PATH; else `clang` on PATH; else the highest version, such as `clang-22`. */
export function findClang(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const chosen = process.env.LANEBOOK_CLANG;
  if (chosen) return (/[/\\]/.test(chosen) ? [chosen] : folders.map((folder) => join(folder, chosen))).find(isProgram);
  const candidates = folders.flatMap((folder) =>
    filesIn(folder).flatMap((file) => {
      const match = CLANG_NAME.exec(file);
      return match ? { path: join(folder, file), version: Number(match[1] ?? Number.MAX_SAFE_INTEGER) } : [];
    }),
  );
  return candidates.sort((a, b) => b.version - a.version).find(({ path }) => isProgram(path))?.path;
}

/** The path of clang, or an error that says what to install. `purpose` is what needs it, such as "Compiling C". */
export function requireClang(purpose: string, location: Location): string {
  const chosen = process.env.LANEBOOK_CLANG;
  const advice = chosen
    ? `LANEBOOK_CLANG is "${chosen}", which is not a program. Correct it, or unset it to use the clang on PATH.`
    : "none is on PATH. Install clang 15 or later (apt install clang, or brew install llvm), or set LANEBOOK_CLANG to its path.";
  return findClang() ?? fail(location, `${purpose} needs clang, but ${advice}`);
}

export interface ClangRun {
  readonly succeeded: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export function runClang(clang: string, args: readonly string[], input: string): Promise<ClangRun> {
  return new Promise((resolve, reject) => {
    const child = spawn(clang, args);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    child.on("error", reject);
    child.on("close", (code) => {
      resolve({ succeeded: code === 0, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
    });
    // A clang that rejects its arguments exits without reading, and its own message says why.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}
