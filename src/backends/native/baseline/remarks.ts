/** What another compiler says that it did with each loop, from its machine-readable record. */

import type { Position } from "../../../ir/location.js";

export interface LoopRemark {
  /** The function that held the loop by then, which may be a caller of the one that it was written in. */
  readonly fn: string;
  /** Missing where the input has no line table. */
  readonly position?: Position;
  /** Where a reason points. If a loop starts there, it is about that one. */
  readonly origin?: Position;
  /** `packed` is straight-line code that was vectorized, which may be the body of an unrolled loop. */
  readonly outcome: "vectorized" | "not vectorized" | "unrolled fully" | "made a library call" | "packed";
  /** The width, or the reasons. */
  readonly details: readonly string[];
}

export interface OptimizationRecord {
  readonly remarks: readonly LoopRemark[];
  /** In one line, about the functions that a call needs, itself first. */
  summary(functions: readonly string[]): string;
}

/** The function that a clone such as `f.constprop.0` or `f.cold` was made from. */
export const isVersionOf = (symbol: string, fn: string): boolean => symbol === fn || symbol.startsWith(`${fn}.`);
