/**
 * Vectorizes counted loops: legality, then a plan for each width, then the cheapest plan in place of the loop.
 *
 * A loop around innermost loops is weighed against them, and the one with the larger estimated gain is taken.
 */
import type { Blocker } from "../../analysis/blocker.js";
import { loopHints, loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";
import { scalarLoopCost } from "../../vplan/cost/index.js";
import { nameOf } from "../../vplan/legality/body.js";
import { REORDER_REMEDY } from "../../vplan/legality/carried.js";
import { analyzeLegality, type Legality, type LegalityOptions } from "../../vplan/legality/index.js";
import { countAliasChecks } from "../../vplan/lower/checks.js";
import { replaceLoop, skipAhead } from "../../vplan/lower/index.js";
import type { MemorySize } from "../../vplan/lower/readable.js";
import { availableTrips, choosePlan, type Decision } from "../../vplan/planner.js";
import { definePass, type PassContext } from "../pass.js";
import { withSplitAccesses } from "./chosen-pointers.js";
import { loopsWithin, parentLoop } from "./counted-loops.js";
import { isBlockedByChains, paysWithSerialChains } from "./estimates.js";
import { uncountedLoop } from "./explain-leftovers.js";
import { emitReadableBytes } from "./readable-bytes.js";
import { standInFor } from "./search-loops.js";
import { unrollBy } from "./unroll.js";
import { asksForJam } from "./unroll-and-jam.js";
import {
  passOnVectorizeHints,
  requestOf,
  scalarInterleaveCount,
  settleAppliedHints,
  settleRefusedHints,
  settleScalarInterleave,
} from "./vectorize-hints.js";
import { recordVectorized, recordVerdict, summarizePairs } from "./verdicts.js";

/** The estimates are rough, so a vector loop must be this much cheaper than the scalar one. */
const WORTHWHILE = 0.9;
const MAX_ALIAS_CHECKS = 32;

interface Attempt {
  readonly loop: Operation;
  readonly blockers: readonly Blocker[];
  readonly legality?: Legality;
  readonly decision?: Decision;
  /** The estimated speedup; Infinity where a hint or an option demands this loop. */
  readonly gain: number;
}

/** A float reduction that keeps its order is legal, but seldom worth vectorizing. */
function orderBlockers({ carried, loop }: Legality): Blocker[] {
  return carried.flatMap((value) => {
    if (value.kind !== "ordered") return [];
    const { argument, next } = value.chain;
    const message = `${nameOf(argument)} must be summed in the order of the iterations, which leaves vectors nothing to gain`;
    return { code: "float-order", message, location: (next.op ?? loop).location, remedy: REORDER_REMEDY };
  });
}

function costBlocker(legality: Legality, { cost, bound, record }: Decision): Blocker {
  const { location } = legality.loop;
  const cause = bound === "memory latency" ? ", since each load would wait for a recent store" : "";
  const message = `vectors would not pay${cause}: about ${cost.toFixed(2)} cycles for each iteration, against ${record.scalarCost.toFixed(2)}, and they must save a tenth`;
  return {
    code: "cost",
    message,
    location,
    remedy: "force a width with `--vf` or a vectorize hint, and measure with `%sweep`",
  };
}

type Variant = Pick<LegalityOptions, "search" | "allowsSerial">;

function attempt(loop: Operation, { options }: PassContext, variant: Variant = {}): Attempt {
  const { location } = loop;
  const request = requestOf(loop, options);
  if (request.refusal) return { loop, blockers: [request.refusal], gain: 0 };
  const legality = analyzeLegality(loop, { ...request, ...variant, aliasChecks: options.aliasChecks });
  const refused = (blockers: readonly Blocker[], decision?: Decision): Attempt => ({
    loop,
    legality,
    decision,
    blockers,
    gain: 0,
  });
  if (legality.blockers.length > 0)
    return refused([...legality.blockers, ...(request.isForced ? [] : orderBlockers(legality))]);
  const checks = countAliasChecks(legality);
  if (checks > MAX_ALIAS_CHECKS && !request.isForced) {
    const message = `${checks} pairs of arrays would need a runtime check; the limit is ${MAX_ALIAS_CHECKS}`;
    return refused([
      { code: "too-many-checks", message, location, remedy: "use `restrict`, `noalias` or an ivdep scope" },
    ]);
  }

  const isOuter = legality.steps.some((step) => step.inner);
  const canMaskTail = !legality.needsScalarTail && !isOuter && legality.exits.length === 0 && !variant.allowsSerial;
  const foldsTail = request.wantsFoldedTail && canMaskTail;
  const decision = choosePlan(legality, { ...options, vf: request.vf, uf: request.uf, foldsTail });
  if (!decision)
    return refused([
      {
        code: "trip-count",
        message: `only ${availableTrips(legality)} of its iterations could run in a vector`,
        location,
      },
    ]);
  const gain = decision.record.scalarCost / decision.cost;
  if (!request.isForced && gain * WORTHWHILE < 1) {
    const ordered = orderBlockers(legality);
    return refused(ordered.length > 0 ? ordered : [costBlocker(legality, decision)], decision);
  }
  // `--vf` speaks to every loop, and means the innermost where that is legal.
  const isDemanded = isOuter ? requestOf(loop, { ...options, vf: undefined }).isForced : request.isForced;
  return { loop, legality, decision, blockers: [], gain: isDemanded ? Infinity : gain };
}

/** The cycles for each iteration that a vector loop must beat to be taken instead. */
function costToBeat({ loop, legality, decision, blockers }: Attempt, { options }: PassContext): number {
  if (decision && blockers.length === 0) return decision.cost;
  return legality && !requestOf(loop, options).isForced
    ? WORTHWHILE * scalarLoopCost(legality, options.target)
    : Infinity;
}

/** Puts a loop that branches between accesses in place of one that chooses between pointers, if that is cheaper. */
function orSplit(tried: Attempt, context: PassContext): Attempt {
  const copy = withSplitAccesses(tried.loop);
  if (!copy) return tried;
  const split = attempt(copy, context);
  if (split.decision && split.blockers.length === 0 && split.decision.cost < costToBeat(tried, context)) {
    tried.loop.replaceWith(copy.results);
    return split;
  }
  copy.erase();
  return tried;
}

/** Lets chains that fit no pattern run lane by lane. No hint or width forces that: it must pay. */
function orSerial(tried: Attempt, context: PassContext): Attempt {
  if (!tried.legality || !isBlockedByChains(tried.legality)) return tried;
  const serial = attempt(tried.loop, context, { allowsSerial: true });
  const { decision, blockers } = serial;
  return decision && blockers.length === 0 && paysWithSerialChains(decision) ? serial : tried;
}

/** Inlining and unrolling repeat an op, and with it its blocker. */
function keyOf({ message, location, other }: Blocker): string {
  return [message, location.line, location.column, other?.line, other?.column].join();
}

function refuse({ loop, legality, decision, blockers }: Attempt, { remarks }: PassContext): void {
  const id = remarks.verdictOf(loop)?.id;
  if (remarks.all.some((remark) => remark.code === "distribute" && remark.loop === id)) {
    remarks.add("missed", blockers[0].code, `one part stays scalar: ${blockers[0].message}`, { at: loop, loop });
  }
  recordVerdict(remarks, loop, {
    blockers: [...new Map(blockers.map((blocker) => [keyOf(blocker), blocker])).values()],
    pairs: legality ? summarizePairs(legality) : [],
    plan: decision?.record,
  });
  settleRefusedHints(loop, blockers[0], remarks);
}

function settle(tried: Attempt, context: PassContext, lower = replaceLoop): void {
  const { loop, decision, blockers } = tried;
  if (!decision || blockers.length > 0) {
    const count = lower === replaceLoop ? scalarInterleaveCount(loop) : undefined;
    const [obstacle] = count ? analyzeLegality(loop, { mayReorderFloats: false }).blockers : [];
    if (count) settleScalarInterleave(loop, obstacle, context.remarks);
    refuse(tried, context);
    // Parts run one after the other, so at width 1 interleaving is unrolling.
    if (count && !obstacle) for (const made of Object.values(unrollBy(loop, count))) passOnVectorizeHints(made);
    return;
  }
  const [main, ...epilogues] = decision.stages;
  const trace = context.options.snapshots ? new Map() : undefined;
  recordVectorized(context.remarks, loop, { ...decision, record: { ...decision.record, trace } });
  settleAppliedHints(loop, main, context.remarks, context.options);
  for (const made of lower([{ ...main, trace }, ...epilogues])) passOnVectorizeHints(made);
}

function settleInnermost(tried: Attempt, context: PassContext): void {
  settle(orSerial(orSplit(tried, context), context), context);
}

function vectorizeSearch(search: Operation, context: PassContext): void {
  const { loop, exits, isCounted } = standInFor(search);
  const knowsMemorySize = context.options.target.name === "wasm";
  const memorySize: MemorySize = (builder, pointer) => emitReadableBytes(builder, pointer, search);
  const tried = exits.length > 0 ? attempt(loop, context, { search: { exits, knowsMemorySize } }) : undefined;
  const uncounted = uncountedLoop(search);
  const blockers =
    tried && (isCounted || tried.blockers.length === 0) ? tried.blockers : [uncounted, ...(tried?.blockers ?? [])];
  settle({ gain: 0, ...tried, loop, blockers }, context, (stages) =>
    skipAhead(stages, search, knowsMemorySize ? memorySize : undefined),
  );
  if (blockers.length > 0) setLoopHints(search, loopHints(loop));
  loop.erase();
}

const isCandidate = (loop: Operation): boolean => loop.name === "scf.for" && loopVersion(loop) === undefined;

function leaveTo(loop: Operation, other: Operation, code: "inner-loop" | "outer-loop", context: PassContext): void {
  const message =
    code === "inner-loop"
      ? "the loop within it is the one to vectorize"
      : "the loop around it is vectorized instead, and runs this one for all its lanes";
  refuse({ loop, blockers: [{ code, message, location: other.location }], gain: 0 }, context);
}

/** `outer` holds loops, and they hold none. */
function vectorizeNest(outer: Operation, context: PassContext): void {
  const inner = loopsWithin(outer)
    .filter(isCandidate)
    .map((loop) => attempt(loop, context));
  const innerGain = Math.max(0, ...inner.map(({ gain }) => gain));
  const isLeftToJam = asksForJam(outer) && !requestOf(outer, { ...context.options, vf: undefined }).isForced;
  const isForbidden = isLeftToJam || inner.some(({ blockers }) => blockers[0]?.code === "disabled");
  const whole = isForbidden ? undefined : attempt(outer, context);
  if (whole && whole.gain * WORTHWHILE > innerGain) {
    for (const { loop } of inner) leaveTo(loop, outer, "outer-loop", context);
    settle(whole, context);
    return;
  }
  if (whole && innerGain === 0 && inner.length > 0) refuse(whole, context);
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
    for (const loop of alone) {
      if (isNest(loop)) vectorizeNest(loop, context);
      else if (heights.get(loop) === 0) settleInnermost(attempt(loop, context), context);
      else leaveTo(loop, loopsWithin(loop)[0], "inner-loop", context);
    }
    for (const loop of searches) vectorizeSearch(loop, context);
  },
);
