/** The parts that live views share: buttons, keys, search, value selection and download. */
import { select } from "d3";
import { add, attributes, type Canvas, type Html, SVG_NAMESPACE } from "../draw/canvas.js";
import { joinPictures } from "../draw/serialize.js";
import { fixedColor } from "../theme.js";

const ZOOM_STEP = 1.3;

export function elementOf(selection: Html): HTMLElement {
  return selection.node() as HTMLElement;
}

export function liveCanvas(root: Html): Canvas {
  return { document: elementOf(root).ownerDocument, color: (role) => `var(--lb-${role})`, live: true };
}

export function addButton(toolbar: Html, text: string, label: string, action: () => void): Html {
  const button = add(toolbar, "button").attr("type", "button").attr("title", label).attr("aria-label", label);
  return button.text(text).on("click", action);
}

/** The view takes these keys while it has the focus, and the page sees none of them. */
export function bindKeys(root: Html, actions: Record<string, () => void>): void {
  // JupyterLab would otherwise read them as commands on the cell.
  root.attr("tabindex", 0).attr("data-lm-suppress-shortcuts", "true");
  elementOf(root).addEventListener("keydown", (event) => {
    const target = event.target as Element;
    const isForControl =
      target.matches("input, select") || (target.matches("button") && /^(?:Enter| )$/.test(event.key));
    const isChord = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");
    if (isForControl || isChord || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  });
}

export function addZoomControls(
  toolbar: Html,
  root: Html,
  target: { zoomBy(factor: number): void; fit(): void },
): void {
  const [zoomIn, zoomOut] = [ZOOM_STEP, 1 / ZOOM_STEP].map((factor) => () => target.zoomBy(factor));
  const fit = () => target.fit();
  addButton(toolbar, "−", "Zoom out (-)", zoomOut);
  addButton(toolbar, "+", "Zoom in (+)", zoomIn);
  addButton(toolbar, "Fit", "Fit (0)", fit);
  bindKeys(root, { "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fit });
}

export function setClass(root: Element, name: string, elements: Iterable<Element>): void {
  for (const element of root.querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of elements) element.classList.add(name);
}

/** Unlike `scrollIntoView`, this never moves the page. The pane must be the element's offset parent. */
export function scrollWithin(element: HTMLElement, pane = element.parentElement as HTMLElement): void {
  const top = element.offsetTop - pane.scrollTop;
  if (top < 0 || top + element.offsetHeight > pane.clientHeight)
    pane.scrollTop = element.offsetTop - pane.clientHeight / 3;
}

export interface Search<Match> {
  /** Marks and returns what holds the lower-case `query`, which is empty when the search ends. */
  find(query: string): readonly Match[];
  show(match: Match): void;
}

/** Enter steps through the matches, and `/` moves the focus here. */
export function addSearch<Match>(toolbar: Html, root: Html, { find, show }: Search<Match>): void {
  const count = add(toolbar, "span").attr("class", "lb-count").attr("aria-live", "polite");
  const input = add(toolbar, "input").attr("type", "search").attr("placeholder", "Search").attr("aria-label", "Search");
  let current = 0;
  const step = (by: number) => {
    const query: string = input.property("value").toLowerCase();
    const matches = find(query);
    current = (current + by + matches.length) % Math.max(1, matches.length);
    count.text(query && (matches.length > 0 ? `${current + 1} of ${matches.length}` : "no match"));
    if (matches.length > 0) show(matches[current]);
  };
  input.on("input", () => {
    current = 0;
    step(0);
  });
  input.on("keydown", (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") elementOf(root).focus({ preventScroll: true });
  });
  bindKeys(root, { "/": () => elementOf(input).focus() });
}

/** A long table shows only the rows that match. */
const FEWEST_FILTERED_ROWS = 40;

export function searchRows(root: Html): Search<Element> {
  return {
    find(query) {
      const rows = query ? [...elementOf(root).querySelectorAll("[data-row]")] : [];
      const matches = rows.filter((row) => row.textContent?.toLowerCase().includes(query));
      setClass(elementOf(root), "lb-match", matches);
      for (const body of elementOf(root).querySelectorAll("tbody"))
        body.classList.toggle("lb-filtered", query !== "" && body.rows.length >= FEWEST_FILTERED_ROWS);
      return matches;
    },
    show(row) {
      setClass(elementOf(root), "lb-current", [row]);
      row.scrollIntoView({ block: "nearest" });
    },
  };
}

export function dataAt(event: Event, name: string): string | undefined {
  return (event.target as Element).closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? undefined;
}

export function withData(root: Element, name: string, values: readonly (string | undefined)[]): Element[] {
  const wanted = new Set(values);
  return [...root.querySelectorAll(`[data-${name}]`)].filter((element) =>
    wanted.has(element.getAttribute(`data-${name}`) ?? ""),
  );
}

/** The next of the values that a node or row names. After the last there is none, and then the first again. */
export function valueAfter(value: string | undefined, holder: Element | undefined): string | undefined {
  const spans = holder?.querySelectorAll("[data-value]") ?? [];
  const names = [...new Set(Array.from(spans, (span) => span.getAttribute("data-value") ?? ""))];
  return names[names.indexOf(value ?? "") + 1];
}

/** Lights the definitions and uses of these values, and returns them. */
export function lightValues(root: Element, names: readonly (string | undefined)[]): Element[] {
  const spans = withData(root, "value", names);
  setClass(root, "lb-lit", spans);
  // Text in SVG has no background, so each span gets a box behind it.
  for (const box of root.querySelectorAll(".lb-glow")) box.remove();
  const boxes = spans.flatMap((span) => (span instanceof SVGTSpanElement ? [{ span, box: span.getBBox() }] : []));
  for (const { span, box } of boxes) {
    const glow = select(root.ownerDocument.createElementNS(SVG_NAMESPACE, "rect"));
    attributes(glow, { x: box.x - 1, y: box.y, width: box.width + 2, height: box.height, rx: 3 });
    glow.attr("class", span.hasAttribute("data-defines") ? "lb-glow lb-definition" : "lb-glow");
    span.parentElement?.before(...glow.nodes());
  }
  return spans;
}

/** Saves what `draw` makes as a file that needs no style sheet, in the theme that is on screen. */
export function addDownload(toolbar: Html, name: string, draw: (canvas: Canvas) => readonly Element[]): void {
  addButton(toolbar, "SVG", "Download as SVG", () => {
    const document = elementOf(toolbar).ownerDocument;
    const inkRed = Number(/\d+/.exec(getComputedStyle(elementOf(toolbar)).color)?.[0]);
    const theme = inkRed > 128 ? "dark" : "light";
    const markup = joinPictures(draw({ document, color: (role) => fixedColor(role, theme), live: false }));
    const link = document.createElement("a");
    link.href = `data:image/svg+xml,${encodeURIComponent(markup)}`;
    link.download = `${name.replace(/[^\w.]+/g, "-").replace(/^-|-$/g, "") || "lanebook"}.svg`;
    link.click();
  });
}
