/** The flags that Lanebook gives clang for C. */

/** `-O2` makes clang emit type tags and honour pragmas; the next two words keep it from optimizing. */
export const TRANSLATION_FLAGS = `-O2 -Xclang -disable-llvm-passes -gline-tables-only -fno-discard-value-names
  -ffp-contract=off -fno-math-errno -fopenmp-simd -fno-stack-protector -U_FORTIFY_SOURCE -D__NO_INLINE__ -D__NO_CTYPE
  -Wunknown-pragmas -fno-caret-diagnostics -fno-color-diagnostics
  -S -emit-llvm -o - -x c -`.split(/\s+/);
