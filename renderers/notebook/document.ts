/**
 * A notebook as one HTML file. Each output is there in its static form, which is what prints and what shows without
 * scripts. The one script draws the live form beside it, from the payload.
 */
import { mimeTypes } from "../payloads/mime.js";
import { downloadsHtml } from "./downloads.js";
import { type Cell, type Notebook, type Output, sortKeys } from "./format.js";
import { escapeHtml, type FileReader, highlight, markdownHtml, outputHtml } from "./markup.js";
import { notebookStyles } from "./styles.js";

interface DocumentOptions {
  /** The title, unless the notebook has one. */
  readonly name: string;
  /** The bundle that defines `lanebookViews`. */
  readonly viewsScript: string;
  readonly readFile: FileReader;
}

const LONGEST_OPEN_SOURCE = 60;

const styles = `${notebookStyles}
main { max-width: 1040px; margin: 0 auto; padding: 32px 24px; }
main.wide { max-width: none; }
.cell { position: relative; margin: 12px 0; }
.count { display: block; color: var(--lb-muted); font: 11px/1.8 var(--mono); break-after: avoid; }
summary.count { display: list-item; cursor: pointer; }
.failure { padding: 8px 12px; border-left: 3px solid var(--lb-orange); background: var(--lb-orangeTint); }
footer { margin-top: 40px; padding-top: 8px; border-top: 1px solid var(--hairline); color: var(--lb-muted); font-size: 12px; }
@media screen {
  .scripted { color-scheme: light dark; }
  .output:has(> .live) > .static { display: none; }
}
@media print {
  main { max-width: none; padding: 0; }
  .live, .downloads { display: none; }
  pre, pre div { white-space: pre-wrap !important; overflow-wrap: anywhere; font-size: 10px !important; }
  .stored, .stored *, .source { overflow: visible !important; contain: none; }
  .stored table { font-size: 10px !important; }
  .stored :is(td, th) { white-space: pre-wrap !important; }
  img { max-height: 94vh; object-fit: contain; object-position: left; }
  img, tr { break-inside: avoid; }
  ::details-content { content-visibility: visible; }
  * { print-color-adjust: exact; }
}
`;

const DRAW_LIVE_FORMS = `
document.documentElement.classList.add("scripted");
for (const payload of document.querySelectorAll(".output > script[data-type]")) {
  const host = document.createElement("div");
  host.className = "live";
  payload.before(host);
  if (!lanebookViews.renderPayload(payload.dataset.type, JSON.parse(payload.textContent), host)) host.remove();
}`;

export function payloadType({ data = {} }: Output): string | undefined {
  return mimeTypes.find((type) => type in data);
}

export function outputSection(output: Output): string {
  const type = payloadType(output);
  const json = type && JSON.stringify(output.data?.[type], sortKeys).replaceAll("<", "\\u003c");
  const payload = json ? `<script type="application/json" data-type="${type}">${json}</script>` : "";
  return `<div class="output"><div class="static">${outputHtml(output)}</div>${payload}${downloadsHtml(output)}</div>`;
}

function codeSection({ source = "", execution_count, outputs = [] }: Cell): string {
  const language = /^\s*%%(?:c|cpp|rust)\b/.test(source) ? "c" : "mlir";
  const code = `<pre class="source">\n${highlight(source, language)}</pre>`;
  const label = `In[${execution_count ?? " "}]`;
  const lineCount = source.split("\n").length;
  const input =
    lineCount > LONGEST_OPEN_SOURCE
      ? `<details><summary class="count">${label}, ${lineCount} lines</summary>${code}</details>`
      : `<span class="count">${label}</span>${code}`;
  return [input, ...outputs.map(outputSection)].join("\n");
}

async function cellSection(cell: Cell, readFile: FileReader): Promise<string> {
  if (cell.cell_type === "markdown") return `<div class="prose">${await markdownHtml(cell, readFile)}</div>`;
  if (!cell.source?.trim()) return "";
  return cell.cell_type === "code" ? codeSection(cell) : `<pre class="source">\n${escapeHtml(cell.source)}</pre>`;
}

/** What the kernel said of itself when the notebook was last run. */
export function recordedKernel({ metadata }: Notebook): { version?: string; target?: string } {
  const { version, target } = Object(metadata.language_info);
  const asText = (value: unknown) => (typeof value === "string" ? value : undefined);
  return { version: asText(version), target: asText(target) };
}

function titleOf({ cells }: Notebook): string | undefined {
  return /^# +(.+)/m.exec(cells.find((cell) => cell.cell_type === "markdown")?.source ?? "")?.[1];
}

/** So that no reader takes a run that broke off for a whole one. */
function failureNotice({ cells }: Notebook): string {
  const position = cells.findIndex(({ outputs }) => outputs?.some(({ output_type }) => output_type === "error")) + 1;
  return position > 0 ? `<p class="failure"><a href="#cell-${position}">Cell ${position}</a> failed.</p>` : "";
}

export interface Page {
  readonly title: string;
  /** As markup. */
  readonly body: string;
  readonly footer: string;
  /** For tables of many columns. */
  readonly isWide?: boolean;
}

export async function pageDocument({ title, body, footer, isWide }: Page, viewsScript: string): Promise<string> {
  const script = viewsScript + DRAW_LIVE_FORMS;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(script)));
  const scriptSource = `'sha256-${btoa(String.fromCharCode(...digest))}'`;
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src ${scriptSource}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${styles}</style>
</head>
<body>
<main${isWide ? ' class="wide"' : ""}>${body}
<footer>${escapeHtml(footer)}</footer>
</main>
<script>${script}</script>
</body>
</html>
`;
}

export async function notebookDocument(notebook: Notebook, options: DocumentOptions): Promise<string> {
  const cells = await Promise.all(notebook.cells.map((cell) => cellSection(cell, options.readFile)));
  const sections = cells.map((cell, index) => `<section class="cell" id="cell-${index + 1}">${cell}</section>`);
  const { version, target } = recordedKernel(notebook);
  const footer = [options.name, version && `Lanebook ${version}`, target].filter(Boolean).join(" · ");
  const body = [failureNotice(notebook), ...sections].join("\n");
  return pageDocument({ title: titleOf(notebook) ?? options.name, body, footer }, options.viewsScript);
}
