/**
 * nbformat 4.5, for the server, the page and reports alike.
 *
 * In memory a text is one string; on disk it is a list of lines. Whatever this file does not know is kept as it is.
 */
import * as z from "zod";
import type { MimeBundle } from "../payloads/mime.js";

type Fields = Record<string, unknown>;

export interface Output {
  output_type: string;
  name?: string;
  text?: string;
  data?: MimeBundle;
  metadata?: Fields;
  execution_count?: number | null;
  ename?: string;
  evalue?: string;
  traceback?: string[];
}

export interface Cell {
  id: string;
  cell_type: string;
  /** Only a cell of an unknown type has none. */
  source?: string;
  metadata: Fields;
  outputs?: Output[];
  execution_count?: number | null;
  attachments?: Record<string, MimeBundle>;
}

export interface Notebook {
  nbformat: 4;
  nbformat_minor: number;
  metadata: Fields;
  cells: Cell[];
}

export class NotebookError extends Error {}

export const KERNEL_NAME = "lanebook";
export const kernelspec = { name: KERNEL_NAME, display_name: "Lanebook", language: "lanebook" };
export const cellTypes = ["code", "markdown", "raw"];

const CELL_ID = /^[\w-]{1,64}$/;
const JSON_TYPE = /^application\/(?:.*\+)?json$/;
const LINE_BY_LINE_TYPE = /^text\/|^image\/svg\+xml$|^application\/javascript$/;

const text = z.union([z.string(), z.array(z.string())], "expected a text or a list of lines");
const fields = z.record(z.string(), z.unknown(), "expected an object");
const count = z.int().min(0).nullish();
const outputShape = z.object({
  output_type: z.string(),
  name: z.string().optional(),
  text: text.optional(),
  data: fields.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).optional(),
});
const cellShape = z.object({
  cell_type: z.string(),
  source: text.optional(),
  metadata: fields.optional(),
  outputs: z.array(outputShape).optional(),
  execution_count: count,
  attachments: z.record(z.string(), fields).optional(),
});
const notebookShape = z.object({
  nbformat: z.literal(4, "only version 4 can be read; 'jupyter nbconvert --to notebook' upgrades an older one"),
  nbformat_minor: z.int().optional(),
  metadata: fields.optional(),
  cells: z.array(cellShape),
});

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** A copy of the cell in which each of its texts went through `convert`. */
function convertTexts(cell: Cell, convert: (value: unknown, type: string) => unknown): Cell {
  const convertBundle = (bundle: MimeBundle) =>
    mapValues(bundle, (value, type) => (JSON_TYPE.test(type) ? value : convert(value, type)));
  const convertOutput = (output: Output) => ({
    ...output,
    ...(output.text !== undefined && { text: convert(output.text, "text/plain") }),
    ...(output.data && { data: convertBundle(output.data) }),
  });
  return {
    ...cell,
    ...(cell.source !== undefined && { source: convert(cell.source, "text/plain") }),
    ...(cell.outputs && { outputs: cell.outputs.map(convertOutput) }),
    ...(cell.attachments && { attachments: mapValues(cell.attachments, convertBundle) }),
  } as Cell;
}

function joinLines(value: unknown): unknown {
  return Array.isArray(value) && value.every((line) => typeof line === "string") ? value.join("") : value;
}

function splitLines(value: unknown, type: string): unknown {
  return typeof value === "string" && LINE_BY_LINE_TYPE.test(type) ? (value.match(/[^\n]*\n|[^\n]+/g) ?? []) : value;
}

export function emptyCell(type: string, id: string): Cell {
  const cell = { id, cell_type: type, metadata: {} };
  if (type === "code") return { ...cell, source: "", outputs: [], execution_count: null };
  return cellTypes.includes(type) ? { ...cell, source: "" } : cell;
}

export function emptyNotebook(): Notebook {
  return { nbformat: 4, nbformat_minor: 5, metadata: { kernelspec }, cells: [emptyCell("code", "cell-1")] };
}

/** The first of `stem`, `stem-2` and so on that is not taken. */
export function freeId(stem: string, taken: ReadonlySet<unknown>): string {
  let id = stem;
  for (let suffix = 2; taken.has(id); suffix++) id = `${stem}-${suffix}`;
  return id;
}

/** Notebooks before 4.5 have no ids, and a merge can repeat one. The same file always gets the same ids. */
function withIds(cells: readonly Cell[]): Cell[] {
  const taken = new Set(cells.map(({ id }) => id));
  const seen = new Set<string>();
  return cells.map((cell, index) => {
    const isUsable = typeof cell.id === "string" && CELL_ID.test(cell.id) && !seen.has(cell.id);
    const id = isUsable ? cell.id : freeId(`cell-${index + 1}`, taken);
    taken.add(id);
    seen.add(id);
    return { ...emptyCell(cell.cell_type, id), ...cell, id };
  });
}

export function toNotebook(value: unknown, name: string): Notebook {
  const [issue] = notebookShape.safeParse(value, { jitless: true }).error?.issues ?? [];
  if (issue) {
    const place = issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : "";
    throw new NotebookError(`${name} is not a valid notebook: ${place}${issue.message}`);
  }
  const notebook = value as Notebook;
  return {
    ...notebook,
    nbformat_minor: Math.max(5, notebook.nbformat_minor ?? 0),
    metadata: notebook.metadata ?? {},
    cells: withIds(notebook.cells).map((cell) => convertTexts(cell, joinLines)),
  };
}

function damage(json: string, { message }: Error): string {
  if (json.trim() === "") return "the file is empty";
  const lineOf = (offset: number) => json.slice(0, offset).split("\n").length;
  const marker = json.search(/^<{7} /m);
  if (marker >= 0) return `line ${lineOf(marker)} has the marker of an unresolved merge conflict`;
  const offset = /at position (\d+)/.exec(message)?.[1];
  return `it is not JSON${offset ? ` at line ${lineOf(Number(offset))}` : ""} (${message})`;
}

export function parseNotebook(bytes: Uint8Array, name: string): Notebook {
  let json = "";
  let value: unknown;
  try {
    json = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    value = JSON.parse(json);
  } catch (error) {
    const reason = error instanceof SyntaxError ? damage(json, error) : "it is not UTF-8";
    throw new NotebookError(`${name} is not a valid notebook: ${reason}`);
  }
  return toNotebook(value, name);
}

/** A replacer for `JSON.stringify`. */
export function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Laid out as Jupyter does it, so that saving by turns makes no noise in a diff. */
export function serializeNotebook(notebook: Notebook): string {
  const cells = notebook.cells.map((cell) => convertTexts(cell, splitLines));
  return `${JSON.stringify({ ...notebook, cells }, sortKeys, 1)}\n`;
}
