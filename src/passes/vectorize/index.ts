/**
 * Decides which loops of a function become vector loops, and in which form.
 *
 * An attempt (`attempts.ts`) checks one loop's legality, plans it and estimates the gain, and changes nothing. This
 * file searches among attempts, and `outcomes.ts` carries out the one that wins.
 *
 *   for r { s = 0; for k { s += a[k][r] * x[k] } y[r] = s }
 *
 * 1. Each innermost loop is tried. The one over k must add in order, and gains nothing.
 * 2. A loop that holds only innermost loops is tried as a whole. The one over r gains, by giving each lane a column.
 * 3. The larger gain wins, here the loop over r. Each other loop of the nest is told which one was chosen.
 * 4. Had it been left to the inner loop, `other-forms.ts` would try more forms of that.
 *
 * Deeper nests offer only their two innermost levels. A loop with no trip count goes to `search-loops.ts`, and one
 * whose inner trip count differs by lane is planned on a stand-in from `uneven-loops.ts`.
 */

import type { Blocker } from "../../analysis/blocker.js";
import { constantTripCount } from "../../analysis/inductions.js";
import { loopsWithin, parentLoop } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopHints, loopVersion, setLoopHints, setLoopVersion } from "../../dialects/loop-attributes.js";
import { expandTripCount } from "../../edits/expand.js";
import { unrollBy } from "../../edits/iterations.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { costToBeat } from "../../vectorizer/cost/margins.js";
import { rootCauses } from "../../vectorizer/explain/root-causes.js";
import { analyzeLegality } from "../../vectorizer/legality/index.js";
import { replaceLoop } from "../../vectorizer/lower/index.js";
import { asksForJam } from "../hints/fates.js";
import { passOnVectorizeHints, requestOf, scalarInterleaveCount, settleScalarInterleave } from "../hints/vectorize.js";
import { definePass, type Pass, type PassContext } from "../pass.js";
import {
  type Attempt,
  alreadyVectorCode,
  attempt,
  examine,
  needsReasons,
  type Success,
  succeeded,
  type Weighed,
} from "./attempts.js";
import { trySerialForms, trySplitAccesses } from "./other-forms.js";
import { applyPlan, reportRefusal } from "./outcomes.js";
import { causesOf, type Examined } from "./reloads.js";
import { isTransposition, markTransposableLoops, withRowsForwarded } from "./rows.js";
import { vectorizeSearch, weighSearch, whyUncounted } from "./search-loops.js";
import { withEvenInnerLoops } from "./uneven-loops.js";

/** With the blockers of an illegal loop sorted into causes. */
function withRootCauses(tried: Attempt, { options }: PassContext): Attempt {
  const { loop, legality, blockers } = tried;
  if (!needsReasons(loop, options)) return tried;
  if (!legality?.blockers.length) return { ...tried, blockers: rootCauses(blockers, loop) };
  const reexamine = (copy: Operation): Examined => ({ loop: copy, blockers: examine(copy, options).blockers });
  const causes = causesOf(tried, loop, reexamine);
  // If lanes cannot share the inner loop, the rest only repeats that loop's own verdict.
  const unshared = causes.filter(({ code }) => code === "inner-loop");
  return { ...tried, blockers: unshared.length > 0 ? unshared : causes };
}

function keepScalar(tried: Attempt, context: PassContext): void {
  const { loop } = tried;
  const count = scalarInterleaveCount(loop);
  const [obstacle] = count ? analyzeLegality(loop, { mayReorderFloats: false }).blockers : [];
  if (count) settleScalarInterleave(loop, obstacle, context.remarks);
  reportRefusal(withRootCauses(tried, context), context);
  // Parts run one after the other, so at width 1 interleaving is unrolling.
  if (count && !obstacle) for (const made of Object.values(unrollBy(loop, count))) passOnVectorizeHints(made);
}

/** Such as the loop over a pixel's channels, whose checks would cost more than its work. The test leaves the loop around. */
function keepForShortRuns(loop: Operation, vf: number): void {
  const outer = parentLoop(loop);
  if (constantTripCount(loop) !== undefined || loop.operands.slice(0, 3).some((bound) => outer?.defines(bound))) return;
  const builder = CoreBuilder.before(loop);
  const isLong = builder.cmpi("uge", expandTripCount(builder, loop), vf);
  const branch = builder.ifThen(
    isLong,
    () => loop.results,
    (otherwise) => otherwise.clone(loop).results,
  );
  setLoopVersion(required(branch.regions[1].entry.first, "fallback"), "fallback");
  const { terminator } = branch.body;
  for (const result of loop.results) result.replaceUses(branch.results[result.index], ({ op }) => op !== terminator);
  loop.moveBefore(terminator);
}

function vectorizeInnermost(tried: Attempt, context: PassContext): void {
  const best = trySerialForms(trySplitAccesses(tried, context), context);
  if (succeeded(best) && context.options.keepsShortLoops)
    keepForShortRuns(best.loop, Math.min(...best.decision.stages.map(({ plan }) => plan.vf)));
  if (succeeded(best)) applyPlan(best, context);
  else keepScalar(best, context);
}

const isCandidate = (loop: Operation): boolean => loop.name === "scf.for" && loopVersion(loop) === undefined;
const isSearch = (loop: Operation): boolean => loop.name === "scf.while" && loopVersion(loop) === undefined;

/** `outer` is the loop around it, if that was chosen, and not the one within. */
function otherChosen(loop: Operation, outer?: Operation): Blocker {
  const [code, message] = outer
    ? ["outer-loop", "the loop around it is vectorized instead, and runs this one for all its lanes"]
    : ["inner-loop", "vectorizing is left to the loop within it"];
  const { location } = outer ?? loopsWithin(loop)[0];
  return { code, message, location };
}

