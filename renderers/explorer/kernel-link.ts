/** A notebook's connection to its kernel, which it starts, finds again after a reload, and keeps up. */
import { type Kernel, KernelAPI, KernelConnection, type KernelMessage, SessionAPI } from "@jupyterlab/services";
import { KERNEL_NAME } from "../notebook/format.js";
import { nameOf, serverSettings, statusOf } from "./connection.js";
import { toast } from "./dialogs.js";

const RECONNECT_MS = 2000;

type KernelState = "Starting" | "Idle" | "Busy" | "Reconnecting" | "Stopped";

interface LinkEvents {
  readonly onState: () => void;
  /** Each time that the websocket opens, or a restarted kernel is first heard. */
  readonly onConnect: (kernel: Kernel.IKernelConnection) => void;
  readonly onMessage: (message: KernelMessage.IIOPubMessage) => void;
  /** The kernel was restarted, shut down or lost. */
  readonly onEnd: () => void;
}

export class KernelLink {
  kernel: Kernel.IKernelConnection | undefined;
  private sessionId = "";
  private starting: Promise<Kernel.IKernelConnection> | undefined;
  private wasBusy = false;
  private wasConnected = false;
  private supervisor: number | undefined;

  constructor(
    private readonly path: () => string,
    private readonly events: LinkEvents,
  ) {}

  get state(): KernelState {
    const { kernel } = this;
    if (!kernel) return this.starting ? "Starting" : "Stopped";
    if (/starting/.test(kernel.status)) return "Starting";
    if (kernel.connectionStatus !== "connected") return this.wasConnected ? "Reconnecting" : "Starting";
    // A kernel that was busy before this page came says nothing until it is done.
    if (kernel.status === "unknown") return this.wasBusy ? "Busy" : "Starting";
    return kernel.status === "busy" ? "Busy" : "Idle";
  }

  /** Starts a kernel only if there is none. */
  connect(): Promise<Kernel.IKernelConnection> {
    this.starting ??= this.start().catch((error) => {
      this.disconnect();
      throw error;
    });
    return this.starting;
  }

  async restart(): Promise<void> {
    const { kernel } = this;
    this.events.onEnd();
    const restarted = kernel ? kernel.restart() : this.connect();
    // A request that is sent during a restart is thrown away, so `connect` waits for it to end.
    if (kernel) this.starting = Promise.allSettled([restarted]).then(() => kernel);
    await restarted;
  }

  async followRename(): Promise<void> {
    const path = this.path();
    if (this.kernel) await SessionAPI.updateSession({ id: this.sessionId, path, name: nameOf(path) }, serverSettings);
  }

  async shutDown(): Promise<void> {
    const { kernel } = this;
    this.disconnect();
    this.events.onEnd();
    // The request must outlive a page that is closing.
    const init = { ...serverSettings.init, keepalive: true };
    if (kernel) await SessionAPI.shutdownSession(this.sessionId, { ...serverSettings, init });
  }

  /** The kernel goes on, and keeps its definitions. */
  disconnect(): void {
    clearInterval(this.supervisor);
    this.kernel?.dispose();
    this.kernel = undefined;
    this.starting = undefined;
    this.wasConnected = false;
    this.events.onState();
  }

  private async start(): Promise<Kernel.IKernelConnection> {
    const path = this.path();
    const request = { path, name: nameOf(path), type: "notebook", kernel: { name: KERNEL_NAME } };
    const session = await SessionAPI.startSession(request, serverSettings);
    if (session.kernel?.name !== KERNEL_NAME) throw new Error(`${path} is open elsewhere with another kernel`);
    const kernel = new KernelConnection({ model: session.kernel, serverSettings, handleComms: false });
    this.sessionId = session.id;
    this.wasBusy = session.kernel.execution_state === "busy";
    this.kernel = kernel;
    kernel.statusChanged.connect((_, status) => (status === "dead" ? this.lose() : this.events.onState()));
    let speaker: string | undefined;
    kernel.iopubMessage.connect((_, message) => {
      // When another client restarts the kernel, nothing else tells of it.
      if (speaker && speaker !== message.header.session) this.events.onConnect(kernel);
      speaker = message.header.session;
      this.events.onMessage(message);
    });
    kernel.connectionStatusChanged.connect((_, status) => {
      if (status === "connected") this.events.onConnect(kernel);
      this.wasConnected ||= status === "connected";
      this.events.onState();
    });
    this.supervisor = window.setInterval(() => this.supervise(kernel), RECONNECT_MS);
    return kernel;
  }

  private lose(): void {
    if (!this.kernel || this.kernel.isDisposed) return;
    this.disconnect();
    this.events.onEnd();
    toast(`The kernel of ${nameOf(this.path())} has ended. Running a cell starts a new one, with nothing defined.`);
  }

  /** The client library retries with growing pauses, and in the end gives up. A page should be back when its server is. */
  private async supervise(kernel: Kernel.IKernelConnection): Promise<void> {
    if (kernel.connectionStatus === "connected") return;
    try {
      if (!(await KernelAPI.getKernelModel(kernel.id, serverSettings))) this.lose();
      else if (kernel.connectionStatus === "disconnected") await kernel.reconnect();
    } catch (error) {
      // A server that was started anew has another token, and none of the old kernels.
      if (statusOf(error) === 403) this.lose();
    }
  }
}
