import { MONO_FONT } from "../metrics.js";
import type { ListingPayload } from "../payloads/text.js";
import { add, addCode, type Canvas, createPanel, type Html } from "./canvas.js";

/** Colour makes HTML several times larger than its text, so a longer listing is plain from here on. */
const MOST_HIGHLIGHTED_LINES = { live: 5000, static: 400 };

export function addCodeBlock(parent: Html, { color }: Canvas): Html {
  const font = `font-family:${MONO_FONT};font-size:12px;line-height:1.45;white-space:pre`;
  const surface = `color:${color("ink")};background-color:${color("panel")};overflow:auto;margin:0;padding:8px`;
  return add(parent, "pre", `${font};${surface}`).attr("class", "lb-code");
}

export function drawListing({ title, language, text }: ListingPayload, canvas: Canvas): Html {
  const panel = createPanel(canvas, title);
  const block = addCodeBlock(panel, canvas);
  const lines = text.trimEnd().split("\n");
  const most = MOST_HIGHLIGHTED_LINES[canvas.live ? "live" : "static"];
  for (const line of lines.slice(0, most)) {
    addCode(canvas.live ? add(block, "span").attr("data-row", "") : block, line, language, canvas);
    block.node()?.append(canvas.document.createTextNode("\n"));
  }
  if (lines.length > most) add(block, "span").text(lines.slice(most).join("\n"));
  return panel;
}
