/** Runs cells one at a time, and drops those that wait behind one that fails. */
import type { Kernel } from "@jupyterlab/services";
import { executeCell, isRunnable } from "../notebook/execution.js";
import type { CellView } from "./cell-view.js";
import { explain } from "./connection.js";
import { toast } from "./dialogs.js";
import { findMarks } from "./editor-assist.js";
import type { KernelLink } from "./kernel-link.js";

interface QueueEvents {
  readonly onState: () => void;
  readonly onRun: (languageInfo: unknown) => void;
  readonly onFailure: (view: CellView) => void;
}

export class RunQueue {
  private waiting: CellView[] = [];
  private finished = 0;
  private isRunning = false;
  private future: ReturnType<typeof executeCell> | undefined;
  /** By execution count, since an error may point into a cell that ran earlier. */
  private readonly executed = new Map<number, { view: CellView; source?: string }>();

  constructor(
    private readonly link: KernelLink,
    private readonly events: QueueEvents,
  ) {}

  get progress(): { position: number; count: number } | undefined {
    return this.isRunning ? { position: this.finished + 1, count: this.finished + 1 + this.waiting.length } : undefined;
  }

  add(views: readonly CellView[]): void {
    for (const view of views) {
      view.showProse();
      if (!isRunnable(view.cell)) view.clearOutputs();
      else if (!this.waiting.includes(view)) this.waiting.push(view);
    }
    for (const view of this.waiting) view.showPhase("waiting");
    if (!this.isRunning) this.drain();
    this.events.onState();
  }

  cancel(): void {
    for (const view of this.waiting.splice(0)) view.showPhase("idle");
  }

  /** A request can be lost with its websocket. The kernel answers in order, so a later reply shows that it was. */
  async recover(kernel: Kernel.IKernelConnection): Promise<void> {
    const { future } = this;
    await kernel.requestKernelInfo().catch(() => undefined);
    if (!future || future.isDisposed) return;
    future.dispose();
    toast("The connection dropped while a cell ran, and its end was not heard. Run it again.");
  }

  private async drain(): Promise<void> {
    this.isRunning = true;
    this.finished = 0;
    for (let view = this.waiting.shift(); view; view = this.waiting.shift()) {
      // It may have been deleted while it waited.
      const succeeded = !view.element.isConnected || (await this.run(view));
      view.showPhase(this.waiting.includes(view) ? "waiting" : "idle");
      if (!succeeded) this.cancel();
      this.finished++;
    }
    this.isRunning = false;
    this.events.onState();
  }

  private async run(view: CellView): Promise<boolean> {
    view.showPhase("running");
    this.events.onState();
    const kernel = await this.link.connect().catch((error) => toast(`The kernel did not start: ${explain(error)}`));
    if (!kernel) return false;
    const { source } = view.cell;
    // Progress is drawn but not saved: an autosave would disturb what is being timed.
    this.future = executeCell(kernel, view.cell, () => view.drawOutputs());
    view.setMarks([]);
    // It rejects when the kernel is restarted or lost.
    const reply = await this.future.done.catch(() => undefined);
    this.future = undefined;
    view.outputsChanged();
    if (!reply) return false;
    kernel.info.then(({ language_info }) => this.events.onRun(language_info));
    this.executed.set(view.cell.execution_count ?? 0, { view, source });
    this.markFaults(view);
    if (reply.content.status !== "ok" && this.finished + this.waiting.length > 0) this.events.onFailure(view);
    return reply.content.status === "ok";
  }

  private markFaults({ cell }: CellView): void {
    const marks = findMarks(cell.outputs ?? []);
    for (const count of new Set(marks.map((mark) => mark.count))) {
      const { view, source } = this.executed.get(count) ?? {};
      if (view?.cell.source === source) view?.setMarks(marks.filter((mark) => mark.count === count));
    }
  }
}
