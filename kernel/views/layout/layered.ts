/** The layered layout of ELK. Edges that go up in program order are reversed for it, so that order is kept. */
import type { ElkExtendedEdge, ElkNode } from "elkjs";
import ElkModule from "elkjs/lib/elk.bundled.js";
import { CLUSTER_PADDING, CLUSTER_TOP, labelSize, nodeSize } from "../../../renderers/graph/sizes.js";
import type { Point } from "../../../renderers/payloads/graph.js";
import { type Edge, type Graph, MARGIN, type Node, type Placement } from "./graph.js";

const elk = new ElkModule.default();

const SPACING = {
  "elk.spacing.nodeNode": "18",
  "elk.spacing.edgeNode": "14",
  "elk.spacing.edgeEdge": "10",
  "elk.layered.spacing.nodeNodeBetweenLayers": "20",
  "elk.layered.spacing.edgeNodeBetweenLayers": "12",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "7",
  "elk.layered.nodePlacement.strategy": "BRANDES_KOEPF",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
};

/** Only for the root: repeated on clusters, the options of model order make ELK throw. */
const ROOT_OPTIONS = {
  ...SPACING,
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.hierarchyHandling": "INCLUDE_CHILDREN",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
  "elk.padding": `[top=${MARGIN},left=${MARGIN},bottom=${MARGIN},right=${MARGIN}]`,
  "elk.layered.thoroughness": "1",
  "elk.layered.considerModelOrder.strategy": "NODES_AND_EDGES",
};

function toElkNode(node: Node, index: number): ElkNode {
  const [width, height] = nodeSize(node);
  if (node.rows) return { id: `n${index}`, width, height };
  const side = CLUSTER_PADDING;
  const layoutOptions = {
    ...SPACING,
    "elk.padding": `[top=${CLUSTER_TOP},left=${side},bottom=${side},right=${side}]`,
    "elk.nodeSize.constraints": "MINIMUM_SIZE",
    // ELK reads a cluster's minimum in its own frame, in which layers run from left to right.
    "elk.nodeSize.minimum": `(${height},${width})`,
  };
  return { id: `n${index}`, children: [], layoutOptions };
}

function toElkEdge({ from, to, label }: Edge, index: number): ElkExtendedEdge {
  const edge = { id: `e${index}`, sources: [`n${Math.min(from, to)}`], targets: [`n${Math.max(from, to)}`] };
  if (!label) return edge;
  const [width, height] = labelSize(label);
  return { ...edge, labels: [{ text: label, width, height, layoutOptions: { "elk.edgeLabels.inline": "true" } }] };
}

function routeOf({ sections = [], labels = [] }: ElkExtendedEdge, isReversed: boolean): Placement["routes"][number] {
  const corners = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
    startPoint,
    ...bendPoints,
    endPoint,
  ]);
  if (corners.length < 2) throw new Error("ELK left an edge without a route");
  const points = corners.map(({ x, y }): Point => [x, y]);
  const [labelAt] = labels.map(({ x = 0, y = 0, width = 0, height = 0 }): Point => [x + width / 2, y + height / 2]);
  return { points: isReversed ? points.reverse() : points, labelAt };
}

export async function layeredPlacement({ nodes, edges }: Graph): Promise<Placement> {
  const root: ElkNode = { id: "root", layoutOptions: ROOT_OPTIONS, children: [], edges: edges.map(toElkEdge) };
  const elkNodes = nodes.map(toElkNode);
  nodes.forEach(({ parent }, index) => {
    (parent === undefined ? root : elkNodes[parent]).children?.push(elkNodes[index]);
  });
  const placed = await elk.layout(root);

  const boxes: Placement["boxes"][number][] = [];
  const pending = [...(placed.children ?? [])];
  for (const { id, x = 0, y = 0, width = 0, height = 0, children = [] } of pending) {
    boxes[Number(id.slice(1))] = [x, y, width, height];
    pending.push(...children);
  }
  const routes = (placed.edges ?? []).map((edge, index) => routeOf(edge, edges[index].from >= edges[index].to));
  return { width: placed.width ?? 0, height: placed.height ?? 0, boxes, routes };
}
