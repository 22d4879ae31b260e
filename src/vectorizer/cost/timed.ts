/**
 * Predicts what a timed run will show, which is another question than which plan to choose. The choice must suit any
 * size and any data. A benchmark has one size, and repeats its data until the processor has learnt every branch.
 *
 * So `lanebook calibrate` fits a second table, and the same model runs with that. Two bounds join it here: the lines
 * that come from the second cache once the arrays outgrow the first, and vectors that lie across two lines.
 *
 *   c[i] = a[i] + a[i + 1] on floats: 8 bytes for each iteration, of which 4 are written, and 4 bytes of split loads
 */

import { constantStride, LINE_BYTES, type LoopAccess } from "../../analysis/accesses.js";
import { parentLoop } from "../../analysis/loops.js";
import { groupBy, sum } from "../../ir/lists.js";
import { overlapping } from "../../targets/op-costs.js";
import type { Target, TimedCosts } from "../../targets/target.js";
import type { Legality } from "../legality/index.js";
import { costPerIteration, expectedRun, type StageCost } from "./stages.js";

/** Bytes for each iteration. */
export interface Traffic {
  readonly touched: number;
  readonly written: number;
  /** Of accesses that start within a line. The arrays themselves are taken to start with one. */
  readonly splitLoads: number;
  readonly splitStores: number;
}

export function trafficOf({ loop, accessOf, steps }: Legality): Traffic {
  const accesses = [...accessOf.values()];
  const streamOf = ({ base, linear }: LoopAccess): string => `${base.id} ${linear?.start.symbolicPart.key}`;
  const bytesOf = (access: LoopAccess): number => Math.min(LINE_BYTES, Math.abs(constantStride(access) ?? access.size));
  // A nest walks its arrays again and again, so its iterations say nothing of their size.
  const isAlone = !parentLoop(loop) && !steps.some(({ inner }) => inner);
  const streams = isAlone ? [...groupBy(accesses, streamOf).values()] : [];
  const split = accesses.filter(
    (access) => constantStride(access) === access.size && Number(access.linear?.start.constantTerm) % LINE_BYTES !== 0,
  );
  return {
    touched: sum(streams.map(([first]) => bytesOf(first))),
    written: sum(streams.map((stream) => (stream.some(({ writes }) => writes) ? bytesOf(stream[0]) : 0))),
    splitLoads: sum(split.map(({ writes, size }) => (writes ? 0 : size))),
    splitStores: sum(split.map(({ writes, size }) => (writes ? size : 0))),
  };
}

/** Misses begin a little before the first cache is full, and are the rule a little after. */
const FILLING = { from: 0.85, to: 1.25 };

interface TimedLoop {
  /** For each iteration, with its data in the first cache. */
  readonly cycles: number;
  readonly isVector: boolean;
  readonly traffic: Traffic;
}

/** For each iteration of a run that has so many. */
export function timedCycles({ cycles, isVector, traffic }: TimedLoop, iterations: number, table: TimedCosts): number {
  const { firstCacheBytes, touchedByte, writtenByte, splitLoadByte, splitStoreByte, overlap } = table.machine;
  const filling = (traffic.touched * iterations) / firstCacheBytes;
  const missing = Math.min(1, Math.max(0, (filling - FILLING.from) / (FILLING.to - FILLING.from)));
  const fromSecondCache = missing * (traffic.touched * touchedByte + traffic.written * writtenByte);
  const splitting = isVector ? traffic.splitLoads * splitLoadByte + traffic.splitStores * splitStoreByte : 0;
  return overlapping([cycles + splitting, fromSecondCache], overlap);
}

/** The target as a timed run sees it. */
export function whenTimed(target: Target, { costs, latencies, machine }: TimedCosts): Target {
  return { ...target, cpu: { ...target.cpu, costs, latencies, overlap: machine.overlap } };
}

/** The speedup over the scalar loop that timing a run of so many iterations should show. */
export type Predictor = (iterations: number) => number;

interface TimedPlan {
  readonly scalarCycles: number;
  readonly stages: readonly StageCost[];
}

/** It holds only numbers, so it outlasts the loop. */
export function timedPredictor(legality: Legality, { scalarCycles, stages }: TimedPlan, table: TimedCosts): Predictor {
  const [traffic, expected] = [trafficOf(legality), expectedRun(legality)];
  const isOneRun = !parentLoop(legality.loop) && !expected.isExact;
  return (iterations) => {
    const run = isOneRun && iterations > 0 ? { trips: iterations, isExact: true } : expected;
    const scalar = { cycles: scalarCycles, isVector: false, traffic };
    const vector = { cycles: costPerIteration(stages, scalarCycles, run), isVector: true, traffic };
    return timedCycles(scalar, iterations, table) / timedCycles(vector, iterations, table);
  };
}
