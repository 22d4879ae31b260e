/** A kernel and the websocket clients that share it. It keeps its id and its clients across a restart. */
import { KERNEL_NAME } from "../../renderers/notebook/format.js";
import { Kernel } from "../protocol/kernel.js";
import type { Message } from "../protocol/messages.js";
import { Client, type Socket } from "./client.js";

export class HostedKernel {
  private kernel: Kernel;
  private readonly clients = new Map<string, Client>();
  private state = "idle";
  private lastActivity = new Date();
  private hasRun = false;
  private isClosed = false;

  constructor(
    readonly id: string,
    /** Asked again and again, since a notebook can be moved. */
    private readonly cwd: () => string,
    private readonly onShutdown: () => void,
  ) {
    this.kernel = this.start();
  }

  get model() {
    return {
      id: this.id,
      name: KERNEL_NAME,
      last_activity: this.lastActivity.toISOString(),
      execution_state: this.state,
      connections: [...this.clients.values()].filter((client) => client.isConnected).length,
    };
  }

  /** A client that comes back under the same `sessionId` gets what it missed. */
  connect(socket: Socket, sessionId: string): void {
    const client: Client =
      this.clients.get(sessionId) ??
      new Client({
        onGone: () => this.dismiss(sessionId),
        onRequest: ({ channel, message }) => {
          if (channel !== "shell" && channel !== "control") return;
          if (message.header.msg_type === "execute_request") this.kernel.moveTo(this.cwd());
          this.kernel.receive(channel, message, (reply) => client.send({ channel, message: reply }));
        },
      });
    this.clients.set(sessionId, client);
    client.attach(socket);
  }

  interrupt(): Promise<void> {
    return this.kernel.interrupt();
  }

  /** The new kernel takes requests at once, so none is lost while the old one ends. */
  async restart(): Promise<void> {
    const old = this.kernel;
    this.kernel = this.start();
    await old.close();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.kernel.close();
    for (const client of this.clients.values()) client.close();
  }

  /** A kernel that has run nothing holds nothing, so it need not outlive its last client. */
  private dismiss(sessionId: string): void {
    this.clients.delete(sessionId);
    if (this.clients.size === 0 && !this.hasRun && !this.isClosed) this.onShutdown();
  }

  private start(): Kernel {
    return new Kernel({
      cwd: this.cwd(),
      publish: (message) => this.publish(message),
      onShutdown: (restart) => (restart ? this.restart() : this.onShutdown()),
    });
  }

  private publish(message: Message): void {
    this.lastActivity = new Date();
    this.hasRun ||= message.header.msg_type === "execute_input";
    if (message.header.msg_type === "status") this.state = String(message.content.execution_state);
    for (const client of this.clients.values()) client.send({ channel: "iopub", message });
  }
}
