/** The outputs that need no layout: listings, tables, verdicts and measurements. */

import { benchTable, drawBench } from "../../renderers/draw/bench.js";
import { drawLanes, laneColumns, laneText } from "../../renderers/draw/lanes.js";
import { drawListing } from "../../renderers/draw/listing.js";
import { drawLoops } from "../../renderers/draw/loops.js";
import { drawSweep, sweepTable } from "../../renderers/draw/sweep.js";
import { drawTable, isNumeric } from "../../renderers/draw/table.js";
import { describeMachine, type TimingTable } from "../../renderers/draw/timings.js";
import type { BenchPayload, LanesPayload, RunRecord, SweepPayload } from "../../renderers/payloads/measurements.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import type { ListingPayload, LoopsPayload, TablePayload } from "../../renderers/payloads/text.js";
import type { NestSpace } from "../../src/api/spaces.js";
import type { LoopVerdict, Remark } from "../../src/passes/remarks.js";
import { bundle, staticCanvas } from "./bundle.js";
import { loopsPayloadOf, loopsText } from "./loops.js";
import { spacePayloadOf } from "./spaces.js";

export type Content<Payload> = Omit<Payload, "version">;

export function tableText({ title, columns, rows, notes }: Content<TablePayload>): string {
  const cells = rows.length > 0 ? [columns, ...rows.map((row) => row.map(String))] : [];
  const widths = columns.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const numeric = columns.map((_, column) => isNumeric(rows, column));
  const pad = (cell: string, column: number) =>
    numeric[column] ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  const lines = cells.map((row) => row.map(pad).join("  ").trimEnd());
  return [title, ...lines, ...notes].filter((line) => line !== "").join("\n");
}

export function timingText(table: TimingTable, record: RunRecord): string {
  const title = [table.title, ...table.warnings].join("\n");
  return `${tableText({ ...table, title })}\n${describeMachine(record)}`;
}

export function listingView(content: Content<ListingPayload>): MimeBundle {
  const payload: ListingPayload = { version: 1, ...content };
  return bundle("listing", payload, drawListing(payload, staticCanvas), payload.text);
}

export function tableView(content: Content<TablePayload>): MimeBundle {
  // JSON has no NaN or infinity.
  const rows = content.rows.map((row) => row.map((cell) => (Number.isFinite(cell) ? cell : String(cell))));
  const payload: TablePayload = { version: 1, ...content, rows };
  return bundle("table", payload, drawTable(payload, staticCanvas), tableText(payload));
}

export function benchView(content: Content<BenchPayload>): MimeBundle {
  const payload: BenchPayload = { version: 1, ...content };
  return bundle("bench", payload, drawBench(payload, staticCanvas), timingText(benchTable(payload), payload.record));
}

export function sweepView(content: Content<SweepPayload>): MimeBundle {
  const payload: SweepPayload = { version: 1, ...content };
  return bundle("sweep", payload, drawSweep(payload, staticCanvas), timingText(sweepTable(payload), payload.record));
}

export function lanesView(content: Content<LanesPayload>): MimeBundle {
  const payload: LanesPayload = { version: 1, ...content };
  const columns = ["value", "form", ...laneColumns(payload.lanes)];
  const rows = payload.rows.map((row) => [row.text, row.form, ...row.values.map((_, lane) => laneText(row, lane))]);
  return bundle("lanes", payload, drawLanes(payload, staticCanvas), tableText({ ...payload, columns, rows }));
}

export function loopsView(
  view: LoopsPayload["view"],
  verdicts: readonly LoopVerdict[],
  remarks: readonly Remark[] = [],
  nests: readonly NestSpace[] = [],
): MimeBundle {
  const spaces = nests.length > 0 ? nests.map(spacePayloadOf) : undefined;
  const payload = { ...loopsPayloadOf(view, verdicts, remarks), ...(spaces && { spaces }) };
  return bundle("loops", payload, drawLoops(payload, staticCanvas), loopsText(payload));
}
