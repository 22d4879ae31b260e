/** Makes an output that is not a graph live: it can be searched and walked by key, and its figures zoomed and saved. */
import { add, type Canvas, type Html } from "../draw/canvas.js";
import { addDownload, addSearch, elementOf, liveCanvas, searchRows } from "./controls.js";
import { Figures } from "./figures.js";
import { RowCursor } from "./row-cursor.js";

/** A shorter text shows its search field only under the pointer or with the focus. */
const FEWEST_ROWS_WITH_TOOLBAR = 12;

type Draw<Payload> = (payload: Payload, canvas: Canvas) => Html;

interface PanelOptions<Payload> {
  /** Selects what zooms. */
  readonly figure?: string;
  /** For a panel that is not drawn as SVG on the page, the picture that is downloaded. */
  readonly picture?: (payload: Payload, canvas: Canvas) => Element[];
}

export function mountPanel<Payload extends object>(draw: Draw<Payload>, options: PanelOptions<Payload> = {}) {
  const {
    figure = "svg",
    picture = (payload, canvas) => draw(payload, canvas).selectAll<Element, unknown>("svg").nodes(),
  } = options;
  return (payload: Payload, root: Html): void => {
    const toolbar = add(root, "div").attr("class", "lb-toolbar lb-corner");
    root.append(() => draw(payload, liveCanvas(root)).node());
    const cursor = new RowCursor(root);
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
    if (figures.length > 0) {
      new Figures(figures).addControls(toolbar, root);
      addDownload(toolbar, "title" in payload ? String(payload.title) : "loops", (canvas) => picture(payload, canvas));
    }
    toolbar.classed("lb-shy", figures.length === 0 && rowCount < FEWEST_ROWS_WITH_TOOLBAR);
    if (!elementOf(toolbar).firstChild) toolbar.remove();
  };
}
