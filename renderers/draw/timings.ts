/** What `%bench` and `%sweep` share: how a timing is spelled, and a chart over a table of its numbers. */
import { formatNumber, formatTime } from "../format.js";
import type { RunRecord, Timing } from "../payloads/measurements.js";
import type { TablePayload } from "../payloads/text.js";
import { add, addNotes, type Canvas, createPanel, type Html, type Svg } from "./canvas.js";
import { addTable } from "./table.js";

export type TimingTable = Omit<TablePayload, "version">;

export const timingColumns = ["median", "quartiles", "ns/element", "speedup", "95% interval"];

export function speedupText(speedup: number | undefined): string {
  return speedup === undefined ? "" : `${formatNumber(speedup)}×`;
}

export function timingCells({ median, q1, q3, ratio }: Timing, elements: number): string[] {
  const noise = ratio?.withinNoise ? ", within noise" : "";
  return [
    formatTime(median),
    `${formatTime(q1)} – ${formatTime(q3)}`,
    elements > 0 ? formatNumber(median / elements) : "",
    speedupText(ratio?.value),
    ratio ? `${formatNumber(ratio.low)} – ${formatNumber(ratio.high)}${noise}` : "",
  ];
}

export function describeMachine({ cpu, node, lanebook, clang }: RunRecord): string {
  return [cpu, `Node ${node}`, `Lanebook ${lanebook}`, ...(clang ? [clang] : [])].join(" · ");
}

export function drawTimings(chart: Svg, table: TimingTable, record: RunRecord, canvas: Canvas): Html {
  const panel = createPanel(canvas, table.title);
  add(panel, "div", "overflow-x:auto;margin-bottom:6px").append(() => chart.node());
  addTable(panel, table.columns, table.rows, canvas);
  if (canvas.live) {
    const rows = panel.attr("data-scope", "").selectAll("[data-row]");
    rows.attr("data-item", (_, index) => index);
  }
  addNotes(panel, table.notes, canvas);
  const details = add(panel, "details", `color:${canvas.color("muted")};font-size:11px;margin-top:4px`);
  add(details, "summary").text(describeMachine(record));
  const seeds = Object.entries(record.seeds).map(([name, seed]) => `${name} = ${seed}`);
  const facts = {
    target: record.target,
    pipeline: record.pipeline.join(", "),
    seeds: seeds.join(", "),
    "IR hash": record.irHash,
  };
  for (const [name, value] of Object.entries(facts)) add(details, "div").text(`${name}: ${value || "none"}`);
  return panel;
}
