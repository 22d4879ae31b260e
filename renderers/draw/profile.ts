/** Loops ranked by their share of the time: a bar for each, split by the version that ran, over a table and the source. */
import { max, scaleLinear, sum } from "d3";
import { counted, formatCount, formatNumber, formatPercent, formatTime } from "../format.js";
import { SMALL_FONT_SIZE, shorten, textWidth, widest } from "../metrics.js";
import type { ProfilePayload } from "../payloads/machine-code.js";
import type { Pane, TablePayload } from "../payloads/text.js";
import type { Role } from "../theme.js";
import { describePlace } from "../verdicts.js";
import { addCode, addNotes, type Canvas, createPanel, createSvg, type Html, type Svg, shape } from "./canvas.js";
import { addPanes } from "./panes.js";
import { addTable } from "./table.js";
import { addFigure, addRecord } from "./timings.js";

export type RankedLoop = ProfilePayload["loops"][number] & {
  /** Its position in the payload. */
  readonly item: number;
  readonly iterations: number;
  /** Of the time, or of the iterations where no time was measured. */
  readonly share: number;
  /** That share, by version. */
  readonly parts: readonly number[];
};

const MOST_BARS = 12;
const MOST_ROWS = 25;
const BAR_LENGTH = 200;
const BAR_STEP = 21;
const [PLACE_COLUMNS, CODE_COLUMNS] = [44, 48];
/** A loop with this share is marked as hot in the source. */
const HOT_SHARE = 0.1;

const versionColors = new Map<string, Role>([
  ["vector", "blue"],
  ["epilogue", "teal"],
  ["remainder", "purple"],
  ["fallback", "symbol"],
  ["scalar", "orange"],
]);

export function rankLoops({ loops, timings }: ProfilePayload): RankedLoop[] {
  const counts = loops.map(({ versions }) => versions.map(({ iterations }) => iterations));
  const total = (timings?.samples ?? sum(counts.flat())) || 1;
  const ranked = loops.map((loop, item) => {
    const parts = (timings?.loops ?? counts)[item].map((count) => count / total);
    return { ...loop, item, iterations: sum(counts[item]), share: sum(parts), parts };
  });
  return ranked.sort((a, b) => b.share - a.share || b.iterations - a.iterations);
}

export const tripCountOf = ({ iterations, runs }: RankedLoop): number | undefined =>
  runs ? iterations / runs : undefined;

function versionsText({ versions, iterations }: RankedLoop): string {
  const ran = versions.filter((version) => version.iterations > 0);
  if (ran.length === 1) return ran[0].name;
  return ran.map((version) => `${version.name} ${formatPercent(version.iterations / iterations)}`).join(", ");
}

function timingNotes({ timings }: ProfilePayload): string[] {
  if (!timings) return [];
  const { nanoseconds, samples, loops, overhead } = timings;
  const outside = formatPercent(1 - sum(loops.flat()) / samples || 0);
  const error = formatNumber(Math.ceil(98 / Math.sqrt(samples || 1)));
  const basis = `${formatTime(nanoseconds)}, of which ${outside} is outside all loops. With ${counted(samples, "sample")}, a share is good to ±${error} points.`;
  if (!overhead) return [basis];
  const [value, low, high] = [overhead.value, overhead.low, overhead.high].map((ratio) => formatPercent(ratio - 1));
  return [basis, `The overhead of profiling was ${value} (${low} to ${high}).`];
}

export function profileTable(payload: ProfilePayload, most = MOST_ROWS): Omit<TablePayload, "version"> {
  const ranked = rankLoops(payload);
  const rest = ranked.slice(most);
  const rows = ranked.slice(0, most).map((loop) => {
    const trips = tripCountOf(loop);
    return [
      formatPercent(loop.share),
      describePlace(loop),
      loop.runs === undefined ? "" : formatCount(loop.runs),
      trips === undefined ? "" : formatNumber(trips),
      formatCount(loop.iterations),
      versionsText(loop),
      `${loop.vectorized ? "✓ " : ""}${loop.verdict}`,
    ];
  });
  const others = `${counted(rest.length, "more loop")} take ${formatPercent(sum(rest, ({ share }) => share))}.`;
  return {
    title: payload.title,
    columns: [payload.timings ? "time" : "work", "loop", "runs", "trip count", "iterations", "ran as", "verdict"],
    rows,
    notes: [...(rest.length > 0 ? [others] : []), ...timingNotes(payload), ...payload.notes],
  };
}

