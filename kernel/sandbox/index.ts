/**
 * Runs native code in a process of its own, since wrong code may spoil the heap or never end. The process serves one
 * request at a time, and is replaced after any fault.
 */
import { type ChildProcess, spawn } from "node:child_process";
import type { Compile } from "../../src/check/compiled.js";
import { fail } from "../../src/ir/diagnostics.js";
import { bytesOf, isArrayValue } from "../../src/runtime/arrays.js";
import { faultAt } from "../../src/runtime/faults.js";
import { printMlir } from "../../src/syntax/mlir/index.js";
import { nodeArguments } from "../package.js";
import { CALL_SECONDS, type Reply, type Request } from "./messages.js";

function endingOf(code: number | null, signal: NodeJS.Signals | null): string {
  if (signal === "SIGALRM") return `it is still running after ${CALL_SECONDS} seconds`;
  return signal ? `it crashes with ${signal}` : `it ends its process with status ${code}`;
}

class Sandbox {
  isLost = false;
  private readonly child: ChildProcess;
  private readonly ended: Promise<Reply>;
  private queue: Promise<unknown> = Promise.resolve();

  constructor() {
    this.child = spawn(process.execPath, nodeArguments("sandbox/main"), {
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
    });
    this.ended = new Promise((resolve) => {
      this.child.on("error", ({ message }) => resolve({ kind: "refused", message }));
      this.child.on("exit", (code, signal) => resolve({ kind: "trap", message: endingOf(code, signal) }));
    });
    this.ended.then(() => (this.isLost = true));
  }

  ask(request: Request): Promise<Reply> {
    const reply = this.queue.then(() => this.exchange(request));
    this.queue = reply;
    return reply;
  }

  private async exchange(request: Request): Promise<Reply> {
    const { child } = this;
    if (this.isLost) return { kind: "refused", message: "the process that ran native code has ended" };
    for (const handle of [child, child.channel]) handle?.ref();
    const answered = new Promise<Reply>((resolve) => child.once("message", resolve));
    // A process that cannot be written to has ended, and `ended` says how.
    child.send(request, () => {});
    const reply = await Promise.race([answered, this.ended]);
    if (reply.kind === "trap") {
      this.isLost = true;
      child.kill("SIGKILL");
    }
    // While it is idle, it must not keep this process alive.
    for (const handle of [child, child.channel]) handle?.unref();
    return reply;
  }
}

let current: Sandbox | undefined;
let loads = 0;

export const compileInSandbox: Compile = async (module, { write }) => {
  if (!current || current.isLost) current = new Sandbox();
  const [sandbox, id] = [current, loads++];
  const loaded = await sandbox.ask({ kind: "load", id, text: printMlir(module) });
  if (loaded.kind !== "done") fail(module.location, loaded.message);
  return {
    get isLost() {
      return sandbox.isLost;
    },
    async call(name, args) {
      const reply = await sandbox.ask({ kind: "call", id, name, args });
      if (reply.kind === "trap") throw faultAt(module, reply.message);
      if (reply.kind !== "done") return fail(module.location, reply.message);
      for (const [position, value] of args.entries()) {
        const changed = reply.args[position];
        if (isArrayValue(value) && isArrayValue(changed)) bytesOf(value).set(bytesOf(changed));
      }
      write?.(reply.output);
      return reply.results;
    },
    async dispose() {
      await sandbox.ask({ kind: "dispose", id });
    },
  };
};
