/** Times do not carry over between machines or days, but speedups should. So those are what is compared. */
import type { Measurement } from "../../renderers/explorer/notebook/timings.js";
import { formatNumber } from "../../renderers/format.js";
import type { Timing } from "../../renderers/payloads/measurements.js";

type Ratio = NonNullable<Timing["ratio"]>;

function spell({ value, low, high }: Ratio): string {
  return `${formatNumber(value)}× (${formatNumber(low)} to ${formatNumber(high)})`;
}

function judge(stored: Ratio, rerun: Ratio): string {
  const change = `${formatNumber(rerun.value / stored.value)} of the stored speedup`;
  if (rerun.low > stored.high) return `HIGHER, ${change}`;
  if (rerun.high < stored.low) return `LOWER, ${change}`;
  return "the intervals overlap";
}

function compareRows(stored: Measurement, rerun: Measurement): string[] {
  return rerun.rows.flatMap(({ backend, variant, timing: { ratio } }) => {
    const old = stored.rows.find((row) => row.backend === backend && row.variant === variant)?.timing.ratio;
    return ratio && old ? `  ${backend} ${variant}: ${spell(old)}, now ${spell(ratio)}: ${judge(old, ratio)}` : [];
  });
}

export function compareTimings(stored: readonly Measurement[], rerun: readonly Measurement[]): string[] {
  return rerun.flatMap((measurement, index) => {
    const old = stored.at(index);
    if (old?.title !== measurement.title) return [];
    const { cpu } = measurement.record;
    const machines = old.record.cpu === cpu ? "" : ` (stored on ${old.record.cpu}, run on ${cpu})`;
    return [measurement.title + machines, ...compareRows(old, measurement)];
  });
}
