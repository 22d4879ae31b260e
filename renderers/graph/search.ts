/** What a search finds in a graph: titles, code, notes and the labels of edges. */
import type { GraphLayout, GraphNode } from "../payloads/graph.js";

/** A node, or the label of an edge, by its position in the layout. */
export type GraphMatch = { readonly node: number } | { readonly edge: number };

/** A line that was wrapped goes on indented, and was broken at a space or within a word. */
function holds(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return [" ", ""].some((gap) => lower.replace(/\n +/g, gap).includes(query));
}

function bodyOf({ note, rows = [] }: GraphNode): string {
  return [...rows.map((row) => row.text), note, ...rows.map((row) => row.note)].filter(Boolean).join("\n");
}

const withoutSigil = (name: string): string => name.replace(/^[%^@]/, "");

/** A node of that very name comes first, and then other titles, since a block's name also stands in each branch to it. */
export function searchGraph({ nodes, edges }: GraphLayout, query: string): GraphMatch[] {
  if (query === "") return [];
  const those = (test: (node: GraphNode) => boolean) => nodes.flatMap((node, index) => (test(node) ? [index] : []));
  const found = new Set([
    ...those(({ title }) => withoutSigil(title.toLowerCase()) === withoutSigil(query)),
    ...those(({ title }) => holds(title, query)),
    ...those((node) => holds(bodyOf(node), query)),
  ]);
  const labelled = edges.flatMap(({ label }, edge) => (label && holds(label.text, query) ? [{ edge }] : []));
  return [...Array.from(found, (node) => ({ node })), ...labelled];
}
