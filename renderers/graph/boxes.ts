import type { GraphEdge, GraphNode } from "../payloads/graph.js";
import { labelSize } from "./sizes.js";

export type Box = GraphNode["box"];

export function overlap([x1, y1, width1, height1]: Box, [x2, y2, width2, height2]: Box): boolean {
  return x1 < x2 + width2 && x2 < x1 + width1 && y1 < y2 + height2 && y2 < y1 + height1;
}

export function labelBox({ text, at: [x, y] }: NonNullable<GraphEdge["label"]>): Box {
  const [width, height] = labelSize(text);
  return [x - width / 2, y - height / 2, width, height];
}
