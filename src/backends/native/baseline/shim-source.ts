/**
 * The C that is linked with code that clang compiled from the user's text. Its symbols stand in front of the C
 * library's, so that the code writes and exits through the runtime, as Lanebook's own does.
 */
import { exits, RUNTIME_PREFIX } from "../runtime-source.js";

/** The result and parameter types of each function that the runtime has its own version of. */
const forwarded: Record<string, readonly [result: string, ...parameters: string[]]> = {
  write: ["long", "int", "const void *", "size_t"],
  writev: ["long", "int", "const void *", "int"],
  vdprintf: ["int", "int", "const char *", "va_list"],
  fileno: ["int", "FILE *"],
  rtclock: ["double"],
  printI64: ["void", "long long"],
  printU64: ["void", "long long"],
  printF32: ["void", "float"],
  printF64: ["void", "double"],
  printFlops: ["void", "double"],
  printString: ["void", "const char *"],
  printOpen: ["void"],
  printClose: ["void"],
  printComma: ["void"],
  printNewline: ["void"],
};

function forward([name, [result, ...types]]: [string, (typeof forwarded)[string]]): string {
  const parameters = types.map((type, at) => `${type} a${at}`).join(", ") || "void";
  const call = `${RUNTIME_PREFIX}${name}(${types.map((_, at) => `a${at}`).join(", ")})`;
  return `${result} ${RUNTIME_PREFIX}${name}(${parameters});
WEAK ${result} ${name}(${parameters}) { ${result === "void" ? "" : "return "}${call}; }`;
}

/** `exitSite` is the place that the runtime reports for a call of `exit`. It must be linked last. */
export const shimSource = (exitSite: number): string => `
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#define WEAK __attribute__((weak))

_Noreturn void ${RUNTIME_PREFIX}exit(int site, int status);
${exits.map((name) => `WEAK void ${name}(int status) { ${RUNTIME_PREFIX}exit(${exitSite}, status); }`).join("\n")}
${Object.entries(forwarded).map(forward).join("\n")}

WEAK int dprintf(int descriptor, const char *format, ...) {
  va_list args;
  va_start(args, format);
  int count = vdprintf(descriptor, format, args);
  va_end(args);
  return count;
}

// The user's constructors and destructors run outside any call, where the runtime does not take what they print.
static FILE *sink, *saved_out, *saved_err;

static void mute(void) {
  saved_out = stdout;
  saved_err = stderr;
  if ((sink = fopen("/dev/null", "w"))) stdout = stderr = sink;
}

static void unmute(void) {
  stdout = saved_out;
  stderr = saved_err;
  if (sink) fclose(sink);
}

__attribute__((constructor(101))) static void before_constructors(void) {
  mute();
  // Each of Lanebook's programs has a generator of its own, which starts here.
  srand(1);
}
__attribute__((constructor)) static void after_constructors(void) { unmute(); }
__attribute__((destructor)) static void before_destructors(void) { mute(); }
__attribute__((destructor(101))) static void after_destructors(void) { unmute(); }
`;
