import { labelSize, nodeSize } from "../../../renderers/graph/sizes.js";
import type { GraphLayout, Point } from "../../../renderers/payloads/graph.js";
import { columnPlacement } from "./column.js";
import type { Graph, Placement } from "./graph.js";

/** ELK takes over a second beyond this many nodes and edges. */
const MOST_LAYERED_PARTS = 500;
/** Beyond this many nodes, loops start out folded. */
const MOST_VISIBLE_NODES = 300;
const MOST_REMEMBERED = 32;

/** The frames of a stepper often differ in text alone, and a cell is often run again. */
const remembered = new Map<string, Placement>();

async function place(graph: Graph, isQuick: boolean): Promise<Placement> {
  if (isQuick || graph.nodes.length + graph.edges.length > MOST_LAYERED_PARTS) return columnPlacement(graph);
  const shape = JSON.stringify([
    graph.nodes.map((node) => [node.parent, nodeSize(node)]),
    graph.edges.map(({ from, to, label }) => [from, to, label && labelSize(label)]),
  ]);
  const { layeredPlacement } = await import("./layered.js");
  const placement = remembered.get(shape) ?? (await layeredPlacement(graph));
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(shape, placement);
  return placement;
}

/** Folds outermost loops, unless one of them holds most of the graph: then it folds the loops inside that one. */
function loopsToFold({ nodes }: Graph): Set<number> {
  if (nodes.length <= MOST_VISIBLE_NODES) return new Set();
  const sizes = nodes.map(() => 1);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const { parent } = nodes[index];
    if (parent !== undefined) sizes[parent] += sizes[index];
  }
  return new Set(
    nodes.flatMap(({ kind }, index) => (kind === "loop" && sizes[index] <= nodes.length / 2 ? [index] : [])),
  );
}

/** `isQuick` asks for the column layout at any size. */
export async function layout(graph: Graph, isQuick = false): Promise<GraphLayout> {
  const { width, height, boxes, routes } = await place(graph, isQuick);
  const folded = loopsToFold(graph);
  const round = ([x, y]: readonly number[]): Point => [Math.round(x), Math.round(y)];
  return {
    width: Math.ceil(width),
    height: Math.ceil(height),
    nodes: graph.nodes.map((node, index) => {
      const [x, y, boxWidth, boxHeight] = boxes[index];
      return {
        ...node,
        folded: folded.has(index) || undefined,
        box: [...round([x, y]), ...round([boxWidth, boxHeight])],
      };
    }),
    edges: graph.edges.map(({ label, ...edge }, index) => {
      const { points, labelAt } = routes[index];
      return {
        ...edge,
        points: points.map(round),
        label: label && labelAt ? { text: label, at: round(labelAt) } : undefined,
      };
    }),
  };
}
