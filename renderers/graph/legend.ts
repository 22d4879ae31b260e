/** Explains the kinds of heat, node, edge and fact that a picture has. */
import { max } from "d3";
import { type Canvas, type Group, shape } from "../draw/canvas.js";
import { formatCount } from "../format.js";
import { SMALL_FONT_SIZE, textWidth } from "../metrics.js";
import type { Point } from "../payloads/graph.js";
import { tint } from "../theme.js";
import { drawArrow } from "./edges.js";
import type { Picture } from "./fold.js";
import { formatRuns, heatLevels } from "./heat.js";
import { type EdgeStyle, edgeStyle, factMeanings, nodeStyle } from "./kinds.js";
import { drawFact, type GraphCanvas } from "./nodes.js";

export interface LegendEntry {
  readonly text: string;
  readonly width: number;
  draw(group: Group): void;
}

export const LEGEND_HEIGHT = 20;
const SWATCH = { x: 1, y: 4, width: 18, height: 12, rx: 3 };
const ARROW_LENGTH = 26;

function entry(text: string, sampleWidth: number, drawSample: (group: Group) => void, canvas: Canvas): LegendEntry {
  return {
    text,
    width: sampleWidth + textWidth(text, SMALL_FONT_SIZE) + 20,
    draw(group) {
      drawSample(group);
      const font = { "font-size": SMALL_FONT_SIZE, fill: canvas.color("muted") };
      shape(group, "text", { x: sampleWidth + 6, y: 13.5, ...font }).text(text);
    },
  };
}

function nodeEntries(kind: string, canvas: Canvas): LegendEntry[] {
  const { legend, hue, dashes, fill } = nodeStyle(kind);
  const paint = {
    fill: canvas.color(fill ?? tint(hue)),
    stroke: canvas.color(hue ?? "border"),
    "stroke-dasharray": dashes,
  };
  const drawSample = (group: Group) => shape(group, "rect", { ...SWATCH, ...paint });
  return legend ? [entry(legend, 19, drawSample, canvas)] : [];
}

function drawSampleArrow(group: Group, style: EdgeStyle, left: number, canvas: Canvas): void {
  const points = [left, left + ARROW_LENGTH].map((x): Point => [x, 10]);
  drawArrow(group, style, points, canvas);
}

/** Where edges have heat, only the dashes tell their kinds apart. */
function edgeEntries(kind: string, hasHeat: boolean, canvas: Canvas): LegendEntry[] {
  const style = edgeStyle(kind, hasHeat ? heatLevels.at(-1) : undefined);
  if (!style.legend || (hasHeat && !style.dashes)) return [];
  return [entry(style.legend, ARROW_LENGTH, (group) => drawSampleArrow(group, style, 0, canvas), canvas)];
}

/** Each level with the counts that it stands for. Folding changes none, since the hottest block's count stays in sight. */
function heatEntries(nodes: Picture["nodes"], canvas: Canvas): LegendEntry[] {
  const hottest = max(nodes, (node) => node.runs) ?? 0;
  return heatLevels.flatMap((heat, level) => {
    const least = Math.floor(heat.above * hottest) + 1;
    const most = Math.floor((heatLevels[level - 1]?.above ?? 1) * hottest);
    if (least > most) return [];
    const drawSample = (sample: Group) => {
      shape(sample, "rect", { ...SWATCH, fill: canvas.color(heat.fill), stroke: canvas.color(heat.color) });
      drawSampleArrow(sample, heat, SWATCH.width + 4, canvas);
    };
    const range = least === most ? formatRuns(most) : `${formatCount(least)}–${formatRuns(most)}`;
    return [entry(range, SWATCH.width + 4 + ARROW_LENGTH, drawSample, canvas)];
  });
}

function factEntries(canvas: GraphCanvas): LegendEntry[] {
  const fact = (letter: string, text: string, changed = false) =>
    entry(text, 14, (group) => drawFact(group, letter, [1.5, 10], { holds: true, changed }, canvas), canvas);
  const facts = Object.entries(factMeanings).map(([letter, text]) => fact(letter, text));
  return canvas.llvmRule ? [...facts, fact("S", "differs under LLVM's rule for broadcasts", true)] : facts;
}

export function legendEntries({ nodes, edges }: Picture, canvas: GraphCanvas): LegendEntry[] {
  const heat = heatEntries(nodes, canvas);
  const kinds = (items: readonly { kind: string }[]) => [...new Set(items.map((item) => item.kind))];
  return [
    ...heat,
    ...kinds(nodes).flatMap((kind) => nodeEntries(kind, canvas)),
    ...kinds(edges).flatMap((kind) => edgeEntries(kind, heat.length > 0, canvas)),
    ...(nodes.some((node) => node.facts) ? factEntries(canvas) : []),
  ];
}
