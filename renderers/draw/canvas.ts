/**
 * What a drawing function needs: laid-out data goes in, and a detached element comes out, in Node as in a browser.
 * Everything is painted by attributes and inline styles, which survive Jupyter's sanitizer, and text is set as text.
 */
import { type Selection, select } from "d3";
import { tokenize } from "../highlight/tokens.js";
import { FONT_SIZE, MONO_FONT, SANS_FONT } from "../metrics.js";
import type { Language } from "../payloads/text.js";
import type { Role } from "../theme.js";

export interface Canvas {
  readonly document: Document;
  color(role: Role): string;
  /** A live view marks its values and rows, so that they can be selected. */
  readonly live: boolean;
}

export type Drawn<E extends Element> = Selection<E, unknown, null, undefined>;
export type Html = Drawn<HTMLElement>;
export type Svg = Drawn<SVGSVGElement>;
export type Group = Drawn<SVGGElement>;

export const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

export function add(parent: Html, tag: string, style?: string): Html {
  return parent.append<HTMLElement>(tag).attr("style", style ?? null);
}

export function attributes<E extends Element>(
  element: Drawn<E>,
  values: Record<string, string | number | undefined>,
): Drawn<E> {
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined) element.attr(name, typeof value === "number" ? Math.round(value * 10) / 10 : value);
  }
  return element;
}

export function shape<Tag extends keyof SVGElementTagNameMap>(
  parent: Group | Svg,
  tag: Tag,
  values: Record<string, string | number | undefined> = {},
): Drawn<SVGElementTagNameMap[Tag]> {
  return attributes((parent as Group).append<SVGElementTagNameMap[Tag]>(tag), values);
}

/** The root of an output. A static one brings its own background, since it cannot know the page's. */
export function createPanel({ document, color, live }: Canvas, title?: string): Html {
  const panel = select<HTMLElement, unknown>(document.createElement("div"));
  const surface = live ? "" : `;background-color:${color("paper")};padding:6px`;
  panel.attr("style", `color:${color("ink")};font-family:${SANS_FONT};font-size:13px;line-height:1.45${surface}`);
  if (title) add(panel, "div", "font-weight:600;margin-bottom:4px").attr("class", "lb-title").text(title);
  return panel;
}

export function addNotes(panel: Html, notes: readonly string[], { color }: Canvas): void {
  for (const note of notes) add(panel, "div", `color:${color("muted")};margin-top:3px`).text(note);
}

export function createSvg(canvas: Canvas, title: string, width: number, height: number): Svg {
  const svg = select<SVGSVGElement, unknown>(canvas.document.createElementNS(SVG_NAMESPACE, "svg"));
  attributes(svg, {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": title,
    "font-family": MONO_FONT,
    "font-size": FONT_SIZE,
    fill: canvas.color("ink"),
  });
  if (!canvas.live) shape(svg, "rect", { width: "100%", height: "100%", fill: canvas.color("paper") });
  return svg;
}

/** Appends one line of highlighted code to an HTML element or an SVG `text`. */
export function addCode<E extends Element>(parent: Drawn<E>, line: string, language: Language, canvas: Canvas): void {
  const element = parent.node() as E;
  const inSvg = element.namespaceURI === SVG_NAMESPACE;
  if (inSvg && /^ | {2}/.test(line)) parent.attr("xml:space", "preserve").attr("style", "white-space:pre");
  for (const { kind, text, defines } of tokenize(line, language)) {
    if (kind === "plain") {
      element.append(canvas.document.createTextNode(text));
      continue;
    }
    const span = parent.append(inSvg ? "tspan" : "span").text(text);
    if (inSvg) span.attr("fill", canvas.color(kind));
    else span.attr("style", `color:${canvas.color(kind)}`);
    if (kind !== "value" || !canvas.live) continue;
    span.attr("data-value", text);
    if (defines) span.attr("data-defines", "");
  }
}
