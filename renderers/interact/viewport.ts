/** A window on a picture that can be zoomed and panned. The plain wheel and one finger still scroll the page. */
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from "d3";
import { add, type Canvas, createSvg, type Group, type Html, type Svg, shape } from "../draw/canvas.js";
import type { Box } from "../graph/boxes.js";
import { FONT_SIZE } from "../metrics.js";
import { elementOf } from "./controls.js";

/** A picture first shows at no less than this, where code is 11 pixels high. */
const READABLE_SCALE = 11 / FONT_SIZE;
/** Below this, a picture that leaves half of the window free moves to the left, and the aside takes the rest. */
const STRIP_SCALE = 0.2;
const EDGE = 16;
/** How much shows above the subject: enough for the titles of the clusters that it starts. */
const LEAD = 72;

function startsGesture(event: MouseEvent | TouchEvent): boolean {
  if (event.type === "wheel") return event.ctrlKey || event.metaKey;
  return "touches" in event ? event.touches.length > 1 : event.button === 0;
}

function wheelDelta({ deltaY, deltaMode }: WheelEvent): number {
  return -Math.max(-25, Math.min(25, deltaMode ? deltaY * 16 : deltaY)) / 100;
}

/** Where content of this length starts: centred if it fits, else with `wanted` at the start but no empty margin. */
function offset(room: number, length: number, wanted: number): number {
  return length <= room ? (room - length) / 2 : Math.max(room - length, Math.min(0, -wanted));
}

export class Viewport {
  readonly content: Group;
  /** It shows beside a picture that has shrunk to a strip. */
  readonly aside: Html;
  private readonly window: HTMLElement;
  private readonly svg: Svg;
  private readonly behavior = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.001, 4])
    .filter(startsGesture)
    .clickDistance(4);
  private transform: ZoomTransform = zoomIdentity;
  private size = { width: 1, height: 1 };
  private subject: readonly Box[] = [];
  private wasMoved = false;
  /** Whether it first shows all of the width, even where the text is then too small to read. */
  showsWhole = false;

  constructor(parent: Html, title: string, canvas: Canvas, onMove: () => void) {
    const frame = add(parent, "div").attr("class", "lb-viewport");
    this.window = elementOf(frame);
    this.svg = createSvg(canvas, title, 1, 1).attr("viewBox", null);
    frame.append(() => this.svg.node());
    this.content = shape(this.svg, "g", { class: "lb-content" });
    this.aside = add(frame, "div")
      .property("hidden", true)
      .on("wheel", (event: WheelEvent) => {
        if (!startsGesture(event)) return;
        event.preventDefault();
        this.zoomBy(2 ** wheelDelta(event));
      });
    this.behavior
      .extent(() => [
        [0, 0],
        [this.window.clientWidth, this.window.clientHeight],
      ])
      .wheelDelta(wheelDelta)
      .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
        this.wasMoved ||= Boolean(event.sourceEvent);
        this.transform = event.transform;
        this.place();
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

  /** `subject` is what matters most, should the picture not fit: boxes that lie in one another, the largest first. */
  setPicture(size: { width: number; height: number }, subject: readonly Box[]): void {
    this.size = size;
    this.subject = subject;
    this.place();
  }

  get scale(): number {
    return this.transform.k;
  }

  get isStrip(): boolean {
    return this.scale < STRIP_SCALE && this.size.width * this.scale < this.window.clientWidth / 2;
  }

  /** A strip only shows at the left, so that zooming in again leads back to where the picture was. */
  private get left(): number {
    return this.isStrip ? EDGE : this.transform.x;
  }

  private place(): void {
    const { y, k } = this.transform;
    this.content.attr("transform", zoomIdentity.translate(this.left, y).scale(k).toString());
    this.aside.property("hidden", !this.isStrip).style("left", `${this.size.width * k + 2 * EDGE}px`);
  }

  private moveTo(x: number, y: number, scale: number): void {
    this.svg.call(this.behavior.transform, zoomIdentity.translate(x, y).scale(scale));
  }

  home(): void {
    const { width, height } = this.size;
    const room = this.window.clientWidth;
    if (room === 0) return;
    const least = this.showsWhole ? 0 : READABLE_SCALE;
    const scaleForWidth = Math.max(least, Math.min(1, room / width));
    // The style sheet shrinks it until the whole view fits the page's window.
    this.window.style.height ||= `${Math.ceil(height * scaleForWidth)}px`;
    const roomDown = this.window.clientHeight;
    const scale = Math.min(scaleForWidth, Math.max(READABLE_SCALE, roomDown / height));
    const boxes = this.subject.map((box) => box.map((length) => length * scale));
    const fitting = (axis: 0 | 1, length: number) => boxes.find((box) => box[axis + 2] <= length) ?? boxes.at(-1);
    const [x = 0, , subjectWidth = 0] = fitting(0, room) ?? [];
    const [, y = 0, , subjectHeight = 0] = fitting(1, roomDown) ?? [];
    const left = x - Math.max(0, (room - subjectWidth) / 2);
    const spare = subjectHeight <= roomDown ? roomDown - subjectHeight : LEAD;
    const top = y - Math.min(LEAD, spare / 2);
    this.moveTo(offset(room, width * scale, left), offset(roomDown, height * scale, top), scale);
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
    const { y, k } = this.transform;
    return [-this.left / k, -y / k, this.window.clientWidth / k, this.window.clientHeight / k];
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
