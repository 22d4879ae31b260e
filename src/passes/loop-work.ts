/** What a loop of optimized code stands for: which loop of the source, which version of it, and how many iterations. */

import { parentLoop } from "../analysis/loops.js";
import { iterationsPerTrip, type LoopVersion, loopVersion } from "../dialects/loop-attributes.js";
import type { Operation } from "../ir/operation.js";
import { enclosing } from "../ir/symbols.js";
import type { LoopVerdict, Remarks } from "./remarks.js";

export type Version = LoopVersion | "scalar";

export const versions: readonly Version[] = ["vector", "epilogue", "remainder", "fallback", "scalar"];

export interface LoopWork {
  readonly loop: LoopVerdict;
  /** The vectorized loop that it is or lies in, if there is one. */
  readonly vectorized?: LoopVerdict;
  /** A loop inside a vectorized one works for all its lanes, and counts as that version. */
  readonly version: Version;
  /** How many iterations of the source loop one trip does. */
  readonly width: number;
  /** How many runs of the source loop one run of this loop does, for the lanes or jammed copies around it. */
  readonly runs: number;
}

/** How many of its own iterations a trip takes. The record of a jammed loop also counts those of the loop around it. */
export function ownWidthOf(loop: Operation): number {
  const outer = parentLoop(loop);
  return iterationsPerTrip(loop) / (outer ? iterationsPerTrip(outer) : 1);
}

/** `op` is a loop, or the latch of one in a CFG. Undefined for a loop that a lowering made up. */
export function workOf(op: Operation, remarks: Remarks): LoopWork | undefined {
  const loop = remarks.verdictOf(op);
  if (!loop) return undefined;
  const isVersion = (each: Operation): boolean =>
    loopVersion(each) !== undefined && remarks.verdictOf(each)?.vectorized === true;
  const around = isVersion(op) ? undefined : enclosing(op, isVersion);
  const lanes = around ? Math.max(1, ownWidthOf(around)) : 1;
  const width = lanes * iterationsPerTrip(op);
  const outer = parentLoop(op);
  const outerWidth = (outer && workOf(outer, remarks)?.width) ?? 1;
  const versioned = isVersion(op) ? op : around;
  return {
    loop,
    vectorized: versioned && remarks.verdictOf(versioned),
    version: (versioned && loopVersion(versioned)) ?? "scalar",
    width,
    runs: width % outerWidth === 0 ? outerWidth : 1,
  };
}
