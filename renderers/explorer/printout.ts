/** What the explorer prints. Editors and live views draw only what is in sight, so a static copy takes their place. */
import { highlight, outputHtml } from "../notebook/markup.js";
import { fittedToPaper, mirrorFolds, printStyles } from "../notebook/paper.js";
import type { CellView } from "./cell-view.js";
import type { Desk } from "./desk.js";
import { element } from "./dom.js";

export const printoutStyles = `
@media screen { .printout { display: none; } }
@media print {
  :root { color-scheme: light !important; }
  body:has(.printout) { display: block; height: auto; overflow: visible; }
  body:has(.printout) > :not(.printout) { display: none; }
  .printout > header { margin-top: 12px; color: var(--lb-muted); font: 10px/1.8 var(--mono); break-after: avoid; }
  .printout ol.source { padding-left: 7ch; font-size: 10px; white-space: pre-wrap; overflow-wrap: anywhere; }
  .printout ol.source > ::marker { content: counter(list-item) "  "; color: var(--lb-muted); }
}
${printStyles}`;

function fromHtml(className: string, html: string): HTMLElement {
  const box = element("div", className);
  box.innerHTML = html;
  return box;
}

function numbered(text: string, isIr: boolean): HTMLElement {
  const lines = highlight(text.replaceAll("\r\n", "\n"), isIr ? "mlir" : "c").split("\n");
  return fromHtml("", `<ol class="source">${lines.map((line) => `<li>${line}\n</li>`).join("")}</ol>`);
}

function printedCell(view: CellView): HTMLElement[] {
  const { cell_type, source = "", outputs = [], execution_count } = view.stored;
  const prose = view.element.querySelector(".body > .prose:not([hidden])");
  if (!source.trim() && outputs.length === 0) return [];
  if (prose) return [fromHtml("", fittedToPaper("prose", prose.innerHTML))];
  const live = view.element.querySelectorAll(".outputs > .output");
  const printed = outputs.map((output, index) => {
    const box = fromHtml("output", fittedToPaper("static", outputHtml(output)));
    mirrorFolds(live[index], box.querySelectorAll("details"));
    return box;
  });
  const label = element("header", "", cell_type === "code" ? `In[${execution_count ?? " "}]` : "");
  return [label, numbered(source, !/^\s*%%(?:c|cpp|rust)\b/.test(source)), ...printed];
}

export function listenForPrinting(desk: Desk): void {
  const printout = element("main", "printout");
  addEventListener("beforeprint", () => {
    const source = desk.sources.at(desk.path);
    const content = source
      ? [numbered(source.text, /\.(?:ll|mlir)$/i.test(desk.path))]
      : desk.current?.cells.views.flatMap(printedCell);
    if (!content) return;
    printout.replaceChildren(element("header", "", desk.path), ...content);
    document.body.append(printout);
  });
  addEventListener("afterprint", () => printout.remove());
}
