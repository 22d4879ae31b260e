/**
 * Each call's operations a second against its operations for each byte, under the machine's roofs.
 *
 * A call can be no faster than any of three times: its operations at the peak, its loads and stores at the first
 * cache's bandwidth, and its data, once, at the bandwidth of the level that holds it. The longest is its limit.
 */
import { extent, greatest, max, scaleLog } from "d3";
import { formatBytes, formatCount, formatNumber, formatPercent, formatTime } from "../format.js";
import { SMALL_FONT_SIZE, widest } from "../metrics.js";
import type { RooflinePayload } from "../payloads/measurements.js";
import { addScales, drawGridLine, drawLegend, drawMarker, hueOf, logTicks, type Scale } from "./axes.js";
import { type Canvas, createSvg, type Html, type Svg, shape } from "./canvas.js";
import { drawTimings, type TimingTable, warningsOf } from "./timings.js";

export type RoofedRow = RooflinePayload["rows"][number] & {
  /** In nanoseconds: the call, and its limit. */
  readonly time: number;
  readonly limit: number;
  readonly bound: string;
};

const [LEFT, RIGHT, TOP, BOTTOM, HEIGHT] = [52, 600, 26, 320, 364];

/** For each nanosecond, which is also in billions a second. */
function ratesOf({ rows, roofs, timings }: RooflinePayload, wanted: "peak" | "bandwidth"): Map<string, number> {
  const rates = new Map<string, number>();
  for (const [at, { kind, name, amount }] of roofs.entries()) {
    if (kind === wanted) rates.set(name, Math.max(rates.get(name) ?? 0, amount / timings[rows.length + at].median));
  }
  return rates;
}

export function roofedRows(payload: RooflinePayload): RoofedRow[] {
  const [peaks, bandwidths] = [ratesOf(payload, "peak"), ratesOf(payload, "bandwidth")];
  const [[first, fastest]] = bandwidths;
  return payload.rows.map((row, at) => {
    // Whole lines move between the levels, but not out of the first.
    const fetched = row.level === first ? 0 : row.footprint;
    const limits = [
      { bound: `the ${row.peak} peak`, limit: row.operations / (peaks.get(row.peak) ?? Infinity) },
      { bound: `${first} bandwidth`, limit: row.bytes / fastest },
      { bound: `${row.level} bandwidth`, limit: fetched / (bandwidths.get(row.level) ?? Infinity) },
    ];
    return { ...row, time: payload.timings[at].median, ...(greatest(limits, ({ limit }) => limit) ?? limits[0]) };
  });
}

export function rooflineTable(payload: RooflinePayload): TimingTable {
  const spell = (rates: Map<string, number>): string =>
    Array.from(rates, ([name, rate]) => `${name} ${formatNumber(rate)}`).join(", ");
  const rows = roofedRows(payload);
  const peaks = ratesOf(payload, "peak");
  const isOver = rows.some(({ limit, time }) => limit > time);
  return {
    title: payload.title,
    warnings: warningsOf(
      rows.map(({ variant }) => variant),
      payload.setups,
    ),
    columns: ["variant", "median", "operations", "bytes", "ops/byte", "Gop/s", "data", "limit", "of the limit"],
    rows: rows.map(({ variant, time, operations, bytes, footprint, level, bound, limit }) => [
      variant,
      formatTime(time),
      formatCount(operations),
      formatCount(bytes),
      bytes > 0 ? formatNumber(operations / bytes) : "",
      formatNumber(operations / time),
      `${formatBytes(footprint)} in ${level}`,
      limit > 0 ? bound : "",
      limit > 0 ? formatPercent(limit / time) : "",
    ]),
    notes: [
      ...(peaks.size > 0 ? [`Peak of one core, ${payload.backend}, in Gop/s: ${spell(peaks)}.`] : []),
      `Bandwidth of one core, in GB/s: ${spell(ratesOf(payload, "bandwidth"))}.`,
      ...(isOver
        ? ["Over 100%, a call beat the loop that measured its roof, or the compiler saved some of its work."]
        : []),
      ...payload.notes,
    ],
  };
}

