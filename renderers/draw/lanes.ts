/** One vector iteration as a grid: a row for each value, and a column for each lane. */
import { range } from "d3";
import { MONO_FONT } from "../metrics.js";
import type { LanesPayload } from "../payloads/measurements.js";
import { type Hue, tint } from "../theme.js";
import { add, addCode, addNotes, type Canvas, createPanel, type Html } from "./canvas.js";
import { createTable } from "./table.js";

type Row = LanesPayload["rows"][number];

export const FORMS: Record<Row["form"], { hue?: Hue; meaning: string }> = {
  vector: { hue: "blue", meaning: "a value for each lane" },
  uniform: { hue: "teal", meaning: "the same in every lane" },
  mask: { hue: "purple", meaning: "which lanes take part" },
  scalar: { meaning: "computed once" },
};

export function laneColumns(lanes: number): string[] {
  return range(lanes).map((lane) => `lane ${lane}`);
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

export function drawLanes({ title, lanes, rows, notes }: LanesPayload, canvas: Canvas): Html {
  const { color } = canvas;
  const panel = createPanel(canvas, title);
  const columns = ["line", "value", "form", ...laneColumns(lanes)];
  const table = createTable(panel, columns, canvas, (column) => (column > 2 ? "center" : "left"));
  const headers = panel.selectAll("th").filter((_, column) => column > 2);
  if (canvas.live) headers.attr("data-lane", (_, lane) => lane);
  const font = `font-family:${MONO_FONT};white-space:pre`;
  for (const row of rows) {
    const { hue } = FORMS[row.form];
    const element = table.addRow();
    table.addCell(element, `color:${color("muted")}`).text(row.line ?? "");
    addCode(table.addCell(element, font), row.text, "vplan", canvas);
    table.addCell(element, `color:${color(hue ?? "muted")}`).text(row.form);
    const isShared = sharesOneValue(row);
    for (const lane of range(isShared ? 1 : lanes)) {
      const isOff = row.active?.[lane] === false;
      const paint = isOff ? `color:${color("muted")};font-style:italic` : `background-color:${color(tint(hue))}`;
      const cell = table.addCell(element, `${font};${paint};border:2px solid ${color("paper")}`);
      if (canvas.live && !isShared) cell.attr("data-lane", lane);
      cell.attr("colspan", isShared ? lanes : null).text(laneText(row, lane));
    }
  }
  const legend = add(panel, "div", `color:${color("muted")};font-size:11px;margin-top:6px`);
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
