/** `lanebook kernel`: what Jupyter starts. */
import { readFileSync } from "node:fs";
import { isRunning } from "../processes.js";
import { type Connection, serveZeromq } from "../protocol/zeromq.js";
import { InputError } from "./errors.js";

const PARENT_POLL_MS = 500;

function readConnection(path: string): Connection {
  try {
    const connection = JSON.parse(readFileSync(path, "utf8"));
    if (typeof connection.key !== "string" || !connection.shell_port) throw new Error("it lacks a key or ports");
    return connection;
  } catch (error) {
    throw new InputError(`${path} is no connection file: ${(error as Error).message}`);
  }
}

/** A kernel that outlived its client would keep the client's pipes open for ever. */
function whenUnwanted(): Promise<unknown> {
  const client = Number(process.env.JPY_PARENT_PID);
  const parent = process.ppid;
  return new Promise((resolve) => {
    process.on("SIGTERM", resolve).on("SIGHUP", resolve);
    // On Windows the variable holds a handle, not a process id.
    if (!client || process.platform === "win32") return;
    const isGone = (): boolean => (client === parent ? process.ppid !== parent : !isRunning(client));
    setInterval(() => isGone() && resolve(undefined), PARENT_POLL_MS).unref();
  });
}

export async function kernel({ connectionFile }: { connectionFile: string }): Promise<void> {
  await serveZeromq(readConnection(connectionFile), whenUnwanted());
}
