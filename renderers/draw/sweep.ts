/** Measured speedups with their intervals, against what the cost model predicts. */
import { extent, line, max, scaleLinear, scaleLog, symbol, symbolsFill } from "d3";
import { formatNumber } from "../format.js";
import { SMALL_FONT_SIZE, textWidth, widest } from "../metrics.js";
import type { SweepPayload } from "../payloads/measurements.js";
import type { Hue } from "../theme.js";
import { type Canvas, createSvg, type Group, type Html, type Svg, shape } from "./canvas.js";
import {
  drawNoteLines,
  drawTimings,
  flagNotes,
  groupRows,
  NOTE_HEIGHT,
  noteLines,
  shareCells,
  shareColumn,
  speedupText,
  type TimingTable,
  timingCells,
  timingColumns,
  WARNING_MARK,
  warningsOf,
} from "./timings.js";

type Point = SweepPayload["points"][number] & { row: number; value: number; low: number; high: number };
type Scale = (value: number) => number;

const HUES: readonly Hue[] = ["blue", "orange", "purple", "teal"];
const [LEFT, RIGHT, TOP, BOTTOM, HEIGHT] = [48, 520, 30, 250, 294];
const PREDICTED_DASHES = "4 3";

const NOTE_COLUMNS = 100;

function labelOf({ x, series }: { x: number; series: string }, axis: string): string {
  return series.startsWith("UF ") ? `VF ${x} × ${series}` : `${series} at ${axis} = ${x}`;
}

/** A width that has no point at all is named once, and not with each interleave count. */
function omissions({ omitted = [], points, axis }: SweepPayload): string[] {
  const labels = omitted.map((point) => {
    const isMeasured = points.some(({ x, series }) => x === point.x && series !== "scalar");
    return isMeasured ? labelOf(point, axis) : `VF ${point.x}`;
  });
  const reasons = omitted.map(({ reason }) => [reason]);
  return groupRows(labels, reasons).map(([widths, reason]) => `No point for ${widths}: ${reason}.`);
}

export function sweepTable(payload: SweepPayload): TimingTable {
  const { title, axis, points, timings, setups, notes } = payload;
  return {
    title,
    warnings: warningsOf(
      points.map((point) => labelOf(point, axis)),
      setups,
    ),
    columns: [axis, "series", ...timingColumns, "predicted", ...shareColumn(setups), ""],
    rows: points.map(({ x, series, elements, predicted, chosen, note }, index) => [
      x,
      series,
      ...timingCells(timings[index], elements),
      speedupText(predicted),
      ...shareCells(setups, index),
      [chosen && "chosen", note].filter(Boolean).join("; "),
    ]),
    notes: [
      ...omissions(payload),
      ...flagNotes(
        points.map(({ series }) => series),
        setups,
      ),
      ...notes,
    ],
  };
}

function drawMarker(group: Group | Svg, series: number, x: number, y: number, fill: string, stroke: string): void {
  const d = symbol(symbolsFill[series % symbolsFill.length], 44).digits(1)() ?? "";
  shape(group, "path", { d, transform: `translate(${x.toFixed(1)},${y.toFixed(1)})`, fill, stroke });
}

function drawLegend(svg: Svg, names: readonly string[], points: readonly Point[], { color }: Canvas): void {
  const x = RIGHT + 16;
  let y = TOP - 20;
  const addEntry = (text: string) => {
    y += 20;
    shape(svg, "text", { x: x + 26, y: y + 4 }).text(text);
    return y;
  };
  names.forEach((name, index) => {
    const hue = color(HUES[index % HUES.length]);
    drawMarker(svg, index, x + 10, addEntry(name), hue, hue);
  });
  if (points.some((point) => point.predicted !== undefined)) {
    const d = `M${x},${addEntry("predicted")}h20`;
    shape(svg, "path", { d, stroke: color("ink"), "stroke-dasharray": PREDICTED_DASHES });
  }
  if (points.some((point) => point.chosen)) {
    shape(svg, "circle", { cx: x + 10, cy: addEntry("chosen"), r: 8, fill: "none", stroke: color("ink") });
  }
}

