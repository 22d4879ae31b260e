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
import type { Cpu, Target } from "../../src/targets/target.js";
import { costPerVector, costPlan, scalarLoopCost } from "../../src/vectorizer/cost/index.js";
import { analyzeLegality } from "../../src/vectorizer/legality/index.js";
import { withProgram } from "../measure/execute.js";
import { MachineLimits } from "../measure/machine-limits.js";
import { sample } from "../measure/timing.js";
import { fitCosts, type Observation, typicalError } from "./fit.js";
import { measureMachine } from "./machine.js";
import { ELEMENTS_PER_ITERATION, ITERATIONS, probeSource, probes } from "./probes.js";

export interface Calibration {
  readonly cpu: Cpu;
  readonly measurements: number;
  /** The factor by which an estimate for a probe is typically off. */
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

/** How the model prices the function's loop under the options. Undefined where it cannot have the width asked for. */
function estimatorFor(fn: Operation, options: PassOptions): Observation["estimate"] | undefined {
  const [loop] = loopsWithin(fn);
  const on = (cpu: Cpu): Target => ({ ...options.target, cpu });
  if (options.vf === 1) {
    const legality = analyzeLegality(loop, { mayReorderFloats: false });
    return (cpu) => scalarLoopCost(legality, on(cpu));
  }
  const tried = attempt(loop, options);
  if (!succeeded(tried)) return undefined;
  const [{ plan, uf }] = tried.decision.stages;
  return (cpu) => costPerVector(costPlan(plan, on(cpu)), uf, on(cpu)).cycles / plan.vf;
}

async function observe(module: Operation, options: PassOptions, limits: MachineLimits): Promise<Observation[]> {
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
    return probes.flatMap(({ name, iterations }, at) => {
      const estimate = estimatorFor(findFunction(planned, name), options);
      return estimate ? { estimate, cycles: times[at] / (chain / clock.amount) / iterations } : [];
    });
  });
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
  const observations: Observation[] = [];
  try {
    for (const [position, [vf, uf]] of factors.entries()) {
      report(`[${position + 1}/${factors.length}] timing ${probes.length} loops at VF ${vf} × UF ${uf}`);
      observations.push(...(await observe(module, { target, vf, uf, wanted: "code" }, limits)));
    }
  } finally {
    limits.dispose();
  }
  report("timing single instructions, the caches and the branch predictor");
  const machine = await measureMachine(target);
  const fitted = fitCosts(target.cpu, observations, (share) =>
    report(`fitting the costs: ${Math.round(100 * share)}%`),
  );
  // The processor has learnt the branches of the probes, as it would not learn those of real data. And with a trip as
  // cheap as the fit finds it, the model interleaves too little: its predictions get better, and its choices worse.
  const { branch, loop } = target.cpu.costs;
  const cpu = { ...fitted, costs: { ...fitted.costs, branch, loop }, machine };
  const errors = { builtIn: typicalError(target.cpu, observations), measured: typicalError(cpu, observations) };
  return { cpu, measurements: observations.length, errors };
}
