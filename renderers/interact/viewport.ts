/** A window on a picture that can be zoomed and panned. The plain wheel and one finger still scroll the page. */
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from "d3";
import { add, type Canvas, createSvg, type Group, type Html, type Svg, shape } from "../draw/canvas.js";
import type { GraphNode } from "../payloads/graph.js";
import { elementOf } from "./controls.js";

type Box = GraphNode["box"];

const TALLEST = 760;
/** A picture first shows at no less than this, where its text can still be read. */
const READABLE_SCALE = 0.72;
/** The largest first scale of a picture that is too tall to show whole. */
const SCROLLING_SCALE = 0.85;
const EDGE = 16;

function startsGesture(event: MouseEvent | TouchEvent): boolean {
  if (event.type === "wheel") return event.ctrlKey || event.metaKey;
  return "touches" in event ? event.touches.length > 1 : event.button === 0;
}

/** Where content of this length starts: centred if it fits, else with `wanted` at the start but no empty margin. */
function offset(room: number, length: number, wanted: number): number {
  return length <= room ? (room - length) / 2 : Math.max(room - length, Math.min(0, -wanted));
}

export class Viewport {
  readonly content: Group;
  private readonly window: HTMLElement;
  private readonly svg: Svg;
  private readonly behavior = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.001, 4])
    .filter(startsGesture)
    .clickDistance(4);
  private transform: ZoomTransform = zoomIdentity;
  private size = { width: 1, height: 1 };
  private focus: Box | undefined;
  private wasMoved = false;
  /** Whether it first shows all of the width, even where the text is then too small to read. */
  showsWhole = false;

  constructor(parent: Html, title: string, canvas: Canvas, onMove: () => void) {
    const frame = add(parent, "div").attr("class", "lb-viewport");
    this.window = elementOf(frame);
    this.svg = createSvg(canvas, title, 1, 1).attr("viewBox", null);
    frame.append(() => this.svg.node());
    this.content = shape(this.svg, "g", { class: "lb-content" });
    this.behavior
      .extent(() => [
        [0, 0],
        [this.window.clientWidth, this.window.clientHeight],
      ])
      .wheelDelta(
        ({ deltaY, deltaMode }: WheelEvent) => -Math.max(-25, Math.min(25, deltaMode ? deltaY * 16 : deltaY)) / 100,
      )
      .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
        this.wasMoved ||= Boolean(event.sourceEvent);
        this.transform = event.transform;
        this.content.attr("transform", event.transform.toString());
        onMove();
      });
    this.svg.call(this.behavior).on("dblclick.zoom", null);
    // A notebook may draw an output before it has a width.
    let width = this.window.clientWidth;
    new ResizeObserver(() => {
      const previous = width;
      width = this.window.clientWidth;
      if (width !== previous && !this.wasMoved) requestAnimationFrame(() => this.home());
      else onMove();
    }).observe(this.window);
  }

  /** `focus` is what matters most, should the picture not fit. */
  setPicture(size: { width: number; height: number }, focus?: Box): void {
    this.size = size;
    this.focus = focus;
  }

  private moveTo(x: number, y: number, scale: number): void {
    this.svg.call(this.behavior.transform, zoomIdentity.translate(x, y).scale(scale));
  }

  home(): void {
    const { width, height } = this.size;
    const room = this.window.clientWidth;
    if (room === 0) return;
    const whole = Math.min(1, room / width, TALLEST / height);
    const least = this.showsWhole ? Math.min(READABLE_SCALE, room / width) : READABLE_SCALE;
    const scale = whole >= READABLE_SCALE ? whole : Math.max(least, Math.min(SCROLLING_SCALE, room / width));
    this.window.style.height ||= `${Math.min(TALLEST, Math.ceil(height * scale))}px`;
    const [x, y, focusWidth, focusHeight] = (this.focus ?? [0, 0, width, 0]).map((length) => length * scale);
    const top = y - Math.max(EDGE, (this.window.clientHeight - focusHeight) / 2);
    const left = x + (focusWidth - room) / 2;
    this.moveTo(offset(room, width * scale, left), offset(this.window.clientHeight, height * scale, top), scale);
  }

  /** Shows a new picture from its start, unless the reader has moved this one. */
  keepOrHome(): void {
    if (!this.wasMoved) this.home();
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.window;
    const { width, height } = this.size;
    const scale = Math.min(1, clientWidth / width, clientHeight / height);
    this.wasMoved = true;
    this.moveTo((clientWidth - width * scale) / 2, (clientHeight - height * scale) / 2, scale);
  }

  zoomBy(factor: number): void {
    this.wasMoved = true;
    this.svg.call(this.behavior.scaleBy, factor);
  }

  /** By a distance in the picture. */
  panBy(x: number, y: number): void {
    this.wasMoved = true;
    this.svg.call(this.behavior.translateBy, x, y);
  }

  /** The part of the picture that is on screen. */
  visibleBox(): Box {
    const { x, y, k } = this.transform;
    return [-x / k, -y / k, this.window.clientWidth / k, this.window.clientHeight / k];
  }

  /** Brings the box into view, at a size that can be read. */
  reveal([x, y, width, height]: Box): void {
    const [left, top, shownWidth, shownHeight] = this.visibleBox();
    const isInside = x >= left && y >= top && x + width <= left + shownWidth && y + height <= top + shownHeight;
    const scale = Math.max(this.transform.k, READABLE_SCALE);
    if (isInside && scale === this.transform.k) return;
    const start = (room: number, at: number, length: number) =>
      Math.max(EDGE, (room - length * scale) / 2) - at * scale;
    this.wasMoved = true;
    this.moveTo(start(this.window.clientWidth, x, width), start(this.window.clientHeight, y, height), scale);
  }
}
