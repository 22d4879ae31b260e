/**
 * Finds the table of costs with which the cost model best predicts some measurements.
 *
 * The model takes the slowest of several bounds, so no equation gives the costs. Each entry in turn is scaled up and
 * down, in ever smaller steps, and a change stays if it lowers the error. An entry that no measurement depends on
 * keeps its built-in value.
 */

import { sum } from "d3";
import type { Cpu } from "../../src/targets/target.js";

export interface Observation {
  /** For each iteration. */
  readonly cycles: number;
  estimate(cpu: Cpu): number;
}

const STEPS = [2, 2, 1.4, 1.4, 1.15, 1.15, 1.05];
/** What it takes to move an entry by a factor of e, beside an error of 1 for an estimate that is off by that factor. */
const WEIGHT_OF_BUILT_IN = 0.3;
const PARTS = ["costs", "latencies"] as const;

const distance = (a: number, b: number): number => Math.log(a / b) ** 2;

/** The factor by which an estimate is typically off. */
export function typicalError(cpu: Cpu, observations: readonly Observation[]): number {
  const errors = observations.map(({ cycles, estimate }) => Math.abs(Math.log(estimate(cpu) / cycles)));
  return Math.exp(sum(errors) / errors.length);
}

export function fitCosts(builtIn: Cpu, observations: readonly Observation[], onStep: (share: number) => void): Cpu {
  const entries = PARTS.flatMap((part) =>
    Object.entries(builtIn[part]).flatMap(([name, start]: [string, number]) =>
      start > 0 ? { part, name, start } : [],
    ),
  );
  const tableOf = (values: readonly number[]): Cpu => {
    const cpu = { ...builtIn, costs: { ...builtIn.costs }, latencies: { ...builtIn.latencies } };
    for (const [at, { part, name }] of entries.entries()) Object.assign(cpu[part], { [name]: values[at] });
    return cpu;
  };
  const errorOf = (values: readonly number[]): number => {
    const cpu = tableOf(values);
    const drift = sum(entries, ({ start }, at) => distance(values[at], start));
    return sum(observations, ({ cycles, estimate }) => distance(estimate(cpu), cycles)) + WEIGHT_OF_BUILT_IN * drift;
  };

  let best = entries.map(({ start }) => start);
  let least = errorOf(best);
  for (const [round, step] of STEPS.entries()) {
    for (const at of entries.keys()) {
      for (const factor of [step, 1 / step]) {
        const values = best.with(at, Number((best[at] * factor).toPrecision(3)));
        const error = errorOf(values);
        if (error >= least) continue;
        [best, least] = [values, error];
        break;
      }
    }
    onStep((round + 1) / STEPS.length);
  }
  return tableOf(best);
}
