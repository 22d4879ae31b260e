/** What the C library's headers say on a module's target, with types as LLVM spells them. */
import type { Operation } from "../../ir/operation.js";
import { cWidthsOf, isForWindows, tripleOf } from "../../targets/c-widths.js";

export interface CTypes {
  readonly long: string;
  readonly size: string;
  readonly time: string;
  readonly ticksPerSecond: number;
  readonly largestRandom: number;
}

export function cTypesOf(module: Operation): CTypes {
  const { long, size } = cWidthsOf(module);
  const isWindows = isForWindows(module);
  // Elsewhere, a 32-bit program with a wide `time_t` calls functions of other names.
  const hasWideTime = isWindows || /^(wasm|riscv)|x32$/.test(tripleOf(module));
  return {
    long: `i${long}`,
    size: `i${size}`,
    time: hasWideTime ? "i64" : `i${long}`,
    ticksPerSecond: isWindows ? 1000 : 1_000_000,
    largestRandom: isWindows ? 2 ** 15 - 1 : 2 ** 31 - 1,
  };
}
