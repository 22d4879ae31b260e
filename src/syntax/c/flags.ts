/** The flags that Lanebook gives clang for C. */

/** What the C means. They hold both where Lanebook reads it and where clang compiles it for comparison. */
export const MEANING_FLAGS = [
  "-ffp-contract=off",
  "-fno-math-errno",
  "-fopenmp-simd",
  "-fno-stack-protector",
  "-U_FORTIFY_SOURCE",
];

/** `-O2` makes clang emit type tags and honour pragmas; the next two words keep it from optimizing. */
const READING_FLAGS = `-O2 -Xclang -disable-llvm-passes -gline-tables-only -fno-discard-value-names
  -D__NO_INLINE__ -D__NO_CTYPE -Wunknown-pragmas -fno-caret-diagnostics -fno-color-diagnostics
  -o - -x c -`.split(/\s+/);

export const TRANSLATION_FLAGS = [...MEANING_FLAGS, "-S", "-emit-llvm", ...READING_FLAGS];
export const PREPROCESSING_FLAGS = [...MEANING_FLAGS, "-E", ...READING_FLAGS];
