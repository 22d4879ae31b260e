import { setFlagsFromString } from "node:v8";

/**
 * For a command that compiles once and exits. Most of a compiler's code is only lukewarm, so V8 would spend longer on
 * inlining it than that saves. And it would let the heap grow to four times what is alive.
 */
export function tuneForOneCompilation(): void {
  setFlagsFromString("--no-turbo-inlining");
  setFlagsFromString("--heap-growing-percent=30");
}
