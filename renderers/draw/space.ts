/** A plane of a nest's iterations, twice: in the order of the source, and in that of the optimized code. */
import { extent, group, max, range } from "d3";
import { SMALL_FONT_SIZE } from "../metrics.js";
import type { IterationSpace } from "../payloads/text.js";
import { describeSpace } from "../verdicts.js";
import { add, addNotes, type Canvas, createSvg, type Group, type Html, shape } from "./canvas.js";

type Point = IterationSpace["points"][number];
type Place = readonly [x: number, y: number];

const [PITCH, RADIUS, LEFT, TOP, GAP] = [34, 9, 44, 62, 40];

const placeOf = ({ row, column }: Point): Place => [LEFT + column * PITCH, TOP + row * PITCH];

function drawBoxes(
  panel: Group,
  sets: Iterable<Point[]>,
  margin: number,
  style: Record<string, string | number>,
): void {
  for (const members of sets) {
    const [[left = 0, right = 0], [top = 0, bottom = 0]] = [0, 1].map((axis) =>
      extent(members, (point) => placeOf(point)[axis]),
    );
    const size = { width: right - left + 2 * margin, height: bottom - top + 2 * margin };
    shape(panel, "rect", { x: left - margin, y: top - margin, ...size, ...style });
  }
}

/** Between neighbours it is straight. A longer one bends, to pass the points on its way. */
function arrowPath([fromX, fromY]: Place, [toX, toY]: Place): string {
  const length = Math.hypot(toX - fromX, toY - fromY);
  const bend = length > 1.5 * PITCH ? Math.min(0.8 * PITCH, length / 3) / length : 0;
  const control: Place = [(fromX + toX) / 2 + (toY - fromY) * bend, (fromY + toY) / 2 - (toX - fromX) * bend];
  const towardsControl = ([x, y]: Place, distance: number, turn = 0): Place => {
    const angle = Math.atan2(control[1] - y, control[0] - x) + turn;
    return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
  };
  const [start, tip] = [towardsControl([fromX, fromY], RADIUS), towardsControl([toX, toY], RADIUS)];
  const barbs = [-0.22, 0.22].map((turn) => towardsControl([toX, toY], RADIUS + 5, turn));
  const [a, b, c, d, e] = [start, control, tip, ...barbs].map((place) => place.map((value) => value.toFixed(1)));
  return `M${a}Q${b} ${c}M${d}L${c}L${e}`;
}

function drawPanel(panel: Group, space: IterationSpace, isOptimized: boolean, { color }: Canvas): void {
  const { points, arrows } = space;
  const axes = space.axes.map((name) => name.replaceAll("`", ""));
  shape(panel, "text", { x: 4, y: 14, "font-weight": 600 }).text(isOptimized ? "optimized" : "as written");
  const labels = shape(panel, "g", { fill: color("muted") });
  shape(labels, "text", { x: LEFT - RADIUS, y: TOP - 26 }).text(`${axes[1]} →`);
  const down = { transform: `translate(22,${TOP - RADIUS}) rotate(-90)`, "text-anchor": "end" };
  shape(labels, "text", down).text(`← ${axes[0]}`);

  if (isOptimized) {
    const tiles = group(points, ({ tile }) => tile);
    const outline = { fill: "none", stroke: color("teal"), "stroke-width": 1.5, rx: 3 };
    if (!tiles.has(undefined)) drawBoxes(panel, tiles.values(), PITCH / 2 - 1.5, outline);
    const vectors = [...group(points, ({ step }) => step).values()].filter((lanes) => lanes.length > 1);
    drawBoxes(panel, vectors, RADIUS + 3, { fill: color("blue"), "fill-opacity": 0.18, rx: RADIUS + 3 });
  }
  const lines = shape(panel, "g", { fill: "none", "stroke-width": 1.2 });
  for (const { from, to, kind } of arrows) {
    const d = arrowPath(placeOf(points[from]), placeOf(points[to]));
    shape(lines, "path", kind === "flow" ? { d, stroke: color("orange") } : { d, stroke: color("line") });
  }
  const numbers = shape(panel, "g", { "font-size": SMALL_FONT_SIZE, "text-anchor": "middle" });
  for (const [position, point] of points.entries()) {
    const [x, y] = placeOf(point);
    shape(numbers, "circle", { cx: x, cy: y, r: RADIUS, fill: color("paper"), stroke: color("line") });
    shape(numbers, "text", { x, y: y + 3.5 }).text(1 + (isOptimized ? point.step : position));
  }
}

export function addSpace(parent: Html, space: IterationSpace, canvas: Canvas): void {
  const [title, ...notes] = describeSpace(space);
  const [right = 0, bottom = 0] = [0, 1].map((axis) => max(space.points, (point) => placeOf(point)[axis]));
  const width = Math.max(right + GAP, 4 * PITCH);
  const panels = range(space.changes.length > 0 ? 2 : 1);
  const svg = createSvg(canvas, title, panels.length * width, bottom + PITCH / 2 + 2);
  for (const at of panels) drawPanel(shape(svg, "g", { transform: `translate(${at * width})` }), space, at > 0, canvas);

  const section = add(parent, "div", "margin-bottom:12px");
  add(section, "div", "font-weight:600").text(title);
  add(section, "div", "overflow-x:auto;margin:6px 0").append(() => svg.node());
  const key =
    "Numbers give the order. Orange arrows pass a value on, and grey ones lead to a store that must come later.";
  addNotes(section, [...notes, key], canvas);
}
