/** A notebook's connection to its kernel, which it starts, finds again after a reload, and keeps up. */
import { type Kernel, KernelAPI, KernelConnection, type KernelMessage, SessionAPI } from "@jupyterlab/services";
import { KERNEL_NAME } from "../notebook/format.js";
import { folderOf, nameOf } from "../notebook/paths.js";
import { serverSettings, statusOf } from "./connection.js";
import { toast } from "./dialogs.js";
import { isTokenRefused, listSessions } from "./sessions.js";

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
  sessionId = "";
  private starting: Promise<Kernel.IKernelConnection> | undefined;
  private ending: Promise<unknown> | undefined;
  private startFolder = "";
  /** It was started here, and has run nothing. */
  private isFresh = false;
  private wasBusy = false;
  private wasConnected = false;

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

  private get isStarting(): boolean {
    return this.starting !== undefined && !this.kernel;
  }

  /** Starts a kernel only if there is none. */
  connect(): Promise<Kernel.IKernelConnection> {
    if (this.starting) return this.starting;
    this.starting = this.start().catch((error) => {
      this.disconnect();
      throw error;
    });
    this.events.onState();
    return this.starting;
  }

  /** Whether it could end with no loss to anyone. */
  async isUnused(): Promise<boolean> {
    return (await this.isOnlyClient()) && this.isFresh;
  }

  async isOnlyClient(): Promise<boolean> {
    const kernel = await this.starting?.catch(() => undefined);
    const model = kernel && (await KernelAPI.getKernelModel(kernel.id, serverSettings).catch(() => undefined));
    return model !== undefined && (model.connections ?? 0) <= 1;
  }

  /** Jupyter Server restarts a kernel in the folder where it began. When that is the wrong one, or gone, a new one is needed. */
  async restart(): Promise<void> {
    if (this.isStarting) await Promise.allSettled([this.starting]);
    const { kernel } = this;
    this.events.onEnd();
    if (kernel && this.startFolder === folderOf(this.path())) {
      // On a connection that outlasts the restart, the library loses or reorders what is sent meanwhile.
      this.disconnect();
      const restarted = KernelAPI.restartKernel(kernel.id, serverSettings).catch(() => this.endSession());
      this.ending = Promise.allSettled([restarted]);
      await this.connect();
    } else {
      await Promise.all([this.end(), this.connect()]);
    }
  }

  async shutDown(): Promise<void> {
    if (this.isStarting) await Promise.allSettled([this.starting]);
    this.events.onEnd();
    await this.end();
  }

  /** The kernel goes on, and keeps its definitions. */
  disconnect(): void {
    this.kernel?.dispose();
    this.kernel = undefined;
    this.starting = undefined;
    this.wasConnected = false;
    this.events.onState();
  }

  private async end(): Promise<void> {
    const { kernel } = this;
    this.disconnect();
    if (!kernel) return;
    const ended = this.endSession();
    this.ending = Promise.allSettled([ended]);
    await ended;
  }

  /** The request must outlive a page that is closing. */
  private endSession(): Promise<void> {
    const init = { ...serverSettings.init, keepalive: true };
    return SessionAPI.shutdownSession(this.sessionId, { ...serverSettings, init });
  }

  private async start(): Promise<Kernel.IKernelConnection> {
    await this.ending;
    const path = this.path();
    this.startFolder = folderOf(path);
    this.isFresh = !(await listSessions()).some((session) => session.path === path);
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
      if (message.header.msg_type === "execute_input") this.isFresh = false;
      this.events.onMessage(message);
    });
    kernel.connectionStatusChanged.connect((_, status) => {
      if (status === "connected") this.events.onConnect(kernel);
      this.wasConnected ||= status === "connected";
      this.events.onState();
    });
    this.supervise(kernel);
    return kernel;
  }

  private async lose(): Promise<void> {
    if (!this.kernel || this.kernel.isDisposed) return;
    this.disconnect();
    this.events.onEnd();
    if (await isTokenRefused()) return;
    toast(`The kernel of ${nameOf(this.path())} has ended. Running a cell starts a new one, with nothing defined.`);
  }

  /** The client library retries with growing pauses, and in the end gives up. A page should be back when its server is. */
  private async supervise(kernel: Kernel.IKernelConnection): Promise<void> {
    let wasAway = false;
    while (!kernel.isDisposed) {
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      if (kernel.isDisposed || kernel.connectionStatus === "connected") continue;
      try {
        const model = await KernelAPI.getKernelModel(kernel.id, serverSettings);
        if (kernel.isDisposed) return;
        if (!model) this.lose();
        else if (wasAway || kernel.connectionStatus === "disconnected") kernel.reconnect().catch(() => undefined);
        wasAway = false;
      } catch (error) {
        wasAway = true;
        // A server that was started anew has another token, and none of the old kernels.
        if (statusOf(error) === 403) this.lose();
      }
    }
  }
}
