/** Makes a report's cells editable, and runs them one at a time. */
import { button, download, element } from "../../../renderers/explorer/dom.js";
import { isRunnable } from "../../../renderers/notebook/execution.js";
import { type Notebook, serializeNotebook } from "../../../renderers/notebook/format.js";
import { LiveCell } from "./cell.js";
import { Rerunner } from "./rerun.js";

const INVITATION = "You can edit and rerun these cells here, with nothing installed.";

export class LivePage {
  private readonly cells = new Map<number, LiveCell>();
  private readonly rerunner: Rerunner;
  private readonly waiting: LiveCell[] = [];
  private isRunning = false;
  private readonly status = element("span", "status", INVITATION);
  private readonly interruptButton = button("Interrupt", () => this.interrupt());
  /** The texts of the cells when they were last downloaded. */
  private keptTexts: string;

  constructor(
    private readonly notebook: Notebook,
    private readonly name: string,
  ) {
    for (const [position, stored] of notebook.cells.entries()) {
      const section = document.getElementById(`cell-${position + 1}`);
      if (!section || !isRunnable(stored)) continue;
      // A run that broke off has left the later cells without a count.
      const counted = { ...stored, execution_count: stored.execution_count ?? this.cells.size + 1 };
      const cell: LiveCell = new LiveCell(section, counted, () => this.enqueue([cell]));
      this.cells.set(position, cell);
    }
    const all = [...this.cells.values()];
    this.rerunner = new Rerunner(all.map(({ cell }) => cell));
    this.keptTexts = this.texts();
    this.status.role = "status";
    this.interruptButton.disabled = true;
    const controls = [
      button("Run all", () => this.enqueue(all)),
      this.interruptButton,
      button("Download notebook", () => this.download()),
    ];
    document.body.prepend(element("header", "live-bar", this.status, ...controls));
  }

  get hasUnkeptEdits(): boolean {
    return this.texts() !== this.keptTexts && [...this.cells.values()].some(({ isEdited }) => isEdited);
  }

  private texts(): string {
    return JSON.stringify([...this.cells.values()].map(({ cell }) => cell.source));
  }

  private enqueue(cells: readonly LiveCell[]): void {
    this.waiting.push(...cells.filter((cell) => !this.waiting.includes(cell)));
    for (const cell of cells) cell.showPhase("waiting");
    if (!this.isRunning) this.drain();
  }

  /** A cell that fails does not stop the others, since some may need what a browser lacks. */
  private async drain(): Promise<void> {
    this.isRunning = true;
    this.interruptButton.disabled = false;
    const failed: string[] = [];
    let wasInterrupted = false;
    for (let next = this.waiting.shift(); next; next = this.waiting.shift()) {
      const name = `In[${next.cell.execution_count}]`;
      this.status.textContent = `Running ${name}…`;
      const outcome = await next.run(this.rerunner);
      if (outcome === "failed") failed.push(name);
      wasInterrupted = outcome === "interrupted";
    }
    this.status.textContent = wasInterrupted
      ? "Interrupted."
      : failed.length > 0
        ? `${failed.join(", ")} failed.`
        : "Done.";
    this.interruptButton.disabled = true;
    this.isRunning = false;
  }

  private interrupt(): void {
    for (const cell of this.waiting.splice(0)) cell.showPhase("idle");
    this.rerunner.interrupt();
  }

  private download(): void {
    const cells = this.notebook.cells.map((stored, position) => this.cells.get(position)?.kept ?? stored);
    download(this.name, "application/x-ipynb+json", serializeNotebook({ ...this.notebook, cells }));
    this.keptTexts = this.texts();
  }
}
