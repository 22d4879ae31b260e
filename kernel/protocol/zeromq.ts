/** The transport that Jupyter itself speaks: five ZeroMQ sockets. */
import { Reply, Router, XPublisher } from "zeromq";
import { Kernel } from "./kernel.js";
import { Wire } from "./wire.js";

const channels = ["shell", "control", "stdin", "iopub", "hb"] as const;
type Channel = (typeof channels)[number];

/** The content of a connection file. */
export type Connection = Record<`${Channel}_port`, number> & {
  readonly transport: string;
  readonly ip: string;
  readonly key: string;
  readonly signature_scheme?: string;
};

/** Without a high-water mark, a client that reads late loses nothing. Each cell's output is capped instead. */
const socketOptions = { sendHighWaterMark: 0, linger: 500 };

function address(connection: Connection, channel: Channel): string {
  const { transport, ip } = connection;
  return `${transport}://${ip}${transport === "tcp" ? ":" : "-"}${connection[`${channel}_port`]}`;
}

/** A socket takes one send at a time. */
class SendQueue {
  drained = Promise.resolve();

  constructor(private readonly socket: Router | XPublisher) {}

  send(frames: Buffer[]): void {
    this.drained = this.drained.then(() => (this.socket.closed ? undefined : this.socket.send(frames)));
  }
}

/** Runs a kernel until a client shuts it down or `stopped` resolves. */
export async function serveZeromq(connection: Connection, stopped: Promise<unknown>): Promise<void> {
  const wire = new Wire(connection.key, connection.signature_scheme);
  const sockets = {
    shell: new Router(socketOptions),
    control: new Router(socketOptions),
    stdin: new Router(socketOptions),
    iopub: new XPublisher({ ...socketOptions, verbosity: "allSubs" }),
    hb: new Reply({ linger: 0 }),
  };
  const queues = {
    shell: new SendQueue(sockets.shell),
    control: new SendQueue(sockets.control),
    iopub: new SendQueue(sockets.iopub),
  };
  await Promise.all(channels.map((channel) => sockets[channel].bind(address(connection, channel))));

  let onShutdown = (): void => {};
  const shutDown = new Promise<void>((resolve) => {
    onShutdown = resolve;
  });
  const kernel = new Kernel({
    publish: (message) => queues.iopub.send(wire.encode([Buffer.from(message.header.msg_type)], message)),
    onShutdown,
  });
  process.on("SIGINT", () => kernel.interrupt());

  async function readRequests(channel: "shell" | "control"): Promise<void> {
    for await (const frames of sockets[channel]) {
      try {
        const { identities, message } = wire.decode(frames);
        kernel.receive(channel, message, (reply) => queues[channel].send(wire.encode(identities, reply)));
      } catch (error) {
        console.error(`lanebook: ignored a message on ${channel}: ${(error as Error).message}`);
      }
    }
  }

  async function greetSubscribers(): Promise<void> {
    for await (const [event] of sockets.iopub) {
      const isSubscription = event[0] === 1;
      const topic = event.subarray(1);
      if (isSubscription) queues.iopub.send(wire.encode([topic], kernel.welcome(topic.toString())));
    }
  }

  async function echoHeartbeats(): Promise<void> {
    for await (const frames of sockets.hb) await sockets.hb.send(frames);
  }

  try {
    await Promise.race([
      shutDown,
      stopped,
      readRequests("shell"),
      readRequests("control"),
      greetSubscribers(),
      echoHeartbeats(),
    ]);
  } finally {
    await kernel.close();
    await Promise.all(Object.values(queues).map((queue) => queue.drained));
    for (const socket of Object.values(sockets)) socket.close();
  }
}
