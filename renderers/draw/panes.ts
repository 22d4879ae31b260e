/** Columns of code beside each other: live they are text that scrolls, and as a picture they show what matters most. */
import { max, range, sum } from "d3";
import { counted } from "../format.js";
import { FONT_SIZE, ROW_HEIGHT, shorten, textWidth, widest, wrap } from "../metrics.js";
import type { DiffPayload, Pane, PaneLine } from "../payloads/text.js";
import type { Role } from "../theme.js";
import {
  add,
  addCode,
  addNotes,
  type Canvas,
  createPanel,
  createSvg,
  type Group,
  type Html,
  type Svg,
  shape,
} from "./canvas.js";
import { addCodeBlock } from "./listing.js";
import { addFigure } from "./timings.js";

export interface PaneLayout {
  /** The rows of the panes belong together, so they scroll and are cut as one. */
  readonly isAligned?: boolean;
  /** The lines of one item share a colour. */
  readonly isBanded?: boolean;
}

const BANDS: readonly Role[] = ["blueTint", "tealTint", "purpleTint", "orangeTint"];
const FILLS: Partial<Record<NonNullable<PaneLine["tone"]>, Role>> = { added: "blueTint", removed: "orangeTint" };
const BARS: Partial<Record<NonNullable<PaneLine["tone"]>, Role>> = { hot: "orange", loop: "line" };
const CONTEXT = 2;
const MOST_PICTURED_LINES = 120;
const MOST_PICTURED_COLUMNS = 76;
const MOST_ROWS_OF_A_LINE = 20;
const MOST_HIGHLIGHTED_LINES = 5000;
const GAP = 12;

function fillOf({ tone, item }: PaneLine, { isBanded }: PaneLayout): Role | undefined {
  return isBanded && item !== undefined ? BANDS[item % BANDS.length] : tone && FILLS[tone];
}

const barOf = ({ tone }: PaneLine): Role | undefined => tone && BARS[tone];

const gutterColumns = ({ lines }: Pane): number => max(lines, ({ gutter = "" }) => gutter.length) ?? 0;

/** The rows to show: those with a tone and a few around them, or only the hot ones if that is still too much. */
function rowsToShow(panes: readonly Pane[]): boolean[] {
  const near = (isWanted: (line: PaneLine) => boolean, context: number): boolean[] =>
    panes[0].lines.map((_, row) =>
      panes.some(({ lines }) => lines.slice(Math.max(0, row - context), row + context + 1).some(isWanted)),
    );
  const choices = [
    near(({ tone }) => tone !== undefined, CONTEXT),
    near(({ tone, isHeading = false }) => tone === "hot" || isHeading, 0),
  ].filter((rows) => rows.includes(true));
  const fits = (rows: readonly boolean[]): boolean => sum(rows, Number) <= MOST_PICTURED_LINES;
  const chosen = choices.find(fits) ?? choices.at(-1) ?? panes[0].lines.map(() => true);
  // To leave out one line saves nothing.
  return chosen.map((isShown, row) => isShown || ((chosen[row - 1] ?? true) && (chosen[row + 1] ?? true)));
}

function cut(pane: Pane, shown: readonly boolean[]): Pane {
  const lines: PaneLine[] = [];
  let skipped = 0;
  const closeGap = (): void => {
    if (skipped > 0) lines.push({ text: `… ${counted(skipped, "line")}`, isHeading: true });
    skipped = 0;
  };
  for (const [row, line] of pane.lines.entries()) {
    if (!shown[row] || lines.length > 2 * MOST_PICTURED_LINES) skipped++;
    else {
      closeGap();
      lines.push(line);
    }
  }
  closeGap();
  return { ...pane, lines };
}

export function abridge(panes: readonly Pane[], { isAligned }: PaneLayout): Pane[] {
  return panes.map((pane) => cut(pane, rowsToShow(isAligned ? panes : [pane])));
}

/** A picture does not scroll, so a long line goes on below. Aligned panes stay level. */
function wrapLines(panes: readonly Pane[], { isAligned }: PaneLayout): Pane[] {
  const texts = panes.map(({ lines }) =>
    lines.map(({ text }) => wrap(text, MOST_PICTURED_COLUMNS, MOST_ROWS_OF_A_LINE)),
  );
  return panes.map((pane, column) => {
    const lines = pane.lines.flatMap((line, row) => {
      const own = texts[column][row];
      const height = isAligned ? (max(texts, (other) => other[row].length) ?? 1) : own.length;
      return range(height).map((part) => ({ ...line, text: own[part] ?? "", gutter: part === 0 ? line.gutter : "" }));
    });
    return { ...pane, lines };
  });
}

