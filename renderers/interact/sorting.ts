/** A click on the heading of a column sorts its table by it, and another click turns the order around. */
import { ascending } from "d3";
import type { Html } from "../draw/canvas.js";
import { elementOf } from "./controls.js";

const NUMBER = /^(-?[\d,]*\.?\d+(?:e[-+]?\d+)?)(?: ?([nµm]?s)| ?[%×x])?$/;
const SECONDS: Record<string, number | undefined> = { ns: 1e-9, µs: 1e-6, ms: 1e-3 };
const words = new Intl.Collator("en", { numeric: true });

function numberIn(text: string): number | undefined {
  const [, digits, unit] = NUMBER.exec(text) ?? [];
  return digits === undefined ? undefined : Number(digits.replaceAll(",", "")) * (SECONDS[unit] ?? 1);
}

/** Numbers start with the largest, and text with A. Empty cells stay last. */
function sortBy(heading: HTMLTableCellElement, body: HTMLTableSectionElement): void {
  const rows = Array.from(body.rows, (row) => ({ row, text: row.cells[heading.cellIndex]?.textContent ?? "" }));
  const filled = rows.filter(({ text }) => text !== "");
  const isNumeric = filled.every(({ text }) => numberIn(text) !== undefined);
  const before = heading.getAttribute("aria-sort") ?? (isNumeric ? "ascending" : "descending");
  const direction = before === "ascending" ? -1 : 1;
  const compare = (a: string, b: string): number =>
    isNumeric ? ascending(numberIn(a), numberIn(b)) : words.compare(a, b);
  filled.sort((a, b) => direction * compare(a.text, b.text));
  body.prepend(...filled.map(({ row }) => row));
  for (const other of heading.parentElement?.children ?? []) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
}

/** Only a table that is too long to take in at a glance. */
const FEWEST_SORTED_ROWS = 4;

export function makeSortable(root: Html): void {
  for (const {
    tHead,
    tBodies: [body],
  } of elementOf(root).querySelectorAll("table")) {
    if (body.rows.length < FEWEST_SORTED_ROWS) continue;
    for (const heading of tHead?.rows[0].cells ?? []) {
      Object.assign(heading, { tabIndex: 0, title: "Sort by this column", className: "lb-sortable" });
      heading.addEventListener("click", () => sortBy(heading, body));
      heading.addEventListener("keydown", (event) => {
        if (event.key !== "Enter") return;
        event.stopPropagation();
        sortBy(heading, body);
      });
    }
  }
}
