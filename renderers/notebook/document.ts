/**
 * A notebook as one HTML file. Each output is there in its static form, which is what prints and what shows without
 * scripts. The one script draws the live form beside it, from the payload.
 */
import { sha256 } from "@noble/hashes/sha2.js";
import { base64 } from "@scure/base";
import { mimeTypes } from "../payloads/mime.js";
import { downloadsHtml } from "./downloads.js";
import { type Cell, type Notebook, type Output, sortKeys } from "./format.js";
import { escapeHtml, type FileReader, highlight, markdownHtml, markdownTitle, outputHtml } from "./markup.js";
import { fittedToPaper, MIRROR_FOLDS, printStyles } from "./paper.js";
import { notebookStyles } from "./styles.js";

/** What makes a report live. */
export interface LiveParts {
  /** Runs last. It may start scripts and workers from blobs, and those may compile wasm. */
  readonly script: string;
  /** Base64, by the id of the element that holds it. */
  readonly cargo: Readonly<Record<string, string>>;
}

interface DocumentOptions {
  /** The title, unless the notebook has one. */
  readonly name: string;
  /** The bundle that defines `lanebookViews`. */
  readonly viewsScript: string;
  readonly readFile: FileReader;
  readonly live?: LiveParts;
}

const LONGEST_OPEN_SOURCE = 60;

const styles = `${notebookStyles}
main { max-width: 1040px; margin: 0 auto; padding: 32px 24px; }
main.wide { max-width: none; }
.cell { position: relative; margin: 12px 0; }
.count { display: block; color: var(--lb-muted); font: 11px/1.8 var(--mono); break-after: avoid; }
.cell:focus-visible { outline: 2px solid var(--lb-blue); outline-offset: 6px; border-radius: 2px; }
summary.count { display: list-item; cursor: pointer; }
.source { counter-reset: line; }
.source > .line { display: block; padding-left: 5ch; counter-increment: line; }
.source > .line::before {
  content: counter(line); display: inline-block; width: 4ch; margin: 0 1.5ch 0 -5.5ch; text-align: right; color: var(--lb-muted);
}
.failure { padding: 8px 12px; border-left: 3px solid var(--lb-orange); background: var(--lb-orangeTint); }
footer { margin-top: 40px; padding-top: 8px; border-top: 1px solid var(--hairline); color: var(--lb-muted); font-size: 12px; }
@media screen {
  .scripted { color-scheme: light dark; }
  .output:has(> .live) > .static { display: none; }
}
${printStyles}`;

const DRAW_LIVE_FORMS = `
document.documentElement.classList.add("scripted");
lanebookViews.listenForOutputKeys({ cell: ".cell", output: ".output" });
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
  return `<div class="output">${fittedToPaper("static", outputHtml(output))}${payload}${downloadsHtml(output)}</div>`;
}

function labelOf({ execution_count }: Cell): string {
  return `In[${execution_count ?? " "}]`;
}

/** Outputs cite lines, so each has its number. The style sheet draws those, which keeps them out of what is copied. */
function numberedSource(source: string): string {
  const language = /^\s*%%(?:c|cpp|rust)\b/.test(source) ? "c" : "mlir";
  const lines = highlight(source.replaceAll("\r\n", "\n"), language).split(/(?<=\n)/);
  return `<pre class="source">${lines.map((line) => `<span class="line">${line}</span>`).join("")}</pre>`;
}

function codeSection(cell: Cell): string {
  const { source = "", outputs = [] } = cell;
  const [label, code] = [labelOf(cell), numberedSource(source)];
  const lineCount = source.split("\n").length;
  const input =
    lineCount > LONGEST_OPEN_SOURCE
      ? `<details><summary class="count">${label}, ${lineCount} lines</summary>${code}</details>`
      : `<span class="count">${label}</span>${code}`;
  return [input, ...outputs.map(outputSection)].join("\n");
}

async function cellContent(cell: Cell, readFile: FileReader): Promise<string> {
  if (cell.cell_type === "markdown") return fittedToPaper("prose", await markdownHtml(cell, readFile));
  if (!cell.source?.trim()) return "";
  return cell.cell_type === "code" ? codeSection(cell) : `<pre class="source">\n${escapeHtml(cell.source)}</pre>`;
}

/** A cell with outputs takes the focus, so that keys lead from it to them and back. */
async function cellSection(cell: Cell, index: number, readFile: FileReader): Promise<string> {
  const tabStop = cell.outputs?.length ? ` tabindex="0" aria-label="${labelOf(cell)}"` : "";
  return `<section class="cell" id="cell-${index + 1}"${tabStop}>${await cellContent(cell, readFile)}</section>`;
}

/** What the kernel said of itself when the notebook was last run. */
export function recordedKernel({ metadata }: Notebook): { version?: string; target?: string } {
  const { version, target } = Object(metadata.language_info);
  const asText = (value: unknown) => (typeof value === "string" ? value : undefined);
  return { version: asText(version), target: asText(target) };
}

function titleOf({ cells }: Notebook): string | undefined {
  return markdownTitle(cells.find((cell) => cell.cell_type === "markdown")?.source ?? "");
}

/** So that no reader takes a run that broke off for a whole one. */
function failureNotice({ cells }: Notebook): string {
  const index = cells.findIndex(({ outputs }) => outputs?.some(({ output_type }) => output_type === "error"));
  return index < 0 ? "" : `<p class="failure"><a href="#cell-${index + 1}">${labelOf(cells[index])}</a> failed.</p>`;
}

export interface Page {
  readonly title: string;
  /** As markup. */
  readonly body: string;
  readonly footer: string;
  /** For tables of many columns. */
  readonly isWide?: boolean;
  readonly live?: LiveParts;
}

export async function pageDocument({ title, body, footer, isWide, live }: Page, viewsScript: string): Promise<string> {
  const script = viewsScript + DRAW_LIVE_FORMS + MIRROR_FOLDS + (live?.script ?? "");
  const scriptSource = `'sha256-${base64.encode(sha256(new TextEncoder().encode(script)))}'`;
  const forKernel = live ? " blob: 'wasm-unsafe-eval'; worker-src blob:" : "";
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src ${scriptSource}${forKernel}`;
  const cargo = Object.entries(live?.cargo ?? {}).map(
    ([id, text]) => `<script type="text/plain" id="${id}">${text}</script>\n`,
  );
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
${cargo.join("")}<script>${script}</script>
</body>
</html>
`;
}

export async function notebookDocument(notebook: Notebook, options: DocumentOptions): Promise<string> {
  const sections = await Promise.all(notebook.cells.map((cell, index) => cellSection(cell, index, options.readFile)));
  const { version, target } = recordedKernel(notebook);
  const footer = [options.name, version && `Lanebook ${version}`, target].filter(Boolean).join(" · ");
  const body = [failureNotice(notebook), ...sections].join("\n");
  return pageDocument(
    { title: titleOf(notebook) ?? options.name, body, footer, live: options.live },
    options.viewsScript,
  );
}
