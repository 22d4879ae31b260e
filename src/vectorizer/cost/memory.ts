/** How long a loop waits for loads of what it has just stored. */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { type Dependence, isCarriedFlow } from "../../analysis/dependences.js";
import { areDistinctObjects } from "../../analysis/objects.js";
import type { Target } from "../../targets/target.js";
import type { LoopPlan } from "../plan/loop-plan.js";

/** What is taken to lie between a load and the store that depends on it: a multiply and an add. */
const LATENCY_OF_WORK = 6;
type Shape = Pick<LoopPlan, "legality" | "vf" | "foldsTail">;

/** Whether `forward-stores` will take the load's lanes from registers: both are plain vectors, and no other store interferes. */
export function staysInRegisters(flow: Dependence, { legality, vf, foldsTail }: Shape, uf: number): boolean {
  const { accessOf, loop } = legality;
  const { first, second, distance = 0 } = flow;
  if (vf === 1 || foldsTail || distance > vf * uf) return false;
  const isPlain = (access: LoopAccess): boolean =>
    access.op.parent === loop.body && Math.abs(constantStride(access) ?? 0) === access.size;
  const isHarmless = (other: LoopAccess): boolean =>
    other === first ||
    other === second ||
    !other.writes ||
    (isPlain(other) && areDistinctObjects(other.pointer, first.pointer));
  return first.type === second.type && isPlain(first) && isPlain(second) && [...accessOf.values()].every(isHarmless);
}

/** A load that reads what an earlier trip stored waits for it, and longer if it spans two stores. */
export function memoryLatency(shape: Shape, uf: number, target: Target): number {
  const { legality, vf } = shape;
  const { latencies } = target.cpu;
  const latency = (flow: Dependence): number => {
    const { distance = 1, backward, first } = flow;
    const vectorsApart = distance / vf;
    const isAligned = Number.isInteger(vectorsApart);
    const isCycle = backward === distance && vectorsApart >= 1;
    if (staysInRegisters(flow, shape, uf)) {
      const splice = isAligned ? 0 : vf * first.size > 16 ? latencies.wideSplice : latencies.splice;
      return isCycle ? (LATENCY_OF_WORK + splice) / Math.floor(vectorsApart) : 0;
    }
    const wait = (vf === 1 ? latencies.scalarForwarding : latencies.forwarding) * Math.min(1, vectorsApart / uf);
    if (isAligned) return isCycle ? (wait + LATENCY_OF_WORK) / vectorsApart : 0;
    return latencies.forwardingStall / Math.max(1, Math.floor(vectorsApart) / 2);
  };
  return legality.dependences.filter(isCarriedFlow).reduce((longest, flow) => Math.max(longest, latency(flow)), 0);
}
