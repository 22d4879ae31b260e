/** Draws a graph: the bare picture for a live view, or a whole SVG file with title and legend. */
import { type Canvas, createSvg, type Group, type Svg, shape } from "../draw/canvas.js";
import { textWidth, widest, wrap } from "../metrics.js";
import type { GraphPayload } from "../payloads/graph.js";
import { drawArrow, drawLabel } from "./edges.js";
import type { Picture, ShownNode } from "./fold.js";
import { edgeStyle } from "./kinds.js";
import { LEGEND_HEIGHT, legendEntries } from "./legend.js";
import { drawCard, drawCluster, drawClusterTitle, drawRows, type GraphCanvas } from "./nodes.js";

const MARGIN = 12;
const NARROWEST = 480;
/** Above this, a file's code is not highlighted, which makes it several times smaller. */
const MOST_HIGHLIGHTED_NODES = 300;
/** An edge to a dominator bows out, since it runs beside the edges of the CFG. */
const BOW_RADIUS = 200;

function translate(x: number, y: number): string {
  return `translate(${x},${y})`;
}

function place(layer: Group, { box: [x, y] }: ShownNode, marks: Record<string, number | undefined>): Group {
  return shape(layer, "g", { ...marks, transform: translate(x, y) });
}

/** Returns each node's group, still without its rows. */
export function drawPicture(parent: Group, { nodes, edges }: Picture, canvas: GraphCanvas): Map<ShownNode, Group> {
  const [clusters, arrows, titles, cards] = Array.from({ length: 4 }, () => shape(parent, "g"));
  if (canvas.live) titles.attr("class", "lb-captions");
  const groups = new Map<ShownNode, Group>();
  for (const node of nodes) {
    const { index } = node;
    if (node.rows) {
      const card = place(cards, node, { "data-node": index });
      drawCard(card, node, canvas);
      groups.set(node, card);
    } else {
      const isNode = node.holds !== undefined || node.kind === "plan-block";
      drawCluster(
        place(clusters, node, { "data-cluster": index, "data-node": isNode ? index : undefined }),
        node,
        canvas,
      );
      drawClusterTitle(place(titles, node, { "data-fold": canvas.live ? index : undefined }), node, canvas);
    }
  }
  for (const edge of edges) {
    const group = shape(arrows, "g", { "data-edge": edge.index, "data-kind": edge.kind });
    const style = edgeStyle(edge.kind, edge.heat);
    if (canvas.live) group.style("--lb-width", `${style.width}px`).attr("data-hot", edge.heat ? "" : null);
    drawArrow(group, style, edge.points, canvas, edge.kind === "dominator" ? BOW_RADIUS : undefined);
    if (edge.label) drawLabel(shape(titles, "g", { "data-label": canvas.live ? edge.index : undefined }), edge, canvas);
  }
  return groups;
}

export function frameCaption({ title, frames }: GraphPayload, frame: number): string {
  const own = frames[frame].title;
  return own === "" || own === title ? title : `${title}: ${own}`;
}

export function drawGraphFile(
  payload: GraphPayload,
  frame: number,
  picture: Picture,
  base: Canvas,
  llvmRule: boolean,
): Svg {
  const language = picture.nodes.length > MOST_HIGHLIGHTED_NODES ? "text" : payload.language;
  const canvas: GraphCanvas = { ...base, language, llvmRule };
  const caption = frameCaption(payload, frame);
  const columns = Math.floor((Math.max(picture.width, NARROWEST) - 2 * MARGIN) / textWidth("m"));
  const note = payload.frames[frame].note;
  const [titles, notes] = [wrap(caption, columns), note ? wrap(note, columns, Infinity) : []];
  const width = Math.max(picture.width, NARROWEST, widest([...titles, ...notes]) + 2 * MARGIN);
  const top = (titles.length + notes.length) * 17 + 8;

  let [x, y] = [MARGIN, top + picture.height];
  const legend = legendEntries(picture, canvas).map((entry) => {
    if (x + entry.width > width) [x, y] = [MARGIN, y + LEGEND_HEIGHT];
    x += entry.width;
    return { entry, transform: translate(x - entry.width, y) };
  });

  const svg = createSvg(canvas, caption, width, y + (legend.length > 0 ? LEGEND_HEIGHT + 6 : 0));
  [...titles, ...notes].forEach((text, line) => {
    const font = line < titles.length ? { "font-weight": "bold" } : { fill: canvas.color("muted") };
    shape(svg, "text", { x: MARGIN, y: 20 + line * 17, ...font }).text(text);
  });
  const content = shape(svg, "g", { transform: translate(Math.floor((width - picture.width) / 2), top) });
  for (const [node, group] of drawPicture(content, picture, canvas)) drawRows(group, node, canvas);
  for (const { entry, transform } of legend) entry.draw(shape(svg, "g", { transform }));
  return svg;
}
