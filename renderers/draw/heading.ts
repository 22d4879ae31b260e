import { ROW_HEIGHT, widest, wrap } from "../metrics.js";
import { type Canvas, createSvg, type Svg, shape } from "./canvas.js";

const MOST_COLUMNS = 80;
const MARGIN = 6;

/** It stands over a picture that is saved, and so leaves the page that says what it shows. */
export function drawHeading(title: string, canvas: Canvas): Svg {
  const lines = wrap(title, MOST_COLUMNS);
  const svg = createSvg(canvas, title, widest(lines) + 2 * MARGIN, lines.length * ROW_HEIGHT + 2 * MARGIN);
  for (const [index, line] of lines.entries()) {
    shape(svg, "text", { x: MARGIN, y: (index + 1) * ROW_HEIGHT, "font-weight": "bold" }).text(line);
  }
  return svg;
}
