/** One vector iteration as a grid: a row for each value, and a column for each lane. */
import { max, range } from "d3";
import { MONO_FONT, textWidth, widest } from "../metrics.js";
import type { LanesPayload } from "../payloads/measurements.js";
import { type Hue, tint } from "../theme.js";
import { add, addCode, addNotes, type Canvas, createPanel, type Html } from "./canvas.js";
import { createTable } from "./table.js";

type Row = LanesPayload["rows"][number];

/** In pixels. The recipes stay in place while the lanes scroll, so a longer one wraps. */
const WIDEST_RECIPE = textWidth("m".repeat(52));
const RECIPE_PADDING = 24;
/** What the lanes of one static grid may take, so that it can be read on paper. */
const MOST_CHARACTERS_ACROSS = 120;

export const FORMS: Record<Row["form"], { hue?: Hue; meaning: string }> = {
  vector: { hue: "blue", meaning: "a value for each lane" },
  uniform: { hue: "teal", meaning: "the same in every lane" },
  mask: { hue: "purple", meaning: "which lanes take part" },
  scalar: { meaning: "computed once, or lane by lane" },
};

const laneColumn = (lane: number): string => `lane ${lane}`;

export function laneColumns(lanes: number): string[] {
  return range(lanes).map(laneColumn);
}

/** A lane that is masked off stands in brackets. */
export function laneText({ values, active }: Row, lane: number): string {
  const value = values[lane] ?? "";
  return active?.[lane] === false ? `(${value || "off"})` : value;
}

export function sharesOneValue({ values, form, active }: Row): boolean {
  return values.length === 1 && form !== "vector" && !active;
}

export const MASKED_LEGEND = "(in brackets): masked off";

/** The lanes of each grid. Only a live one scrolls. */
function bandsOf({ lanes, rows }: LanesPayload, { live }: Canvas): number[][] {
  const texts = rows.flatMap((row) => (sharesOneValue(row) ? [] : range(lanes).map((lane) => laneText(row, lane))));
  const characters = 2 + (max([...texts, "lane"], (text) => text.length) ?? 0);
  const size = live ? lanes : Math.max(1, 2 ** Math.floor(Math.log2(MOST_CHARACTERS_ACROSS / characters)));
  return range(0, lanes, size).map((first) => range(first, Math.min(lanes, first + size)));
}

function addGrid(parent: Html, rows: readonly Row[], lanes: readonly number[], canvas: Canvas): void {
  const { color, live } = canvas;
  const grid = add(parent, "div", "margin-bottom:6px");
  const columns = ["line", "value", "form", ...lanes.map(laneColumn)];
  const table = createTable(grid, columns, canvas, (column) => (column > 2 ? "center" : "left"));
  const recipeWidth = Math.min(WIDEST_RECIPE, widest(rows.map((row) => row.text)));
  const headers = grid.selectAll("th").filter((_, column) => column > 2);
  if (live) {
    grid.attr("class", "lb-lanes").style("--pinned", `${recipeWidth + RECIPE_PADDING}px`);
    headers.attr("data-lane", (_, lane) => lane).style("white-space", "nowrap");
  }
  const font = `font-family:${MONO_FONT};white-space:pre`;
  const pinned = `white-space:pre-wrap;box-sizing:content-box;width:${recipeWidth}px;min-width:${recipeWidth}px`;
  const recipeStyle = live ? `font-family:${MONO_FONT};${pinned}` : font;
  for (const row of rows) {
    const { hue } = FORMS[row.form];
    const element = table.addRow();
    table.addCell(element, `color:${color("muted")}`).text(row.line ?? "");
    addCode(table.addCell(element, recipeStyle), row.text, "vplan", canvas);
    table.addCell(element, `color:${color(hue ?? "muted")}`).text(row.form);
    const isShared = sharesOneValue(row);
    for (const lane of isShared ? [0] : lanes) {
      const isOff = row.active?.[lane] === false;
      const paint = isOff ? `color:${color("muted")};font-style:italic` : `background-color:${color(tint(hue))}`;
      const cell = table.addCell(element, `${font};${paint};border:2px solid ${color("paper")}`);
      if (live && !isShared) cell.attr("data-lane", lane);
      (isShared ? add(cell.attr("colspan", lanes.length), "span") : cell).text(laneText(row, lane));
    }
  }
}

export function drawLanes(payload: LanesPayload, canvas: Canvas): Html {
  const { title, rows, notes } = payload;
  const { color } = canvas;
  const panel = createPanel(canvas, title);
  for (const [index, lanes] of bandsOf(payload, canvas).entries()) {
    addGrid(panel, index === 0 ? rows : rows.filter((row) => !sharesOneValue(row)), lanes, canvas);
  }
  const legend = add(panel, "div", `color:${color("muted")};font-size:11px`);
  for (const form of new Set(rows.map((row) => row.form))) {
    const { hue, meaning } = FORMS[form];
    const item = add(legend, "span", "display:inline-block;margin-right:12px");
    add(item, "span", `background-color:${color(tint(hue))};color:${color("ink")};padding:1px 6px`).text(form);
    add(item, "span").text(` ${meaning} `);
  }
  if (rows.some((row) => row.active?.includes(false))) add(legend, "span", "display:inline-block").text(MASKED_LEGEND);
  addNotes(panel, notes, canvas);
  return panel;
}
