/** A graph that is too small to be read names its nodes in letters that do not shrink with it. */
import { type Group, shape } from "../draw/canvas.js";
import { type Box, overlap } from "../graph/boxes.js";
import type { ShownNode } from "../graph/fold.js";
import { formatRuns } from "../graph/heat.js";
import { shorten, textWidth } from "../metrics.js";

const FONT_SIZE = 11;
const LINE_HEIGHT = 12;
const FEWEST_COLUMNS = 3;

/** Its count, cost or fate, and its first line of source. */
function detailsOf({ runs, note, rows }: ShownNode): string[] {
  const count = runs === undefined ? note : formatRuns(runs);
  return [count, rows?.find((row) => row.isQuote)?.text].flatMap((line) => line || []);
}

/** As many lines as the box holds. A count is whole or left out. */
function cardLines(node: ShownNode, columns: number, mostLines: number): string[] {
  const name = node.gist ?? node.title;
  const count = node.runs === undefined ? "" : ` ${formatRuns(node.runs)}`;
  if (mostLines === 1 && columns - count.length > FEWEST_COLUMNS)
    return [shorten(name, columns - count.length) + count];
  const details = detailsOf(node).filter((line) => line.length <= columns || !line.endsWith("×"));
  return [name, ...details].slice(0, mostLines).map((line) => shorten(line, columns));
}

/** `layer` is in the coordinates of the picture, which shows at `scale`. */
export function drawNames(layer: Group, nodes: readonly ShownNode[], visible: Box, scale: number): void {
  const lineHeight = LINE_HEIGHT / scale;
  layer.attr("font-size", FONT_SIZE / scale);
  for (const node of nodes.filter(({ box }) => overlap(box, visible))) {
    const [left, top, width, height] = node.box;
    const columns = Math.floor((100 * width * scale) / textWidth("m".repeat(100), FONT_SIZE)) - 1;
    if (columns < FEWEST_COLUMNS || height < 0.8 * lineHeight) continue;
    if (!node.rows && node.holds === undefined) {
      const place = { class: "lb-cluster-name", x: left + 3 / scale, y: top + 6 / scale };
      if (node.kind === "loop" || node.parent === undefined)
        shape(layer, "text", place).text(shorten(node.title, columns));
      continue;
    }
    const lines = cardLines(node, columns, Math.max(1, Math.floor(height / lineHeight)));
    const firstBaseline = top + (height - lines.length * lineHeight) / 2 + 0.8 * lineHeight;
    lines.forEach((line, index) => {
      const font = { "text-anchor": "middle", "font-weight": index === 0 ? "bold" : undefined };
      shape(layer, "text", { x: left + width / 2, y: firstBaseline + index * lineHeight, ...font }).text(line);
    });
  }
}
