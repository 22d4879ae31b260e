/** The cells of a notebook in their order, the one that is selected, and the history of changes to that order. */

import { type Cell, cellTypes, emptyCell } from "../notebook/format.js";
import { type CellHost, CellView } from "./cell-view.js";
import { toast } from "./dialogs.js";
import { element } from "./dom.js";

/** Views are kept whole, so a deleted cell comes back with its outputs and its own undo history. */
interface Arrangement {
  readonly views: readonly CellView[];
  readonly index: number;
}

/** Where a change can be taken back to, and the texts as the change left them. */
interface Step extends Arrangement {
  readonly texts: ReadonlyMap<CellView, string | undefined>;
}

/** Shared by all notebooks on the page. */
let clipboard: Cell | undefined;

function newId(): string {
  return crypto.randomUUID().slice(0, 8);
}

export class CellList {
  readonly element = element("div", "cells");
  views: readonly CellView[] = [];
  index = 0;
  private readonly history = { undo: [] as Step[], redo: [] as Step[] };
  private readonly everyView: CellView[] = [];
  private readonly host: CellHost;

  constructor(
    host: Omit<CellHost, "onLeave">,
    private readonly onSelect: (view: CellView) => void,
  ) {
    this.host = { ...host, onLeave: (direction) => this.continueEditing(direction) };
    this.element.addEventListener("focusin", ({ target }) => {
      const index = this.views.findIndex((view) => view.element.contains(target as Node));
      if (index >= 0 && index !== this.index) this.mark(index);
    });
  }

  get selected(): CellView {
    return this.views[this.index];
  }

  /** The list must be on the page by now. */
  load(cells: readonly Cell[]): void {
    this.show({ views: cells.map((cell) => this.viewOf(cell)), index: 0 });
  }

  select(index: number): void {
    this.mark(Math.max(0, Math.min(this.views.length - 1, index)));
    const { element: cell } = this.selected;
    cell.focus({ preventScroll: true });
    // Its top is enough: showing all of a tall cell would push the output of the one before off the screen.
    cell.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  insert(offset: 0 | 1, type = "code"): void {
    this.splice(this.index + offset, 0, [emptyCell(type, newId())]);
  }

  append(type: string): void {
    this.splice(this.views.length, 0, [emptyCell(type, newId())]);
    this.selected.edit();
  }

  remove(): void {
    this.splice(this.index, 1, []);
  }

  copy(): void {
    clipboard = structuredClone(this.selected.stored);
  }

  paste(): void {
    if (clipboard) this.splice(this.index + 1, 0, [{ ...structuredClone(clipboard), id: newId() }]);
  }

  move(by: -1 | 1): void {
    const { views, index } = this;
    const other = views[index + by];
    const isEditing = views[index].element.querySelector(".input:focus-within") !== null;
    if (other) this.change({ views: views.with(index, other).with(index + by, views[index]), index: index + by });
    if (isEditing) views[index].edit();
  }

  changeType(type: string): void {
    const { id, cell_type, source, metadata, attachments } = this.selected.cell;
    if (cell_type === type || !cellTypes.includes(cell_type)) return;
    const kept = { source, metadata, ...(attachments && type !== "code" && { attachments }) };
    this.splice(this.index, 1, [{ ...emptyCell(type, id), ...kept }]);
  }

  split(): void {
    const { cell, cursor } = this.selected;
    if (cell.source === undefined) return;
    // The editor counts a Windows line ending as one character.
    const text = cell.source.replaceAll("\r\n", "\n");
    const halves = [text.slice(0, cursor).replace(/\n$/, ""), text.slice(cursor).replace(/^\n/, "")];
    const ids = [cell.id, newId()];
    const parts = halves.map((source, at) => ({ ...cell, ...emptyCell(cell.cell_type, ids[at]), source }));
    this.splice(this.index, 1, [{ ...parts[0], metadata: cell.metadata }, parts[1]]);
  }

  mergeWithNext(): void {
    const [first, second] = [this.selected.cell, this.views[this.index + 1]?.cell];
    if (first.cell_type !== second?.cell_type || !cellTypes.includes(first.cell_type)) return;
    const hasAttachments = first.attachments ?? second.attachments;
    const merged = {
      ...emptyCell(first.cell_type, first.id),
      metadata: { ...second.metadata, ...first.metadata },
      source: `${first.source}\n\n${second.source}`,
      ...(hasAttachments && { attachments: { ...second.attachments, ...first.attachments } }),
    };
    this.splice(this.index, 2, [merged]);
  }

  travel(direction: "undo" | "redo"): void {
    const step = this.history[direction].pop();
    if (step) this.go({ views: this.withTypedText(step), index: step.index }, direction === "undo" ? "redo" : "undo");
  }

  dispose(): void {
    for (const view of this.everyView) view.dispose();
  }

  private viewOf(cell: Cell): CellView {
    const view = new CellView(cell, this.host);
    this.everyView.push(view);
    return view;
  }

  private continueEditing(direction: -1 | 1): void {
    if (!this.views[this.index + direction]) return;
    this.select(this.index + direction);
    if (this.selected.cell.cell_type === "code") this.selected.edit();
  }

  private mark(index: number): void {
    this.index = index;
    for (const view of this.views) view.element.classList.toggle("selected", view === this.selected);
    this.onSelect(this.selected);
  }

  private splice(index: number, removed: number, cells: readonly Cell[]): void {
    this.change({ views: this.views.toSpliced(index, removed, ...cells.map((cell) => this.viewOf(cell))), index });
  }

  private change(arrangement: Arrangement): void {
    this.history.redo = [];
    this.go(arrangement, "undo");
  }

  private go(arrangement: Arrangement, wayBack: "undo" | "redo"): void {
    const { views, index } = this;
    this.show(arrangement);
    this.history[wayBack].push({ views, index, texts: new Map(this.views.map((view) => [view, view.cell.source])) });
    this.host.onChange();
  }

  /**
   * The step's cells, with all that was typed since. A cell that only changes its type takes its new text along.
   * One that would go, such as the half of a split, stays as a cell of its own.
   */
  private withTypedText(step: Step): CellView[] {
    const views = [...step.views];
    for (const [position, view] of this.views.entries()) {
      const { id, source } = view.cell;
      const earlier = step.texts.get(view);
      if (views.includes(view) || !source?.trim() || source === earlier) continue;
      const twin = views.find(({ cell }) => cell.id === id);
      if (twin && twin.cell.source === earlier) {
        twin.setSource(source);
        continue;
      }
      if (twin) view.cell.id = newId();
      views.splice(twin ? views.indexOf(twin) + 1 : position, 0, view);
      toast("A cell that you typed in was kept.");
    }
    return views;
  }

  /** There is always a cell to type in. Those that stay in place are not touched. */
  private show({ views, index }: Arrangement): void {
    const kept = new Set(views);
    for (const view of this.views) if (!kept.has(view)) view.element.remove();
    this.views = views.length > 0 ? views : [this.viewOf(emptyCell("code", newId()))];
    for (const [position, view] of this.views.entries()) {
      const present = this.element.children[position] ?? null;
      if (present !== view.element) this.element.insertBefore(view.element, present);
    }
    for (const view of this.views) view.drawOutputs();
    this.select(index);
  }
}
