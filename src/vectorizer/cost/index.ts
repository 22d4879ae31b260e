/**
 * Estimates cycles for each iteration of the scalar loop.
 *
 * An iteration takes as long as the slower of two things: issuing all its instructions, or the longest chain from a
 * carried value to its next value. Interleaving shortens the chain of a reduction, and shares the loop's own cost.
 */

import { type Dependence, isCarriedFlow } from "../../analysis/dependences.js";
import { constantTripCount } from "../../analysis/inductions.js";
import { parentLoop } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import { UNBOUNDED_TRIPS, UNTIL_IDLE } from "../../dialects/loop-attributes.js";
import { largest, sum } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import { latencyOf } from "../../targets/op-costs.js";
import type { Cpu, Target } from "../../targets/target.js";
import { guardPath, isBranch, type Step } from "../legality/body.js";
import { latencyBetween } from "../legality/chains.js";
import { ingredientsOf } from "../legality/dependence-blockers.js";
import type { Legality } from "../legality/index.js";
import { entryOf } from "../legality/operators.js";
import { blocksOf, PlanBlock, type PlanRegion } from "../plan/plan.js";
import { Pricing, scalarCostOf } from "../plan/pricing.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import { endsOf, isHeaderPhi, type LoopPlan, loopRegions } from "../recipes/loop-plan.js";
import { consecutive } from "../recipes/memory.js";
import { wideInduction } from "../recipes/phis.js";

/** What a loop is taken to run when its bounds do not say. Loops in a nest are shorter. */
const ASSUMED_TRIPS = { alone: 2048, outermost: 512, nested: 64 };
/** For an inner loop that its data ends: its mean length, how much longer the slowest lane runs, and the mispredicted exit. */
const UNEVEN = { trips: 12, slowestLane: 3.5, exitCycles: 10 };
/** About how many cycles of one inner loop the processor overlaps with the next. */
const OVERLAPPED_CYCLES = 16;
/** A chain within one trip is hidden by the trips around it up to this length, and beyond it all but this share. */
const [HIDDEN_LATENCY, EXPOSED_SHARE] = [40, 1 / 12];
/** Vector registers that loads and intermediate results need. */
const WORKING_REGISTERS = 5;

export function expectedTrips(loop: Operation): number {
  const isLoop = (op: Operation): boolean => op.has("loop");
  const place = enclosing(loop, isLoop) ? "nested" : loop.nested().some(isLoop) ? "outermost" : "alone";
  return Number(constantTripCount(loop) ?? ASSUMED_TRIPS[place]);
}

function scalarChainLatency(loop: Operation, steps: readonly Step[], cpu: Cpu): number {
  const { iterArgs, yields } = forParts(loop);
  const values = steps.flatMap(({ op }) => op.results);
  return largest(iterArgs.map((argument, position) => latencyBetween(argument, yields[position], values, cpu)));
}

const isUneven = (op: Operation): boolean => op.attributes.has(UNTIL_IDLE);

/** `vf` lanes run it together. */
function innerLoopCost(loop: Operation, throughput: number, latency: number, vf = 1): number {
  if (isUneven(loop) && constantTripCount(loop) === UNBOUNDED_TRIPS) {
    const longer = Math.max(throughput, latency);
    if (vf === 1) return UNEVEN.trips * longer + UNEVEN.exitCycles;
    // Each trip ends by joining all its masks, so little of the next one overlaps it.
    const trip = longer + Math.min(throughput, latency) / 2;
    return UNEVEN.trips * UNEVEN.slowestLane * trip + UNEVEN.exitCycles;
  }
  // In a triangle, the last lane runs further than the first.
  const trips = expectedTrips(loop) + (isUneven(loop) ? (vf - 1) / 2 : 0);
  return Math.max(trips * throughput, trips * latency - OVERLAPPED_CYCLES);
}

