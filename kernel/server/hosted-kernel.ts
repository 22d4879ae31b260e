/** A kernel and the websocket clients that share it. It keeps its id and its clients across a restart. */
import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import { KERNEL_NAME } from "../../renderers/notebook/format.js";
import { Kernel } from "../protocol/kernel.js";
import type { Message } from "../protocol/messages.js";
import { Client } from "./client.js";

export class HostedKernel {
  readonly id = randomUUID();
  private kernel: Kernel;
  private readonly clients = new Map<string, Client>();
  private state = "idle";
  private lastActivity = new Date();

  constructor(
    private readonly cwd: string,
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
  connect(socket: WebSocket, sessionId: string): void {
    const client: Client =
      this.clients.get(sessionId) ??
      new Client({
        onGone: () => this.clients.delete(sessionId),
        onRequest: ({ channel, message }) => {
          if (channel !== "shell" && channel !== "control") return;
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
    await this.kernel.close();
    for (const client of this.clients.values()) client.close();
  }

  private start(): Kernel {
    return new Kernel({
      cwd: this.cwd,
      publish: (message) => this.publish(message),
      onShutdown: (restart) => (restart ? this.restart() : this.onShutdown()),
    });
  }

  private publish(message: Message): void {
    this.lastActivity = new Date();
    if (message.header.msg_type === "status") this.state = String(message.content.execution_state);
    for (const client of this.clients.values()) client.send({ channel: "iopub", message });
  }
}
