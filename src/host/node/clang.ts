/** Chooses among the user's clangs. */
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter } from "node:path";
import which from "which";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import { versionText } from "./clang-process.js";

/** The first whose IR has opaque pointers, which is the only kind that we read and print. */
const OLDEST_LLVM = 15;
const INSTALL = `Install clang ${OLDEST_LLVM} or later (apt install clang-${OLDEST_LLVM} or a higher number, or brew install llvm)`;
const CLANG_NAME = /^clang(-?\d+(\.\d+)*)?(\.exe)?$/;
/** Where LLVM and Debian install the program itself. Reading the version there saves starting clang. */
const NUMBERED_PATH = /\/(?:clang-(\d+)|llvm-(\d+)\/bin\/clang)$/;
/** Apple counts its releases its own way. Each is given the newest LLVM whose IR it reads in full. */
const llvmOfApple: Record<number, number | undefined> = { 16: 17, 17: 19 };

const versions = new Map<string, number>();

function askVersion(clang: string): number {
  const [, apple, major = 0] = /(Apple )?clang version (\d+)/.exec(versionText(clang)) ?? [];
  return (apple && llvmOfApple[Number(major)]) || Number(major);
}

/** The major version of the LLVM in a clang, or 0 if the program does not answer as a clang. */
export function llvmVersionOf(clang: string): number {
  const numbered = NUMBERED_PATH.exec(realpathSync(clang));
  if (numbered) return Number(numbered[1] ?? numbered[2]);
  const version = versions.get(clang) || askVersion(clang);
  versions.set(clang, version);
  return version;
}

function clangsIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((file) => CLANG_NAME.test(file));
  } catch {
    return [];
  }
}

interface Candidate {
  readonly path: string;
  readonly version: number;
}

/** `LANEBOOK_CLANG`, a path or a name on PATH; else the newest on PATH. It may be too old. */
function bestCandidate(): Candidate | undefined {
  const { LANEBOOK_CLANG: chosen, PATH = "" } = process.env;
  const names = chosen ? [chosen] : PATH.split(delimiter).flatMap(clangsIn);
  const paths = [...new Set(names)].flatMap((name) => which.sync(name, { all: !chosen, nothrow: true }) ?? []);
  const candidates = paths.map((path) => ({ path, version: llvmVersionOf(path) }));
  return candidates.sort((a, b) => b.version - a.version).at(0);
}

/** By the variables that led to it. A failed search is repeated, so that a kernel sees a clang once it is installed. */
const found = new Map<string, Candidate>();

function search(): Candidate | undefined {
  const key = `${process.env.LANEBOOK_CLANG}\0${process.env.PATH}`;
  const known = found.get(key);
  const best = known && existsSync(known.path) ? known : bestCandidate();
  if (isUsable(best)) found.set(key, best);
  return best;
}

function isUsable(candidate: Candidate | undefined): candidate is Candidate {
  return candidate !== undefined && candidate.version >= OLDEST_LLVM;
}

/** The path of the clang to use, if there is one that is recent enough. */
export function findClang(): string | undefined {
  const best = search();
  return isUsable(best) ? best.path : undefined;
}

function whyUnusable(best: Candidate | undefined): string {
  const chosen = process.env.LANEBOOK_CLANG;
  const fault = best?.version ? `is clang ${best.version}` : "does not answer --version as clang does";
  if (!chosen) {
    const problem = best ? `the newest on PATH, ${best.path}, ${fault}` : "none is on PATH";
    return `${problem}. ${INSTALL}, or set LANEBOOK_CLANG to its path.`;
  }
  const advice = best?.version ? `${INSTALL}, and name that one` : "Correct it";
  return `LANEBOOK_CLANG is "${chosen}", which ${best ? fault : "is not a program"}. ${advice}, or unset it to use the newest on PATH.`;
}

/** The path of clang, or an error that says what to install. `purpose` is what needs it, such as "Compiling C". */
export function requireClang(purpose: string, location: Location): string {
  const best = search();
  if (isUsable(best)) return best.path;
  return fail(location, `${purpose} needs clang ${OLDEST_LLVM} or later, but ${whyUnusable(best)}`);
}
