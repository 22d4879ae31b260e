/** Source lines with numbered marks. A mark with two ends is an arc from one access to the other: under their line, or through the margin. */
import { SMALL_FONT_SIZE, textWidth, widest } from "../metrics.js";
import type { LoopReport, Position } from "../payloads/text.js";
import type { Role } from "../theme.js";
import { addCode, type Canvas, createSvg, type Group, type Svg, shape } from "./canvas.js";

export interface Mark {
  readonly number: number;
  readonly from: Position;
  readonly to?: Position;
  readonly color: Role;
  readonly dashes?: string;
}

interface Line {
  readonly source: string;
  readonly line: number;
  readonly text: string;
  /** The marks that have no end on another line. */
  readonly local: Mark[];
  /** The marks that have one end here. Each runs to the margin on a track of its own, under the text. */
  readonly tracks: Mark[];
  y: number;
}

const LINE_HEIGHT = 21;
const LANE_WIDTH = 19;
const UNDER_ARC_HEIGHT = 18;
const TRACK_HEIGHT = 6;
const BADGE_RADIUS = 8;

function drawBadge(group: Group, mark: Mark, x: number, y: number, { color }: Canvas): void {
  shape(group, "circle", { cx: x, cy: y, r: BADGE_RADIUS, fill: color(mark.color) });
  const font = { "font-size": SMALL_FONT_SIZE, "font-weight": "bold", "text-anchor": "middle" };
  shape(group, "text", { x, y: y + 3.5, fill: color("paper"), ...font }).text(mark.number);
}

function drawArc(group: Group, mark: Mark, path: string, head: string, { color }: Canvas): void {
  const stroke = { stroke: color(mark.color), "stroke-width": 1.6, "stroke-dasharray": mark.dashes };
  shape(group, "path", { d: path, fill: "none", ...stroke });
  shape(group, "path", { d: head, fill: color(mark.color) });
}

function isUnderArc({ from, to }: Mark): boolean {
  return to !== undefined && to.column !== from.column;
}

/** From the baseline to the track at this position. */
function trackDepth(position: number): number {
  return 15 + position * TRACK_HEIGHT;
}

/** How far the tracks of a line push down what follows. */
function tracksHeight({ tracks }: Line): number {
  return tracks.length > 0 ? trackDepth(tracks.length - 1) - 3 : 0;
}

/** Sets each line's baseline, and returns the height of all. */
function stack(lines: readonly Line[]): number {
  let y = 2;
  lines.forEach((line, index) => {
    const previous = lines[index - 1];
    const followsGap = previous && (previous.source !== line.source || previous.line + 1 !== line.line);
    line.y = y + LINE_HEIGHT - 5 + (followsGap ? 8 : 0);
    y = line.y + 5 + tracksHeight(line) + line.local.filter(isUnderArc).length * UNDER_ARC_HEIGHT;
  });
  return y + 6;
}

