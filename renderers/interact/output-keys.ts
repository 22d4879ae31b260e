/**
 * The keys between a cell and its outputs, which are the same in the explorer, in JupyterLab and in a report.
 * O goes from the cell through its outputs and back, Shift-O goes the other way round, and Escape returns at once.
 */
import { isChord, LEAVE_EVENT } from "./controls.js";

/** Selectors for the parts of a page. A cell must be able to take the focus. */
export interface CellParts {
  readonly cell: string;
  readonly output: string;
}

/** As a share of the window, of which toolbars take some. */
const TALL = 0.7;

/** What the arrow keys act on: a live view, or else the part of the output that scrolls. */
function stopOf(output: HTMLElement): HTMLElement {
  return output.querySelector<HTMLElement>(".lb-view") ?? output.querySelector(".stored, pre") ?? output;
}

function stopsOf(cell: HTMLElement, parts: CellParts): { area: HTMLElement; stop: HTMLElement }[] {
  const outputs = [...cell.querySelectorAll<HTMLElement>(parts.output)].filter(({ offsetHeight }) => offsetHeight > 0);
  return [{ area: cell, stop: cell }, ...outputs.map((area) => ({ area, stop: stopOf(area) }))];
}

function focusInSight(stop: HTMLElement): void {
  if (!stop.hasAttribute("tabindex")) stop.tabIndex = -1;
  stop.focus({ preventScroll: true });
  // Of a tall one, the top matters most.
  stop.scrollIntoView({ block: stop.offsetHeight > TALL * innerHeight ? "start" : "nearest" });
}

export function listenForOutputKeys(parts: CellParts): void {
  /**
   * The cell that the focus has just returned to. Escape also clears a selection, so one may leave a view unawares,
   * and the view's `d`, pressed twice, would then delete the cell. It does nothing until another key is pressed.
   */
  let returnedTo: HTMLElement | undefined;

  function returnTo(cell: HTMLElement): void {
    cell.focus({ preventScroll: true });
    returnedTo = cell;
  }

  function step(cell: HTMLElement, from: Element, by: 1 | -1): void {
    const stops = stopsOf(cell, parts);
    if (stops.length === 1) return;
    const position = stops.findLastIndex(({ area }) => area.contains(from));
    const { stop } = stops[(position + by + stops.length) % stops.length];
    focusInSight(stop);
    if (stop === cell) returnTo(cell);
  }

  /** Whether the key was one of these. */
  function handle({ key, shiftKey }: KeyboardEvent, target: HTMLElement, cell: HTMLElement): boolean {
    const letter = key.toLowerCase();
    if (letter === "d") return target === returnedTo;
    if (key !== "Escape") returnedTo = undefined;
    if (letter === "o") step(cell, target, shiftKey ? -1 : 1);
    else if (key === "Escape" && target.closest(parts.output) && !target.closest(".lb-view")) returnTo(cell);
    else return false;
    return true;
  }

  const onKey = (event: KeyboardEvent): void => {
    const target = event.target as HTMLElement;
    const cell = target.closest<HTMLElement>(parts.cell);
    if (!cell || isChord(event) || target.matches(":read-write, select") || !handle(event, target, cell)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  // Before the page's own keys.
  addEventListener("keydown", onKey, { capture: true });
  for (const type of ["pointerdown", "focusin"])
    addEventListener(type, () => (returnedTo = undefined), { capture: true });
  addEventListener(LEAVE_EVENT, ({ target }) => {
    const cell = (target as Element).closest<HTMLElement>(parts.cell);
    if (cell) returnTo(cell);
  });
}
