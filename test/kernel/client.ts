/** A small Jupyter client on real sockets, for a kernel in a process of its own. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Dealer, Request, Subscriber } from "zeromq";
import { Wire } from "../../kernel/protocol/wire.js";
import { cli } from "./built.js";
import { scratchFolder, until } from "./support.js";

export function request(type, content) {
  const header = { msg_id: randomUUID(), msg_type: type, session: "test", username: "test", version: "5.4" };
  return { header, parent_header: {}, metadata: {}, content };
}

/** The executors' folders go here, so their command lines name it too. */
const temporary = scratchFolder();

export async function startKernel(env = {}) {
  const folder = scratchFolder();
  const ports = { shell_port: 1, control_port: 2, stdin_port: 3, iopub_port: 4, hb_port: 5 };
  const connection = { transport: "ipc", ip: join(folder, "socket"), key: "secret", ...ports };
  writeFileSync(join(folder, "connection.json"), JSON.stringify(connection));
  const child = spawn(process.execPath, [cli, "kernel", "-f", join(folder, "connection.json")], {
    env: { ...process.env, TMPDIR: temporary, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });

  const wire = new Wire(connection.key);
  const options = { linger: 0, sendHighWaterMark: 0 };
  const sockets = {
    shell: new Dealer(options),
    control: new Dealer(options),
    iopub: new Subscriber(),
    hb: new Request({ linger: 0 }),
  };
  for (const [name, socket] of Object.entries(sockets))
    socket.connect(`ipc://${connection.ip}-${ports[`${name}_port`]}`);
  sockets.iopub.subscribe();

  /** By the id of the request that caused them. */
  const published = new Map();
  const replies = new Map();
  async function read(socket, take) {
    for await (const frames of socket) take(wire.decode(frames).message);
  }
  for (const socket of [sockets.shell, sockets.control])
    read(socket, (message) => replies.set(message.parent_header.msg_id, message));
  read(sockets.iopub, (message) => {
    const id = message.parent_header.msg_id;
    published.set(id, [...(published.get(id) ?? []), message]);
  });
  await until(() => published.get(undefined), "the welcome");

  async function send(type, content, channel = "shell") {
    const message = request(type, content);
    await sockets[channel].send(wire.encode([], message));
    return message.header.msg_id;
  }

  async function answer(id) {
    const isIdle = () => published.get(id)?.at(-1).content.execution_state === "idle";
    await until(() => replies.has(id) && isIdle(), "a reply");
    return { ...replies.get(id).content, published: published.get(id) };
  }

  return {
    child,
    temporary,
    sockets,
    published,
    replies,
    send,
    answer,
    log: () => log,
    exited: once(child, "exit"),
    ask: async (type, content, channel) => answer(await send(type, content, channel)),
    execute: async (code, more) => answer(await send("execute_request", { code, ...more })),
    close() {
      child.kill();
      for (const socket of Object.values(sockets)) socket.close();
    },
  };
}
