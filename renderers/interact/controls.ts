/** The parts that live views share: buttons, keys, search, value selection and download. */
import { select } from "d3";
import { add, attributes, type Canvas, type Html, SVG_NAMESPACE } from "../draw/canvas.js";
import { joinPictures } from "../draw/serialize.js";
import { dataUrl, fileStem } from "../files.js";
import { fixedColor } from "../theme.js";

const ZOOM_STEP = 1.3;
const SIDEWAYS_STEP = 80;

/** A view sends this when Escape has left it. */
export const LEAVE_EVENT = "lanebook-leave";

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

/** Such a key is for the page or the browser. */
export function isChord({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");
}

function isForControl({ target, key }: KeyboardEvent): boolean {
  const matches = (selector: string) => (target as Element).matches(selector);
  return (matches("input, select") && key !== "Escape") || (matches("button") && (key === "Enter" || key === " "));
}

/** The view takes these keys while it has the focus, and the page sees none of them. */
export function bindKeys(root: Html, actions: Record<string, () => void>): void {
  root.attr("tabindex", 0);
  elementOf(root).addEventListener("keydown", (event) => {
    if (isForControl(event) || isChord(event) || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  });
}

/** For Escape when nothing is selected: from a control to its view, and from the view to its cell. */
export function leave(root: Html): void {
  const view = elementOf(root);
  if (view.matches(":has(:focus)")) view.focus({ preventScroll: true });
  else {
    view.blur();
    view.dispatchEvent(new Event(LEAVE_EVENT, { bubbles: true }));
  }
}

export function addFullScreen(toolbar: Html, root: Html): void {
  const view = elementOf(root);
  const toggle = () =>
    void (view.matches(":fullscreen") ? view.ownerDocument.exitFullscreen() : view.requestFullscreen());
  addButton(toolbar, "Full", "Full screen (f)", toggle);
  bindKeys(root, { f: toggle });
}

export function scrollSideways(view: Element, direction: 1 | -1): void {
  for (const frame of view.querySelectorAll("div, pre")) frame.scrollLeft += direction * SIDEWAYS_STEP;
}

export function clamp(position: number, count: number): number {
  return Math.max(0, Math.min(count - 1, position));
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

/** Enter steps through the matches, and `/` moves the focus here. It returns what to call when the view shows another step. */
export function addSearch<Match>(toolbar: Html, root: Html, { find, show }: Search<Match>): () => void {
  const count = add(toolbar, "span").attr("class", "lb-count").attr("aria-live", "polite");
  const input = add(toolbar, "input").attr("type", "search").attr("placeholder", "Search").attr("aria-label", "Search");
  let current: number | undefined;
  const recount = (): readonly Match[] => {
    const query: string = input.property("value").toLowerCase();
    const matches = find(query);
    count.text(query && (matches.length > 0 ? `${matches.length} found` : "no match"));
    return matches;
  };
  const step = (by: 1 | -1) => {
    const matches = recount();
    if (matches.length === 0) return;
    current = ((current ?? (by > 0 ? -1 : 0)) + by + matches.length) % matches.length;
    count.text(`${current + 1} of ${matches.length}`);
    show(matches[current]);
  };
  input.on("input", () => {
    current = undefined;
    step(1);
  });
  input.on("keydown", (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    // The browser would empty the field, and leave the marks and the count.
    event.preventDefault();
    leave(root);
  });
  bindKeys(root, {
    "/": () => {
      elementOf(input).focus();
      (elementOf(input) as HTMLInputElement).select();
    },
  });
  return () => {
    current = undefined;
    recount();
  };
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
    link.href = dataUrl("image/svg+xml", markup);
    link.download = `${fileStem(name)}.svg`;
    link.click();
  });
}