function scalarThroughput(steps: readonly Step[], cpu: Cpu): number {
  const { costs } = cpu;
  const stepCost = ({ op, inner }: Step): number => {
    if (inner) return innerLoopCost(op, scalarThroughput(inner, cpu), scalarChainLatency(op, inner, cpu));
    if (isBranch(op)) return isUneven(op) ? 0 : costs.branch * (op.regions.length - 1);
    return scalarCostOf(op, costs);
  };
  const share = ({ op, guard }: Step): number => {
    const loop = parentLoop(op);
    return 0.5 ** guardPath(guard).filter(({ branch }) => !isUneven(branch) && loop?.contains(branch)).length;
  };
  return costs.loop + sum(steps.map((step) => stepCost(step) * share(step)));
}

export function scalarLoopCost(legality: Legality, target: Target): number {
  const { loop, steps } = legality;
  const inMemory = memoryLatency({ legality, vf: 1, forwardedLoads: new Set() }, 1, target);
  return Math.max(scalarThroughput(steps, target.cpu), scalarChainLatency(loop, steps, target.cpu), inMemory);
}

function chainLatency(phi: Recipe, recipes: readonly Recipe[], pricing: Pricing): number {
  const ready = new Map([[phi.result, 0]]);
  for (const recipe of recipes) {
    const times = isHeaderPhi(recipe) ? [] : recipe.inputs.flatMap((input) => ready.get(input) ?? []);
    const latency = pricing.latencyOf(recipe);
    if (times.length > 0) for (const result of recipe.results) ready.set(result, largest(times) + latency);
  }
  // A phi with several starts gives its value back that many trips later.
  return (ready.get(phi.operands[1]) ?? 0) / Math.max(1, phi.operands.length - 1);
}

/** The longest chain of latencies within one trip. */
function criticalPath(recipes: readonly Recipe[], cpu: Cpu): number {
  const ready = new Map<PlanValue, number>();
  for (const recipe of recipes.filter((each) => !isHeaderPhi(each))) {
    const start = largest(recipe.inputs.map((input) => ready.get(input) ?? 0));
    for (const result of recipe.results) ready.set(result, start + latencyOf(entryOf(recipe.op)?.cost, cpu));
  }
  return largest([...ready.values()]);
}

/** The cost of a plan, apart from its interleave count. */
interface RegionCost {
  readonly throughput: number;
  /** Of chains that run through all parts, and of those that each part has for itself. */
  readonly sharedLatency: number;
  readonly partLatency: number;
  /** Registers that one part holds from one trip to the next. */
  readonly accumulators: number;
}

export interface PlanCost extends RegionCost {
  /** Registers for the offsets of one part's inductions. */
  readonly inductions: number;
  memoryLatency(uf: number): number;
}

function regionCost(region: PlanRegion, pricing: Pricing): RegionCost {
  const { target } = pricing;
  const nodeCost = (node: PlanRegion["nodes"][number]): number => {
    if (node instanceof PlanBlock || node.kind === "replicate")
      return sum(blocksOf([node]).flatMap((block) => block.recipes.map((recipe) => recipe.cost ?? 0)));
    const inner = regionCost(node, pricing);
    const { source } = endsOf(node).header.recipes[0];
    // A spill costs little beside the waits of an uneven loop.
    const room = source && isUneven(source) ? target.vectorRegisters : target.vectorRegisters / 2;
    const spills = Math.max(0, inner.accumulators - room) * target.cpu.costs.spill;
    const throughput = inner.throughput + spills + target.cpu.costs.loop;
    return source ? innerLoopCost(source, throughput, inner.sharedLatency, pricing.vf) : 0;
  };
  const recipes = blocksOf(region.nodes).flatMap((block) => block.recipes);
  // The counter comes first. It steps once in a trip, however many parts that has.
  const phis = endsOf(region).header.recipes.filter(isHeaderPhi).slice(1);
  const latency = (perPart: boolean): number => {
    const ofKind = phis.filter((phi) => (phi.carrying?.isPerPart ?? false) === perPart);
    return largest(ofKind.map((phi) => chainLatency(phi, recipes, pricing)));
  };
  const held = phis.filter((phi) => phi.carrying?.isAccumulator);
  return {
    throughput: sum(region.nodes.map(nodeCost)),
    sharedLatency: latency(false),
    partLatency: latency(true),
    accumulators: sum(held.map((phi) => Math.ceil(pricing.registers(phi.result) / (phi.detail.scale ?? 1)))),
  };
}

