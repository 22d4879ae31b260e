/** What the passes decided and why, as data. Each source loop has one verdict, however often it is copied. */
import type { Blocker } from "../analysis/blocker.js";
import { loopHints, setSourceLoopId, sourceLoopId } from "../dialects/loop-attributes.js";
import type { Hint } from "../ir/attributes.js";
import type { Location } from "../ir/location.js";
import type { Operation } from "../ir/operation.js";
import type { PlanRecord } from "../vplan/record.js";

export interface Remark {
  readonly pass: string;
  readonly kind: "applied" | "missed" | "warning";
  readonly code: string;
  readonly message: string;
  readonly location: Location;
  /** The id of the source loop that it is about. */
  readonly loop?: number;
}

export interface HintFate {
  readonly name: string;
  readonly value?: number | boolean;
  readonly fate: "applied" | "refused" | "superseded";
  /** Why it was refused, or what superseded it. */
  readonly reason?: string;
}

export interface AccessSummary {
  readonly kind: "load" | "store";
  /** Such as `store to %d`. */
  readonly text: string;
  readonly location: Location;
}

export interface PairSummary {
  /** In program order. */
  readonly first: AccessSummary;
  readonly second: AccessSummary;
  readonly status: "safe" | "promised" | "checked" | "blocking";
  /** In iterations, where it is known. */
  readonly distance?: number;
  readonly reason: string;
}

export interface LoopVerdict {
  readonly id: number;
  readonly function: string;
  readonly location: Location;
  /** The hints as they were read. */
  readonly sourceHints: readonly Hint[];
  vectorized: boolean;
  vf: number;
  uf: number;
  /** Alias pairs only. */
  runtimeChecks: number;
  reordersFloats: boolean;
  blockers: Blocker[];
  hints: HintFate[];
  pairs: PairSummary[];
  /** What a pass in front of the vectorizer has checked at run time, which the vectorizer then no longer sees. */
  earlierChecks?: { readonly count: number; readonly pairs: readonly PairSummary[] };
  plan?: PlanRecord;
}

export class Remarks {
  readonly all: Remark[] = [];
  /** Indexed by source loop id. */
  readonly loops: LoopVerdict[] = [];
  /** The pass that is running. */
  pass = "";

  /** Gives a loop of the input its id and its verdict. `carriers` are the loop op, or the latches' terminators. */
  registerLoop(carriers: readonly Operation[], fn: string, location: Location): LoopVerdict {
    const verdict: LoopVerdict = {
      id: this.loops.length,
      function: fn,
      location,
      sourceHints: carriers.map(loopHints).find((hints) => hints.length > 0) ?? [],
      vectorized: false,
      vf: 1,
      uf: 1,
      runtimeChecks: 0,
      reordersFloats: false,
      blockers: [],
      hints: [],
      pairs: [],
    };
    this.loops.push(verdict);
    for (const carrier of carriers) setSourceLoopId(carrier, verdict.id);
    return verdict;
  }

  verdictOf(loop: Operation): LoopVerdict | undefined {
    return this.loops[sourceLoopId(loop) ?? -1];
  }

  add(kind: Remark["kind"], code: string, message: string, { at, loop }: { at: Operation; loop?: Operation }): void {
    this.all.push({ pass: this.pass, kind, code, message, location: at.location, loop: loop && sourceLoopId(loop) });
  }
}
