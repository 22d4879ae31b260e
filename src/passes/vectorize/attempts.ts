/** Whether one loop can be vectorized, by which plan, and what that is estimated to gain. Nothing is changed. */

import type { Blocker } from "../../analysis/blocker.js";
import { parentLoop } from "../../analysis/loops.js";
import { nameOf } from "../../analysis/naming.js";
import type { Operation } from "../../ir/operation.js";
import type { VectorType } from "../../ir/types.js";
import { bitsOf } from "../../targets/op-costs.js";
import { costToBeat, savingFor } from "../../vectorizer/cost/margins.js";
import { isSafeBet } from "../../vectorizer/legality/guesses.js";
import { analyzeLegality, type Legality, type LegalityOptions } from "../../vectorizer/legality/index.js";
import { firstUnsupported } from "../../vectorizer/legality/operations.js";
import { assumptionsOf, countAliasChecks } from "../../vectorizer/lower/checks.js";
import { availableTrips, choosePlan, type Decision, type PlannerOptions } from "../../vectorizer/planner.js";
import { interleaveGroup } from "../../vectorizer/recipes/memory.js";
import { hasTransformHints } from "../hints/fates.js";
import { type Request, requestOf } from "../hints/vectorize.js";
import type { PassOptions } from "../pass.js";

const MAX_ALIAS_CHECKS = 32;

export interface Attempt {
  readonly loop: Operation;
  readonly blockers: readonly Blocker[];
  readonly legality?: Legality;
  readonly decision?: Decision;
  /** The estimated speedup; Infinity where a hint or an option demands this loop. */
  readonly gain: number;
}

/** Enough of an attempt to choose between loops. */
export type Weighed = Pick<Attempt, "gain" | "blockers" | "legality">;

export type Variant = Pick<LegalityOptions, "search" | "allowsSerial" | "avoidsGuesses">;

/** A float reduction that keeps its order is legal, but seldom worth vectorizing. */
function orderBlockers({ carried, loop }: Legality): Blocker[] {
  return carried.flatMap((value): Blocker[] => {
    if (value.kind !== "ordered") return [];
    const { argument, next } = value.chain;
    const verb = next.op?.name === "arith.mulf" ? "multiplied" : "summed";
    const message = `${nameOf(argument)} must be ${verb} in the order of the iterations, which leaves vectors nothing to gain`;
    const ties = { subject: "float-order" };
    return [{ code: "float-order", message, location: (next.op ?? loop).location, worthTrying: ["reassociate"], ties }];
  });
}

function costBlocker({ loop: { location } }: Legality, { cost, bound, record }: Decision): Blocker {
  const isUnlikely = record.candidates.some((candidate) => candidate.cost < costToBeat("vectorize", record.scalarCost));
  const stalls = bound === "memory latency" ? ", since each load would wait for a recent store" : "";
  const cause = isUnlikely && record.likelihood < 1 ? ", since their runtime checks would often fail" : stalls;
  const message = `vectors would not pay${cause}: about ${cost.toFixed(2)} cycles for each iteration, against ${record.scalarCost.toFixed(2)}, and they must save a tenth`;
  return { code: "cost", message, location };
}

/** Clang may pass two floats as a short vector, but only vector code computes on one or fills a register. */
function worksOnVectors(op: Operation): boolean {
  const types = op.operandsAndResults.map(({ type }) => type);
  const computes = op.has("lanewise") && op.name !== "arith.bitcast" && op.name !== "llvm.freeze";
  const isRegister = ({ shape, element }: VectorType): boolean =>
    shape.reduce((bits, lanes) => bits * lanes, bitsOf(element)) >= 128;
  return types.some((type) => type.kind === "vector" && (computes || !op.location.language || isRegister(type)));
}

/** An inner loop has its own verdict. Ask before the inner loops are vectorized, which leaves vector ops around them. */
export function alreadyVectorCode(loop: Operation): Blocker | undefined {
  const op = loop.nested().find((inner) => worksOnVectors(inner) && parentLoop(inner) === loop);
  return op && { code: "already-vector", message: "the input computes on vectors here", location: op.location };
}

/** Whether anyone will read why the loop stays scalar. A hint that is refused gives a warning. */
export const needsReasons = (loop: Operation, { wanted }: PassOptions): boolean =>
  wanted !== "code" || hasTransformHints(loop);

/** All that stands against the loop, short of its cost. */
export function examine(loop: Operation, options: PassOptions, variant: Variant = {}): Attempt {
  const request = requestOf(loop, options);
  const refusal =
    alreadyVectorCode(loop) ?? request.refusal ?? (needsReasons(loop, options) ? undefined : firstUnsupported(loop));
  if (refusal) return { loop, blockers: [refusal], gain: 0 };
  const legality = analyzeLegality(loop, { ...request, ...variant, aliasChecks: options.aliasChecks });
  const ordered = legality.blockers.length > 0 && !request.isForced ? orderBlockers(legality) : [];
  return { loop, legality, blockers: [...legality.blockers, ...ordered], gain: 0 };
}

