/** Assembly beside its source, over its loops, and the hot loop's cycles by each way of telling them. */
import { max, scaleLinear } from "d3";
import { formatCount, formatNumber, formatPercent, formatTime } from "../format.js";
import { widest } from "../metrics.js";
import type { AsmPayload } from "../payloads/machine-code.js";
import type { TablePayload } from "../payloads/text.js";
import type { Role } from "../theme.js";
import { addNotes, type Canvas, createPanel, createSvg, type Html, type Svg, shape } from "./canvas.js";
import { addPanes, type PaneLayout, panesPicture } from "./panes.js";
import { addTable } from "./table.js";
import { addFigure, addRecord } from "./timings.js";

interface Bar {
  readonly name: string;
  readonly cycles: number;
  readonly caption: string;
  readonly color: Role;
}

const BANDED: PaneLayout = { isBanded: true };
const BAR_LENGTH = 220;
const BAR_STEP = 19;
const MOST_PORTS = 8;

export function asmTable({ title, loops, notes }: AsmPayload): Omit<TablePayload, "version"> {
  const has = (field: "trips" | "cycles"): boolean => loops.some((loop) => loop[field] !== undefined);
  const counts = has("trips") ? ["trips", "of all instructions"] : [];
  const simulated = has("cycles") ? ["llvm-mca cycles/trip", "busiest port"] : [];
  const rows = loops.map(({ label, place, version, instructions, isHot, trips, share = 0, cycles, ports = [] }) => [
    ...[isHot ? `${label} (hot)` : label, place, version, instructions],
    ...(has("trips") ? [formatCount(trips ?? 0), formatPercent(share)] : []),
    ...(has("cycles") ? [cycles === undefined ? "" : formatNumber(cycles), ports.at(0)?.name ?? ""] : []),
  ]);
  return { title, columns: ["loop", "source", "version", "instructions", ...counts, ...simulated], rows, notes };
}

/** The estimates, and then the measurement. */
export function cycleCounts({ estimates, timings }: AsmPayload): AsmPayload["estimates"] {
  if (!timings || timings.iterations === 0) return estimates;
  const { call, iterations, cycle } = timings;
  const basis = `the whole call, ${formatTime(call.median)} at ${formatNumber(1 / cycle)} GHz`;
  return [...estimates, { by: "measured", cycles: call.median / cycle / iterations, basis }];
}

function drawBars(title: string, bars: readonly Bar[], most: number, canvas: Canvas): Svg {
  const left = widest(bars.map(({ name }) => name)) + 12;
  const width = Math.max(left + BAR_LENGTH + widest(bars.map(({ caption }) => caption)) + 16, widest([title]) + 8);
  const svg = createSvg(canvas, title, width, (bars.length + 1) * BAR_STEP + 4);
  const length = scaleLinear([0, most], [0, BAR_LENGTH]);
  shape(svg, "text", { x: 4, y: 14, fill: canvas.color("muted") }).text(title);
  for (const [row, { name, cycles, caption, color }] of bars.entries()) {
    const y = (row + 1) * BAR_STEP;
    shape(svg, "text", { x: left - 8, y: y + 13, "text-anchor": "end" }).text(name);
    shape(svg, "rect", {
      x: left,
      y: y + 2,
      width: Math.max(1, length(cycles)),
      height: 14,
      rx: 2,
      fill: canvas.color(color),
    });
    shape(svg, "text", { x: left + length(cycles) + 8, y: y + 13 }).text(caption);
  }
  return svg;
}

export function iterationTitle({ timings }: AsmPayload): string {
  return `cycles for each iteration of ${timings?.loop ?? "the hot loop's source"}`;
}

function drawCycles(payload: AsmPayload, canvas: Canvas): Svg[] {
  const counts = cycleCounts(payload).map(({ by, cycles, basis }): Bar => {
    return {
      name: by,
      cycles,
      caption: `${formatNumber(cycles)} · ${basis}`,
      color: by === "measured" ? "blue" : "border",
    };
  });
  const { label, cycles: whole = 0, ports = [] } = payload.loops.find(({ isHot }) => isHot) ?? {};
  const busiest = ports.slice(0, MOST_PORTS).map(({ name, cycles }): Bar => {
    return { name, cycles, caption: formatNumber(cycles), color: "purple" };
  });
  const portTitle = `port pressure in ${label}: busy cycles, of the ${formatNumber(whole)} of a trip`;
  return [
    ...(counts.length > 0
      ? [drawBars(iterationTitle(payload), counts, max(counts, ({ cycles }) => cycles) || 1, canvas)]
      : []),
    ...(busiest.length > 0 ? [drawBars(portTitle, busiest, whole || 1, canvas)] : []),
  ];
}

export function asmPicture(payload: AsmPayload, canvas: Canvas): Element[] {
  const figures = [panesPicture(payload.title, payload.panes, BANDED, canvas), ...drawCycles(payload, canvas)];
  return figures.flatMap((figure) => figure.nodes());
}

export function drawAsm(payload: AsmPayload, canvas: Canvas): Html {
  const { title, columns, rows, notes } = asmTable(payload);
  const panel = createPanel(canvas, title);
  if (canvas.live) panel.attr("data-scope", "");
  addPanes(panel, title, payload.panes, BANDED, canvas);
  if (rows.length > 0) addTable(panel, columns, rows, canvas);
  for (const figure of drawCycles(payload, canvas)) addFigure(panel, figure);
  addNotes(panel, notes, canvas);
  if (payload.record) addRecord(panel, payload.record, [], canvas);
  return panel;
}