export function drawExcerpt({ excerpt, language, summary }: LoopReport, marks: readonly Mark[], canvas: Canvas): Svg {
  const indent = excerpt.reduce((least, { text }) => Math.min(least, text.search(/\S|$/) || (text ? 0 : least)), 200);
  const lines: Line[] = excerpt.map((line) => ({
    ...line,
    text: line.text.slice(indent),
    local: [],
    tracks: [],
    y: 0,
  }));
  const lineAt = (at: Position) => lines.find(({ source, line }) => source === at.source && line === at.line);
  const spanning: { mark: Mark; from: Line; to: Line }[] = [];
  for (const mark of marks) {
    const [from, to] = [lineAt(mark.from), mark.to && lineAt(mark.to)];
    if (from && to && from !== to) spanning.push({ mark, from, to });
    else from?.local.push(to ? mark : { ...mark, to: undefined });
  }
  const reach = ({ from, to }: (typeof spanning)[number]) => lines.indexOf(to) - lines.indexOf(from);
  spanning.sort((a, b) => Math.abs(reach(a)) - Math.abs(reach(b)));
  // An arc encloses the shorter ones, so it leaves its upper line above them and reaches its lower line below them.
  for (const arc of spanning) {
    const [upper, lower] = reach(arc) > 0 ? [arc.from, arc.to] : [arc.to, arc.from];
    upper.tracks.unshift(arc.mark);
    lower.tracks.push(arc.mark);
  }
  const height = stack(lines);

  const margin = spanning.length > 0 ? spanning.length * LANE_WIDTH + 6 : 0;
  const left = margin + widest(lines.map(({ line }) => String(line))) + 18;
  const badgeX = (line: Line, index: number) => left + textWidth(line.text) + 18 + index * LANE_WIDTH;
  const width = lines.reduce((most, line) => Math.max(most, badgeX(line, line.local.length)), left);
  const svg = createSvg(canvas, summary, width, height);
  const columnX = (line: Line, at: Position) =>
    left + textWidth(line.text.slice(0, Math.max(0, at.column - 1 - indent))) + 4;
  const markGroup = (mark: Mark) => shape(svg, "g", { "data-item": mark.number });

  shape(svg, "rect", { x: margin, width: width - margin, height, rx: 4, fill: canvas.color("panel") });
  for (const line of lines) {
    const number = { x: left - 12, y: line.y, "text-anchor": "end", fill: canvas.color("muted") };
    shape(svg, "text", number).text(line.line);
    addCode(shape(svg, "text", { x: left, y: line.y, "data-row": "" }), line.text, language, canvas);
    line.local
      .filter((mark) => !isUnderArc(mark))
      .forEach((mark, index) => {
        const group = markGroup(mark);
        shape(group, "path", {
          d: `M${columnX(line, mark.from)},${line.y + 2}l4,5h-8z`,
          fill: canvas.color(mark.color),
        });
        drawBadge(group, mark, badgeX(line, index), line.y - 4, canvas);
      });
    line.local.filter(isUnderArc).forEach((mark, index) => {
      const [start, end] = [columnX(line, mark.from), columnX(line, mark.to ?? mark.from)];
      const [top, bottom] = [line.y + 4, line.y + 15 + tracksHeight(line) + index * UNDER_ARC_HEIGHT];
      const bend = Math.sign(end - start) * 4;
      const path = `M${start},${top}V${bottom - 4}q0,4 ${bend},4H${end - bend}q${bend},0 ${bend},-4V${top + 4}`;
      const group = markGroup(mark);
      drawArc(group, mark, path, `M${end},${top - 1}l4,7h-8z`, canvas);
      // On a narrow arc, the badge would hide it.
      const isNarrow = Math.abs(end - start) < 4 * BADGE_RADIUS;
      drawBadge(group, mark, isNarrow ? Math.max(start, end) + BADGE_RADIUS + 4 : (start + end) / 2, bottom, canvas);
    });
  }
  const arcs = spanning.map(({ mark, from, to }, lane) => {
    const x = margin - 14 - lane * LANE_WIDTH;
    const [start, end] = [from, to].map((line) => line.y + trackDepth(line.tracks.indexOf(mark)));
    const [tail, tip] = [columnX(from, mark.from), columnX(to, mark.to ?? mark.from)];
    const bend = Math.sign(end - start) * 7;
    const leaving = `M${tail},${from.y + 4}V${start - 4}q0,4 -4,4H${x + 7}q-7,0 -7,${bend}`;
    const arriving = `V${end - bend}q0,${bend} 7,${bend}H${tip - 4}q4,0 4,-4V${to.y + 8}`;
    return { mark, x, y: (start + end) / 2, path: leaving + arriving, head: `M${tip},${to.y + 3}l4,7h-8z` };
  });
  // Outer arcs go first, so that none runs over the badge of an inner one.
  for (const { mark, x, y, path, head } of arcs.reverse()) {
    const group = markGroup(mark);
    drawArc(group, mark, path, head, canvas);
    drawBadge(group, mark, x, y, canvas);
  }
  return svg;
}