function drawAxes(svg: Svg, payload: SweepPayload, points: readonly Point[], { color }: Canvas): [Scale, Scale] {
  const [least = 1, most = 1] = extent(points, (point) => point.x);
  const x = (least > 0 ? scaleLog() : scaleLinear()).range([LEFT + 30, RIGHT - 30]);
  x.domain([least, most]);
  const highest = max(points, (point) => Math.max(point.high, point.predicted ?? 0)) ?? 1;
  const y = scaleLinear([0, highest], [BOTTOM, TOP]).nice(5);

  const scales = shape(svg, "g", { fill: color("muted"), "font-size": SMALL_FONT_SIZE, "text-anchor": "middle" });
  for (const tick of y.ticks(5)) {
    shape(scales, "path", { d: `M${LEFT},${Math.round(y(tick))}H${RIGHT}`, stroke: color("border"), opacity: 0.5 });
    shape(scales, "text", { x: LEFT - 6, y: y(tick) + 3, "text-anchor": "end" }).text(speedupText(tick));
  }
  let free = 0;
  for (const tick of new Set(points.map((point) => point.x))) {
    const half = textWidth(formatNumber(tick), SMALL_FONT_SIZE) / 2 + 3;
    if (x(tick) - half < free) continue;
    shape(scales, "text", { x: x(tick), y: BOTTOM + 16 }).text(formatNumber(tick));
    free = x(tick) + half;
  }
  const captions = shape(svg, "g", { fill: color("muted") });
  shape(captions, "text", { x: 4, y: 15 }).text(`speedup over scalar ${payload.backend}`);
  shape(captions, "text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 36, "text-anchor": "middle" }).text(payload.axis);
  return [x, y];
}

function drawChart(payload: SweepPayload, canvas: Canvas): Svg {
  const { color } = canvas;
  const points = payload.points
    .map((point, row): Point => ({ ...point, row, ...(payload.timings[row].ratio ?? { value: 1, low: 1, high: 1 }) }))
    .sort((a, b) => a.x - b.x);
  const names = [...new Set(points.map((point) => point.series))];
  const warningsAt = (row: number): string[] => payload.setups?.at(row)?.warnings ?? [];
  const warnings = [...new Set(points.flatMap(({ row }) => warningsAt(row)))];
  const warned = warnings.flatMap((warning) => noteLines(`${WARNING_MARK} ${warning}`, NOTE_COLUMNS));
  const missing = omissions(payload).flatMap((omission) => noteLines(omission, NOTE_COLUMNS));
  const height = HEIGHT + (warned.length + missing.length) * NOTE_HEIGHT;
  const svg = createSvg(canvas, payload.title, RIGHT + 50 + widest([...names, "predicted"]), height);
  if (warned.length > 0) drawNoteLines(svg, warned, 4, HEIGHT + 9, color("orange"));
  if (missing.length > 0) drawNoteLines(svg, missing, 4, HEIGHT + 9 + warned.length * NOTE_HEIGHT, color("ink"));
  const [x, y] = drawAxes(svg, payload, points, canvas);
  names.forEach((name, index) => {
    const own = points.filter((point) => point.series === name);
    const hue = color(HUES[index % HUES.length]);
    const group = shape(svg, "g", { stroke: hue, fill: "none" });
    const through = (key: "value" | "predicted") =>
      line().digits(1)(own.flatMap((point) => (point[key] === undefined ? [] : [[x(point.x), y(point[key])]])));
    shape(group, "path", { d: through("predicted") ?? undefined, "stroke-dasharray": PREDICTED_DASHES });
    shape(group, "path", { d: through("value") ?? undefined, "stroke-width": 1.8 });
    for (const point of own) {
      const [at, low, high] = [x(point.x), y(point.low), y(point.high)].map(Math.round);
      const item = shape(group, "g", { "data-item": point.row });
      shape(item, "path", { d: `M${at - 4},${low}h8m-4,0V${high}m-4,0h8` });
      if (point.predicted !== undefined) drawMarker(item, index, at, y(point.predicted), color("paper"), hue);
      drawMarker(item, index, at, y(point.value), hue, hue);
      if (point.chosen) shape(item, "circle", { cx: at, cy: y(point.value), r: 9, stroke: color("ink") });
      if (warningsAt(point.row).length > 0) {
        const mark = { x: at + 8, y: y(point.value) - 5, fill: color("orange"), stroke: "none", "font-weight": "bold" };
        shape(item, "text", { ...mark, "font-size": 15 }).text(WARNING_MARK);
      }
    }
  });
  drawLegend(svg, names, points, canvas);
  return svg;
}

export function drawSweep(payload: SweepPayload, canvas: Canvas): Html {
  return drawTimings(drawChart(payload, canvas), sweepTable(payload), payload, canvas);
}
