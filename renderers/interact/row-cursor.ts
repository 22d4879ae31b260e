/** The keys and the pointer in a panel. A row shares its `data-item` with its arc, bar or point, which lights with it. */
import type { Html } from "../draw/canvas.js";
import {
  bindKeys,
  clamp,
  dataAt,
  elementOf,
  leave,
  lightValues,
  scrollSideways,
  scrollWithin,
  setClass,
  valueAfter,
  withData,
} from "./controls.js";

export const ROWS_PER_PAGE = 20;

/** Scrolls to the first line that fits the selector, or to the first hot one among those. */
export function reveal(pane: HTMLElement, selector: string): void {
  const line =
    pane.querySelector<HTMLElement>(`${selector}[data-tone="hot"]`) ?? pane.querySelector<HTMLElement>(selector);
  if (line) scrollWithin(line, pane);
}

export class RowCursor {
  private readonly view: HTMLElement;
  private row: Element | undefined;
  private value: string | undefined;
  private lane: number | undefined;

  constructor(private readonly root: Html) {
    this.view = elementOf(root);
    const items = [...this.view.querySelectorAll("[data-item][data-row]")];
    root.on("click", (event: Event) => {
      if ((event.target as Element).closest(".lb-toolbar")) return;
      this.chooseValue(dataAt(event, "value"));
    });
    if (items.length > 0) {
      root.on("pointermove", (event: Event) => this.choose((event.target as Element).closest("[data-item]")));
      root.on("pointerleave", () => this.choose(null));
    }
    if (this.rows.length > 0) {
      bindKeys(root, {
        ArrowDown: () => this.goTo(this.position + 1),
        ArrowUp: () => this.goTo(this.position - 1),
        Home: () => this.goTo(0),
        End: () => this.goTo(this.rows.length),
        PageDown: () => this.goTo(this.position + ROWS_PER_PAGE),
        PageUp: () => this.goTo(this.position - ROWS_PER_PAGE),
        v: () =>
          this.chooseValue(valueAfter(this.value, this.row?.querySelector("[data-value]") ? this.row : this.view)),
      });
    }
    bindKeys(root, {
      ArrowLeft: () => this.moveSideways(-1),
      ArrowRight: () => this.moveSideways(1),
      Escape: () => this.clearOrLeave(),
    });
  }

  /** Sorting and searching change them. */
  private get rows(): Element[] {
    const rows = [...this.view.querySelectorAll("[data-row]:not(.lb-filtered > :not(.lb-match))")];
    const items = rows.filter((row) => row.hasAttribute("data-item"));
    return items.length > 0 ? items : rows;
  }

  private get position(): number {
    return this.row ? this.rows.indexOf(this.row) : -1;
  }

  /** Takes a row, or the mark that stands for it in a picture. */
  choose(target: Element | null): void {
    const [scope, item] = [target?.closest("[data-scope]"), target?.getAttribute("data-item")];
    const chosen = scope && item ? withData(scope, "item", [item]) : target ? [target] : [];
    this.row = [target, ...chosen].find((element) => element?.hasAttribute("data-row")) ?? undefined;
    setClass(this.view, "lb-chosen", chosen);
    for (const pane of this.view.querySelectorAll<HTMLElement>(".lb-scroller")) {
      if (!pane.contains(target)) reveal(pane, ".lb-chosen");
    }
  }

  private goTo(position: number): void {
    this.choose(this.rows[clamp(position, this.rows.length)]);
    this.row?.scrollIntoView({ block: "nearest" });
  }

  private chooseValue(value: string | undefined): void {
    this.value = value;
    lightValues(this.view, [value]);
  }

  private chooseLane(lane: number | undefined): void {
    this.lane = lane;
    setClass(this.view, "lb-lane", withData(this.view, "lane", [lane?.toString()]));
  }

  /** From lane to lane in a grid. Anything else that is too wide scrolls. */
  private moveSideways(direction: 1 | -1): void {
    const headers = this.view.querySelectorAll("th[data-lane]");
    if (headers.length === 0) {
      scrollSideways(this.view, direction);
      return;
    }
    const lane = clamp((this.lane ?? -1) + direction, headers.length);
    this.chooseLane(lane);
    headers[lane].scrollIntoView({ block: "nearest", inline: "nearest" });
    this.row?.scrollIntoView({ block: "nearest" });
  }

  private clearOrLeave(): void {
    if (!this.row && this.value === undefined && this.lane === undefined) leave(this.root);
    this.choose(null);
    this.chooseValue(undefined);
    this.chooseLane(undefined);
  }
}
