/** Makes an output that is mostly text live: values and numbered marks light up, and a long one can be searched. */
import { add, type Canvas, type Html } from "../draw/canvas.js";
import {
  addDownload,
  addSearch,
  bindKeys,
  dataAt,
  elementOf,
  lightValues,
  liveCanvas,
  searchRows,
  setClass,
  withData,
} from "./controls.js";

const FEWEST_SEARCHED_ROWS = 12;

/** An arc and the row that explains it share their `data-item`. */
function linkItems(root: Html): void {
  const view = elementOf(root);
  const light = (target: Element | null) => {
    const scope = target?.closest("[data-scope]");
    const item = target?.closest("[data-item]")?.getAttribute("data-item");
    setClass(view, "lb-chosen", scope && item ? withData(scope, "item", [item]) : []);
  };
  const rows = [...view.querySelectorAll("[data-item][data-row]")];
  const step = (by: number) => {
    const current = rows.findIndex((row) => row.classList.contains("lb-chosen"));
    light(rows[Math.max(0, Math.min(rows.length - 1, current + by))]);
  };
  if (rows.length === 0) return;
  root.on("pointermove", (event: Event) => light(event.target as Element)).on("pointerleave", () => light(null));
  bindKeys(root, { ArrowDown: () => step(1), ArrowUp: () => step(-1) });
}

export function mountPanel<Payload extends object>(draw: (payload: Payload, canvas: Canvas) => Html) {
  return (payload: Payload, root: Html): void => {
    const toolbar = add(root, "div").attr("class", "lb-toolbar lb-corner");
    root.append(() => draw(payload, liveCanvas(root)).node());
    if (root.selectAll("[data-row]").size() >= FEWEST_SEARCHED_ROWS) addSearch(toolbar, root, searchRows(root));
    if (!root.select("svg").empty()) {
      const name = "title" in payload ? String(payload.title) : "loops";
      addDownload(toolbar, name, (canvas) => draw(payload, canvas).selectAll<Element, unknown>("svg").nodes());
    }
    if (!elementOf(toolbar).firstChild) toolbar.remove();
    root.on("click", (event: Event) => lightValues(elementOf(root), [dataAt(event, "value")]));
    linkItems(root);
  };
}
