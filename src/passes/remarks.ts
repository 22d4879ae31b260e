/** What the passes decided and why, as data. Each source loop has one verdict, however often it is copied. */

import type { Blocker } from "../analysis/blocker.js";
import { loopHints, loopVersion, setSourceLoopId, sourceLoopId } from "../dialects/loop-attributes.js";
import type { Hint } from "../ir/attributes.js";
import { getOrAdd } from "../ir/lists.js";
import type { Location } from "../ir/location.js";
import type { HintName } from "../ir/names.js";
import type { Operation } from "../ir/operation.js";
import { enclosingFunction } from "../ir/symbols.js";
import { spellCount } from "../ir/types.js";
import type { PlanRecord } from "../vectorizer/record.js";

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
  readonly name: HintName;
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
  /** What the source calls that function. */
  readonly name: string;
  readonly location: Location;
  /** The hints as they were read. */
  readonly sourceHints: readonly Hint[];
  vectorized: boolean;
  vf: number;
  /** Whether the width is `vf` times `vscale`. */
  isScalable: boolean;
  uf: number;
  /** Alias pairs only. */
  runtimeChecks: number;
  reordersFloats: boolean;
  fusesFloats: boolean;
  blockers: Blocker[];
  hints: HintFate[];
  pairs: PairSummary[];
  /** All that must hold at run time for the vector loop to run, as clauses. */
  conditions: readonly string[];
  /** What `pairs` leaves out, as sentences. */
  unexamined: readonly string[];
  /** The function of each copy of the loop that has been decided, by inlining or by splitting, and what became of it. */
  readonly copies: { readonly function: string; readonly vectorized: boolean; readonly plan?: PlanRecord }[];
  /** The function that holds the copy which the findings above describe. */
  host: string;
  plan?: PlanRecord;
  /** A change to the source after which a copy of the loop was vectorized. */
  remedy?: { readonly advice: string; readonly gain: number };
}

/** A runtime check that a pass in front of the vectorizer has put around a loop, and that the vectorizer no longer sees. */
export interface Guard {
  readonly conditions: readonly string[];
  readonly aliasChecks: number;
  readonly pairs: readonly PairSummary[];
}

/** A tiled product: its loops by their ids, and how many iterations of each a tile has. */
export type Tiling = Readonly<Record<"lanes" | "depth", { readonly loop?: number; readonly size: number }>>;

export const NOT_EXAMINED = "The accesses of this loop were not examined.";

function guardKey(loop: Operation): string {
  return `${sourceLoopId(loop)} ${enclosingFunction(loop)?.text("sym_name")}`;
}

export function describeRemedy({ remedy }: LoopVerdict): string | undefined {
  if (!remedy) return undefined;
  return `${remedy.advice}. A copy with that change is vectorized, for an estimated gain of ${remedy.gain.toFixed(1)}x`;
}

export class Remarks {
  readonly all: Remark[] = [];
  /** Indexed by source loop id. */
  readonly loops: LoopVerdict[] = [];
  readonly tilings: Tiling[] = [];
  /** The pass that is running. */
  pass = "";
  private readonly guards = new Map<string, Map<string, Guard>>();

  /** Gives a loop of the input its id and its verdict. `carriers` are the loop op, or the latches' terminators. */
  registerLoop(carriers: readonly Operation[], fn: string, location: Location, name = fn): LoopVerdict {
    const verdict: LoopVerdict = {
      id: this.loops.length,
      function: fn,
      name,
      location,
      sourceHints: carriers.map(loopHints).find((hints) => hints.length > 0) ?? [],
      vectorized: false,
      vf: 1,
      isScalable: false,
      uf: 1,
      runtimeChecks: 0,
      reordersFloats: false,
      fusesFloats: false,
      blockers: [],
      hints: [],
      pairs: [],
      conditions: [],
      unexamined: [NOT_EXAMINED],
      copies: [],
      host: fn,
    };
    this.loops.push(verdict);
    for (const carrier of carriers) setSourceLoopId(carrier, verdict.id);
    return verdict;
  }

  verdictOf(loop: Operation): LoopVerdict | undefined {
    return this.loops[sourceLoopId(loop) ?? -1];
  }

  recordGuard(loop: Operation, guard: Guard): void {
    getOrAdd(this.guards, guardKey(loop), () => new Map()).set(this.pass, guard);
  }

  /** A fallback runs where they fail. */
  guardsOf(loop: Operation): Guard[] {
    if (loopVersion(loop) === "fallback") return [];
    return [...(this.guards.get(guardKey(loop))?.values() ?? [])];
  }

  /** Says what a transform has done to a loop. */
  applied(loop: Operation, code: string, message: string): void {
    this.add("applied", code, message, { at: loop, loop });
  }

  add(kind: Remark["kind"], code: string, message: string, { at, loop }: { at: Operation; loop?: Operation }): void {
    this.all.push({ pass: this.pass, kind, code, message, location: at.location, loop: loop && sourceLoopId(loop) });
  }
}

/** Such as `VF 8 × UF 4`, or `VF vscale x 4 × UF 1`. */
export function describeWidth({ vf, uf, isScalable }: Pick<LoopVerdict, "vf" | "uf" | "isScalable">): string {
  return `VF ${spellCount({ lanes: vf, isScalable })} × UF ${uf}`;
}