function drawColumn(group: Group, pane: Pane, width: number, layout: PaneLayout, canvas: Canvas): void {
  const { color } = canvas;
  const gutterEnd = 8 + textWidth(" ".repeat(gutterColumns(pane)));
  shape(group, "text", { x: 4, y: FONT_SIZE, "font-weight": "bold" }).text(shorten(pane.title, MOST_PICTURED_COLUMNS));
  shape(group, "rect", { y: ROW_HEIGHT, width, height: pane.lines.length * ROW_HEIGHT, fill: color("panel") });
  for (const [row, line] of pane.lines.entries()) {
    const [y, fill, bar] = [(row + 1) * ROW_HEIGHT, fillOf(line, layout), barOf(line)];
    if (fill) shape(group, "rect", { y, width, height: ROW_HEIGHT, fill: color(fill) });
    if (bar) shape(group, "rect", { y, width: 4, height: ROW_HEIGHT, fill: color(bar) });
    if (line.gutter)
      shape(group, "text", { x: gutterEnd, y: y + FONT_SIZE, "text-anchor": "end", fill: color("muted") }).text(
        line.gutter,
      );
    const text = shape(group, "text", { x: gutterEnd + 8, y: y + FONT_SIZE });
    if (line.isHeading)
      text
        .attr("fill", color(bar ?? "muted"))
        .attr("font-weight", bar ? "bold" : null)
        .text(line.text);
    else addCode(text, line.text, pane.language, canvas);
  }
}

export function panesPicture(title: string, whole: readonly Pane[], layout: PaneLayout, canvas: Canvas): Svg {
  const panes = wrapLines(abridge(whole, layout), layout);
  const widths = panes.map((pane) => {
    const texts = [shorten(pane.title, MOST_PICTURED_COLUMNS), ...pane.lines.map(({ text }) => text)];
    return widest(texts) + textWidth(" ".repeat(gutterColumns(pane))) + 24;
  });
  const height = ((max(panes, ({ lines }) => lines.length) ?? 0) + 1) * ROW_HEIGHT + 2;
  const svg = createSvg(canvas, title, sum(widths) + GAP * (panes.length - 1), height);
  for (const [column, pane] of panes.entries()) {
    const left = sum(widths.slice(0, column)) + GAP * column;
    drawColumn(shape(svg, "g", { transform: `translate(${left},0)` }), pane, widths[column], layout, canvas);
  }
  return svg;
}

function addLines(block: Html, pane: Pane, layout: PaneLayout, canvas: Canvas): void {
  const { color } = canvas;
  const columns = gutterColumns(pane);
  const language = pane.lines.length > MOST_HIGHLIGHTED_LINES ? "text" : pane.language;
  for (const line of pane.lines) {
    const [fill, bar] = [fillOf(line, layout), barOf(line)];
    const style = `background-color:${fill ? color(fill) : "transparent"};border-color:${bar ? color(bar) : "transparent"}`;
    const row = add(block, "div", style)
      .attr("data-row", "")
      .attr("data-item", line.item ?? null)
      .attr("data-tone", line.tone ?? null);
    add(row, "span", `color:${color("muted")};user-select:none`).text(`${(line.gutter ?? "").padStart(columns)} `);
    if (line.isHeading) add(row, "b", `color:${color(bar ?? "muted")}`).text(line.text);
    else addCode(row, line.text, language, canvas);
  }
}

export function addPanes(panel: Html, title: string, panes: readonly Pane[], layout: PaneLayout, canvas: Canvas): void {
  if (!canvas.live) {
    addFigure(panel, panesPicture(title, panes, layout, canvas));
    return;
  }
  const titles = add(panel, "div").attr("class", "lb-panes");
  const columns = add(panel, "div").attr("class", layout.isAligned ? "lb-panes lb-scroller" : "lb-panes");
  for (const pane of panes) {
    add(titles, "b").text(pane.title);
    addLines(addCodeBlock(columns, canvas).classed("lb-scroller", !layout.isAligned), pane, layout, canvas);
  }
}

const ALIGNED: PaneLayout = { isAligned: true };

export const diffPicture = ({ title, panes }: DiffPayload, canvas: Canvas): Element[] =>
  panesPicture(title, panes, ALIGNED, canvas).nodes();

export function drawDiff({ title, panes, notes }: DiffPayload, canvas: Canvas): Html {
  const panel = createPanel(canvas, title);
  addPanes(panel, title, panes, ALIGNED, canvas);
  addNotes(panel, notes, canvas);
  return panel;
}
