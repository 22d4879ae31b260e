/** Makes the four forms of an output from its payload. */
import { base64 } from "@scure/base";
import { parseHTML } from "linkedom";
import type { Canvas, Html } from "../../renderers/draw/canvas.js";
import { joinPictures, serialize } from "../../renderers/draw/serialize.js";
import { type MimeBundle, mimeType, type PayloadKind } from "../../renderers/payloads/mime.js";
import { fixedColor } from "../../renderers/theme.js";

export const staticCanvas: Canvas = { document: parseHTML("<html></html>").document, color: fixedColor, live: false };

/** Jupyter strips `svg` elements from an untrusted notebook, but keeps an `img` that holds one. */
function asImage(svg: Element, markup: string): Element {
  const image = staticCanvas.document.createElement("img");
  image.setAttribute("src", `data:image/svg+xml;base64,${base64.encode(new TextEncoder().encode(markup))}`);
  image.setAttribute("alt", svg.getAttribute("aria-label") ?? "");
  image.setAttribute("style", "max-width:100%");
  return image;
}

export function bundle(kind: PayloadKind, payload: object, drawing: Html, text: string): MimeBundle {
  const forms: MimeBundle = { [mimeType(kind)]: payload, "text/plain": text };
  const pictures = drawing.selectAll<SVGSVGElement, unknown>("svg").nodes();
  const markups = pictures.map(serialize);
  if (pictures.length > 0) forms["image/svg+xml"] = pictures.length === 1 ? markups[0] : joinPictures(pictures);
  for (const [index, svg] of pictures.entries()) svg.replaceWith(asImage(svg, markups[index]));
  forms["text/html"] = serialize(drawing.node() as HTMLElement);
  return forms;
}
