/**
 * Folds clusters without a new layout: what they hold is hidden, and the bands that this leaves empty are squeezed.
 * Squeezing keeps the order of all coordinates, so edges stay straight and everything stays where the reader left it.
 */
import { bisectRight, group, max } from "d3";
import type { GraphEdge, GraphLayout, GraphNode, Point } from "../payloads/graph.js";
import { type Heat, heatScale } from "./heat.js";
import { labelSize, nodeSize, TITLE_HEIGHT } from "./sizes.js";

export interface ShownNode extends GraphNode {
  /** The position in the layout. */
  readonly index: number;
  /** For a folded cluster, the number of nodes in it. */
  readonly holds?: number;
  /** A folded cluster has the runs and the heat of its hottest block. */
  readonly heat?: Heat;
}

export interface ShownEdge extends GraphEdge {
  readonly index: number;
  readonly heat?: Heat;
}

export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly ShownNode[];
  readonly edges: readonly ShownEdge[];
}

type Band = readonly [start: number, end: number];

const WIDEST_GAP = 24;

export function foldedAtFirst({ nodes }: GraphLayout): Set<number> {
  return new Set(nodes.flatMap((node, index) => (node.folded ? [index] : [])));
}

/** For each node: itself, or the outermost folded cluster around it. */
export function standIns({ nodes }: GraphLayout, folded: ReadonlySet<number>): number[] {
  const shown: number[] = [];
  nodes.forEach(({ parent }, index) => {
    shown.push(parent !== undefined && folded.has(shown[parent]) ? shown[parent] : index);
  });
  return shown;
}

/** The path up to where it first meets the box. */
function endAt(points: readonly Point[], [left, top, width, height]: GraphNode["box"]): Point[] {
  const clamp = ([x, y]: Point): Point => [
    Math.max(left, Math.min(left + width, x)),
    Math.max(top, Math.min(top + height, y)),
  ];
  const inside = points.findIndex((point) => clamp(point).every((value, axis) => value === point[axis]));
  return inside > 0 ? [...points.slice(0, inside), clamp(points[inside - 1])] : [...points];
}

function squeeze(bands: Band[]): (coordinate: number) => number {
  const [starts, shifts] = [[Number.NEGATIVE_INFINITY], [0]];
  let reach = 0;
  for (const [start, end] of bands.sort((a, b) => a[0] - b[0])) {
    if (start - reach > WIDEST_GAP) {
      starts.push(start);
      shifts.push(shifts[shifts.length - 1] + start - reach - WIDEST_GAP);
    }
    reach = Math.max(reach, end);
  }
  return (coordinate) => coordinate - shifts[bisectRight(starts, coordinate) - 1];
}

/** What must keep its size along one axis: 0 for x, 1 for y. */
function occupied({ width, height, nodes, edges }: Picture, axis: 0 | 1): Band[] {
  const thin = (at: number): Band => [at, at];
  const ofNodes = nodes.flatMap((node): Band[] => {
    const [start, end] = [node.box[axis], node.box[axis] + node.box[axis + 2]];
    if (node.rows) return [[start, end]];
    const own = axis === 1 && node.holds === undefined ? TITLE_HEIGHT : nodeSize(node)[axis];
    return [[start, start + own], thin(end)];
  });
  const ofEdges = edges.flatMap(({ points, label }): Band[] => {
    const bends = points.map((point) => thin(point[axis]));
    const half = label ? labelSize(label.text)[axis] / 2 : 0;
    return label ? [...bends, [label.at[axis] - half, label.at[axis] + half]] : bends;
  });
  return [...ofNodes, ...ofEdges, thin(axis === 0 ? width : height)];
}

function squeezed(picture: Picture): Picture {
  const [toX, toY] = [squeeze(occupied(picture, 0)), squeeze(occupied(picture, 1))];
  const move = ([x, y]: Point): Point => [toX(x), toY(y)];
  return {
    width: toX(picture.width),
    height: toY(picture.height),
    nodes: picture.nodes.map((node) => {
      const [x, y, width, height] = node.box;
      return { ...node, box: [toX(x), toY(y), toX(x + width) - toX(x), toY(y + height) - toY(y)] };
    }),
    edges: picture.edges.map(({ points, label, ...edge }) => ({
      ...edge,
      points: points.map(move),
      label: label && { text: label.text, at: move(label.at) },
    })),
  };
}

function covers([x, y, width, height]: GraphNode["box"], [pointX, pointY]: Point): boolean {
  return pointX >= x && pointX <= x + width && pointY >= y && pointY <= y + height;
}

export function fold(layout: GraphLayout, folded: ReadonlySet<number>): Picture {
  const shown = standIns(layout, folded);
  const heatOf = heatScale(layout);
  const cards = layout.nodes.flatMap((node, index) => (node.rows ? [{ node, standIn: shown[index] }] : []));
  const cardsIn = group(cards, ({ standIn }) => standIn);
  const nodes = layout.nodes.flatMap((node, index): ShownNode[] => {
    if (shown[index] !== index) return [];
    const held = cardsIn.get(index) ?? [];
    const runs = max(held, (card) => card.node.runs);
    return [{ ...node, index, holds: folded.has(index) ? held.length : undefined, runs, heat: heatOf(runs) }];
  });
  const edges = layout.edges.flatMap((edge, index): ShownEdge[] => {
    const [from, to] = [shown[edge.from], shown[edge.to]];
    if (from === to && from !== edge.from) return [];
    const [fromBox, toBox] = [layout.nodes[from].box, layout.nodes[to].box];
    let points = to === edge.to ? edge.points : endAt(edge.points, toBox);
    if (from !== edge.from) points = endAt(points.toReversed(), fromBox).reverse();
    const isCovered = [from, to].some(
      (end) => edge.label && folded.has(end) && covers(layout.nodes[end].box, edge.label.at),
    );
    return [{ ...edge, index, from, to, points, heat: heatOf(edge.runs), label: isCovered ? undefined : edge.label }];
  });
  const picture = { width: layout.width, height: layout.height, nodes, edges };
  return folded.size > 0 ? squeezed(picture) : picture;
}
