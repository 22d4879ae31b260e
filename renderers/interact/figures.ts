/** Zoom, pan and fit for the charts, grids and excerpts of a panel. Each scrolls sideways in its parent. */
import type { Html } from "../draw/canvas.js";
import { addZoomControls, elementOf } from "./controls.js";

const [SMALLEST, LARGEST] = [0.2, 4];
const WHEEL_PER_DOUBLING = 400;

function dragToScroll(frame: HTMLElement): void {
  frame.addEventListener("pointerdown", (start) => {
    if (start.pointerType !== "mouse" || start.button !== 0 || frame.scrollWidth <= frame.clientWidth) return;
    const grip = frame.scrollLeft + start.clientX;
    const drag = new AbortController();
    const follow = ({ clientX }: PointerEvent) => {
      frame.scrollLeft = grip - clientX;
    };
    const release = () => {
      drag.abort();
      frame.style.userSelect = "";
    };
    frame.style.userSelect = "none";
    frame.ownerDocument.addEventListener("pointermove", follow, { signal: drag.signal });
    frame.ownerDocument.addEventListener("pointerup", release, { signal: drag.signal });
  });
}

export class Figures {
  private scale = 1;

  constructor(private readonly figures: readonly HTMLElement[]) {}

  private get frames(): HTMLElement[] {
    return this.figures.flatMap((figure) => figure.parentElement ?? []);
  }

  addControls(toolbar: Html, root: Html): void {
    addZoomControls(toolbar, root, this);
    for (const frame of this.frames) {
      // Or it would be narrowed by the toolbar that floats beside it.
      frame.style.clear = "both";
      dragToScroll(frame);
    }
    const onWheel = (event: WheelEvent) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(2 ** (-event.deltaY / WHEEL_PER_DOUBLING));
    };
    elementOf(root).addEventListener("wheel", onWheel, { passive: false });
  }

  zoomBy(factor: number): void {
    this.scale = Math.max(SMALLEST, Math.min(LARGEST, this.scale * factor));
    for (const figure of this.figures) figure.style.zoom = String(this.scale);
  }

  /** The largest size at which all are whole, up to their own. Borders do not scale evenly, so it measures twice. */
  fit(): void {
    this.zoomBy(1 / this.scale);
    for (let round = 0; round < 2; round++) {
      const shown = this.frames.reduce((least, frame) => Math.min(least, frame.clientWidth / frame.scrollWidth), 1);
      if (shown < 1) this.zoomBy(shown * 0.99);
    }
  }
}
