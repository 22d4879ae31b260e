/**
 * Times variants against each other.
 *
 * A sample is a batch of calls, repeated inside the compiled code and long enough to hide the clock. Each round
 * samples every variant once, starting with another each time, so drift and load fall on all alike. A ratio is the
 * median of the rounds' ratios; its interval comes from their order statistics, which assumes no distribution.
 */
import { binomialDistribution, quantileSorted } from "simple-statistics";
import type { Timing } from "../../renderers/payloads/measurements.js";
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

function repeatsFor(timer: Timer): number {
  for (let repeats = 1; repeats < MOST_REPEATS; repeats *= 4) {
    // One of the two may have been interrupted, or have paid for compilation and page faults.
    const elapsed = Math.min(timer(repeats), timer(repeats));
    if (elapsed >= BATCH_NANOSECONDS / 4) return Math.ceil((repeats * BATCH_NANOSECONDS) / elapsed);
  }
  return MOST_REPEATS;
}

function timeOneCall(timer: Timer, repeats: number): number {
  // The variant before has pushed these arrays out of the cache.
  timer(1);
  return Math.max(timer(repeats), 1) / repeats;
}

/** For each timer, the nanoseconds for one call in each round. */
export function sample(timers: readonly Timer[], onRound: (round: number, of: number) => void): number[][] {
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
