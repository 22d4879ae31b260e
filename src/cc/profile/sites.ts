/** A site is one loop of the compiled code, with what a profile says of it besides its counts. */

import { findHint, loopHints, loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";
import { type Version, workOf } from "../../passes/loop-work.js";
import type { LoopVerdict, Remarks } from "../../passes/remarks.js";

export interface Site {
  /** The symbol of the function that holds the loop. */
  readonly function: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** `clang` is a loop that was left to LLVM's own vectorizer. */
  readonly version: Version | "clang";
  /** The iterations in a trip, and the runs of the source loop in a run. */
  readonly width: number;
  readonly runs: number;
  /** For a loop that only goes on with a run that another has begun. */
  readonly follows?: "epilogue" | "remainder";
  readonly vectorized: boolean;
  readonly verdict: string;
  /** Of the verdict, in a module that went through the pipeline whole. */
  readonly id?: number;
}

/** Adds a site for each loop of optimized code. A hint takes its number through the lowering and into LLVM IR. */
export function markSites(
  module: Operation,
  remarks: Remarks,
  sites: Site[],
  describe: (loop: LoopVerdict) => Pick<Site, "function" | "verdict" | "id">,
): void {
  for (const op of module.nested()) {
    const work = workOf(op, remarks);
    if (!work) continue;
    const { loop, version, width, runs } = work;
    const { source, line, column } = loop.location;
    const own = loopVersion(op);
    const follows = own === "epilogue" || own === "remainder" ? own : undefined;
    const place = { file: source.name, line, column };
    setLoopHints(op, [...loopHints(op), { name: "profile.site", value: sites.length }]);
    sites.push({ ...describe(loop), ...place, version, width, runs, follows, vectorized: loop.vectorized });
  }
}

export function markedSite(latch: Operation, sites: readonly Site[]): Site | undefined {
  return sites[Number(findHint(latch, "profile.site")?.value)];
}
