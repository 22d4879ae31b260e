/** What `%bench` and `%sweep` share: how a timing is spelled, and a chart over a table of its numbers. */
import { formatBytes, formatNumber, formatTime } from "../format.js";
import { SMALL_FONT_SIZE, wrap } from "../metrics.js";
import type { RunRecord, Setup, Timing } from "../payloads/measurements.js";
import type { TablePayload } from "../payloads/text.js";
import { add, addNotes, type Canvas, createPanel, type Html, type Svg, shape } from "./canvas.js";
import { addTable } from "./table.js";

export interface TimingTable extends Omit<TablePayload, "version"> {
  /** Why a time is not what it seems. They come before all else. */
  readonly warnings: readonly string[];
}

export const WARNING_MARK = "!";
export const NOTE_HEIGHT = 14;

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

export function describeMachine({ cpu, node, browser, lanebook, clang, compilers = [] }: RunRecord): string {
  return [cpu, browser ?? `Node ${node}`, `Lanebook ${lanebook}`, ...(clang ? [clang] : []), ...compilers].join(" · ");
}

/** Only the tables of code that was vectorized have this column. */
export function shareColumn(setups: readonly Setup[] = []): string[] {
  return setups.some(({ vectorShare }) => vectorShare !== undefined) ? ["in vectors"] : [];
}

/** Rounds down, so that 100% means all, and 0% none. */
export function shareCells(setups: readonly Setup[] = [], row: number): string[] {
  const share = setups.at(row)?.vectorShare;
  const percent = 100 * (share ?? 0);
  const text = share === undefined ? "" : `${percent < 1 ? formatNumber(percent) : Math.floor(percent)}%`;
  return shareColumn(setups).map(() => text);
}

/** Each text once, with the labels of all the rows that have it. */
export function groupRows(labels: readonly string[], texts: readonly (readonly string[])[]): [string, string][] {
  return [...new Set(texts.flat())].map((text) => {
    const having = labels.filter((_, row) => texts.at(row)?.includes(text));
    return [[...new Set(having)].join(", "), text];
  });
}

export function warningsOf(labels: readonly string[], setups: readonly Setup[] = []): string[] {
  const texts = setups.map(({ warnings }) => warnings);
  return groupRows(labels, texts).map(([rows, text]) => `Warning for ${rows}: ${text}.`);
}

/** `names` are those of the rows. */
export function flagNotes(names: readonly string[], setups: readonly Setup[] = []): string[] {
  const grouped = (flagsOf: (setup: Setup) => readonly string[] | undefined): [string, string][] =>
    groupRows(
      names,
      setups.map((setup) => [flagsOf(setup)?.join(" ") ?? []].flat()),
    );
  // Another compiler's own flags include those of the source.
  const ofSource = grouped(({ sourceFlags, target }) => (target ? sourceFlags : undefined));
  return [
    ...ofSource.map(([rows, flags]) => `Flags of the source for ${rows}: ${flags}`),
    ...grouped(({ flags }) => flags).map(([rows, flags]) => `Flags for native ${rows}: ${flags}`),
  ];
}

/** The lines of a note within a picture. */
export function noteLines(text: string, columns: number): string[] {
  return wrap(text, columns, 6);
}

export function drawNoteLines(svg: Svg, lines: readonly string[], x: number, y: number, fill: string): void {
  const group = shape(svg, "g", { fill, "font-size": SMALL_FONT_SIZE });
  lines.forEach((line, index) => {
    shape(group, "text", { x: line.startsWith(" ") ? x + 12 : x, y: y + index * NOTE_HEIGHT }).text(line.trim());
  });
}

export function spellPairs(pairs: Readonly<Record<string, unknown>> = {}, separator = "; "): string {
  return Object.entries(pairs)
    .map(([name, value]) => `${name} = ${value}`)
    .join(separator);
}

function factsOf(record: RunRecord, setups: readonly Setup[]): Record<string, string | undefined> {
  const each = (spell: (setup: Setup) => string | undefined): string | undefined =>
    setups.length > 0 ? [...new Set(setups.map(spell).filter(Boolean))].join(" | ") : undefined;
  return {
    arguments: each((setup) => setup.arguments.join(", ")),
    bindings: each(({ bindings }) => spellPairs(bindings)),
    target: record.target,
    costs: record.costs,
    "forced VF × UF": each(({ vf, uf }) => (vf !== 1 && (vf || uf) ? `${vf ?? "any"} × ${uf ?? "any"}` : undefined)),
    "alias checks": each(({ aliasChecks }) => aliasChecks),
    pipeline: record.pipeline.join(", "),
    seeds: spellPairs(record.seeds, ", "),
    "IR hash": record.irHash,
    clang: record.clangPath,
    platform: record.platform,
    timer: record.timer,
    caches: record.caches?.map(({ name, bytes }) => `${name} ${formatBytes(bytes)}`).join(", "),
    environment: record.environment && spellPairs(record.environment),
  };
}

export function addRecord(panel: Html, record: RunRecord, setups: readonly Setup[], { color }: Canvas): void {
  const details = add(panel, "details", `color:${color("muted")};font-size:11px;margin-top:4px`);
  add(details, "summary").text(describeMachine(record));
  for (const [name, value] of Object.entries(factsOf(record, setups))) {
    if (value !== undefined) add(details, "div").text(`${name}: ${value || "none"}`);
  }
}

export function addFigure(panel: Html, figure: Svg): void {
  add(panel, "div", "overflow-x:auto;margin-bottom:6px").append(() => figure.node());
}

export function drawTimings(
  charts: readonly Svg[],
  table: TimingTable,
  { record, setups = [] }: { record: RunRecord; setups?: readonly Setup[] },
  canvas: Canvas,
): Html {
  const { color } = canvas;
  const panel = createPanel(canvas, table.title);
  const loud = `background-color:${color("orangeTint")};border-left:4px solid ${color("orange")};font-weight:600`;
  for (const warning of table.warnings) add(panel, "div", `${loud};padding:4px 8px;margin-bottom:4px`).text(warning);
  for (const chart of charts) addFigure(panel, chart);
  if (canvas.live) panel.attr("data-scope", "");
  addTable(panel, table.columns, table.rows, canvas, [...table.rows.keys()]);
  addNotes(panel, table.notes, canvas);
  addRecord(panel, record, setups, canvas);
  return panel;
}
