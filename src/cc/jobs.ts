/**
 * The jobs that clang's driver would run for a command line, as `clang -###` prints them. Reading those, and not the
 * arguments, leaves response files, defaults and the names of outputs to clang.
 *
 * A job that optimizes a source file can be run in two halves, with LLVM IR between them. The first half is what clang
 * runs before a ThinLTO link: it inlines and simplifies, and stops in front of LLVM's vectorizers.
 */

/** A program and its arguments. */
export type Job = readonly string[];

export interface DriverPlan {
  readonly jobs: readonly Job[];
  /** The driver's own warnings. */
  readonly messages: readonly string[];
}

const ARGUMENT = /"((?:\\.|[^"\\])*)"/g;
const SOURCE_LANGUAGES = ["c", "c++", "cpp-output", "c++-cpp-output"];
const OUTPUT_KINDS = ["-emit-obj", "-S"];
const LEVELS = ["-O2", "-O3", "-Ofast"];
/** These add or record something as the passes run, which must not happen twice. */
const ONE_PASS_ONLY =
  /^-(?:fsanitize=|fprofile-|coverage-|flto|fpass-plugin|fembed-|fmemory-profile|finstrument-|opt-record-|Rpass|disable-llvm-(?:passes|optzns)|ftime-)/;

const NOT_FOR_OUR_TEXT = ["-discard-value-names", "-disable-llvm-verifier"];

export function readDriverPlan(printed: string): DriverPlan {
  const lines = printed.split("\n");
  const argumentsOf = (line: string): Job =>
    Array.from(line.matchAll(ARGUMENT), ([, text]) => text.replace(/\\(.)/g, "$1"));
  return {
    jobs: lines.filter((line) => line.startsWith(' "')).map(argumentsOf),
    messages: lines.filter((line) => /^\S+: (?:warning|note): /.test(line)),
  };
}

export const isCompilation = (job: Job): boolean => job[1] === "-cc1" || job[1] === "-cc1as";

/** A compilation ends in `-x LANGUAGE FILE`. */
export const sourceOf = (job: Job): string => job[job.length - 1];

/** Whether the job compiles a C or C++ file with clang's loop vectorizer on. */
function wantsVectors(job: Job): boolean {
  const hasAny = (flags: readonly string[]): boolean => flags.some((flag) => job.includes(flag));
  const readsFile = job.at(-3) === "-x" && SOURCE_LANGUAGES.includes(job[job.length - 2]) && sourceOf(job) !== "-";
  const optimizes = hasAny(LEVELS) && job.includes("-vectorize-loops");
  return job[1] === "-cc1" && readsFile && hasAny([...OUTPUT_KINDS, "-emit-llvm-bc"]) && optimizes;
}

/** The flag for which a job that wants vectors must be left to clang, if there is one. */
export function obstacleIn(job: Job): string | undefined {
  return wantsVectors(job) ? job.find((flag) => ONE_PASS_ONLY.test(flag)) : undefined;
}

/** Whether the job also makes machine code, and can be run in two halves. */
export function isVectorizing(job: Job): boolean {
  return wantsVectors(job) && OUTPUT_KINDS.some((flag) => job.includes(flag)) && !obstacleIn(job);
}

function without(job: Job, flag: string): Job {
  return job.filter((_, position) => job[position] !== flag && job[position - 1] !== flag);
}

/** It gives the source's diagnostics and its dependency file, and writes LLVM IR to `output`. */
export function firstHalf(job: Job, output: string): Job {
  const flags = without(job, "-o").map((flag) => (OUTPUT_KINDS.includes(flag) ? "-emit-llvm" : flag));
  return flags.toSpliced(-3, 0, "-flto=thin", "-o", output);
}

/** It compiles the LLVM IR in `input` to the job's output. */
export function secondHalf(job: Job, input: string): Job {
  const flags = without(job, "-dependency-file").filter((flag) => !NOT_FOR_OUR_TEXT.includes(flag));
  return [...flags.slice(0, -2), "ir", input];
}

export const isCxx = (job: Job): boolean => job[job.length - 2].startsWith("c++");

/** The version scripts of a job that links. */
export function versionScriptsOf(job: Job): string[] {
  return job.flatMap((word, at) => {
    const [flag, path] = /^--?version-script(?:=(.*))?$/.exec(word) ?? [];
    return flag ? (path ?? job.at(at + 1) ?? []) : [];
  });
}

/** A profile names each loop by its line. */
export function withLineTables(job: Job): Job {
  const hasSome = job.some((flag) => flag.startsWith("-debug-info-kind="));
  return hasSome ? job : job.toSpliced(-3, 0, "-debug-info-kind=line-tables-only", "-dwarf-version=4");
}
