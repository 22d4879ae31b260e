/** A graph before its layout. Nodes come in program order, each cluster in front of what it holds. */
import type { GraphEdge, GraphNode, Point } from "../../../renderers/payloads/graph.js";

export type Node = Omit<GraphNode, "box">;

export interface Edge extends Omit<GraphEdge, "points" | "label"> {
  readonly label?: string;
}

export class Graph {
  readonly nodes: Node[] = [];
  readonly edges: Edge[] = [];

  /** Returns the node's position. */
  add(node: Node): number {
    return this.nodes.push(node) - 1;
  }
}

/** What a layout engine gives, in the order of the graph's nodes and edges. */
export interface Placement {
  readonly width: number;
  readonly height: number;
  readonly boxes: readonly GraphNode["box"][];
  readonly routes: readonly { points: Point[]; labelAt?: Point }[];
}

export const MARGIN = 12;
