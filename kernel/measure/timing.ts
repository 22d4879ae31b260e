/**
 * Times variants against each other.
 *
 * A sample is a batch of calls, repeated inside the compiled code and long enough to hide the clock. Each round
 * samples every variant once, starting with another each time, so drift and load fall on all alike. A ratio is the
 * median of the rounds' ratios; its interval comes from their order statistics, which assumes no distribution.
 */
import { binomialDistribution, quantileSorted } from "simple-statistics";
import type { Timing } from "../../renderers/payloads/measurements.js";
import type { Timer } from "../../src/backends/program.js";
import { required } from "../../src/ir/diagnostics.js";

const BATCH_NANOSECONDS = 2e6;
const MOST_REPEATS = 2 ** 24;
const WARM_UP_ROUNDS = 2;
const ROUNDS = 31;
/** Fewer than six rounds have no 95% interval. */
const FEWEST_ROUNDS = 7;
const BUDGET_MS = 4000;
const TAIL_PROBABILITY = 0.025;

function repeatsFor(timer: Timer): number {
  // The first call pays for compilation and page faults.
  timer(1);
  let repeats = 1;
  while (repeats < MOST_REPEATS) {
    const elapsed = Math.max(timer(repeats), 1);
    if (elapsed >= BATCH_NANOSECONDS / 4) return Math.ceil((repeats * BATCH_NANOSECONDS) / elapsed);
    repeats *= 4;
  }
  return repeats;
}

/** For each timer, the nanoseconds for one call in each round. */
export function sample(timers: readonly Timer[], onRound: (round: number, of: number) => void): number[][] {
  const repeats = timers.map(repeatsFor);
  const samples = timers.map((): number[] => []);
  const deadline = performance.now() + BUDGET_MS;
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    if (round >= FEWEST_ROUNDS && performance.now() > deadline) break;
    for (let turn = 0; turn < timers.length; turn++) {
      const which = (turn + round + WARM_UP_ROUNDS) % timers.length;
      const elapsed = Math.max(timers[which](repeats[which]), 1);
      if (round >= 0) samples[which].push(elapsed / repeats[which]);
    }
    if (round >= 0) onRound(round + 1, ROUNDS);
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