function drawVersionKeys(svg: Svg, names: readonly string[], left: number, y: number, { color }: Canvas): void {
  let x = left;
  for (const name of names) {
    shape(svg, "rect", { x, y: y - 8, width: 9, height: 9, fill: color(versionColors.get(name) ?? "line") });
    shape(svg, "text", { x: x + 13, y, fill: color("muted"), "font-size": SMALL_FONT_SIZE }).text(name);
    x += textWidth(name, SMALL_FONT_SIZE) + 26;
  }
}

function drawRanking(payload: ProfilePayload, loops: readonly RankedLoop[], canvas: Canvas): Svg {
  const { color } = canvas;
  const places = loops.map((loop) => shorten(describePlace(loop), PLACE_COLUMNS));
  const codes = loops.map(({ text }) => shorten(text, CODE_COLUMNS));
  const left = textWidth("100%") + 14;
  const codeLeft = left + BAR_LENGTH + widest(places) + 26;
  const svg = createSvg(canvas, payload.title, codeLeft + widest(codes) + 8, (loops.length + 1) * BAR_STEP + 2);
  const length = scaleLinear([0, max(loops, ({ share }) => share) || 1], [0, BAR_LENGTH]);
  for (const [row, loop] of loops.entries()) {
    const y = row * BAR_STEP;
    const item = shape(svg, "g", { "data-item": loop.item });
    shape(item, "text", { x: left - 8, y: y + 15, "text-anchor": "end", "font-weight": "bold" }).text(
      formatPercent(loop.share),
    );
    shape(item, "rect", { x: left, y: y + 3, width: BAR_LENGTH, height: 15, fill: color("panel") });
    for (const [at, part] of loop.parts.entries()) {
      const fill = color(versionColors.get(loop.versions.at(at)?.name ?? "") ?? "line");
      shape(item, "rect", {
        x: left + length(sum(loop.parts.slice(0, at))),
        y: y + 3,
        width: length(part),
        height: 15,
        fill,
      });
    }
    shape(item, "text", { x: left + BAR_LENGTH + 10, y: y + 15, fill: color("muted") }).text(places[row]);
    addCode(shape(item, "text", { x: codeLeft, y: y + 15 }), codes[row], payload.source.language, canvas);
  }
  const ran = loops.flatMap(({ versions, parts }) => versions.filter((_, at) => parts[at] > 0).map(({ name }) => name));
  drawVersionKeys(svg, [...new Set(ran)], left, loops.length * BAR_STEP + 14, canvas);
  return svg;
}

/** With each loop's share beside its first line. */
function heatedSource({ source }: ProfilePayload, loops: readonly RankedLoop[]): Pane {
  const shares = new Map(loops.map(({ item, share }) => [item, share]));
  const seen = new Set<number>();
  const columns = max(source.lines, ({ gutter = "" }) => gutter.length) ?? 0;
  const lines = source.lines.map((line) => {
    const { item = -1, gutter = "" } = line;
    const share = shares.get(item);
    if (share === undefined) return line;
    const label = seen.has(item) ? "" : formatPercent(share);
    seen.add(item);
    return {
      ...line,
      gutter: `${label} ${gutter.padStart(columns)}`,
      tone: share >= HOT_SHARE ? "hot" : "loop",
    } as const;
  });
  return { ...source, lines };
}

export function drawProfile(payload: ProfilePayload, canvas: Canvas): Html {
  const { title, columns, rows, notes } = profileTable(payload);
  const loops = rankLoops(payload);
  const panel = createPanel(canvas, title);
  if (canvas.live) panel.attr("data-scope", "");
  if (loops.length > 0) {
    addFigure(panel, drawRanking(payload, loops.slice(0, MOST_BARS), canvas));
    // The ranking already has each loop's first line, which is all that a still picture needs.
    if (canvas.live && payload.source.lines.length > 0)
      addPanes(panel, title, [heatedSource(payload, loops)], {}, canvas);
    addTable(
      panel,
      columns,
      rows,
      canvas,
      loops.map(({ item }) => item),
    );
  }
  addNotes(panel, notes, canvas);
  if (payload.record) addRecord(panel, payload.record, [], canvas);
  return panel;
}
