/** Builds a plan for each width, transforms and costs it, and picks a width and an interleave count. */

import { constantTripCount } from "../analysis/inductions.js";
import { UNTIL_IDLE } from "../dialects/loop-attributes.js";
import { typesOf } from "../ir/operation.js";
import { spellCount } from "../ir/types.js";
import { bitsOf } from "../targets/op-costs.js";
import type { Target } from "../targets/target.js";
import { buildPlan } from "./build/index.js";
import { type Bound, costPerVector, costPlan, type PlanCost, scalarLoopCost } from "./cost/index.js";
import { likelihoodOf } from "./cost/likelihood.js";
import { costToBeat, savingFor } from "./cost/margins.js";
import { costPerIteration, expectedRun, type StageCost, stageCost } from "./cost/stages.js";
import type { Legality } from "./legality/index.js";
import type { Stage } from "./lower/index.js";
import { clonePlan } from "./plan/plan.js";
import type { LoopPlan } from "./recipes/loop-plan.js";
import type { PlanRecord } from "./record.js";
import { canScale } from "./scalable.js";
import { transforms } from "./transforms/index.js";
import { verifyPlan } from "./verify.js";

export interface PlannerOptions {
  readonly target: Target;
  /** Given, they overrule the cost model. A width that is not legal gives way to the widest that is. */
  readonly vf?: number;
  readonly uf?: number;
  readonly foldsTail: boolean;
  /** Whether widths are multiples of `vscale`. */
  readonly isScalable?: boolean;
  readonly snapshots?: boolean;
  readonly verifyEach?: boolean;
}

export interface Decision {
  readonly stages: readonly Stage[];
  /** Estimated cycles for each iteration of the scalar loop, with the fallback's share where a check may fail. */
  readonly cost: number;
  readonly bound: Bound;
  readonly record: PlanRecord;
}

export const MAX_WIDTH = 64;
/** How many times as long as a typical one the vectors of a machine may well be. */
const LONG_MACHINE = 8;
const INTERLEAVE_COUNTS = [1, 2, 4, 8];
/** An outer loop is not interleaved; a vector of several registers hides the latency of its inner loop instead. */
const REGISTERS_PER_OUTER_VECTOR = 8;
/** Interleaved parts follow each other, but the registers of one vector alternate, which overlaps their latencies. */
const REGISTERS_PER_LONG_CHAIN = 4;

/** A loop that is shorter than assumed loses a few cycles to interleaving; a longer one loses up to half without it. */
const RISK_OF_LONGER_RUN = 1.15;

interface Costed {
  readonly plan: LoopPlan;
  readonly cost: PlanCost;
  readonly steps: PlanRecord["steps"];
}

/** `vf` is the number of lanes on a typical machine. */
function widthFor(vf: number, { target, isScalable }: PlannerOptions): Pick<LoopPlan, "width" | "vf" | "mostLanes"> {
  const scaling = isScalable ? target.scalable : undefined;
  const lanes = vf / (scaling?.typicalVscale ?? 1);
  return { width: { lanes, isScalable: scaling !== undefined }, vf, mostLanes: lanes * (scaling?.maxVscale ?? 1) };
}

function planAtWidth(legality: Legality, vf: number, options: PlannerOptions): Costed | undefined {
  const { target, foldsTail, snapshots, verifyEach } = options;
  const plan = buildPlan(legality, { ...widthFor(vf, options), foldsTail, target });
  if (!plan) return undefined;
  const steps = snapshots ? [{ transform: "build", plan: clonePlan(plan.plan) }] : [];
  let hasExplicitBroadcasts = false;
  for (const transform of transforms) {
    for (const step of transform.steps) step(plan, target);
    hasExplicitBroadcasts ||= transform.makesBroadcastsExplicit === true;
    if (verifyEach) verifyPlan(plan.plan, { hasExplicitBroadcasts });
    if (snapshots) steps.push({ transform: transform.name, plan: clonePlan(plan.plan) });
  }
  return plan.width.isScalable && !canScale(plan) ? undefined : { plan, cost: costPlan(plan, target), steps };
}

const hasInnerLoop = ({ steps }: Legality): boolean => steps.some((step) => step.inner);

/** The iterations that vector code may run, where that is known. */
export function availableTrips({ loop, needsScalarTail }: Legality): number {
  return Number(constantTripCount(loop) ?? Infinity) - (needsScalarTail ? 1 : 0);
}

function widestUseful(legality: Legality, target: Target): number {
  const types = [...Array.from(legality.accessOf.values(), (access) => access.type), ...typesOf(legality.loop.results)];
  const narrowest = Math.max(8, Math.min(64, ...types.map(bitsOf)));
  const hasLongChain = legality.steps.some(({ op }) => op.definition?.cost === "polynomial");
  const isUneven = legality.steps.some(({ op }) => op.attributes.has(UNTIL_IDLE));
  const forLatency = hasLongChain || isUneven || legality.aheadOfExit ? REGISTERS_PER_LONG_CHAIN : 1;
  const registers = hasInnerLoop(legality) && !isUneven ? REGISTERS_PER_OUTER_VECTOR : forLatency;
  return Math.min(MAX_WIDTH, (registers * target.vectorBits) / narrowest);
}

