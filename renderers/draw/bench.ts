/** Times as bars with their quartiles, over a table of the same numbers. */
import { max, scaleLinear } from "d3";
import { formatNumber, formatTime } from "../format.js";
import { SMALL_FONT_SIZE, textWidth, widest } from "../metrics.js";
import type { BenchPayload } from "../payloads/measurements.js";
import { type Canvas, createSvg, type Html, type Svg, shape } from "./canvas.js";
import {
  drawNoteLines,
  drawTimings,
  flagNotes,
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

const BAR_LENGTH = 340;
const BAR_STEP = 22;
const GROUP_GAP = 8;
const WARNING_COLUMNS = 76;
const LEGEND_HEIGHT = 16;
const LEGEND = "bar: median · whisker: quartiles · bold: fastest";

/** Two rows may time different calls. */
export function workOfRow(payload: BenchPayload, row: number): { elements: number; bytes: number } {
  return payload.setups?.at(row) ?? payload;
}

export function benchTable(payload: BenchPayload): TimingTable {
  const { title, rows, timings, setups, notes } = payload;
  const hasVerdicts = rows.some(({ verdict }) => verdict !== "");
  return {
    title,
    warnings: warningsOf(
      rows.map(({ backend, variant }) => `${backend} ${variant}`),
      setups,
    ),
    columns: [
      "backend",
      "variant",
      ...timingColumns,
      "GB/s",
      ...shareColumn(setups),
      ...(hasVerdicts ? ["loops"] : []),
    ],
    rows: rows.map(({ backend, variant, verdict }, index) => {
      const { elements, bytes } = workOfRow(payload, index);
      const rate = bytes > 0 ? formatNumber(bytes / timings[index].median) : "";
      const cells = [backend, variant, ...timingCells(timings[index], elements), rate, ...shareCells(setups, index)];
      return hasVerdicts ? [...cells, verdict] : cells;
    }),
    notes: [
      ...flagNotes(
        rows.map(({ variant }) => variant),
        setups,
      ),
      ...notes,
    ],
  };
}

function drawBars({ title, timings, ...payload }: BenchPayload, canvas: Canvas): Svg {
  const rows = payload.rows.map((row, index) => {
    const warnings = payload.setups?.at(index)?.warnings ?? [];
    const lines = warnings.flatMap((warning) => noteLines(`${WARNING_MARK} ${warning}`, WARNING_COLUMNS));
    return { ...row, ...timings[index], lines };
  });
  const lines = rows.flatMap((row) => row.lines);
  const { color } = canvas;
  const backends = [...new Set(rows.map((row) => row.backend))];
  const captions = rows.map((row) =>
    [formatTime(row.median), speedupText(row.ratio?.value)].filter(Boolean).join(" · "),
  );
  const left = widest(backends) + widest(rows.map((row) => row.variant)) + 30;
  const height = rows.length * BAR_STEP + backends.length * GROUP_GAP + lines.length * NOTE_HEIGHT + LEGEND_HEIGHT;
  const width = Math.max(BAR_LENGTH + widest(captions), widest(lines, SMALL_FONT_SIZE));
  const svg = createSvg(canvas, title, left + width + textWidth("  "), height);
  const slowest = max(rows, (row) => Math.max(row.q3, row.median)) ?? 1;
  const x = scaleLinear([0, slowest], [left, left + BAR_LENGTH]).clamp(true);
  let y = GROUP_GAP / 2;
  for (const backend of backends) {
    const group = rows.filter((row) => row.backend === backend);
    const fastest = group.reduce((best, row) => (row.median < best.median ? row : best));
    shape(svg, "text", { x: 4, y: y + 15, "font-weight": "bold" }).text(backend);
    for (const row of group) {
      const isBest = row === fastest;
      const plain = isBest ? "blue" : "border";
      const item = shape(svg, "g", { "data-item": rows.indexOf(row) });
      shape(item, "text", { x: left - 8, y: y + 15, "text-anchor": "end" }).text(row.variant);
      const bar = { x: left, y: y + 3, width: Math.max(1, x(row.median) - left), height: 16, rx: 2 };
      shape(item, "rect", { ...bar, fill: color(row.lines.length > 0 ? "orange" : plain) });
      const [low, high] = [x(row.q1), x(row.q3)].map(Math.round);
      shape(item, "path", { d: `M${low},${y + 7}v8m0,-4H${high}m0,-4v8`, stroke: color("ink"), fill: "none" });
      const caption = { x: Math.max(high, x(row.median)) + 8, y: y + 15 };
      shape(item, "text", { ...caption, "font-weight": isBest ? "bold" : undefined }).text(captions[rows.indexOf(row)]);
      if (row.lines.length > 0) drawNoteLines(svg, row.lines, left, y + BAR_STEP + 9, color("orange"));
      y += BAR_STEP + row.lines.length * NOTE_HEIGHT;
    }
    y += GROUP_GAP;
  }
  shape(svg, "text", { x: left, y: y + 6, fill: color("muted"), "font-size": SMALL_FONT_SIZE }).text(LEGEND);
  return svg;
}

export function drawBench(payload: BenchPayload, canvas: Canvas): Html {
  return drawTimings([drawBars(payload, canvas)], benchTable(payload), payload, canvas);
}
