/**
 * Vectorizes counted loops: legality, then a plan for each width, then the cheapest plan in place of the loop.
 *
 * A loop around innermost loops is weighed against them, and the one with the larger estimated gain is taken.
 */
import { loopHints, loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";
import { scalarLoopCost } from "../../vectorizer/cost/index.js";
import { rootCauses } from "../../vectorizer/explain/root-causes.js";
import { analyzeLegality } from "../../vectorizer/legality/index.js";
import { replaceLoop, type Stage, skipAhead } from "../../vectorizer/lower/index.js";
import type { MemorySize } from "../../vectorizer/lower/readable.js";
import type { Decision } from "../../vectorizer/planner.js";
import {
  passOnVectorizeHints,
  requestOf,
  scalarInterleaveCount,
  settleAppliedHints,
  settleRefusedHints,
  settleScalarInterleave,
} from "../hints/vectorize.js";
import { loopsWithin, parentLoop } from "../loops/counted-loops.js";
import { unrollBy } from "../loops/unroll.js";
import { asksForJam } from "../loops/unroll-and-jam.js";
import { emitReadableBytes } from "../lower/readable-bytes.js";
import { definePass, type PassContext } from "../pass.js";
import { type Attempt, alreadyVectorCode, attempt, examine, succeeded, WORTHWHILE } from "./attempts.js";
import { withSplitAccesses } from "./chosen-pointers.js";
import { isBlockedByChains, paysWithSerialChains } from "./estimates.js";
import { causesOf, type Examined } from "./reloads.js";
import { type StandIn, standInFor, uncountedLoop } from "./search-loops.js";
import { recordVectorized, recordVerdict, summarizePairs, unexaminedBy } from "./verdicts.js";

/** The cycles for each iteration that a vector loop must beat to be taken instead. */
function costToBeat(tried: Attempt, { options }: PassContext): number {
  if (succeeded(tried)) return tried.decision.cost;
  const { loop, legality } = tried;
  return legality && !requestOf(loop, options).isForced
    ? WORTHWHILE * scalarLoopCost(legality, options.target)
    : Infinity;
}

/** Puts a loop that branches between accesses in place of one that chooses between pointers, if that is cheaper. */
function orSplit(tried: Attempt, context: PassContext): Attempt {
  const copy = withSplitAccesses(tried.loop);
  if (!copy) return tried;
  const split = attempt(copy, context.options);
  if (succeeded(split) && split.decision.cost < costToBeat(tried, context)) {
    tried.loop.replaceWith(copy.results);
    return split;
  }
  copy.erase();
  return tried;
}

/** Lets chains that fit no pattern run lane by lane. No hint or width forces that: it must pay. */
function orSerial(tried: Attempt, { options }: PassContext): Attempt {
  if (!tried.legality || !isBlockedByChains(tried.legality)) return tried;
  const serial = attempt(tried.loop, options, { allowsSerial: true });
  return succeeded(serial) && paysWithSerialChains(serial.decision) ? serial : tried;
}

/** With the blockers of an illegal loop sorted into causes. */
function explained(tried: Attempt, { options }: PassContext): Attempt {
  const { loop, legality, blockers } = tried;
  if (!legality?.blockers.length) return { ...tried, blockers: rootCauses(blockers, loop) };
  const reexamine = (copy: Operation): Examined => ({ loop: copy, blockers: examine(copy, options).blockers });
  const causes = causesOf(tried, loop, reexamine);
  // If lanes cannot share the inner loop, the rest only repeats that loop's own verdict.
  const unshared = causes.filter(({ code }) => code === "inner-loop");
  return { ...tried, blockers: unshared.length > 0 ? unshared : causes };
}

function refuse({ loop, legality, decision, blockers }: Attempt, { remarks }: PassContext): void {
  const id = remarks.verdictOf(loop)?.id;
  if (remarks.all.some((remark) => remark.code === "distribute" && remark.loop === id)) {
    remarks.add("missed", blockers[0].code, `one part stays scalar: ${blockers[0].message}`, { at: loop, loop });
  }
  const examined = legality && { pairs: summarizePairs(legality), unexamined: unexaminedBy(legality) };
  recordVerdict(remarks, loop, { blockers: [...blockers], plan: decision?.record, ...examined });
  settleRefusedHints(loop, blockers[0], remarks);
}

function carryOut(
  { loop, decision }: { loop: Operation; decision: Decision },
  context: PassContext,
  lower: (stages: readonly Stage[]) => Operation[] = replaceLoop,
  assumed: readonly string[] = [],
): void {
  const [main, ...epilogues] = decision.stages;
  const trace = context.options.snapshots ? new Map() : undefined;
  recordVectorized(context.remarks, loop, { ...decision, record: { ...decision.record, trace } }, assumed);
  settleAppliedHints(loop, main, context.remarks, context.options);
  for (const made of lower([{ ...main, trace }, ...epilogues])) passOnVectorizeHints(made);
}

function keepScalar(tried: Attempt, context: PassContext): void {
  const { loop } = tried;
  const count = scalarInterleaveCount(loop);
  const [obstacle] = count ? analyzeLegality(loop, { mayReorderFloats: false }).blockers : [];
  if (count) settleScalarInterleave(loop, obstacle, context.remarks);
  refuse(explained(tried, context), context);
  // Parts run one after the other, so at width 1 interleaving is unrolling.
  if (count && !obstacle) for (const made of Object.values(unrollBy(loop, count))) passOnVectorizeHints(made);
}

function settleInnermost(tried: Attempt, context: PassContext): void {
  const best = orSerial(orSplit(tried, context), context);
  if (succeeded(best)) carryOut(best, context);
  else keepScalar(best, context);
}

/** An `scf.while` with no count has that against it, unless it is a search that can be vectorized all the same. */
function withCountBlocker(tried: Attempt, standIn: StandIn): Attempt {
  if (tried.blockers.length === 0 || standIn.isCounted || !tried.legality) return tried;
  return { ...tried, blockers: [uncountedLoop(standIn.loop, standIn.exits), ...tried.blockers] };
}

/** The copy reads its bounds once, and may so have become a counted loop. */
function reexamineSearch(copy: Operation, context: PassContext): Examined {
  const standIn = standInFor(copy);
  const { loop, exits } = standIn;
  const search = exits.length > 0 ? { exits, knowsMemorySize: context.options.target.knowsMemorySize } : undefined;
  return withCountBlocker(examine(loop, context.options, { search }), standIn);
}

function attemptSearch(standIn: StandIn, context: PassContext): Attempt {
  const { loop, exits } = standIn;
  if (exits.length === 0) return { loop, blockers: [alreadyVectorCode(loop) ?? uncountedLoop(loop)], gain: 0 };
  const search = { exits, knowsMemorySize: context.options.target.knowsMemorySize };
  return withCountBlocker(attempt(loop, context.options, { search }), standIn);
}

function vectorizeSearch(search: Operation, context: PassContext): void {
  const standIn = standInFor(search);
  const tried = attemptSearch(standIn, context);
  if (succeeded(tried)) {
    const memorySize: MemorySize = (builder, pointer) => emitReadableBytes(builder, pointer, search);
    const lower = (stages: readonly Stage[]): Operation[] =>
      skipAhead(stages, search, context.options.target.knowsMemorySize ? memorySize : undefined);
    carryOut(tried, context, lower, standIn.conditions);
  } else {
    const blockers = tried.legality?.blockers.length
      ? causesOf(tried, search, (copy) => reexamineSearch(copy, context))
      : rootCauses(tried.blockers, tried.loop);
    refuse({ ...tried, blockers }, context);
    setLoopHints(search, loopHints(standIn.loop));
  }
  standIn.loop.erase();
}

const isCandidate = (loop: Operation): boolean => loop.name === "scf.for" && loopVersion(loop) === undefined;

function leaveTo(loop: Operation, other: Operation, code: "inner-loop" | "outer-loop", context: PassContext): void {
  const message =
    code === "inner-loop"
      ? "vectorizing is left to the loop within it"
      : "the loop around it is vectorized instead, and runs this one for all its lanes";
  refuse(
    { loop, blockers: [alreadyVectorCode(loop) ?? { code, message, location: other.location }], gain: 0 },
    context,
  );
}

/** `outer` holds loops, and they hold none. */
function vectorizeNest(outer: Operation, context: PassContext): void {
  const inner = loopsWithin(outer)
    .filter(isCandidate)
    .map((loop) => attempt(loop, context.options));
  const innerGain = Math.max(0, ...inner.map(({ gain }) => gain));
  const isLeftToJam = asksForJam(outer) && !requestOf(outer, { ...context.options, vf: undefined }).isForced;
  const isForbidden =
    isLeftToJam || inner.some(({ blockers }) => ["disabled", "already-vector"].includes(blockers[0]?.code));
  const whole = isForbidden ? undefined : attempt(outer, context.options);
  if (whole && succeeded(whole) && whole.gain * WORTHWHILE > innerGain) {
    for (const { loop } of inner) leaveTo(loop, outer, "outer-loop", context);
    carryOut(whole, context);
    return;
  }
  if (whole && innerGain === 0 && inner.length > 0) refuse(explained(whole, context), context);
  else leaveTo(outer, loopsWithin(outer)[0], "inner-loop", context);
  // A plan may read the results of an earlier loop, so it must be lowered before that loop is replaced.
  for (const tried of inner.toReversed()) settleInnermost(tried, context);
}

export const vectorize = definePass(
  "vectorize",
  "Turns counted loops into vector loops, through a VPlan.",
  (fn, context) => {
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
    const searches = loops.filter((loop) => loop.name === "scf.while" && heights.get(loop) === 0 && !loopVersion(loop));
    const uncountedNests = loops.filter(
      (loop) => loop.name === "scf.while" && heights.get(loop) !== 0 && !loopVersion(loop),
    );
    for (const loop of uncountedNests) leaveTo(loop, loopsWithin(loop)[0], "inner-loop", context);
    for (const loop of alone) {
      if (isNest(loop)) vectorizeNest(loop, context);
      else if (heights.get(loop) === 0) settleInnermost(attempt(loop, context.options), context);
      else leaveTo(loop, loopsWithin(loop)[0], "inner-loop", context);
    }
    for (const loop of searches) vectorizeSearch(loop, context);
  },
);
