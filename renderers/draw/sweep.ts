/** Measured speedups with their intervals, against what the cost model predicts. */
import { extent, line, max, scaleLinear, scaleLog } from "d3";
import { formatBytes, formatNumber } from "../format.js";
import { SMALL_FONT_SIZE, textWidth, widest } from "../metrics.js";
import type { SweepPayload } from "../payloads/measurements.js";
import { addScales, drawGridLine, drawLegend, drawMarker, hueOf, logTicks, type Scale } from "./axes.js";
import { type Canvas, createSvg, type Html, type Svg, shape } from "./canvas.js";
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

function drawKeys(svg: Svg, names: readonly string[], points: readonly Point[], canvas: Canvas): void {
  const x = RIGHT + 16;
  const stroke = canvas.color("ink");
  const addEntry = drawLegend(svg, names, x, TOP, canvas);
  if (points.some((point) => point.predicted !== undefined))
    shape(svg, "path", { d: `M${x},${addEntry("predicted")}h20`, stroke, "stroke-dasharray": PREDICTED_DASHES });
  if (points.some((point) => point.chosen))
    shape(svg, "circle", { cx: x + 10, cy: addEntry("chosen"), r: 8, fill: "none", stroke });
}

/** Where the arrays of the first series become larger than each cache. Between two points, both grow as powers. */
function cacheCrossings({ points, setups = [], record }: SweepPayload): { x: number; label: string }[] {
  const sizes = points
    .flatMap(({ x, series }, row) => (series === points[0].series ? [{ x, bytes: setups.at(row)?.bytes ?? 0 }] : []))
    .filter(({ x, bytes }) => x > 0 && bytes > 0)
    .sort((a, b) => a.x - b.x);
  return (record.caches ?? []).flatMap(({ name, bytes }) => {
    const over = sizes.findIndex((size) => size.bytes > bytes);
    if (over < 1) return [];
    const [low, high] = [sizes[over - 1], sizes[over]];
    const x = scaleLog([low.x, high.x], [0, 1]).invert(scaleLog([low.bytes, high.bytes], [0, 1])(bytes));
    return [{ x, label: `${name}, ${formatBytes(bytes)}` }];
  });
}

/** `caption` says what the height means. */
function drawBottomAxis(
  svg: Svg,
  payload: SweepPayload,
  points: readonly Point[],
  caption: string,
  canvas: Canvas,
): Scale {
  const { color } = canvas;
  const [least = 1, most = 1] = extent(points, (point) => point.x);
  const x = (least > 0 ? scaleLog() : scaleLinear()).range([LEFT + 30, RIGHT - 30]);
  x.domain([least, most]);
  const scales = addScales(svg, canvas);
  let free = 0;
  for (const tick of new Set(points.map((point) => point.x))) {
    const half = textWidth(formatNumber(tick), SMALL_FONT_SIZE) / 2 + 3;
    if (x(tick) - half < free) continue;
    shape(scales, "text", { x: x(tick), y: BOTTOM + 16 }).text(formatNumber(tick));
    free = x(tick) + half;
  }
  for (const crossing of cacheCrossings(payload)) {
    const d = `M${Math.round(x(crossing.x))},${TOP}V${BOTTOM}`;
    shape(scales, "path", { d, stroke: color("line"), "stroke-dasharray": "2 3" });
    shape(scales, "text", { x: x(crossing.x), y: TOP - 3 }).text(crossing.label);
  }
  const captions = shape(svg, "g", { fill: color("muted") });
  shape(captions, "text", { x: 4, y: 13 }).text(caption);
  shape(captions, "text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 36, "text-anchor": "middle" }).text(payload.axis);
  return x;
}

function drawAxes(svg: Svg, payload: SweepPayload, points: readonly Point[], canvas: Canvas): [Scale, Scale] {
  const highest = max(points, (point) => Math.max(point.high, point.predicted ?? 0)) ?? 1;
  const y = scaleLinear([0, highest], [BOTTOM, TOP]).nice(5);
  const scales = addScales(svg, canvas);
  for (const tick of y.ticks(5)) drawGridLine(scales, [LEFT, RIGHT], y(tick), speedupText(tick), canvas);
  const caption = `speedup over ${payload.baseline ? `${payload.baseline},` : "scalar"} ${payload.backend}`;
  return [drawBottomAxis(svg, payload, points, caption, canvas), y];
}

function pointsOf({ points, timings }: SweepPayload): Point[] {
  return points
    .map((point, row): Point => ({ ...point, row, ...(timings[row].ratio ?? { value: 1, low: 1, high: 1 }) }))
    .sort((a, b) => a.x - b.x);
}

const seriesOf = (points: readonly Point[]): string[] => [...new Set(points.map((point) => point.series))];

/** A speedup hides what a cache does to all variants alike. */
function drawRates(payload: SweepPayload, canvas: Canvas): Svg {
  const points = pointsOf(payload);
  const names = seriesOf(points);
  const rateOf = ({ row, elements }: Point): number => payload.timings[row].median / Math.max(1, elements);
  const svg = createSvg(canvas, `${payload.title}: time`, RIGHT + 50 + widest(names), HEIGHT);
  const [least = 1, most = 1] = extent(points, rateOf);
  const y = scaleLog([least / 1.6, most * 1.6], [BOTTOM, TOP]);
  const scales = addScales(svg, canvas);
  for (const tick of logTicks(y)) drawGridLine(scales, [LEFT, RIGHT], y(tick), formatNumber(tick), canvas);
  const x = drawBottomAxis(svg, payload, points, "nanoseconds for each element", canvas);
  for (const [index, name] of names.entries()) {
    const own = points.filter((point) => point.series === name);
    const hue = canvas.color(hueOf(index));
    const d = line().digits(1)(own.map((point) => [x(point.x), y(rateOf(point))])) ?? undefined;
    shape(svg, "path", { d, stroke: hue, fill: "none", "stroke-width": 1.8 });
    for (const point of own)
      drawMarker(shape(svg, "g", { "data-item": point.row }), index, x(point.x), y(rateOf(point)), hue, hue);
  }
  drawLegend(svg, names, RIGHT + 16, TOP, canvas);
  return svg;
}

function drawChart(payload: SweepPayload, canvas: Canvas): Svg {
  const { color } = canvas;
  const points = pointsOf(payload);
  const names = seriesOf(points);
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
    const hue = color(hueOf(index));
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
  drawKeys(svg, names, points, canvas);
  return svg;
}

export function drawSweep(payload: SweepPayload, canvas: Canvas): Html {
  const variesInSize = new Set(payload.points.map(({ elements }) => elements)).size > 1 && payload.axis !== "vf";
  const charts = [drawChart(payload, canvas), ...(variesInSize ? [drawRates(payload, canvas)] : [])];
  return drawTimings(charts, sweepTable(payload), payload, canvas);
}
