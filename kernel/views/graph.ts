/** Turns graphs into an output. Each view only says what its nodes and edges are. */
import { sum } from "d3";
import { addNotes, createPanel } from "../../renderers/draw/canvas.js";
import { drawGraphFile } from "../../renderers/graph/draw.js";
import { fold, foldedAtFirst } from "../../renderers/graph/fold.js";
import { wrap } from "../../renderers/metrics.js";
import type { GraphPayload, GraphRow } from "../../renderers/payloads/graph.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { checkLimit } from "../../src/ir/limits.js";
import { type Location, unknownLocation } from "../../src/ir/location.js";
import { bundle, staticCanvas } from "./bundle.js";
import type { Graph } from "./layout/graph.js";
import { layout } from "./layout/index.js";
import type { SourceLines } from "./source.js";

export interface Frame extends Omit<GraphPayload["frames"][number], "layout"> {
  readonly graph: Graph;
}

export interface GraphContent extends Pick<GraphPayload, "view" | "title" | "language" | "llvmRule" | "showsWhole"> {
  readonly frames: readonly Frame[];
  readonly selected?: number;
  /** How many frames the static forms show, from the selected one on. */
  readonly pictured?: number;
  readonly sources?: SourceLines;
  /** What a refusal points at. */
  readonly location?: Location;
  /** The plain form, where a list of the nodes and edges will not do. */
  readonly text?: string;
}

/** After this many nodes, further frames get the quick layout. A debug log can hold hundreds of plans. */
const MOST_LAYERED_NODES = 1200;

/** One line of code as rows of at most `columns` characters. The first has the note and the facts. */
export function wrappedRows(row: GraphRow, columns: number, mostRows?: number): GraphRow[] {
  const [first, ...rest] = wrap(row.text, columns, mostRows);
  return [{ ...row, text: first }, ...rest.map((text) => ({ text, source: row.source, isQuote: row.isQuote }))];
}

function graphText({ nodes, edges }: Graph): string[] {
  const exits = nodes.map((): string[] => []);
  for (const { from, to, kind, label } of edges) {
    const details = [
      kind === "back" && "back edge",
      kind === "dead" && "never taken",
      label?.replace(/\n +/g, " ").replaceAll("\n", ", "),
    ];
    const detail = details.filter(Boolean).join(", ");
    exits[from].push(`-> ${nodes[to].title}${detail && ` (${detail})`}`);
  }
  const indents: string[] = [];
  // A range brings its own brackets.
  const noted = (text: string, note?: string) =>
    note ? `${text}  ${/^\[[^\]]*\]$/.test(note) ? note : `[${note}]`}` : text;
  return nodes.flatMap(({ title, note, parent, rows = [] }, index) => {
    indents.push(parent === undefined ? "" : `${indents[parent]}  `);
    const body = [
      ...rows.map((row) => noted(row.isQuote ? `// ${row.text}` : row.text, row.note)),
      ...exits[index],
    ].map((line) => `  ${line}`);
    return [noted(title, note), ...body].map((line) => indents[index] + line);
  });
}

export async function graphView(content: GraphContent): Promise<MimeBundle> {
  const { view, title, language, llvmRule, selected = 0, sources, location = unknownLocation } = content;
  const frames: GraphPayload["frames"] = [];
  checkLimit(
    "graphSize",
    sum(content.frames, ({ graph }) => graph.nodes.length),
    location,
  );
  let placed = 0;
  for (const [index, { graph, ...frame }] of content.frames.entries()) {
    frames.push({ ...frame, layout: await layout(graph, placed > MOST_LAYERED_NODES && index !== selected) });
    placed += graph.nodes.length;
  }
  const payload: GraphPayload = {
    version: 1,
    view,
    title,
    language,
    frames,
    selected,
    llvmRule,
    showsWhole: content.showsWhole,
    sources: sources?.lines ?? [],
  };
  const panel = createPanel(staticCanvas);
  const pictured = frames.slice(selected, selected + (content.pictured ?? 1));
  for (const [offset, { layout: shown }] of pictured.entries()) {
    const folded = fold(shown, foldedAtFirst(shown));
    panel.append(() => drawGraphFile(payload, selected + offset, folded, staticCanvas, llvmRule ?? false).node());
  }
  if (pictured.length < frames.length) {
    addNotes(
      panel,
      [`This shows ${pictured.length} of ${frames.length} steps. The live view has them all.`],
      staticCanvas,
    );
  }
  const text = content.text ?? [title, ...content.frames.flatMap(({ graph }) => graphText(graph))].join("\n");
  return bundle("graph", payload, panel, text);
}
