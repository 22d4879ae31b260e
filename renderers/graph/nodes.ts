import { addCode, type Canvas, type Group, shape } from "../draw/canvas.js";
import { counted } from "../format.js";
import { ROW_HEIGHT, SMALL_FONT_SIZE } from "../metrics.js";
import type { GraphRow } from "../payloads/graph.js";
import type { Language } from "../payloads/text.js";
import type { ShownNode } from "./fold.js";
import { formatRuns } from "./heat.js";
import { bandOf, factMeanings, nodeStyle } from "./kinds.js";
import { FACT_WIDTH, FOLD_SIGN_WIDTH, noteWidth, PADDING, TITLE_FONT_SIZE, TITLE_HEIGHT, titleWidth } from "./sizes.js";

export interface GraphCanvas extends Canvas {
  readonly language: Language;
  /** Shows the facts under LLVM's rule for broadcasts, and marks those that differ from ours. */
  readonly llvmRule: boolean;
}

const RADIUS = 6;
const smallCentred = { "font-size": SMALL_FONT_SIZE, "text-anchor": "middle" };

/** A fact that holds is a filled letter, and one that does not a dash. A changed one has a thick frame. */
export function drawFact(
  group: Group,
  letter: string,
  [x, middle]: readonly number[],
  state: { holds: boolean; changed: boolean },
  { color }: Canvas,
): void {
  const { holds, changed } = state;
  const box = { x, y: middle - 6.5, width: FACT_WIDTH - 2, height: 13, rx: 3 };
  const frame = changed
    ? { stroke: color("orange"), "stroke-width": 2.2 }
    : { stroke: color(holds ? "teal" : "border") };
  shape(group, "rect", {
    ...box,
    ...frame,
    fill: color(holds ? "teal" : "card"),
    class: changed ? "lb-changed" : undefined,
  });
  const font = { ...smallCentred, "font-weight": holds ? "bold" : undefined, fill: color(holds ? "paper" : "muted") };
  shape(group, "text", { x: x + FACT_WIDTH / 2 - 1, y: middle + 3.5, ...font }).text(holds ? letter : "-");
}

/** Draws the note and the facts so that they end at `right`. */
function drawTrailer(
  group: Group,
  { note, facts }: Pick<GraphRow, "note" | "facts">,
  right: number,
  middle: number,
  canvas: GraphCanvas,
): void {
  let x = right;
  if (facts) {
    x -= 3 * FACT_WIDTH + 2;
    const shown = canvas.llvmRule ? facts[facts.length - 1] : facts[0];
    Object.keys(factMeanings).forEach((letter, index) => {
      const holds = shown.includes(letter);
      const changed = holds !== facts[0].includes(letter);
      drawFact(group, letter, [x + 4 + index * FACT_WIDTH, middle], { holds, changed }, canvas);
    });
  }
  if (!note) return;
  const width = noteWidth(note);
  const paint = { fill: canvas.color("card"), stroke: canvas.color("line"), "stroke-width": 0.7 };
  shape(group, "rect", { x: x - width, y: middle - 7, width, height: 14, rx: 7, ...paint });
  shape(group, "text", { x: x - width / 2, y: middle + 3.5, ...smallCentred }).text(note);
}

function drawTitle(group: Group, node: ShownNode, width: number, canvas: GraphCanvas): void {
  const hue = node.heat ? undefined : nodeStyle(node.kind).hue;
  const font = { "font-size": TITLE_FONT_SIZE, "font-weight": "bold", fill: canvas.color(hue ?? "ink") };
  shape(group, "text", { x: PADDING + (node.rows ? 0 : FOLD_SIGN_WIDTH), y: 15, ...font }).text(node.title);
  drawTrailer(group, node, width - PADDING + 2, TITLE_HEIGHT / 2, canvas);
}

export function drawRows(group: Group, { rows = [], box: [, , width] }: ShownNode, canvas: GraphCanvas): void {
  rows.forEach((row, index) => {
    const top = TITLE_HEIGHT + 3 + index * ROW_HEIGHT;
    if (row.marked || row.isQuote) {
      const fill = canvas.color(row.marked ? "blueTint" : "panel");
      shape(group, "rect", { x: 1, y: top, width: width - 2, height: ROW_HEIGHT, fill });
    }
    const marks = {
      "data-source": canvas.live ? row.source : undefined,
      "font-weight": row.marked || row.isQuote ? "bold" : undefined,
    };
    const text = shape(group, "text", { x: PADDING, y: top + 12.5, ...marks });
    addCode(text, row.text, row.isQuote ? "text" : canvas.language, canvas);
    drawTrailer(group, row, width - PADDING + 2, top + ROW_HEIGHT / 2, canvas);
  });
}

function drawFrame(group: Group, node: ShownNode, fill: string, { color }: Canvas): void {
  const [, , width, height] = node.box;
  const { hue, dashes } = nodeStyle(node.kind);
  const stroke = { stroke: color(hue ?? node.heat?.color ?? "border"), "stroke-dasharray": dashes };
  shape(group, "rect", { class: "lb-frame", width, height, rx: RADIUS, fill, ...stroke });
}

/** All of a node but its rows. */
export function drawCard(group: Group, node: ShownNode, canvas: GraphCanvas): void {
  const { faded } = nodeStyle(node.kind);
  const width = node.box[2];
  const band = canvas.color(bandOf(node));
  if (faded) group.attr("opacity", 0.65);
  // From afar, the style sheet fills the whole card with it.
  if (canvas.live) group.style("--lb-band", band);
  drawFrame(group, node, node.rows?.length ? canvas.color("card") : band, canvas);
  if (node.rows?.length) {
    const corner = RADIUS - 1;
    const d = `M1,${TITLE_HEIGHT}V${RADIUS}q0,-${corner} ${corner},-${corner}H${width - RADIUS}q${corner},0 ${corner},${corner}V${TITLE_HEIGHT}z`;
    shape(group, "path", { d, fill: band });
  }
  drawTitle(group, node, width, canvas);
}

function clusterFill(node: ShownNode, { color }: Canvas): string {
  const { fill } = nodeStyle(node.kind);
  return color(node.holds === undefined && fill ? fill : bandOf(node));
}

export function drawCluster(group: Group, node: ShownNode, canvas: GraphCanvas): void {
  drawFrame(group, node, clusterFill(node, canvas), canvas);
  if (node.holds === undefined) return;
  const caption = { x: PADDING + FOLD_SIGN_WIDTH, y: TITLE_HEIGHT + 11, "font-size": SMALL_FONT_SIZE };
  const hottest = node.runs ? `, hottest ${formatRuns(node.runs)}` : "";
  const fill = canvas.color(node.heat ? "ink" : "muted");
  shape(group, "text", { ...caption, fill }).text(counted(node.holds, "node") + hottest);
}

/** It lies over the edges, which enter a cluster from above. */
export function drawClusterTitle(group: Group, node: ShownNode, canvas: GraphCanvas): void {
  const width = titleWidth(node);
  shape(group, "rect", {
    x: 4,
    y: 3,
    width: width - 8,
    height: TITLE_HEIGHT - 5,
    rx: 4,
    fill: clusterFill(node, canvas),
  });
  const sign = node.holds === undefined ? "M8,8h9l-4.5,7z" : "M9,6.5v9l7,-4.5z";
  shape(group, "path", { d: sign, fill: canvas.color(node.heat ? "ink" : (nodeStyle(node.kind).hue ?? "muted")) });
  drawTitle(group, node, width, canvas);
}
