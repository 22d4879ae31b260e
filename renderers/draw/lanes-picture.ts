/** The grid of lanes as SVG, for a download. On the page it is a table, whose text can be selected. */
import { range } from "d3";
import { widest } from "../metrics.js";
import type { LanesPayload } from "../payloads/measurements.js";
import { tint } from "../theme.js";
import { addCode, type Canvas, createSvg, shape } from "./canvas.js";
import { FORMS, laneColumns, laneText, MASKED_LEGEND, sharesOneValue } from "./lanes.js";

const ROW_HEIGHT = 22;
const GAP = 12;

function baseline(row: number): number {
  return row * ROW_HEIGHT + 16;
}

export function lanesPicture({ title, lanes, rows, notes }: LanesPayload, canvas: Canvas): Element[] {
  const { color } = canvas;
  const headers = laneColumns(lanes);
  const cells = rows.map((row) => range(sharesOneValue(row) ? 1 : lanes).map((lane) => laneText(row, lane)));
  const formsLeft = widest(rows.map((row) => row.text)) + 2 * GAP;
  const left = formsLeft + widest(Object.keys(FORMS)) + GAP;
  const laneWidth = widest([...headers, ...cells.flat()]) + GAP;
  const legend = [...new Set(rows.map(({ form }) => `${form}: ${FORMS[form].meaning}`)), MASKED_LEGEND, ...notes];
  const width = Math.max(left + lanes * laneWidth, widest(legend) + GAP) + GAP;
  const svg = createSvg(canvas, title, width, (rows.length + legend.length + 1) * ROW_HEIGHT + 4);
  const muted = (x: number, row: number) => shape(svg, "text", { x, y: baseline(row), fill: color("muted") });

  for (const [lane, header] of headers.entries()) {
    muted(left + (lane + 0.5) * laneWidth, 0)
      .attr("text-anchor", "middle")
      .text(header);
  }
  for (const [index, row] of rows.entries()) {
    const y = baseline(index + 1);
    addCode(shape(svg, "text", { x: GAP, y }), row.text, "vplan", canvas);
    muted(formsLeft, index + 1).text(row.form);
    const span = sharesOneValue(row) ? lanes * laneWidth : laneWidth;
    for (const [lane, text] of cells[index].entries()) {
      const x = left + lane * laneWidth;
      const fill = row.active?.[lane] === false ? "none" : color(tint(FORMS[row.form].hue));
      shape(svg, "rect", { x: x + 1, y: y - 14, width: span - 2, height: ROW_HEIGHT - 2, fill });
      shape(svg, "text", { x: x + span / 2, y, "text-anchor": "middle" }).text(text);
    }
  }
  for (const [index, text] of legend.entries()) muted(GAP, rows.length + 1 + index).text(text);
  return svg.nodes();
}
