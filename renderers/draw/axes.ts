/** What the charts with two axes share: grid lines, markers and a legend. */
import { type ScaleLogarithmic, symbol, symbolsFill } from "d3";
import { SMALL_FONT_SIZE } from "../metrics.js";
import type { Hue } from "../theme.js";
import { type Canvas, type Group, type Svg, shape } from "./canvas.js";

export type Scale = (value: number) => number;

const HUES: readonly Hue[] = ["blue", "orange", "purple", "teal"];
const LEGEND_STEP = 20;

export const hueOf = (series: number): Hue => HUES[series % HUES.length];

export function drawMarker(
  group: Group | Svg,
  series: number,
  x: number,
  y: number,
  fill: string,
  stroke: string,
): void {
  const d = symbol(symbolsFill[series % symbolsFill.length], 44).digits(1)() ?? "";
  shape(group, "path", { d, transform: `translate(${x.toFixed(1)},${y.toFixed(1)})`, fill, stroke });
}

/** Powers of ten, and 2 and 5 times those where there is room. */
export function logTicks(scale: ScaleLogarithmic<number, number>): number[] {
  const [least, most] = scale.domain();
  const steps = most / least > 2000 ? [1] : [1, 2, 5];
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power++)
    ticks.push(...steps.map((step) => step * 10 ** power));
  return ticks.filter((tick) => tick >= least && tick <= most);
}

/** The text of the scales. */
export function addScales(svg: Svg, { color }: Canvas): Group {
  return shape(svg, "g", { fill: color("muted"), "font-size": SMALL_FONT_SIZE, "text-anchor": "middle" });
}

export function drawGridLine(
  scales: Group,
  [left, right]: readonly number[],
  y: number,
  label: string,
  { color }: Canvas,
): void {
  shape(scales, "path", { d: `M${left},${Math.round(y)}H${right}`, stroke: color("border"), opacity: 0.5 });
  shape(scales, "text", { x: left - 6, y: y + 3, "text-anchor": "end" }).text(label);
}

/** Draws a marker and a name for each series. The result adds one more entry, and gives the height of its middle. */
export function drawLegend(
  svg: Svg,
  names: readonly string[],
  x: number,
  top: number,
  { color }: Canvas,
): (text: string) => number {
  let y = top - LEGEND_STEP;
  const addEntry = (text: string): number => {
    y += LEGEND_STEP;
    shape(svg, "text", { x: x + 26, y: y + 4 }).text(text);
    return y;
  };
  for (const [index, name] of names.entries())
    drawMarker(svg, index, x + 10, addEntry(name), color(hueOf(index)), color(hueOf(index)));
  return addEntry;
}
