/** How much room each part of a graph takes. The layout and the drawing agree through this file. */
import { ROW_HEIGHT, SMALL_FONT_SIZE, textWidth, widest } from "../metrics.js";
import type { GraphNode } from "../payloads/graph.js";

export type Size = readonly [width: number, height: number];
type Content = Omit<GraphNode, "box">;

export const PADDING = 8;
export const TITLE_HEIGHT = 22;
export const TITLE_FONT_SIZE = 11;
export const FACT_WIDTH = 14;
export const FOLD_SIGN_WIDTH = 14;
export const LABEL_LINE_HEIGHT = 13;
/** Between a cluster's border and its contents. Its title needs more at the top. */
export const CLUSTER_PADDING = 10;
export const CLUSTER_TOP = TITLE_HEIGHT + 8;

export function noteWidth(note: string): number {
  return textWidth(note, SMALL_FONT_SIZE) + 10;
}

/** Of what stands at the right of a title or a row. */
function trailerWidth({ note, facts }: Pick<Content, "note" | "facts">): number {
  return (note ? noteWidth(note) + 8 : 0) + (facts ? 3 * FACT_WIDTH + 8 : 0);
}

export function titleWidth(node: Content): number {
  return textWidth(node.title, TITLE_FONT_SIZE) + trailerWidth(node) + 2 * PADDING + (node.rows ? 0 : FOLD_SIGN_WIDTH);
}

/** For a cluster, its size when folded. */
export function nodeSize(node: Content): Size {
  if (!node.rows) return [Math.max(titleWidth(node), 120), TITLE_HEIGHT + ROW_HEIGHT + 4];
  const width = node.rows.reduce(
    (most, row) => Math.max(most, textWidth(row.text) + trailerWidth(row) + 2 * PADDING),
    titleWidth(node),
  );
  return [Math.max(width, 48), TITLE_HEIGHT + (node.rows.length > 0 ? node.rows.length * ROW_HEIGHT + 6 : 0)];
}

export function labelSize(text: string): Size {
  const lines = text.split("\n");
  return [widest(lines, SMALL_FONT_SIZE) + 8, lines.length * LABEL_LINE_HEIGHT + 3];
}
