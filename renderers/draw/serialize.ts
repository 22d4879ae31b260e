/** Writes elements as markup that is both well-formed XML and HTML. linkedom's own leaves `<` raw in attributes. */
import { SVG_NAMESPACE } from "./canvas.js";

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
/** Markup characters, and what XML cannot hold at all: control characters and half of a surrogate pair. */
const UNSAFE = /[&<>"]|[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escapeText(text: string): string {
  return text.replace(UNSAFE, (character) => ESCAPES[character] ?? "\ufffd");
}

export function serialize(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return escapeText(node.textContent ?? "");
  const element = node as Element;
  const name = element.localName;
  const attributes = element
    .getAttributeNames()
    .map((key) => ` ${key}="${escapeText(element.getAttribute(key) ?? "")}"`);
  const start = `<${name}${name === "svg" ? ` xmlns="${SVG_NAMESPACE}"` : ""}${attributes.join("")}`;
  const isVoid = name === "img" || (element.namespaceURI === SVG_NAMESPACE && !element.firstChild);
  return isVoid ? `${start}/>` : `${start}>${Array.from(element.childNodes, serialize).join("")}</${name}>`;
}

/** One SVG file with the pictures below one another. */
export function joinPictures(pictures: readonly Element[]): string {
  let [width, height] = [0, 0];
  const parts = pictures.map((picture) => {
    const part = `<g transform="translate(0,${height})">${serialize(picture)}</g>`;
    width = Math.max(width, Number(picture.getAttribute("width")));
    height += Number(picture.getAttribute("height"));
    return part;
  });
  const size = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`;
  // The pictures differ in width, so the paper of the first is laid under all.
  const paper = pictures[0]?.querySelector('rect[width="100%"]');
  return `<svg xmlns="${SVG_NAMESPACE}" ${size}>${paper ? serialize(paper) : ""}${parts.join("")}</svg>`;
}
