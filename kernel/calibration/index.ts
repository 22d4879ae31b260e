/** Times the probes on this processor at several widths, and fits the cost model to that. */

import { min, randomLcg, range, shuffler } from "d3";
import { loopsWithin } from "../../src/analysis/loops.js";
import { load } from "../../src/api/emit.js";
import { passesUpTo } from "../../src/api/optimize.js";
import { read } from "../../src/api/read.js";
import { cloneOp } from "../../src/ir/clone.js";
import type { Operation } from "../../src/ir/operation.js";
import { f32, i32, type Type } from "../../src/ir/types.js";
import { runPasses } from "../../src/passes/driver.js";
import type { PassOptions } from "../../src/passes/pass.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { attempt, succeeded } from "../../src/passes/vectorize/attempts.js";
import { createArray } from "../../src/runtime/arrays.js";
import type { HostValue } from "../../src/runtime/program.js";
import { findFunction } from "../../src/runtime/signature.js";
import type { Cpu, Target, TimedCosts } from "../../src/targets/target.js";
import { costPerVector, costPlan, scalarLoopCost } from "../../src/vectorizer/cost/index.js";
import { type Traffic, timedCycles, trafficOf, whenTimed } from "../../src/vectorizer/cost/timed.js";
import { analyzeLegality } from "../../src/vectorizer/legality/index.js";
import { withProgram } from "../measure/execute.js";
import { MachineLimits } from "../measure/machine-limits.js";
import { sample } from "../measure/timing.js";
import { fitCosts, type Observation, typicalError } from "./fit.js";
import { ELEMENTS_PER_ITERATION, ITERATIONS, type Probe, probeSource, probes } from "./probes.js";

export interface Calibration {
  readonly cpu: Cpu;
  readonly measurements: number;
  /** The factor by which an estimate for a probe is typically off, over all the measurements. */
  readonly errors: { readonly builtIn: number; readonly measured: number };
}

function probeArrays(): HostValue[] {
  const random = randomLcg(0.5);
  const order = shuffler(random)(range(ITERATIONS));
  const filled = (element: Type, value: (at: number) => number | bigint): HostValue =>
    createArray(element, [ELEMENTS_PER_ITERATION * ITERATIONS], value);
  const floats = range(3).map(() => filled(f32, () => 0.5 + random()));
  const integers = range(2).map(() => filled(i32, () => BigInt(1 + Math.floor(1000 * random()))));
  return [...floats, filled(i32, (at) => BigInt(order[at % ITERATIONS])), ...integers];
}

type ChoiceCosts = Pick<Cpu, "costs" | "latencies">;

/** One time, with the estimate of it by each of the two tables. The first knows only the first cache. */
interface Measurement {
  readonly probe: Probe;
  readonly forChoice: Observation<ChoiceCosts>;
  readonly timed: Observation<TimedCosts>;
}

interface Estimator {
  /** For each iteration. */
  cyclesOn(target: Target): number;
  readonly traffic: Traffic;
}

/** How the model prices the function's loop under the options. Undefined where it cannot have the width asked for. */
function estimatorFor(fn: Operation, options: PassOptions): Estimator | undefined {
  const [loop] = loopsWithin(fn);
  if (options.vf === 1) {
    const legality = analyzeLegality(loop, { mayReorderFloats: false });
    return { cyclesOn: (target) => scalarLoopCost(legality, target), traffic: trafficOf(legality) };
  }
  const tried = attempt(loop, options);
  if (!succeeded(tried)) return undefined;
  const [{ plan, uf }] = tried.decision.stages;
  return {
    cyclesOn: (target) => costPerVector(costPlan(plan, target), uf, target).cycles / plan.vf,
    traffic: trafficOf(plan.legality),
  };
}

function measurementOf(
  probe: Probe,
  cycles: number,
  { cyclesOn, traffic }: Estimator,
  { target, vf }: PassOptions,
): Measurement {
  const forChoice = (table: ChoiceCosts): number => cyclesOn({ ...target, cpu: { ...target.cpu, ...table } });
  const timed = (table: TimedCosts): number =>
    timedCycles({ cycles: cyclesOn(whenTimed(target, table)), isVector: vf !== 1, traffic }, probe.iterations, table);
  return {
    probe,
    forChoice: { cycles, estimate: forChoice },
    timed: { cycles, estimate: timed },
  };
}