/** A longer machine gains nothing from a fixed width, so that must be this much cheaper on a typical one. */
const GAIN_OF_LONGER_MACHINES = 2;

const hasGroup = ({ stages: [{ plan }] }: Decision): boolean =>
  plan.plan.recipes().some(({ kind }) => kind === interleaveGroup);

/** The better first: masks run the tail, unless a hint says otherwise or they would turn an interleave group into gathers. */
function scalablePlans(
  legality: Legality,
  request: Request,
  canMaskTail: boolean,
  options: PlannerOptions,
): Decision[] {
  const target = { ...options.target, ...options.target.scalable?.can };
  const planned = (foldsTail: boolean): Decision[] =>
    [choosePlan(legality, { ...options, target, foldsTail, isScalable: true }) ?? []].flat();
  if (!canMaskTail || request.wantsFoldedTail !== undefined) return planned(options.foldsTail);
  const [masked, unmasked] = [planned(true), planned(false)];
  return unmasked.some(hasGroup) ? [...unmasked, ...masked] : [...masked, ...unmasked];
}

function withReason(decision: Decision, reason: string): Decision {
  return { ...decision, record: { ...decision.record, reasons: [...decision.record.reasons, reason] } };
}

function planFor(
  legality: Legality,
  request: Request,
  canMaskTail: boolean,
  options: PassOptions,
): Decision | undefined {
  const foldsTail = request.wantsFoldedTail === true && canMaskTail;
  const forced = { ...options, vf: request.vf, uf: request.uf, foldsTail };
  const fixed = choosePlan(legality, forced);
  if (!options.target.scalable || request.wantsScalable === false) return fixed;
  const pays = ({ cost, record }: Decision): boolean =>
    cost <= costToBeat("vectorize", record.scalarCost) && cost < GAIN_OF_LONGER_MACHINES * (fixed?.cost ?? Infinity);
  const scalable = scalablePlans(legality, request, canMaskTail, forced);
  const taken = scalable.find((plan) => request.isForced || pays(plan));
  if (!taken || !fixed || taken.cost <= fixed.cost) return taken ?? fixed ?? scalable.at(0);
  const rule = request.isForced
    ? "a loop that a hint or an option demands is scalable where it can be"
    : `it gains nothing on a longer machine, so it must be ${GAIN_OF_LONGER_MACHINES} times as fast`;
  return withReason(taken, `A fixed width would cost ${fixed.cost.toFixed(2)}, but ${rule}.`);
}

function attemptAs(loop: Operation, options: PassOptions, variant: Variant): Attempt {
  const examined = examine(loop, options, variant);
  const { legality } = examined;
  if (!legality || examined.blockers.length > 0) return examined;

  const { location } = loop;
  const request = requestOf(loop, options);
  const checks = countAliasChecks(legality);
  if (checks > MAX_ALIAS_CHECKS && !request.isForced) {
    const message = `${checks} pairs of arrays would need a runtime check; the limit is ${MAX_ALIAS_CHECKS}`;
    const blocker: Blocker = { code: "too-many-checks", message, location, worthTrying: ["restrict", "ivdep"] };
    return { ...examined, blockers: [blocker] };
  }

  const isOuter = legality.steps.some((step) => step.inner);
  const canMaskTail = !legality.needsScalarTail && !isOuter && legality.exits.length === 0 && !variant.allowsSerial;
  const decision = planFor(legality, request, canMaskTail, options);
  if (!decision) {
    const message = `only ${availableTrips(legality)} of its iterations could run in a vector`;
    return { ...examined, blockers: [{ code: "trip-count", message, location }] };
  }
  const gain = decision.record.scalarCost / decision.cost;
  const pays = decision.cost <= costToBeat("vectorize", decision.record.scalarCost);
  if (!request.isForced && !pays) {
    const ordered = orderBlockers(legality);
    return { ...examined, decision, blockers: ordered.length > 0 ? ordered : [costBlocker(legality, decision)] };
  }
  // `--vf` speaks to every loop, and means the innermost where that is legal.
  const isDemanded = isOuter ? requestOf(loop, { ...options, vf: undefined }).isForced : request.isForced;
  const forcing = `It does not save ${savingFor("vectorize")} over the scalar loop, but a hint or an option demands it.`;
  return { ...examined, decision: pays ? decision : withReason(decision, forcing), gain: isDemanded ? Infinity : gain };
}

export type Success = Attempt & { readonly decision: Decision };

export function succeeded(tried: Attempt): tried is Success {
  return tried.decision !== undefined && tried.blockers.length === 0;
}

/** A plan that rests on a guess is weighed against one that needs none. */
export function attempt(loop: Operation, options: PassOptions, variant: Variant = {}): Attempt {
  const guessing = attemptAs(loop, options, variant);
  const { legality, decision } = guessing;
  if (!legality || !decision || (legality.unitStrides.length === 0 && assumptionsOf(legality).every(isSafeBet)))
    return guessing;
  const certain = attemptAs(loop, options, { ...variant, avoidsGuesses: true });
  return succeeded(certain) && certain.decision.cost <= decision.cost ? certain : guessing;
}
