import type { Location } from "../ir/location.js";
import type { Value } from "../ir/operation.js";

/** The changes to the source that can be tried on a copy. `passes/remedies` says what each is. */
export type Change =
  | "read-once"
  | "local-variable"
  | "carry-previous"
  | "evaluate-always"
  | "skip-nan"
  | "inline"
  | "restrict"
  | "array-size"
  | "reassociate"
  | "ivdep";

/** One reason why a loop stays scalar. */
export interface Blocker {
  /** Stable, for scripts: `dependence`, `call`, `float-order`. */
  readonly code: string;
  readonly message: string;
  readonly location: Location;
  /** The other end of a dependence. */
  readonly other?: Location;
  /** What might lift it. A user sees only what has been tried, as the verdict's remedy. */
  readonly worthTrying?: readonly Change[];
  /** Blockers that follow from this one, or have the same cause. */
  readonly consequences?: readonly Blocker[];
  readonly ties?: Ties;
}

/** How a blocker relates to the others of its loop. */
export interface Ties {
  /** Blockers with one subject have one cause. */
  readonly subject?: Value | string;
  /** Values that cannot be known ahead because of this blocker. */
  readonly obscures?: readonly Value[];
  /** The blocker is there because these cannot be known ahead. */
  readonly restsOn?: readonly Value[];
}

export function withConsequences(blockers: readonly Blocker[]): Blocker[] {
  return blockers.flatMap((blocker) => [blocker, ...(blocker.consequences ?? [])]);
}
