/** Makes an output that is not a graph live: it can be searched and walked by key, and its figures zoomed and saved. */
import { add, type Canvas, type Html } from "../draw/canvas.js";
import { drawHeading } from "../draw/heading.js";
import { addDownload, addSearch, elementOf, liveCanvas, searchRows } from "./controls.js";
import { Figures } from "./figures.js";
import { RowCursor, reveal } from "./row-cursor.js";
import { makeSortable } from "./sorting.js";

/** A shorter text shows its search field only under the pointer or with the focus. */
const FEWEST_ROWS_WITH_TOOLBAR = 12;

type Draw<Payload> = (payload: Payload, canvas: Canvas) => Html;

interface PanelOptions<Payload> {
  /** The heading and the file name of a saved picture. */
  readonly caption?: (payload: Payload) => string;
  /** Selects what zooms. */
  readonly figure?: string;
  /** For a panel that is not drawn as SVG on the page, the picture that is downloaded. */
  readonly picture?: (payload: Payload, canvas: Canvas) => Element[];
  /** The order of its rows is a part of what they say. */
  readonly keepsOrder?: boolean;
}

export function mountPanel<Payload>(draw: Draw<Payload>, options: PanelOptions<Payload> = {}) {
  const {
    caption,
    figure = "svg",
    picture = (payload, canvas) => draw(payload, canvas).selectAll<Element, unknown>("svg").nodes(),
  } = options;
  return (payload: Payload, root: Html): void => {
    const toolbar = add(root, "div").attr("class", "lb-toolbar lb-corner");
    root.append(() => draw(payload, liveCanvas(root)).node());
    const cursor = new RowCursor(root);
    if (!options.keepsOrder) makeSortable(root);
    // A pane has no height until the page holds it.
    for (const pane of root.selectAll<HTMLElement, unknown>(".lb-scroller")) {
      const observer = new ResizeObserver(() => {
        if (pane.clientHeight === 0) return;
        reveal(pane, "[data-tone]");
        observer.disconnect();
      });
      observer.observe(pane);
    }
    const rowCount = root.selectAll("[data-row]").size();
    const figures = root.selectAll<HTMLElement, unknown>(figure).nodes();
    if (rowCount > 0) {
      const { find, show } = searchRows(root);
      addSearch(toolbar, root, {
        find,
        show(row) {
          show(row);
          cursor.choose(row);
        },
      });
    }
    if (figures.length > 0) new Figures(figures).addControls(toolbar, root);
    if (caption && (figures.length > 0 || options.picture)) {
      const title = caption(payload);
      addDownload(toolbar, title, (canvas) => [...drawHeading(title, canvas).nodes(), ...picture(payload, canvas)]);
    }
    toolbar.classed("lb-shy", figures.length === 0 && rowCount < FEWEST_ROWS_WITH_TOOLBAR);
    if (!elementOf(toolbar).firstChild) toolbar.remove();
  };
}
