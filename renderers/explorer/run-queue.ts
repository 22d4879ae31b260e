/**
 * The runs of a notebook that have not ended. The kernel holds the queue and keeps the outputs until they are saved,
 * so this only follows it: a page that is reloaded, or that lost its websocket, asks for the list and goes on from there.
 */
import { type Kernel, KernelMessage } from "@jupyterlab/services";
import {
  advance,
  hasFailed,
  isRunnable,
  KERNEL_ENDED,
  newRun,
  RUNS_MESSAGE,
  type Run,
  type RunsRequest,
  type RunTag,
} from "../notebook/execution.js";
import type { Cell } from "../notebook/format.js";
import type { CellView } from "./cell-view.js";
import { explain } from "./connection.js";
import { toast } from "./dialogs.js";
import { FaultMarks } from "./fault-marks.js";
import type { KernelLink } from "./kernel-link.js";

const CONNECTION_DROPPED = "stopped: the end of this run was not heard; run the cell again";
const RAN_OTHER_TEXT = "note: the cell was changed after this run was asked for\n";

interface QueueEvents {
  readonly views: () => readonly CellView[];
  readonly onState: () => void;
  readonly onRun: (languageInfo: unknown) => void;
  readonly onFailure: (view: CellView) => void;
}

interface Entry {
  run: Run;
  readonly view: CellView;
  /** `found` is one that another page sent. */
  origin: "unsent" | "sent" | "found";
  wasEditedInQueue?: boolean;
}

/** The file may be someone else's version by now. Outputs that it stores do not give way to those of another text. */
function hasPlaceFor(run: Run, { id, cell_type, source, outputs }: Cell): boolean {
  return id === run.cellId && cell_type === "code" && (source === run.code || !outputs?.length);
}

function saysKernelEnded({ outputs }: Run): boolean {
  return outputs.some(({ ename }) => ename === KERNEL_ENDED.name);
}

function send(kernel: Kernel.IKernelConnection, msgType: string, content: object, fields: object = {}): void {
  const options = { channel: "shell", session: kernel.clientId, msgType, content, ...fields };
  // The library's types know only the standard messages.
  kernel.sendShellMessage(
    KernelMessage.createMessage(options as KernelMessage.IOptions<KernelMessage.IInfoRequestMsg>),
  );
}

export class RunQueue {
  /** Until the kernel has listed its runs, the outputs on the page may be those of earlier ones. */
  isCaughtUp = false;
  private entries: Entry[] = [];
  private finished = 0;
  /** The runs that ended here. The kernel still lists them until it is told that they are saved. */
  private readonly ended = new Set<string>();
  private unsaved: string[] = [];
  private readonly marks = new FaultMarks();

  constructor(
    private readonly link: KernelLink,
    private readonly events: QueueEvents,
  ) {}

  get progress(): { position: number; count: number } | undefined {
    const { finished, entries } = this;
    return entries.length > 0 ? { position: finished + 1, count: finished + entries.length } : undefined;
  }

  get hasUnsent(): boolean {
    return this.entries.some(({ origin }) => origin === "unsent");
  }

  add(views: readonly CellView[]): void {
    for (const view of views) {
      const { id, source = "" } = view.cell;
      const isWaiting = this.waiting().some((entry) => entry.view === view && entry.run.code === source);
      view.showProse();
      if (!isRunnable(view.cell)) view.clearOutputs();
      else if (!isWaiting) this.entries.push({ run: newRun(crypto.randomUUID(), id, source), view, origin: "unsent" });
      this.showPhase(view);
    }
    this.events.onState();
    if (this.progress) this.connectAndSend();
  }

  /** Those that have started go on. */
  cancel(isUnwanted: (view: CellView) => boolean = () => true): void {
    const unwanted = this.waiting().filter(({ view }) => isUnwanted(view));
    if (unwanted.length > 0) this.tell({ skip: unwanted.map(({ run }) => run.id) });
    for (const entry of unwanted) if (entry.origin === "unsent") this.remove(entry);
  }

  /** For when the kernel is gone, with all that it was asked. */
  abandon(): void {
    for (const entry of this.entries) this.breakOff(entry, KERNEL_ENDED.message);
  }

  /** Call it as a save begins, and its result once that has succeeded. */
  beginSave(): () => void {
    const forget = [...this.unsaved];
    return () => {
      this.unsaved = this.unsaved.filter((id) => !forget.includes(id));
      if (forget.length > 0) this.tell({ forget });
    };
  }

  /** A request can be lost with its websocket. The kernel answers in order, so a later reply shows that it was. */
  async catchUp(kernel: Kernel.IKernelConnection): Promise<void> {
    const earlier = this.entries.filter(({ origin }) => origin !== "unsent");
    this.tell({ list: true });
    const answered = kernel.requestKernelInfo().catch(() => undefined);
    this.sendUnsent(kernel);
    if (!(await answered)) return;
    for (const entry of earlier) this.breakOff(entry, CONNECTION_DROPPED);
    // A kernel of an earlier release lists nothing.
    this.isCaughtUp = true;
    this.events.onState();
  }

