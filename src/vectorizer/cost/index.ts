/**
 * Estimates cycles for each iteration of the scalar loop.
 *
 * An iteration takes as long as the slower of two things: issuing all its instructions, or the longest chain from a
 * carried value to its next value. Interleaving shortens the chain of a reduction, and shares the loop's own cost.
 */
import { constantTripCount } from "../../analysis/inductions.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import type { CostTable, Target } from "../../targets/target.js";
import { choiceOf, guardPath, isBranch, type Step, sourcesOf } from "../legality/body.js";
import type { Legality } from "../legality/index.js";
import { opcodeOf } from "../opcodes.js";
import { endsOf, isHeaderPhi, type LoopPlan, loopRegions } from "../plan/loop-plan.js";
import { blocksOf, PlanBlock, type PlanRegion, type PlanValue, type Recipe } from "../plan/plan.js";
import { memoryLatency } from "./memory.js";
import { latencyOf, scalarCost } from "./operations.js";
import { RecipeCosts } from "./recipes.js";

/** What a loop is taken to run when its bounds do not say. Loops in a nest are shorter. */
const ASSUMED_TRIPS = { alone: 2048, outermost: 512, nested: 64 };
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

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);
const largest = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

/** The longest way from the argument to `next`, through `values`, which are in program order. */
function latencyBetween(argument: Value, next: Value, values: readonly Value[]): number {
  const ready = new Map([[argument, 0]]);
  for (const value of values) {
    const times = sourcesOf(value).flatMap((source) => ready.get(source) ?? []);
    if (times.length > 0)
      ready.set(value, largest(times) + (choiceOf(value) ? 1 : latencyOf(opcodeOf(value.op?.name ?? ""))));
  }
  return ready.get(next) ?? 0;
}

function scalarChainLatency(loop: Operation, steps: readonly Step[]): number {
  const { iterArgs, yields } = forParts(loop);
  const values = steps.flatMap(({ op }) => op.results);
  return largest(iterArgs.map((argument, position) => latencyBetween(argument, yields[position], values)));
}

function innerLoopCost(loop: Operation, throughput: number, latency: number): number {
  const trips = expectedTrips(loop);
  return Math.max(trips * throughput, trips * latency - OVERLAPPED_CYCLES);
}

function scalarThroughput(steps: readonly Step[], costs: CostTable): number {
  const stepCost = ({ op, inner }: Step): number => {
    if (inner) return innerLoopCost(op, scalarThroughput(inner, costs), scalarChainLatency(op, inner));
    if (isBranch(op)) return costs.branch * (op.regions.length - 1);
    const hasConstantDivisor = op.operands.length > 1 && constantInteger(op.operands[1]) !== undefined;
    return scalarCost(opcodeOf(op.name), { type: op.result?.type, hasConstantDivisor }, costs);
  };
  return costs.loop + sum(steps.map((step) => stepCost(step) / 2 ** guardPath(step.guard).length));
}

export function scalarLoopCost(legality: Legality, target: Target): number {
  const costs = target.cpu.costs;
  const { loop, steps } = legality;
  return Math.max(
    scalarThroughput(steps, costs),
    scalarChainLatency(loop, steps),
    memoryLatency({ legality, vf: 1, foldsTail: false }, 1, target),
  );
}

function recipeLatency({ kind, opcode, detail: { chain } }: Recipe, vf: number): number {
  if (chain) return vf * latencyBetween(chain.argument, chain.next, chain.links);
  return latencyOf(opcode) * (kind === "REDUCE" ? vf : 1);
}

function chainLatency(phi: Recipe, recipes: readonly Recipe[], vf: number): number {
  const ready = new Map([[phi.result, 0]]);
  for (const recipe of recipes) {
    const times = isHeaderPhi(recipe) ? [] : recipe.inputs.flatMap((input) => ready.get(input) ?? []);
    const latency = recipeLatency(recipe, vf);
    if (times.length > 0) for (const result of recipe.results) ready.set(result, largest(times) + latency);
  }
  return ready.get(phi.operands[1]) ?? 0;
}

/** The longest chain of latencies within one trip. */
function criticalPath(recipes: readonly Recipe[]): number {
  const ready = new Map<PlanValue, number>();
  for (const recipe of recipes.filter((each) => !isHeaderPhi(each))) {
    const start = largest(recipe.inputs.map((input) => ready.get(input) ?? 0));
    for (const result of recipe.results) ready.set(result, start + latencyOf(recipe.opcode));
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

function regionCost(region: PlanRegion, recipeCosts: RecipeCosts, target: Target, vf: number): RegionCost {
  const nodeCost = (node: PlanRegion["nodes"][number]): number => {
    if (node instanceof PlanBlock || node.kind === "replicate")
      return sum(blocksOf([node]).flatMap((block) => block.recipes.map((recipe) => recipe.cost ?? 0)));
    const inner = regionCost(node, recipeCosts, target, vf);
    const { source } = endsOf(node).header.recipes[0];
    const spills = Math.max(0, inner.accumulators - target.vectorRegisters / 2) * target.cpu.costs.spill;
    return source ? innerLoopCost(source, inner.throughput + spills + target.cpu.costs.loop, inner.sharedLatency) : 0;
  };
  const recipes = blocksOf(region.nodes).flatMap((block) => block.recipes);
  const phis = endsOf(region).header.recipes.filter(isHeaderPhi);
  const latency = (perPart: boolean): number =>
    largest(
      phis
        .filter((phi) => (phi.kind === "WIDEN-REDUCTION-PHI") === perPart)
        .map((phi) => chainLatency(phi, recipes, vf)),
    );
  const held = phis.filter((phi) => phi.kind === "WIDEN-REDUCTION-PHI" || phi.kind === "WIDEN-PHI");
  return {
    throughput: sum(region.nodes.map(nodeCost)),
    sharedLatency: latency(false),
    partLatency: latency(true),
    accumulators: sum(held.map((phi) => Math.ceil(recipeCosts.registers(phi.result) / (phi.detail.scale ?? 1)))),
  };
}

/** Also writes each recipe's cost into it. */
export function costPlan({ plan, vf, legality, foldsTail }: LoopPlan, target: Target): PlanCost {
  const costs = target.cpu.costs;
  const [region] = loopRegions(plan.nodes);
  const recipeCosts = new RecipeCosts(target, costs, vf);
  const recipes = blocksOf(region.nodes).flatMap((block) => block.recipes);
  for (const recipe of recipes) recipe.cost = recipeCosts.of(recipe);
  const cost = regionCost(region, recipeCosts, target, vf);
  const widest = largest(
    recipes.filter(({ kind }) => kind.startsWith("WIDEN")).map(({ result }) => recipeCosts.registers(result)),
  );
  const spills = Math.max(0, 2 * widest - target.vectorRegisters) * costs.store;
  const stalls = Math.max(0, criticalPath(recipes) - HIDDEN_LATENCY) * EXPOSED_SHARE;
  const inductions = recipes.filter(({ kind }) => kind === "WIDEN-INDUCTION");
  return {
    ...cost,
    throughput: cost.throughput + spills + stalls,
    inductions: sum(inductions.map(({ result }) => recipeCosts.registers(result))),
    memoryLatency: (uf) => memoryLatency({ legality, vf, foldsTail }, uf, target),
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
