/** The flags that clang is given for C and C++: ours, and those of the user's that say what the source means. */
import { host } from "../../host/index.js";
import type { Source } from "../../ir/location.js";

const OUR_MEANING = ["-fno-math-errno", "-fopenmp-simd", "-fno-stack-protector", "-U_FORTIFY_SOURCE"];
const ABOUT_FUSING = /^-(?:ffp-contract=|ffp-model=|ffast-math$|funsafe-math-optimizations$)/;
const ABOUT_PROCESSOR = /^-m(?:arch=|cpu=|avx|s?sse|fma|f16c|bmi)/;

/** A build's choice of outputs, optimization and instrumentation. Here those are Lanebook's to make. */
const ABOUT_THE_BUILD =
  /^-(?:[cSE]$|O|g(?!cc)|M|o.|flto|fsanitize|fprofile|ftest-coverage|-coverage$|pg$|save-temps|f(?:no-)?(?:color-diagnostics|diagnostics-color))/;
const DROPPED_WITH_VALUE = ["-o", "-x", "-MF", "-MT", "-MQ", "-MJ"];
/** What follows one of these is its value, whatever it looks like. */
const KEPT_WITH_VALUE = ["-Xclang", "-mllvm", "-D", "-U", "-I", "-include", "-isystem", "-iquote"];

function userFlags({ flags = [] }: Source): string[] {
  const kept: string[] = [];
  for (let at = 0; at < flags.length; at++) {
    const flag = flags[at] === "-Ofast" ? "-ffast-math" : flags[at];
    if (DROPPED_WITH_VALUE.includes(flag)) at++;
    else if (KEPT_WITH_VALUE.includes(flag)) kept.push(flag, flags[++at] ?? "");
    else if (!ABOUT_THE_BUILD.test(flag)) kept.push(flag);
  }
  return kept;
}

export const permitsFusing = (source: Source): boolean => userFlags(source).some((flag) => ABOUT_FUSING.test(flag));
export const choosesProcessor = (source: Source): boolean =>
  userFlags(source).some((flag) => ABOUT_PROCESSOR.test(flag));

/** They hold both where Lanebook reads the source and where clang compiles it for comparison. */
export function meaningFlags(source: Source): string[] {
  return [...(permitsFusing(source) ? [] : ["-ffp-contract=off"]), ...OUR_MEANING, ...userFlags(source)];
}

/** The text comes on standard input, and `#include "x.h"` looks in its folder. */
export function inputFlags({ name, directory }: Source, language: "c" | "cpp"): string[] {
  const folder = host.files.folderOf(directory ? host.files.resolve(name) : name);
  return ["-iquote", folder, "-x", language === "c" ? "c" : "c++", "-"];
}

/** `-O2` makes clang emit type tags and honour pragmas. */
const READING = `-O2 -gline-tables-only -fdebug-compilation-dir=. -fno-discard-value-names -D__NO_INLINE__ -D__NO_CTYPE
  -Wunknown-pragmas -Wno-error=unknown-pragmas -Wno-unused-command-line-argument -fno-caret-diagnostics
  -fno-color-diagnostics -o -`.split(/\s+/);

/**
 * C is only translated. C++ has no loop to speak of until its library is inlined, so LLVM simplifies it as it would
 * before a ThinLTO link, which stops in front of the vectorizers. No loop is unrolled or turned into a call.
 */
const SIMPLIFYING = {
  c: ["-Xclang", "-disable-llvm-passes"],
  cpp: [
    "-flto=thin",
    "-fno-split-lto-unit",
    ...["-unroll-threshold=0", "-unroll-allow-peeling=false", "-disable-loop-idiom-all"].flatMap((flag) => [
      "-mllvm",
      flag,
    ]),
  ],
};

export function readingFlags(source: Source, language: "c" | "cpp", output: "ir" | "preprocessed"): string[] {
  const mode = output === "ir" ? ["-S", "-emit-llvm", ...SIMPLIFYING[language]] : ["-E"];
  return [...meaningFlags(source), ...mode, ...READING, ...inputFlags(source, language)];
}
