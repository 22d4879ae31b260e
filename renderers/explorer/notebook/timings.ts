/** The numbers of `%bench` and `%sweep` as plain rows, for export and for comparing two runs. */
import { csvFormat } from "d3";
import { benchPayload, type RunRecord, sweepPayload, type Timing } from "../../payloads/measurements.js";
import { mimeType } from "../../payloads/mime.js";
import type { Output } from "./format.js";

export interface Measurement {
  readonly title: string;
  readonly record: RunRecord;
  readonly rows: readonly { backend: string; variant: string; elements: number; timing: Timing }[];
}

export function measurementOf({ data = {} }: Output): Measurement | undefined {
  const bench = benchPayload.safeParse(data[mimeType("bench")], { jitless: true }).data;
  if (bench) {
    const { title, record, elements, timings } = bench;
    const rows = bench.rows.map(({ backend, variant }, at) => ({ backend, variant, elements, timing: timings[at] }));
    return { title, record, rows };
  }
  const sweep = sweepPayload.safeParse(data[mimeType("sweep")], { jitless: true }).data;
  if (!sweep) return undefined;
  const { title, record, backend, axis, timings } = sweep;
  const rows = sweep.points.map(({ series, x, elements }, at) => {
    return { backend, variant: `${series}, ${axis} = ${x}`, elements, timing: timings[at] };
  });
  return { title, record, rows };
}

const COLUMNS = [
  ...["title", "backend", "variant", "elements", "median_ns", "q1_ns", "q3_ns"],
  ...["speedup", "speedup_low", "speedup_high", "within_noise"],
  ...["target", "cpu", "node", "lanebook", "clang", "pipeline", "seeds", "ir_hash"],
];

function flatRows({ title, record, rows }: Measurement): Record<string, unknown>[] {
  const { irHash, pipeline, seeds, clang = null, ...machine } = record;
  return rows.map(({ timing: { median, q1, q3, ratio }, ...row }) => ({
    title,
    ...row,
    median_ns: median,
    q1_ns: q1,
    q3_ns: q3,
    speedup: ratio?.value ?? null,
    speedup_low: ratio?.low ?? null,
    speedup_high: ratio?.high ?? null,
    within_noise: ratio?.withinNoise ?? null,
    ...machine,
    clang,
    pipeline: pipeline.join(","),
    seeds: Object.entries(seeds)
      .map(([name, seed]) => `${name}=${seed}`)
      .join(","),
    ir_hash: irHash,
  }));
}

/** A spreadsheet would take `@f(x)`, as titles begin, for a formula. */
function asText(value: unknown): unknown {
  return typeof value === "string" && /^(?:\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
}

export const timingFormats = {
  csv(measurements: readonly Measurement[]): string {
    const rows = measurements.flatMap(flatRows);
    const safeRows = rows.map((row) => Object.fromEntries(COLUMNS.map((name) => [name, asText(row[name])])));
    return `${csvFormat(safeRows, COLUMNS)}\n`;
  },
  json(measurements: readonly Measurement[]): string {
    return `${JSON.stringify(measurements.flatMap(flatRows), COLUMNS, 1)}\n`;
  },
};
