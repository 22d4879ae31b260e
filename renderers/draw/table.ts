import { MONO_FONT } from "../metrics.js";
import type { TablePayload } from "../payloads/text.js";
import type { Role } from "../theme.js";
import { add, addNotes, type Canvas, createPanel, type Html } from "./canvas.js";

type Cell = string | number;

const MOST_UNBROKEN = 18;
/** One such as a path would make its whole column that wide. */
const LONG_WORD = /\S{28}/;

export interface Table {
  /** Cells are added with `addCell`. */
  addRow(): Html;
  addCell(row: Html, style?: string): Html;
}

/** Whether every cell of the column is a number, with or without a unit. */
export function isNumeric(rows: readonly (readonly Cell[])[], column: number): boolean {
  return rows.every((row) => /^(?:-?\d[\d.,e+-]*(?: ?[%×x]| [nµm]?s)?)?$/.test(String(row[column] ?? "")));
}

export function createTable(
  parent: Html,
  columns: readonly string[],
  { color, live }: Canvas,
  alignment: (column: number) => string = () => "left",
): Table {
  const table = add(add(parent, "div", "overflow-x:auto"), "table", "border-collapse:collapse;margin:0;font-size:12px");
  const cell = (rule: "border" | "panel", align: string) =>
    `padding:3px 8px;vertical-align:top;text-align:${align};border-bottom:1px solid ${color(rule)}`;
  const rowStyle = `background-color:${live ? "transparent" : color("paper")};color:${color("ink")}`;
  const header = add(add(table, "thead"), "tr", rowStyle);
  columns.forEach((name, column) => {
    add(header, "th", `${cell("border", alignment(column))};color:${color("muted")}`).text(name);
  });
  const body = add(table, "tbody");
  return {
    addRow: () => add(body, "tr", rowStyle).attr("data-row", ""),
    addCell: (row, style = "") => {
      const column = row.node()?.childNodes.length ?? 0;
      return add(row, "td", `${cell("panel", alignment(column))};${style}`);
    },
  };
}

/** A verdict starts with its sign. */
const signColors = new Map<string, Role>([
  ["✓ ", "blue"],
  ["✗ ", "orange"],
]);

/** `items` tie the rows to the marks of a picture. */
export function addTable(
  parent: Html,
  columns: readonly string[],
  rows: readonly Cell[][],
  canvas: Canvas,
  items: readonly number[] = [],
): void {
  const numeric = columns.map((_, column) => isNumeric(rows, column));
  const table = createTable(parent, columns, canvas, (column) => (numeric[column] ? "right" : "left"));
  for (const [position, cells] of rows.entries()) {
    const row = table.addRow().attr("data-item", (canvas.live ? items.at(position) : undefined) ?? null);
    for (const text of cells.map(String)) {
      const wrapping = text.length > MOST_UNBROKEN ? "pre-wrap" : "pre";
      const breaking = LONG_WORD.test(text) ? ";overflow-wrap:anywhere" : "";
      const cell = table.addCell(row, `font-family:${MONO_FONT};white-space:${wrapping}${breaking}`);
      const sign = signColors.get(text.slice(0, 2));
      if (sign) add(cell, "b", `color:${canvas.color(sign)}`).text(text.slice(0, 2));
      cell.node()?.append(canvas.document.createTextNode(sign ? text.slice(2) : text));
    }
  }
}

export function drawTable({ title, columns, rows, notes }: TablePayload, canvas: Canvas): Html {
  const panel = createPanel(canvas, title);
  if (rows.length > 0) addTable(panel, columns, rows, canvas);
  addNotes(panel, notes, canvas);
  return panel;
}
