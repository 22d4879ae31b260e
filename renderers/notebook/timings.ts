/** The numbers of `%bench`, `%sweep` and `%roofline` as plain rows, for export and for comparing two runs. */

import { csvFormat } from "d3";
import { benchTable, workOfRow } from "../draw/bench.js";
import { roofedRows, rooflineTable } from "../draw/roofline.js";
import { sweepTable } from "../draw/sweep.js";
import { spellPairs } from "../draw/timings.js";
import {
  benchPayload,
  type RunRecord,
  rooflinePayload,
  type Setup,
  sweepPayload,
  type Timing,
} from "../payloads/measurements.js";
import { mimeType } from "../payloads/mime.js";
import type { Output } from "./format.js";

export interface MeasuredRow {
  readonly backend: string;
  readonly variant: string;
  readonly elements: number;
  readonly bytes?: number;
  readonly timing: Timing;
  /** Release 0.1.0 stored none. */
  readonly setup?: Setup;
  /** The columns that only one kind of output has. */
  readonly own: Readonly<Record<string, unknown>>;
}

export interface Measurement {
  readonly title: string;
  readonly record: RunRecord;
  readonly rows: readonly MeasuredRow[];
  readonly notes: readonly string[];
}

export function measurementOf({ data = {} }: Output): Measurement | undefined {
  const bench = benchPayload.safeParse(data[mimeType("bench")], { jitless: true }).data;
  if (bench) {
    const { title, record, timings, setups } = bench;
    const rows = bench.rows.map(({ backend, variant, verdict }, at) => {
      const { elements, bytes } = workOfRow(bench, at);
      return { backend, variant, elements, bytes, timing: timings[at], setup: setups?.at(at), own: { loops: verdict } };
    });
    return { title, record, rows, notes: benchTable(bench).notes };
  }
  const roofline = rooflinePayload.safeParse(data[mimeType("roofline")], { jitless: true }).data;
  if (roofline) {
    const { title, record, backend, timings, setups } = roofline;
    const rows = roofedRows(roofline).map(({ variant, verdict, operations, bytes, bound, limit, time }, at) => {
      const own = { loops: verdict, operations, bytes_moved: bytes, limit: bound, share_of_limit: limit / time };
      const { elements = 0, bytes: held } = setups?.at(at) ?? {};
      return { backend, variant, elements, bytes: held, timing: timings[at], setup: setups?.at(at), own };
    });
    return { title, record, rows, notes: rooflineTable(roofline).notes };
  }
  const sweep = sweepPayload.safeParse(data[mimeType("sweep")], { jitless: true }).data;
  if (!sweep) return undefined;
  const { title, record, backend, axis, timings, setups } = sweep;
  const rows = sweep.points.map(({ elements, ...point }, at) => {
    const [variant, setup] = [`${point.series}, ${axis} = ${point.x}`, setups?.at(at)];
    return { backend, variant, elements, bytes: setup?.bytes, timing: timings[at], setup, own: { axis, ...point } };
  });
  return { title, record, rows, notes: sweepTable(sweep).notes };
}

/** Columns are only ever added at the end, so what reads an older file by position reads a newer one too. */
const COLUMNS = [
  ...["title", "backend", "variant", "elements", "median_ns", "q1_ns", "q3_ns"],
  ...["speedup", "speedup_low", "speedup_high", "within_noise"],
  ...["target", "cpu", "node", "lanebook", "clang", "pipeline", "seeds", "ir_hash"],
  ...["ns_per_element", "bytes", "gb_per_s", "vector_share", "loops", "warnings"],
  ...["axis", "x", "series", "predicted", "chosen", "note"],
  ...["baseline", "call", "arguments", "bindings", "vf", "uf", "alias_checks", "flags"],
  ...["clang_path", "platform", "environment", "notes"],
  ...["compilers", "source_flags", "operations", "bytes_moved", "limit", "share_of_limit"],
  ...["browser", "timer"],
];

function timingColumns({ timing: { median, q1, q3, ratio }, elements, bytes }: MeasuredRow): object {
  return {
    median_ns: median,
    q1_ns: q1,
    q3_ns: q3,
    speedup: ratio?.value,
    speedup_low: ratio?.low,
    speedup_high: ratio?.high,
    within_noise: ratio?.withinNoise,
    ns_per_element: elements > 0 ? median / elements : undefined,
    gb_per_s: bytes ? bytes / median : undefined,
  };
}

function recordColumns({ irHash, pipeline, seeds, clangPath, environment, ...machine }: RunRecord): object {
  return {
    ...machine,
    pipeline: pipeline.join(","),
    seeds: Object.entries(seeds)
      .map(([name, seed]) => `${name}=${seed}`)
      .join(","),
    ir_hash: irHash,
    clang_path: clangPath,
    compilers: machine.compilers?.join("; "),
    environment: environment && spellPairs(environment),
  };
}

function setupColumns({ call, baseline, target, vf, uf, flags, ...setup }: Setup): object {
  return {
    ...{ call, baseline, target, vf, uf },
    // No pass of Lanebook's ran on clang's own code.
    ...(target ? {} : { pipeline: undefined }),
    ...(setup.pipeline && { pipeline: setup.pipeline.join(",") }),
    source_flags: setup.sourceFlags?.join(" "),
    arguments: setup.arguments.join(", "),
    bindings: spellPairs(setup.bindings),
    alias_checks: setup.aliasChecks,
    flags: flags?.join(" "),
    vector_share: setup.vectorShare,
    warnings: setup.warnings.join("; "),
  };
}

function flatRows({ title, record, rows, notes }: Measurement): Record<string, unknown>[] {
  return rows.map((row) => {
    const values: Record<string, unknown> = {
      title,
      ...row,
      ...row.own,
      ...timingColumns(row),
      ...recordColumns(record),
      ...(row.setup && setupColumns(row.setup)),
      notes: notes.join("\n"),
    };
    return Object.fromEntries(COLUMNS.map((name) => [name, values[name] ?? null]));
  });
}

/** A spreadsheet would take `@f(x)`, as titles begin, for a formula. */
function asText(value: unknown): unknown {
  return typeof value === "string" && /^(?:\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
}

export type DataFormat = "csv" | "json";

export function formatRows(format: DataFormat, columns: string[], rows: readonly Record<string, unknown>[]): string {
  if (format === "json") return `${JSON.stringify(rows, columns, 1)}\n`;
  const safeRows = rows.map((row) => Object.fromEntries(columns.map((name) => [name, asText(row[name])])));
  return `${csvFormat(safeRows, columns)}\n`;
}

export const timingFormats: Record<DataFormat, (measurements: readonly Measurement[]) => string> = {
  csv: (measurements) => formatRows("csv", COLUMNS, measurements.flatMap(flatRows)),
  json: (measurements) => formatRows("json", COLUMNS, measurements.flatMap(flatRows)),
};
