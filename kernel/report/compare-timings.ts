/** Times do not carry over between machines or days, but speedups should. So those are what is compared. */

import { formatNumber } from "../../renderers/format.js";
import { sortKeys } from "../../renderers/notebook/format.js";
import type { MeasuredRow, Measurement } from "../../renderers/notebook/timings.js";
import type { Timing } from "../../renderers/payloads/measurements.js";

type Ratio = NonNullable<Timing["ratio"]>;

export function spellRatio({ value, low, high }: Ratio): string {
  return `${formatNumber(value)}× (${formatNumber(low)} to ${formatNumber(high)})`;
}

function judge(stored: Ratio, rerun: Ratio): string {
  const change = `${formatNumber(rerun.value / stored.value)} of the stored speedup`;
  if (rerun.low > stored.high) return `HIGHER, ${change}`;
  if (rerun.high < stored.low) return `LOWER, ${change}`;
  return "the intervals overlap";
}

const SETTINGS = [
  "arguments",
  "bindings",
  "target",
  "vf",
  "uf",
  "aliasChecks",
  "flags",
  "sourceFlags",
  "pipeline",
  "baseline",
] as const;

export function changedSettings({ setup: old }: MeasuredRow, { setup }: MeasuredRow): string[] {
  if (!old || !setup) return [];
  return SETTINGS.filter((name) => JSON.stringify(old[name], sortKeys) !== JSON.stringify(setup[name], sortKeys));
}

/** Why the two speedups need not be alike. */
function caveat(stored: MeasuredRow, rerun: MeasuredRow): string {
  const [{ setup: old, variant }, { setup }] = [stored, rerun];
  if (!setup) return "";
  const involvesClang = variant === "clang" || setup.baseline === "clang";
  if (!old) return involvesClang ? " (the stored clang row went through Lanebook's lowering)" : "";
  const changed = changedSettings(stored, rerun);
  return changed.length > 0 ? ` (with other ${changed.join(", ")})` : "";
}

function compareRows(stored: Measurement, rerun: Measurement): string[] {
  return rerun.rows.flatMap((row) => {
    const { backend, variant } = row;
    const old = stored.rows.find((other) => other.backend === backend && other.variant === variant);
    const [then, now] = [old?.timing.ratio, row.timing.ratio];
    if (!old || !then || !now) return [];
    return `  ${backend} ${variant}: ${spellRatio(then)}, now ${spellRatio(now)}: ${judge(then, now)}${caveat(old, row)}`;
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