function reportOtherChosen(loop: Operation, context: PassContext, outer?: Operation): void {
  reportRefusal({ loop, blockers: [alreadyVectorCode(loop) ?? otherChosen(loop, outer)], gain: 0 }, context);
}

/** The estimates take a row element by element, so they miss what a transposition gains. */
function isBetterAsWhole({ gain, legality }: Attempt, inner: readonly Weighed[], innerGain: number): boolean {
  if (1 / gain < costToBeat("vectorize", 1 / innerGain)) return true;
  const innerLegalities = inner.map((tried) => tried.legality);
  return innerGain !== Infinity && legality !== undefined && isTransposition(legality, innerLegalities);
}

/** Puts a loop whose rows carry their recurrences in registers in place of one that reloads them. */
function tryForwardedRows(whole: Success, { options }: PassContext): Success {
  const copy = whole.legality && withRowsForwarded(whole.legality);
  const forwarded = copy && attempt(copy, options);
  if (forwarded && succeeded(forwarded)) {
    whole.loop.replaceWith(copy.results);
    return forwarded;
  }
  copy?.erase();
  return whole;
}

/** `whole` was planned on a stand-in if it is not about `outer` itself. */
function vectorizeWhole(whole: Success, outer: Operation, context: PassContext): void {
  for (const loop of loopsWithin(outer)) if (!loopVersion(loop)) reportOtherChosen(loop, context, outer);
  if (whole.loop === outer) {
    const best = tryForwardedRows(whole, context);
    markTransposableLoops(best.decision.stages[0].plan.legality);
    applyPlan(best, context);
    return;
  }
  applyPlan(whole, context, (stages) => {
    setLoopHints(outer, loopHints(whole.loop));
    return replaceLoop(stages, outer);
  });
}

const forbidsOuterLoop = ({ blockers }: Weighed): boolean => ["disabled", "already-vector"].includes(blockers[0]?.code);

/** `outer` holds loops, and they hold none. */
function vectorizeNest(outer: Operation, context: PassContext): void {
  const { options } = context;
  const counted = loopsWithin(outer)
    .filter(isCandidate)
    .map((loop) => attempt(loop, options));
  const isLeftToJam = asksForJam(outer) && !requestOf(outer, { ...options, vf: undefined }).isForced;
  const isForbidden = isLeftToJam || counted.some(forbidsOuterLoop);
  const standIn = isForbidden ? undefined : withEvenInnerLoops(outer);
  const whole = isForbidden ? undefined : attempt(standIn ?? outer, options);
  const searches =
    whole && (succeeded(whole) || needsReasons(outer, options)) ? loopsWithin(outer).filter(isSearch) : [];
  const inner = [...counted, ...searches.map((loop) => weighSearch(loop, context))];
  const innerGain = Math.max(0, ...inner.map(({ gain }) => gain));
  const isOpen = whole !== undefined && !inner.some(forbidsOuterLoop);
  if (isOpen && succeeded(whole) && isBetterAsWhole(whole, inner, innerGain)) vectorizeWhole(whole, outer, context);
  else {
    if (isOpen && innerGain === 0 && inner.length > 0) {
      reportRefusal(withRootCauses(whole, context), context);
      setLoopHints(outer, loopHints(whole.loop));
    } else reportOtherChosen(outer, context);
    // A plan may read the results of an earlier loop, so it must be lowered before that loop is replaced.
    for (const tried of counted.toReversed()) vectorizeInnermost(tried, context);
  }
  standIn?.erase();
}

/** Its missing count is the reason only where the loops within it have stayed scalar too. */
function reportUncountedNest(loop: Operation, context: PassContext): void {
  const isAllScalar = loopsWithin(loop).every((inner) => !loopVersion(inner) && !alreadyVectorCode(inner));
  const blockers = isAllScalar && needsReasons(loop, context.options) ? whyUncounted(loop, context) : [];
  reportRefusal({ loop, blockers: blockers.length > 0 ? blockers : [otherChosen(loop)], gain: 0 }, context);
}

function vectorizeFunction(fn: Operation, context: PassContext): void {
  const loops = loopsWithin(fn);
  // A loop's height is 0 if it is innermost.
  const heights = new Map(loops.map((loop) => [loop, 0]));
  for (const loop of loops.toReversed()) {
    const parent = parentLoop(loop);
    if (parent) heights.set(parent, Math.max(heights.get(parent) ?? 0, (heights.get(loop) ?? 0) + 1));
  }

  const isNest = (loop: Operation | undefined): boolean =>
    loop !== undefined && isCandidate(loop) && heights.get(loop) === 1;
  const alone = loops.filter((loop) => isCandidate(loop) && !isNest(parentLoop(loop)));
  const uncounted = loops.filter(isSearch);
  const searches = uncounted.filter((loop) => heights.get(loop) === 0);
  // These get their verdict last, when the loops within them may have left vector ops around.
  const uncountedNests = uncounted.filter((loop) => heights.get(loop) === 1 && !alreadyVectorCode(loop));
  for (const loop of uncounted)
    if (heights.get(loop) && !uncountedNests.includes(loop)) reportOtherChosen(loop, context);
  for (const loop of alone) {
    if (isNest(loop)) vectorizeNest(loop, context);
    else if (heights.get(loop) === 0) vectorizeInnermost(attempt(loop, context.options), context);
    else reportOtherChosen(loop, context);
  }
  for (const loop of searches) if (fn.contains(loop)) vectorizeSearch(loop, context);
  for (const loop of uncountedNests) reportUncountedNest(loop, context);
}

export const vectorize: Pass = {
  ...definePass("vectorize", "Turns counted loops into vector loops, through a VPlan.", vectorizeFunction),
  readsAllRemarks: true,
};