function drawRoofs(
  svg: Svg,
  payload: RooflinePayload,
  [x, y]: readonly Scale[],
  least: number,
  { color }: Canvas,
): void {
  const [peaks, bandwidths] = [ratesOf(payload, "peak"), ratesOf(payload, "bandwidth")];
  const [highest = 1, fastest = 1] = [max(peaks.values()), max(bandwidths.values())];
  const lines = shape(svg, "g", { stroke: color("line"), "stroke-width": 1.4, fill: "none" });
  const labels = shape(svg, "g", { fill: color("muted"), "font-size": SMALL_FONT_SIZE });
  for (const [name, rate] of bandwidths) {
    const [from, to] = [least, highest / rate].map((intensity) => [x(intensity), y(intensity * rate)]);
    shape(lines, "path", { d: `M${from.map(Math.round)}L${to.map(Math.round)}` });
    const angle = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
    const transform = `translate(${from.map(Math.round)}) rotate(${angle.toFixed(1)})`;
    shape(labels, "text", { x: 8, y: -3, transform }).text(`${name} ${formatNumber(rate)} GB/s`);
  }
  for (const [position, [name, rate]] of [...peaks].sort(([, a], [, b]) => b - a).entries()) {
    shape(lines, "path", { d: `M${Math.round(x(rate / fastest))},${Math.round(y(rate))}H${RIGHT}` });
    // Two peaks may be all but equal, so the labels take turns above and below.
    const place = { x: RIGHT, y: y(rate) + (position % 2 === 0 ? -4 : 11), "text-anchor": "end" };
    shape(labels, "text", place).text(`${name} ${formatNumber(rate)} Gop/s`);
  }
}

function drawChart(payload: RooflinePayload, all: readonly RoofedRow[], canvas: Canvas): Svg {
  const { color } = canvas;
  const isPlaced = ({ operations, bytes }: RoofedRow): boolean => operations > 0 && bytes > 0;
  const rows = all.filter(isPlaced);
  const names = all.map(({ variant }) => variant);
  const [peaks, bandwidths] = [ratesOf(payload, "peak"), ratesOf(payload, "bandwidth")].map((rates) => [
    ...rates.values(),
  ]);
  const ridges = peaks.flatMap((peak) => bandwidths.map((rate) => peak / rate));
  const [least = 1, most = 1] = extent([...ridges, ...rows.map(({ operations, bytes }) => operations / bytes)]);
  const x = scaleLog([least / 8, most * 4], [LEFT, RIGHT]);
  const rates = [
    ...bandwidths.map((rate) => (rate * least) / 8),
    ...peaks,
    ...rows.map((row) => row.operations / row.time),
  ];
  const [lowest = 1, highest = 1] = extent(rates);
  const y = scaleLog([lowest / 1.2, highest * 1.6], [BOTTOM, TOP]);

  const svg = createSvg(canvas, payload.title, RIGHT + 50 + widest([...names, "its limit"]), HEIGHT);
  const scales = addScales(svg, canvas);
  for (const tick of logTicks(y)) drawGridLine(scales, [LEFT, RIGHT], y(tick), formatNumber(tick), canvas);
  for (const tick of logTicks(x)) shape(scales, "text", { x: x(tick), y: BOTTOM + 16 }).text(formatNumber(tick));
  const captions = shape(svg, "g", { fill: color("muted") });
  shape(captions, "text", { x: 4, y: 13 }).text("billions of operations a second");
  const below = { x: (LEFT + RIGHT) / 2, y: BOTTOM + 36, "text-anchor": "middle" };
  shape(captions, "text", below).text("operations for each byte loaded or stored");
  drawRoofs(svg, payload, [x, y], least / 8, canvas);
  for (const [index, row] of all.entries()) {
    if (!isPlaced(row)) continue;
    const hue = color(hueOf(index));
    const [at, reached, limit] = [
      x(row.operations / row.bytes),
      y(row.operations / row.time),
      y(row.operations / row.limit),
    ];
    const item = shape(svg, "g", { "data-item": index });
    shape(item, "path", {
      d: `M${at.toFixed(1)},${reached.toFixed(1)}V${limit.toFixed(1)}m-6,0h12`,
      stroke: hue,
      "stroke-width": 1.4,
    });
    drawMarker(item, index, at, reached, hue, hue);
  }
  const addEntry = drawLegend(svg, names, RIGHT + 16, TOP, canvas);
  shape(svg, "path", {
    d: `M${RIGHT + 26},${addEntry("its limit") + 6}v-12m-6,0h12`,
    stroke: color("ink"),
    "stroke-width": 1.4,
  });
  return svg;
}

export function drawRoofline(payload: RooflinePayload, canvas: Canvas): Html {
  const rows = roofedRows(payload);
  const charts = rows.some(({ operations }) => operations > 0) ? [drawChart(payload, rows, canvas)] : [];
  return drawTimings(charts, rooflineTable(payload), payload, canvas);
}