async function observe(module: Operation, options: PassOptions, limits: MachineLimits): Promise<Measurement[]> {
  const [planned, compiled] = [cloneOp(module), cloneOp(module)];
  runPasses(planned, passesUpTo(defaultPipeline, "distribute"), options);
  runPasses(compiled, defaultPipeline, options);
  const clock = await limits.clock();
  const arrays = probeArrays();
  return withProgram(load(compiled, "native"), (program) => {
    const timers = [
      clock.timer,
      ...probes.map(({ name, iterations }) => program.timer(name, [BigInt(iterations), ...arrays])),
    ];
    const [chain, ...times] = sample(timers, () => {}).map((samples) => min(samples) ?? 0);
    return probes.flatMap((probe, at) => {
      const estimator = estimatorFor(findFunction(planned, probe.name), options);
      const cycles = times[at] / (chain / clock.amount) / probe.iterations;
      return estimator ? measurementOf(probe, cycles, estimator, options) : [];
    });
  });
}

/** Where the second fit starts. */
function firstTimedCosts({ costs, latencies }: ChoiceCosts, { firstCacheBytes }: Cpu): TimedCosts {
  const finer = {
    compressRegister: costs.compress,
    expandRegister: costs.compress,
    narrowShuffle: costs.wideShuffle,
    scalarChoice: 2 * costs.scalarOp,
    scalarMultiply: 2 * costs.scalarOp,
    scalarFloatOp: costs.vectorOp,
    scalarLoad: costs.load,
    scalarStore: costs.store,
    scalarFloatStore: costs.store,
    scalarDivision: costs.floatDivision,
    scalarPolynomial: costs.polynomial,
  };
  const perByte = { touchedByte: 1 / 64, writtenByte: 1 / 64, splitLoadByte: 1 / 128, splitStoreByte: 1 / 64 };
  return { costs: { ...costs, ...finer }, latencies, machine: { overlap: 2, firstCacheBytes, ...perByte } };
}

/** `target` has the built-in costs. `report` takes what is being done. */
export async function calibrate(builtIn: Target, report: (step: string) => void): Promise<Calibration> {
  const target = { ...builtIn, scalable: undefined };
  const lanes = target.vectorBits / 32;
  const factors = [
    [1, 1],
    [lanes / 2, 4],
    [lanes, 1],
    [lanes, 4],
    [2 * lanes, 2],
  ];
  const { module } = await read({ name: "probes.c", text: probeSource }, "c");
  const limits = new MachineLimits("native", target);
  const measurements: Measurement[] = [];
  try {
    for (const [position, [vf, uf]] of factors.entries()) {
      report(`[${position + 1}/${factors.length}] timing ${probes.length} loops at VF ${vf} × UF ${uf}`);
      measurements.push(...(await observe(module, { target, vf, uf, wanted: "code" }, limits)));
    }
  } finally {
    limits.dispose();
  }
  const fit = <T extends ChoiceCosts & Record<string, object>>(
    what: string,
    start: T,
    observations: Observation<T>[],
  ): T => fitCosts(start, observations, (share) => report(`fitting the costs ${what}: ${Math.round(100 * share)}%`));
  const { costs, latencies } = target.cpu;
  const forChoice = measurements.filter(({ probe }) => probe.isForChoice).map((each) => each.forChoice);
  const fitted = fit("that choose", { costs, latencies }, forChoice);
  const forTimed = measurements.map((each) => each.timed);
  const timed = fit("that predict", firstTimedCosts(fitted, target.cpu), forTimed);
  // The processor has learnt the branches of the probes, as it would not learn those of real data. And with a trip as
  // cheap as the fit finds it, the model interleaves too little.
  const cpu = { ...target.cpu, ...fitted, costs: { ...fitted.costs, branch: costs.branch, loop: costs.loop }, timed };
  const uncalibrated = measurements.map((each) => each.forChoice);
  const errors = { builtIn: typicalError({ costs, latencies }, uncalibrated), measured: typicalError(timed, forTimed) };
  return { cpu, measurements: measurements.length, errors };
}
