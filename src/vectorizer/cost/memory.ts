import { type Dependence, isCarriedFlow } from "../../analysis/dependences.js";
import type { Target } from "../../targets/target.js";
import type { LoopPlan } from "../recipes/loop-plan.js";

/** What is taken to lie between a load and the store that depends on it: a multiply and an add. */
const LATENCY_OF_WORK = 6;
type Shape = Pick<LoopPlan, "legality" | "vf" | "forwardedLoads">;

/** A load that reads what an earlier trip stored waits for it, and longer if it spans two stores. */
export function memoryLatency(shape: Shape, uf: number, target: Target): number {
  const { legality, vf, forwardedLoads } = shape;
  const { latencies } = target.cpu;
  const latency = (flow: Dependence): number => {
    const { distance = 1, backward, first, second } = flow;
    const vectorsApart = distance / vf;
    const isAligned = Number.isInteger(vectorsApart);
    const isCycle = backward === distance && vectorsApart >= 1;
    if (forwardedLoads.has(first.op) || forwardedLoads.has(second.op)) return 0;
    const wait = (vf === 1 ? latencies.scalarForwarding : latencies.forwarding) * Math.min(1, vectorsApart / uf);
    if (isAligned) return isCycle ? (wait + LATENCY_OF_WORK) / vectorsApart : 0;
    return latencies.forwardingStall / Math.max(1, Math.floor(vectorsApart) / 2);
  };
  return legality.dependences.filter(isCarriedFlow).reduce((longest, flow) => Math.max(longest, latency(flow)), 0);
}