function costedPlans(legality: Legality, options: PlannerOptions): Costed[] {
  const trips = options.foldsTail ? Infinity : availableTrips(legality);
  const scaling = options.isScalable ? options.target.scalable : undefined;
  const forced = options.vf && options.vf * (scaling?.typicalVscale ?? 1);
  // A loop that fills no vector of a long machine would run in scalar code there.
  const widest = Math.min(forced ?? widestUseful(legality, options.target), trips / (scaling ? LONG_MACHINE : 1));
  const plans: Costed[] = [];
  for (let vf = 2 ** Math.floor(Math.log2(widest)); vf >= 2 && !(options.vf && plans.length > 0); vf /= 2) {
    const costed = planAtWidth(legality, vf, options);
    if (costed) plans.unshift(costed);
  }
  return plans;
}

interface CostedStage {
  readonly costed: Costed;
  readonly uf: number;
}

interface PricedStage extends CostedStage {
  readonly cost: number;
}

const lanesPerTrip = ({ costed, uf }: CostedStage): number => costed.plan.vf * uf;

/** The vector loop, then epilogues for what it leaves: the same plan with no interleaving, and a narrower one. */
function stagesFor(costed: Costed, uf: number, plans: readonly Costed[]): CostedStage[] {
  const { vf, foldsTail, legality } = costed.plan;
  if (costed.plan.width.isScalable)
    return foldsTail || uf === 1
      ? [{ costed, uf }]
      : [
          { costed, uf },
          { costed, uf: 1 },
        ];
  const narrower = vf >= 16 ? plans.find(({ plan }) => plan.vf === vf / 4) : undefined;
  const stages = [{ costed, uf }];
  let stride = vf * uf;
  for (const epilogue of foldsTail ? [] : [costed, narrower]) {
    if (!epilogue || epilogue.plan.vf === stride || availableTrips(legality) % stride < epilogue.plan.vf) continue;
    stages.push({ costed: epilogue, uf: 1 });
    stride = epilogue.plan.vf;
  }
  return stages;
}

/** Whether a loop of unknown length runs at the latency of a reduction, which interleaving would hide. */
function waitsForOneSum({ plan, cost }: Costed, target: Target): boolean {
  const isBound = costPerVector(cost, 1, target).bound === "carried latency" && cost.partLatency > cost.sharedLatency;
  return isBound && constantTripCount(plan.legality.loop) === undefined;
}

function priceStages(costed: Costed, uf: number, plans: readonly Costed[], target: Target): StageCost[] {
  return stagesFor(costed, uf, plans).map((stage) => stageCost(stage.costed.plan, stage.costed.cost, stage.uf, target));
}

/** `cheaper` lost to `best`. If the margin does not account for that, the risk of a longer run does. */
function whyLost(cheaper: PricedStage, best: PricedStage): string {
  if (lanesPerTrip(cheaper) > lanesPerTrip(best) && cheaper.cost >= costToBeat("longer", best.cost))
    return `a larger VF × UF must save over ${savingFor("longer")}, since it is more code and leaves more to the remainder`;
  const surcharge = Math.round(100 * (RISK_OF_LONGER_RUN - 1));
  return `at UF 1 each trip waits for the reduction of the last, which counts ${surcharge}% extra where the trip count is unknown`;
}

/** The best plan, even if the scalar loop is cheaper. Undefined when the loop is too short for any. */
export function choosePlan(legality: Legality, options: PlannerOptions): Decision | undefined {
  const { target } = options;
  const plans = costedPlans(legality, options);
  const scalarCost = scalarLoopCost(legality, target);
  const countsFor = ({ plan }: Costed): number[] => {
    // A trip that is given up must not have stored anything, so one test covers all of it.
    if (legality.aheadOfExit) return [1];
    if (options.uf) return [options.uf];
    return hasInnerLoop(legality)
      ? [1]
      : INTERLEAVE_COUNTS.filter((uf) => uf === 1 || plan.vf * uf <= availableTrips(legality));
  };
  const costOf = (costed: Costed, uf: number) =>
    costPerIteration(priceStages(costed, uf, plans, target), scalarCost, expectedRun(legality));
  const candidates = plans.flatMap((costed) =>
    countsFor(costed).map((uf) => ({ costed, uf, cost: costOf(costed, uf) })),
  );
  if (candidates.length === 0) return undefined;

  const weighed = ({ costed, uf, cost }: PricedStage): number =>
    uf === 1 && waitsForOneSum(costed, target) ? cost * RISK_OF_LONGER_RUN : cost;
  const least = Math.min(...candidates.map(weighed));
  const [best] = candidates
    .filter((candidate) => least >= costToBeat("longer", weighed(candidate)))
    .sort((a, b) => lanesPerTrip(a) - lanesPerTrip(b) || a.cost - b.cost);
  const { costed, uf, cost } = best;
  const final = clonePlan(costed.plan.plan);
  final.title = `Final VPlan for VF={${spellCount(costed.plan.width)}},UF={${uf}}`;
  const likelihood = likelihoodOf(legality);
  const boundOf = (stage: CostedStage): Bound => costPerVector(stage.costed.cost, stage.uf, target).bound;
  const shown = candidates.map((other) => {
    const { width, plan } = other.costed.plan;
    const { cost } = other;
    const outcome = { isBest: other === best, lostBecause: cost < best.cost ? whyLost(other, best) : undefined };
    return { vf: width.lanes, uf: other.uf, cost, bound: boundOf(other), plan, ...outcome };
  });
  return {
    stages: stagesFor(costed, uf, plans).map((stage) => ({ plan: stage.costed.plan, uf: stage.uf })),
    cost: likelihood * cost + (1 - likelihood) * scalarCost,
    bound: boundOf({ costed, uf }),
    record: {
      plan: final,
      costOrigin: target.cpu.origin,
      isScalable: costed.plan.width.isScalable,
      scalarCost,
      likelihood,
      steps: costed.steps,
      candidates: shown,
      reasons: [],
    },
  };
}