/** Also writes each recipe's cost into it. */
export function costPlan(loopPlan: LoopPlan, target: Target): PlanCost {
  const { plan, vf } = loopPlan;
  const costs = target.cpu.costs;
  const [region] = loopRegions(plan.nodes);
  const pricing = new Pricing(target, vf);
  const recipes = blocksOf(region.nodes).flatMap((block) => block.recipes);
  for (const recipe of recipes) recipe.cost = pricing.costOf(recipe);
  const cost = regionCost(region, pricing);
  // The costs were fitted with a store, which has no result, counted as lanes of 64 bits.
  const wide = recipes.filter(
    (recipe) => recipe.kind.gives === "vector" && (recipe.result || recipe.kind === consecutive),
  );
  const widest = largest(wide.map(({ result }) => pricing.registers(result)));
  const spills = Math.max(0, 2 * widest - target.vectorRegisters) * costs.store;
  const stalls = Math.max(0, criticalPath(recipes, target.cpu) - HIDDEN_LATENCY) * EXPOSED_SHARE;
  const inductions = recipes.filter(({ kind }) => kind === wideInduction);
  return {
    ...cost,
    throughput: cost.throughput + spills + stalls,
    inductions: sum(inductions.map(({ result }) => pricing.registers(result))),
    memoryLatency: (uf) => memoryLatency(loopPlan, uf, target),
  };
}

export type Bound = "throughput" | "carried latency" | "memory latency";

/** Cycles for one vector of `vf` iterations, when `uf` of them share a trip, and the bound that sets them. */
export function costPerVector(cost: PlanCost, uf: number, target: Target): { cycles: number; bound: Bound } {
  const { throughput, sharedLatency, partLatency, accumulators, inductions } = cost;
  const costs = target.cpu.costs;
  const lacking = (accumulators + inductions) * uf - (target.vectorRegisters - WORKING_REGISTERS);
  const spills = Math.max(0, Math.min(lacking, accumulators * uf)) * costs.spill;
  const bounds: { cycles: number; bound: Bound }[] = [
    { bound: "throughput", cycles: throughput + (spills + costs.loop) / uf },
    { bound: "carried latency", cycles: Math.max(sharedLatency, partLatency / uf) },
    { bound: "memory latency", cycles: cost.memoryLatency(uf) },
  ];
  return bounds.reduce((slowest, other) => (other.cycles > slowest.cycles ? other : slowest));
}

/** What is taken to lie between a load and the store that depends on it: a multiply and an add. */
const LATENCY_OF_WORK = 6;
type Shape = Pick<LoopPlan, "legality" | "vf" | "forwardedLoads">;

/** Whether what the load reads goes into the store. */
function feedsStore({ first, second }: Dependence, loop: Operation): boolean {
  const [load, store] = first.writes ? [second, first] : [first, second];
  return ingredientsOf(store.op.operands[0], loop).includes(load.op.result);
}

/** A load that reads what an earlier trip stored waits for it, and longer if it spans two stores. */
function memoryLatency(shape: Shape, uf: number, target: Target): number {
  const { legality, vf, forwardedLoads } = shape;
  const { latencies } = target.cpu;
  const latency = (flow: Dependence): number => {
    const { distance = 1, backward, first, second } = flow;
    const vectorsApart = distance / vf;
    const isAligned = Number.isInteger(vectorsApart);
    const isCycle = backward === distance && vectorsApart >= 1 && (vf > 1 || feedsStore(flow, legality.loop));
    if (forwardedLoads.has(first.op) || forwardedLoads.has(second.op)) return 0;
    const wait = (vf === 1 ? latencies.scalarForwarding : latencies.forwarding) * Math.min(1, vectorsApart / uf);
    if (isAligned) return isCycle ? (wait + LATENCY_OF_WORK) / vectorsApart : 0;
    return latencies.forwardingStall / Math.max(1, Math.floor(vectorsApart) / 2);
  };
  return legality.dependences.filter(isCarriedFlow).reduce((longest, flow) => Math.max(longest, latency(flow)), 0);
}
