/** What a loop's hints and the options ask of the vectorizer. */

import type { Blocker } from "../../analysis/blocker.js";
import { findHint, loopHints, loopVersion, SIMD } from "../../dialects/loop-attributes.js";
import type { HintName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import type { Stage } from "../../vectorizer/lower/index.js";
import { MAX_WIDTH } from "../../vectorizer/planner.js";
import type { PassOptions } from "../pass.js";
import type { Remarks } from "../remarks.js";
import { booleanHint, numberHint, passOnHints, recordFate, refuseHints } from "./fates.js";

const MAX_INTERLEAVE = 16;
const [ENABLE, WIDTH, COUNT] = ["vectorize.enable", "vectorize.width", "interleave.count"] as const;
const [PREDICATE, SCALABLE] = ["vectorize.predicate.enable", "vectorize.scalable.enable"] as const;

export interface Request {
  /** Why the loop must be left alone, if it must. */
  readonly refusal?: Blocker;
  readonly vf?: number;
  readonly uf?: number;
  /** Whether to vectorize even where the cost model would not. */
  readonly isForced: boolean;
  readonly mayReorderFloats: boolean;
  /** Each is undefined where no hint says. */
  readonly wantsFoldedTail?: boolean;
  readonly wantsScalable?: boolean;
}

const isWidth = (width: number): boolean => width <= MAX_WIDTH && Number.isInteger(Math.log2(width));
const isCount = (count: number): boolean => count >= 1 && count <= MAX_INTERLEAVE;
const isVectorizeHint = (name: string): boolean => name.startsWith("vectorize.") || name.startsWith("interleave.");

/** A loop that forbids unrolling, or asks for its own after vectorization, is not interleaved on top of that. */
function controlsUnrolling(loop: Operation): boolean {
  const hints = [...loopHints(loop), ...(findHint(loop, "vectorize.followup_all")?.followup ?? [])];
  return hints.some(({ name }) => ["unroll.disable", "unroll.count", "pipeline.initiationinterval"].includes(name));
}

const asksForScalable = (loop: Operation, { target }: PassOptions): boolean =>
  booleanHint(loop, SCALABLE) === true && target.scalable !== undefined;

function refusalOf(loop: Operation, options: PassOptions, isAskedFor: boolean): string | undefined {
  if (numberHint(loop, "isvectorized") === 1) return "the loop is marked as vectorized already";
  if (booleanHint(loop, ENABLE) === false) return "a hint disables vectorization";
  if (numberHint(loop, WIDTH) === 1 && !asksForScalable(loop, options)) return "a hint sets the width to 1";
  if (booleanHint(loop, "disable_nonforced") && !isAskedFor)
    return "`disable_nonforced` stops every transform that no hint asks for";
  return options.vf === 1 ? "the width is set to 1" : undefined;
}

export function requestOf(loop: Operation, options: PassOptions): Request {
  const [width, count] = [numberHint(loop, WIDTH) ?? 0, numberHint(loop, COUNT) ?? 0];
  const isAskedFor = booleanHint(loop, ENABLE) === true || width > 1;
  const message = refusalOf(loop, options, isAskedFor);
  // No vector has fewer than two lanes on a typical machine.
  const hinted = width === 1 ? 2 / (options.target.scalable?.typicalVscale ?? 2) : width;
  const vf = options.vf ?? (isWidth(hinted) ? hinted : undefined);
  return {
    refusal: message === undefined ? undefined : { code: "disabled", message, location: loop.location },
    vf,
    uf: options.uf ?? (isCount(count) ? count : controlsUnrolling(loop) ? 1 : undefined),
    isForced: isAskedFor || vf !== undefined,
    mayReorderFloats: isAskedFor || loop.attributes.has(SIMD),
    wantsFoldedTail: booleanHint(loop, PREDICATE),
    wantsScalable: booleanHint(loop, SCALABLE),
  };
}

export function settleAppliedHints(loop: Operation, { plan, uf }: Stage, remarks: Remarks, options: PassOptions): void {
  const settle = (name: HintName, isMet: boolean, refusal: string, flag?: string): void => {
    if (isMet) recordFate(remarks, loop, name, "applied");
    else recordFate(remarks, loop, name, flag ? "superseded" : "refused", flag ?? refusal);
  };
  const width = numberHint(loop, WIDTH) ?? 0;
  const tooWide = isWidth(width)
    ? `a dependence or the trip count limits the width to ${plan.width.lanes}`
    : `a width is a power of two up to ${MAX_WIDTH}`;
  settle(ENABLE, true, "");
  settle(WIDTH, width === plan.width.lanes, tooWide, options.vf && options.vf !== width ? "--vf" : undefined);
  const tooMany = `an interleave count is at most ${MAX_INTERLEAVE}`;
  settle(COUNT, numberHint(loop, COUNT) === uf, tooMany, options.uf ? "--uf" : undefined);
  const needsNoMask =
    "the last iteration, an inner loop, an exit or work that runs lane by lane must go without a mask";
  settle(PREDICATE, booleanHint(loop, PREDICATE) === plan.foldsTail, needsNoMask);
  const whyFixed = options.target.scalable
    ? "a dependence, the trip count or work across lanes needs a fixed width"
    : `${options.target.name} has no scalable vectors, so the width is fixed`;
  settle(SCALABLE, booleanHint(loop, SCALABLE) === plan.width.isScalable, whyFixed);
}

/** For a loop that stays scalar. Hints that only say "do not" have been obeyed; the followups still get their turn. */
export function settleRefusedHints(loop: Operation, reason: Blocker, remarks: Remarks): void {
  for (const { name, value, followup } of loopHints(loop)) {
    if (!isVectorizeHint(name) || followup) continue;
    if (value === false || (value === 1 && (name === WIDTH || name === COUNT)))
      recordFate(remarks, loop, name, "applied");
    else recordFate(remarks, loop, name, reason.code === "disabled" ? "superseded" : "refused", reason.message);
  }
  const isAskedFor = booleanHint(loop, ENABLE) || (numberHint(loop, WIDTH) ?? 0) > 1;
  if (reason.code !== "disabled" && isAskedFor) refuseHints(remarks, loop, [], "loop not vectorized", reason.message);
  // A hint that disables stays, so that whoever reads the output obeys it too.
  const isConsumed =
    reason.code === "disabled" ? (name: string) => name.startsWith("vectorize.followup") : isVectorizeHint;
  passOnHints(loop, isConsumed, ["vectorize.followup_all"]);
}

export function passOnVectorizeHints(loop: Operation): void {
  const version = loopVersion(loop);
  const own =
    version === "vector" || version === "epilogue" ? "vectorize.followup_vectorized" : "vectorize.followup_epilogue";
  passOnHints(loop, isVectorizeHint, ["vectorize.followup_all", own], [{ name: "isvectorized", value: 1 }]);
}

/** The count of a loop that asks to be interleaved at width 1. */
export function scalarInterleaveCount(loop: Operation): number | undefined {
  const count = numberHint(loop, COUNT) ?? 0;
  const isAllowed =
    numberHint(loop, WIDTH) === 1 && booleanHint(loop, ENABLE) !== false && numberHint(loop, "isvectorized") !== 1;
  return isAllowed && count > 1 && isCount(count) ? count : undefined;
}

export function settleScalarInterleave(loop: Operation, blocker: Blocker | undefined, remarks: Remarks): void {
  if (blocker) refuseHints(remarks, loop, [COUNT, ENABLE], "loop not interleaved", blocker.message);
  else for (const name of [COUNT, ENABLE]) recordFate(remarks, loop, name, "applied");
}
