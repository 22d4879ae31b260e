/**
 * How a page prints. Paper does not scroll, so lines wrap and pictures shrink. A table is as narrow as the longest words
 * of its columns allow. If that is too wide its type gets smaller, and only at the smallest size are words broken.
 */
import { max, sum } from "d3";

/** In pixels, of A4 and Letter. It is not `100vw`, which grows when the browser shrinks a page to fit. */
const PAGE_WIDTH = 680;
const [SMALLEST_TYPE, LARGEST_TYPE] = [6, 11];
const EMS_PER_CHARACTER = 0.66;
const CHARACTERS_BETWEEN_COLUMNS = 2;

export const printStyles = `
@media print {
  main { max-width: none; padding: 0; }
  .live, .downloads { display: none; }
  pre, pre div { white-space: pre-wrap !important; font-size: 10px !important; }
  main, main * { overflow: visible !important; contain: none !important; outline: none; print-color-adjust: exact; }
  pre, .stored { overflow-wrap: anywhere; }
  main table { display: table !important; overflow-wrap: normal; font-size: var(--table-type, ${LARGEST_TYPE}px) !important; }
  main :is(td, th) { padding: 0.3em 0.5em !important; white-space: pre-wrap !important; }
  .crowded :is(td, th) { padding-inline: 1px !important; overflow-wrap: anywhere; }
  img { max-height: 94vh; object-fit: contain; object-position: left; }
  .stored img { display: block; }
  img, tr { break-inside: avoid; }
}
`;

/** A static form prints in place of the live one, so it opens the same folds, or the pass that is on screen. */
export function mirrorFolds(live: Element, folds: Iterable<HTMLDetailsElement>): void {
  const shown = live.querySelectorAll("details, .lb-timeline button");
  for (const [index, fold] of [...folds].entries()) {
    fold.open = shown[index]?.matches('[open], [aria-pressed="true"]') ?? false;
  }
}

export const MIRROR_FOLDS = `
addEventListener("beforeprint", () => {
  for (const live of document.querySelectorAll(".output > .live")) {
    (${mirrorFolds})(live, live.parentElement.querySelectorAll(".static details"));
  }
});`;

function longestWord(cell: string): number {
  if (cell.includes("overflow-wrap:anywhere")) return 0;
  const text = cell.replace(/<[^>]*>/g, "").replace(/&\w+;/g, "&");
  return max(text.split(/\s/), (word) => word.length) ?? 0;
}

function charactersAcross(table: string): number {
  const columns: number[] = [];
  for (const row of table.split("</tr>")) {
    for (const [column, cell] of (row.match(/<t[dh][ >].*?<\/t[dh]>/gs) ?? []).entries()) {
      columns[column] = Math.max(columns[column] ?? 0, longestWord(cell));
    }
  }
  return sum(columns, (width) => width + CHARACTERS_BETWEEN_COLUMNS);
}

/** Wraps sanitized markup in an element that gives the print styles a size of type at which its tables fit. */
export function fittedToPaper(className: string, html: string): string {
  const characters = max(html.split("</table>"), charactersAcross) ?? 0;
  const size = PAGE_WIDTH / (characters * EMS_PER_CHARACTER);
  if (size >= LARGEST_TYPE) return `<div class="${className}">${html}</div>`;
  const classes = size < SMALLEST_TYPE ? `${className} crowded` : className;
  return `<div class="${classes}" style="--table-type:${Math.max(size, SMALLEST_TYPE).toFixed(1)}px">${html}</div>`;
}
