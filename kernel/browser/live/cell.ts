/** A code cell of a live report. The author's text and outputs stay in the page, whatever the reader does. */
import { CellView } from "../../../renderers/explorer/cell-view.js";
import { button, element } from "../../../renderers/explorer/dom.js";
import { renderPayload } from "../../../renderers/mount.js";
import type { Cell } from "../../../renderers/notebook/format.js";
import { mimeType } from "../../../renderers/payloads/mime.js";
import { timingsBeside } from "./beside.js";
import type { Outcome, Rerunner } from "./rerun.js";

export class LiveCell {
  /** The reader's copy. */
  readonly cell: Cell;
  private outcome: Outcome | undefined;
  private view: CellView | undefined;
  private readonly authorsInput: HTMLElement;
  private readonly authorsOutputs = element("details", "authors", element("summary", "", "The author's outputs"));
  private readonly beside = element("div", "beside");
  private readonly resetButton = button("Reset", () => this.reset());

  constructor(
    private readonly section: HTMLElement,
    private readonly stored: Cell,
    private readonly onRun: () => void,
  ) {
    this.cell = { ...stored, outputs: [] };
    const outputs = [...section.querySelectorAll(":scope > .output")];
    this.authorsInput = element("div", "", ...[...section.children].filter((child) => !outputs.includes(child)));
    this.authorsOutputs.append(...outputs);
    const tools = element(
      "div",
      "tools",
      this.resetButton,
      button("Edit", () => this.open().edit()),
      button("Run", onRun),
    );
    section.append(tools, this.authorsInput, this.beside, this.authorsOutputs);
    this.showAuthors();
  }

  get isEdited(): boolean {
    return this.cell.source !== this.stored.source;
  }

  /** What the page shows, but a run that failed for want of clang does not replace the author's. */
  get kept(): Cell {
    return this.isEdited || this.outcome === "done" ? this.cell : this.stored;
  }

  showPhase(phase: "idle" | "waiting" | "running"): void {
    this.open().showPhase(phase);
    this.resetButton.disabled = phase !== "idle";
  }

  async run(rerunner: Rerunner): Promise<Outcome> {
    const view = this.open();
    this.showPhase("running");
    this.beside.replaceChildren();
    this.section.classList.add("rerun");
    this.authorsOutputs.open = false;
    this.outcome = undefined;
    const outcome = await rerunner.run(this.cell, () => view.drawOutputs());
    this.outcome = outcome;
    for (const table of timingsBeside(this.cell.outputs ?? [], this.stored.outputs ?? []))
      renderPayload(mimeType("table"), table, this.beside.appendChild(element("div", "output")));
    this.authorsOutputs.open = outcome !== "done";
    this.showPhase("idle");
    return outcome;
  }

  private open(): CellView {
    if (this.view) return this.view;
    const host = { kernel: () => undefined, readFile: async () => "", onChange() {}, onLeave() {} };
    this.view = new CellView(this.cell, host);
    this.view.element.addEventListener("keydown", (event) => this.takeKey(event), { capture: true });
    this.authorsInput.after(this.view.element);
    this.authorsInput.hidden = true;
    this.resetButton.hidden = false;
    return this.view;
  }

  private takeKey(event: KeyboardEvent): void {
    if (!(event.target as Element).closest(".cm-editor")) return;
    const runs = event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey);
    if (!runs && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    if (runs) this.onRun();
    else this.resetButton.focus();
  }

  private reset(): void {
    if (this.isEdited && !confirm("Drop your edit of this cell?")) return;
    this.view?.dispose();
    this.view?.element.remove();
    this.view = undefined;
    this.outcome = undefined;
    Object.assign(this.cell, { source: this.stored.source, outputs: [] });
    this.showAuthors();
    this.resetButton.parentElement?.querySelector<HTMLElement>("button:not([hidden])")?.focus();
  }

  private showAuthors(): void {
    this.section.classList.remove("rerun");
    this.authorsInput.hidden = false;
    this.authorsOutputs.open = true;
    this.authorsOutputs.hidden = !this.stored.outputs?.length;
    this.resetButton.hidden = true;
    this.beside.replaceChildren();
  }
}
