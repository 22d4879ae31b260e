/** Explains the kinds of node, edge and fact that a picture has. */
import { type Canvas, type Group, shape } from "../draw/canvas.js";
import { SMALL_FONT_SIZE, textWidth } from "../metrics.js";
import { tint } from "../theme.js";
import { drawArrow } from "./edges.js";
import type { Picture } from "./fold.js";
import { edgeStyle, factMeanings, nodeStyle } from "./kinds.js";
import { drawFact, type GraphCanvas } from "./nodes.js";

export interface LegendEntry {
  readonly text: string;
  readonly width: number;
  draw(group: Group): void;
}

export const LEGEND_HEIGHT = 20;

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
  const drawSample = (group: Group) => shape(group, "rect", { x: 1, y: 4, width: 18, height: 12, rx: 3, ...paint });
  return legend ? [entry(legend, 19, drawSample, canvas)] : [];
}

function edgeEntries(kind: string, canvas: Canvas): LegendEntry[] {
  const { legend } = edgeStyle(kind);
  const drawSample = (group: Group) =>
    drawArrow(
      group,
      kind,
      [
        [0, 10],
        [26, 10],
      ],
      canvas,
    );
  return legend ? [entry(legend, 26, drawSample, canvas)] : [];
}

function factEntries(canvas: GraphCanvas): LegendEntry[] {
  const fact = (letter: string, text: string, changed = false) =>
    entry(text, 14, (group) => drawFact(group, letter, [1.5, 10], { holds: true, changed }, canvas), canvas);
  const facts = Object.entries(factMeanings).map(([letter, text]) => fact(letter, text));
  return canvas.llvmRule ? [...facts, fact("S", "differs under LLVM's rule for broadcasts", true)] : facts;
}

export function legendEntries({ nodes, edges }: Picture, canvas: GraphCanvas): LegendEntry[] {
  const kinds = (items: readonly { kind: string }[]) => [...new Set(items.map((item) => item.kind))];
  return [
    ...kinds(nodes).flatMap((kind) => nodeEntries(kind, canvas)),
    ...kinds(edges).flatMap((kind) => edgeEntries(kind, canvas)),
    ...(nodes.some((node) => node.facts) ? factEntries(canvas) : []),
  ];
}
