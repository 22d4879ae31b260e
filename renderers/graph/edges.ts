import { pathRound } from "d3";
import { type Canvas, type Group, shape } from "../draw/canvas.js";
import { SMALL_FONT_SIZE } from "../metrics.js";
import type { GraphEdge, Point } from "../payloads/graph.js";
import { labelBox } from "./boxes.js";
import type { EdgeStyle } from "./kinds.js";
import { LABEL_LINE_HEIGHT } from "./sizes.js";

const CORNER_RADIUS = 8;

function distance([x1, y1]: Point, [x2, y2]: Point): number {
  return Math.hypot(x2 - x1, y2 - y1);
}

/** The point `length` away from `from` towards `to`, but no further than half way. */
function towards(from: Point, to: Point, length: number): Point {
  const share = Math.min(0.5, length / (distance(from, to) || 1));
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}

function roundedPath(points: readonly Point[], radius: number): string {
  const path = pathRound(1);
  path.moveTo(...points[0]);
  for (let index = 1; index < points.length - 1; index++) {
    const corner = points[index];
    path.lineTo(...towards(corner, points[index - 1], radius));
    path.quadraticCurveTo(...corner, ...towards(corner, points[index + 1], radius));
  }
  path.lineTo(...towards(points[points.length - 1], points[points.length - 2], 4));
  return path.toString();
}

/** Arrowheads are plain paths: a marker needs an id, and ids clash between the pictures of one page. */
function arrowhead(points: readonly Point[], size: number): string {
  const tip = points[points.length - 1];
  const from = points.findLast((point) => distance(point, tip) > 0) ?? [tip[0], tip[1] - 1];
  const [dx, dy] = [0, 1].map((axis) => ((tip[axis] - from[axis]) / distance(from, tip)) * size);
  const path = pathRound(1);
  path.moveTo(...tip);
  path.lineTo(tip[0] - dx - dy / 2, tip[1] - dy + dx / 2);
  path.lineTo(tip[0] - dx + dy / 2, tip[1] - dy - dx / 2);
  path.closePath();
  return path.toString();
}

export function drawArrow(
  group: Group,
  { color, width, dashes }: EdgeStyle,
  points: readonly Point[],
  canvas: Canvas,
  radius = CORNER_RADIUS,
): void {
  const paint = canvas.color(color);
  const stroke = { stroke: paint, "stroke-width": width, "stroke-dasharray": dashes };
  shape(group, "path", { d: roundedPath(points, radius), fill: "none", ...stroke });
  shape(group, "path", { d: arrowhead(points, 5 + width * 1.4), fill: paint });
}

export function drawLabel(group: Group, { label, kind }: GraphEdge, { color }: Canvas): void {
  if (!label) return;
  const [left, top, width, height] = labelBox(label);
  const [x] = label.at;
  const box = { x: left, y: top, width, height, rx: 4 };
  shape(group, "rect", {
    class: "lb-frame",
    ...box,
    fill: color("paper"),
    stroke: color("border"),
    "stroke-width": 0.6,
  });
  const font = {
    "font-size": SMALL_FONT_SIZE,
    "text-anchor": "middle",
    fill: color(kind === "dead" ? "muted" : "ink"),
  };
  label.text.split("\n").forEach((line, index) => {
    shape(group, "text", { x, y: top + 11.5 + index * LABEL_LINE_HEIGHT, ...font }).text(line);
  });
}
