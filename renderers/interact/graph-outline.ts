/**
 * A long graph is a thin strip when it shows whole. The outline stands beside that strip, and lists the nodes in
 * program order as text is set, each cluster a frame around its own. So it fills the window's width.
 */
import { greatest } from "d3";
import { add, type Html } from "../draw/canvas.js";
import { fold, type ShownNode } from "../graph/fold.js";
import { formatRuns } from "../graph/heat.js";
import { bandOf } from "../graph/kinds.js";
import type { GraphLayout } from "../payloads/graph.js";
import { elementOf, scrollWithin, withData } from "./controls.js";

/** With more nodes, only the clusters are named, and a node is a square of its colour. */
const MOST_NAMED_NODES = 120;

function tooltip({ title, note, rows = [] }: ShownNode): string {
  return [title, note, ...rows.filter((row) => row.isQuote).map((row) => row.text)].filter(Boolean).join("\n");
}

export function drawOutline(outline: Html, layout: GraphLayout): void {
  const { nodes } = fold(layout, new Set());
  const isNamed = nodes.length <= MOST_NAMED_NODES;
  const frames = new Map<number | undefined, Html>([[undefined, outline]]);
  for (const node of nodes) {
    const { index, kind, title, gist = title, note, runs } = node;
    const item = add(frames.get(node.parent) ?? outline, "div")
      .attr("data-place", index)
      .attr("data-look", kind);
    if (node.rows) {
      item
        .attr("class", "lb-chip")
        .attr("title", tooltip(node))
        .style("background", `var(--lb-${bandOf(node)})`);
      if (isNamed) item.text(gist);
      if (isNamed && runs !== undefined) add(item, "b").text(` ${formatRuns(runs)}`);
    } else {
      frames.set(index, item.attr("class", "lb-nest"));
      add(add(item, "span").text(note ? ` ${note}` : ""), "b")
        .text(title)
        .lower();
    }
  }
  const [hottest] = withData(elementOf(outline), "place", [String(greatest(nodes, ({ runs = 0 }) => runs)?.index)]);
  if (hottest instanceof HTMLElement) scrollWithin(hottest, elementOf(outline));
}
