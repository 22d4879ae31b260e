/**
 * Times variants against each other.
 *
 * A sample is a batch of calls, repeated inside the compiled code and long enough to hide the clock. Each round
 * samples every variant once, starting with another each time, so drift and load fall on all alike. A ratio is the
 * median of the rounds' ratios; its interval comes from their order statistics, which assumes no distribution.
 *
 * A browser coarsens its clock, so a batch is longer there. It also starts wasm in a quick compiler, and optimizes only
 * what has run for a while, on another thread. So each variant first runs until it has stopped getting faster.
 */

import { binomialDistribution, quantileSorted } from "simple-statistics";
import { formatTime } from "../../renderers/format.js";
import type { Timing } from "../../renderers/payloads/measurements.js";
import { host } from "../../src/host/index.js";
import { required } from "../../src/ir/diagnostics.js";
import type { Timer } from "../../src/runtime/program.js";

/** Far below a time slice, so that on a busy machine most batches still run undisturbed. */
const BATCH_NANOSECONDS = 250_000;
const MOST_REPEATS = 2 ** 24;
const WARM_UP_ROUNDS = 10;
const ROUNDS = 101;
/** Fewer than six rounds have no 95% interval. */
const FEWEST_ROUNDS = 7;
const BUDGET_MS = 4000;
const WARM_UP_SHARE = 0.1;
const TAIL_PROBABILITY = 0.025;

const TICKS_PER_BATCH = 40;
/** For a clock that is coarsened against fingerprinting, to as much as a tenth of a second. */
const LONGEST_BATCH_NANOSECONDS = 300e6;
/** A variant has settled once so long has gone by without its getting faster by that factor. */
const SETTLING = { quietMs: 150, mostMs: 2000, factor: 0.85 };

function batchNanoseconds(): number {
  return Math.min(LONGEST_BATCH_NANOSECONDS, Math.max(BATCH_NANOSECONDS, TICKS_PER_BATCH * host.clockTick()));
}

/** For the record, where the method is not the usual one. */
export function describeTimer(): string | undefined {
  if (!host.engine.browser) return undefined;
  const [tick, batch] = [host.clockTick(), batchNanoseconds()].map(formatTime);
  const warmUp = `each variant first ran until it had got no faster for ${SETTLING.quietMs} ms`;
  return `the browser's clock ticks every ${tick}, so a batch of calls takes ${batch}; it compiles wasm in tiers, so ${warmUp}`;
}

function repeatsFor(timer: Timer): number {
  const batch = batchNanoseconds();
  for (let repeats = 1; repeats < MOST_REPEATS; repeats *= 4) {
    // One of the two may have been interrupted, or have paid for compilation and page faults.
    const elapsed = Math.min(timer(repeats), timer(repeats));
    if (elapsed >= batch / 4) return Math.ceil((repeats * batch) / elapsed);
  }
  return MOST_REPEATS;
}

function awaitOptimizedCode(timer: Timer): void {
  const repeats = repeatsFor(timer);
  const start = performance.now();
  let [best, bestAt] = [Infinity, start];
  for (let now = start; now - bestAt < SETTLING.quietMs && now - start < SETTLING.mostMs; ) {
    const elapsed = timer(repeats);
    now = performance.now();
    if (elapsed < SETTLING.factor * best) [best, bestAt] = [elapsed, now];
  }
}

function timeOneCall(timer: Timer, repeats: number): number {
  // The variant before has pushed these arrays out of the cache.
  timer(1);
  return Math.max(timer(repeats), 1) / repeats;
}

/** For each timer, the nanoseconds for one call in each round. */
export function sample(timers: readonly Timer[], onRound: (round: number, of: number) => void): number[][] {
  if (host.engine.browser) for (const timer of timers) awaitOptimizedCode(timer);
  const repeats = timers.map(repeatsFor);
  const samples = timers.map((): number[] => []);
  const start = performance.now();
  const spent = (): number => (performance.now() - start) / BUDGET_MS;
  for (let round = 0; round < WARM_UP_ROUNDS && spent() < WARM_UP_SHARE; round++) {
    for (const [which, timer] of timers.entries()) timer(repeats[which]);
  }
  for (let round = 0; round < ROUNDS && (round < FEWEST_ROUNDS || spent() < 1); round++) {
    for (let turn = 0; turn < timers.length; turn++) {
      const which = (turn + round) % timers.length;
      samples[which].push(timeOneCall(timers[which], repeats[which]));
    }
    onRound(round + 1, ROUNDS);
  }
  return samples;
}

function sorted(values: readonly number[]): number[] {
  return values.toSorted((a, b) => a - b);
}

/** How many of the lowest, and of the highest, of `count` values lie outside the 95% interval of their median. */
function outsideInterval(count: number): number {
  let tail = 0;
  const first = required(binomialDistribution(count, 0.5), "distribution").findIndex((probability) => {
    tail += probability;
    return tail > TAIL_PROBABILITY;
  });
  return Math.max(0, first - 1);
}

export function speedup(samples: readonly number[], baseline: readonly number[]): NonNullable<Timing["ratio"]> {
  const ratios = sorted(samples.map((time, round) => baseline[round] / time));
  const outside = outsideInterval(ratios.length);
  const [low, high] = [ratios[outside], ratios[ratios.length - 1 - outside]];
  return { value: quantileSorted(ratios, 0.5), low, high, withinNoise: low <= 1 && high >= 1 };
}

export function summarizeSamples(samples: readonly number[], baseline?: readonly number[]): Timing {
  const [q1, median, q3] = [0.25, 0.5, 0.75].map((share) => quantileSorted(sorted(samples), share));
  return { median, q1, q3, ratio: baseline && speedup(samples, baseline) };
}