  receive(message: KernelMessage.IIOPubMessage): void {
    const parent = message.parent_header as KernelMessage.IHeader;
    if (String(message.header.msg_type) === RUNS_MESSAGE && parent.session === this.link.kernel?.clientId) {
      this.adopt((message.content as { runs: Run[] }).runs);
    }
    const entry = this.entries.find(({ run }) => run.id === parent.msg_id);
    if (!entry) return;
    advance(entry.run, message);
    this.show(entry);
  }

  private waiting(): Entry[] {
    return this.entries.filter(({ run }) => run.phase === "waiting");
  }

  private tell(request: RunsRequest): void {
    if (this.link.kernel) send(this.link.kernel, RUNS_MESSAGE, request);
  }

  private async connectAndSend(): Promise<void> {
    try {
      this.sendUnsent(await this.link.connect());
    } catch (error) {
      toast(`The kernel did not start: ${explain(error)}`);
      this.cancel();
    }
  }

  /** Not before the websocket is open, since the library would let later requests overtake these. */
  private sendUnsent(kernel: Kernel.IKernelConnection): void {
    if (kernel.connectionStatus !== "connected") return;
    for (const [position, entry] of this.entries.entries()) {
      if (entry.origin !== "unsent") continue;
      const { id, cellId, code } = entry.run;
      const tag: RunTag = { cellId, after: this.entries[position - 1]?.run.id };
      const content = { code, silent: false, store_history: true, allow_stdin: false, stop_on_error: true };
      send(kernel, "execute_request", content, { msgId: id, metadata: { lanebook_run: tag } });
      entry.origin = "sent";
    }
  }

  private adopt(runs: readonly Run[]): void {
    const listed = runs.flatMap((run): Entry | [] => {
      const known = this.entries.find((entry) => entry.run.id === run.id);
      if (known) return Object.assign(known, { run });
      const view = this.events.views().find(({ cell }) => hasPlaceFor(run, cell));
      return view && !this.ended.has(run.id) ? { run, view, origin: "found" } : [];
    });
    this.entries = [...new Set([...listed, ...this.entries])];
    this.isCaughtUp = true;
    for (const entry of listed) if (this.entries.includes(entry)) this.show(entry);
    this.events.onState();
  }

  private show(entry: Entry): void {
    const { run, view } = entry;
    const hasStarted = run.phase === "running" || run.phase === "ended";
    if (hasStarted && view.cell.outputs !== run.outputs) this.begin(entry);
    if (run.phase === "ended") this.end(entry);
    else if (run.phase === "dropped") this.remove(entry);
    // Progress is drawn but not saved: an autosave would disturb what is being timed.
    else if (run.phase === "running") view.drawOutputsSoon();
    this.showPhase(view);
  }

  private begin(entry: Entry): void {
    const { run, view } = entry;
    entry.wasEditedInQueue = run.code !== view.cell.source;
    const hadOutputs = view.cell.outputs?.length;
    Object.assign(view.cell, { outputs: run.outputs, execution_count: run.count });
    this.marks.clear(view);
    if (hadOutputs) view.outputsChanged();
    this.events.onState();
  }

  private end(entry: Entry): void {
    const { run, view, origin } = entry;
    const isOneOfSeveral = this.finished + this.entries.length > 1;
    if ((origin === "found" || entry.wasEditedInQueue) && run.code !== view.cell.source) {
      run.outputs.push({ output_type: "stream", name: "stderr", text: RAN_OTHER_TEXT });
    }
    this.ended.add(run.id);
    this.unsaved.push(run.id);
    this.remove(entry);
    view.outputsChanged();
    this.marks.show(view, run);
    this.link.kernel?.info.then(({ language_info }) => this.events.onRun(language_info));
    if (hasFailed(run) && isOneOfSeveral) this.events.onFailure(view);
    // A kernel that has ended does not say what became of the others.
    if (saysKernelEnded(run)) this.abandon();
  }

  private breakOff(entry: Entry, message: string): void {
    const { run } = entry;
    if (!this.entries.includes(entry)) return;
    // A kernel that ends may have said so itself, and no more.
    if (run.phase === "running" && !saysKernelEnded(run)) {
      run.outputs.push({ output_type: "error", ename: KERNEL_ENDED.name, evalue: message, traceback: [message] });
    }
    run.phase = run.phase === "running" ? "ended" : "dropped";
    this.show(entry);
  }

  private remove(entry: Entry): void {
    this.entries = this.entries.filter((other) => other !== entry);
    this.finished = this.entries.length > 0 ? this.finished + 1 : 0;
    this.showPhase(entry.view);
    this.events.onState();
  }

  private showPhase(view: CellView): void {
    const phase = this.entries.find((entry) => entry.view === view)?.run.phase;
    view.showPhase(phase === "waiting" || phase === "running" ? phase : "idle");
  }
}
