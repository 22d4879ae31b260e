/** The kernel's handle on the child process that compiles and runs cells. */
import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { createWorkspace } from "../../src/host/node/workspace.js";
import { nodeArguments } from "../package.js";
import { EVENTS_FD, type ExecutorEvent, type Job } from "../workspace/events.js";

const KEPT_STDERR = 8192;

export interface Ending {
  readonly signal: NodeJS.Signals | null;
  readonly code: number | null;
  /** The end of what the process wrote there. */
  readonly stderr: string;
}

export class Executor {
  /** Resolves once the process is gone, and its temporary files are removed. Any clang that it ran ends with it. */
  readonly ended: Promise<Ending>;
  isAlive = true;
  private readonly child: ChildProcess;
  private onEvent: ((event: ExecutorEvent) => void) | undefined;
  private onEnd: ((ending: Ending) => void) | undefined;
  private stderr = "";

  constructor(cwd?: string) {
    const workspace = createWorkspace();
    // Without Liftoff, wasm is fully optimized from its first call.
    const args = ["--no-liftoff", ...nodeArguments("executor/main"), String(process.pid), workspace.folder];
    this.child = spawn(process.execPath, args, {
      cwd,
      // In a process group of its own, so that one signal also ends what a native program has started.
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "ipc", "pipe"],
    });
    this.listen();
    this.child.on("exit", () => this.kill());
    this.child.on("error", (error) => {
      this.stderr += error.message;
    });
    this.ended = new Promise((resolve) => {
      this.child.on("close", (code, signal) => {
        this.isAlive = false;
        workspace.remove();
        const ending = { code, signal, stderr: this.stderr };
        this.onEnd?.(ending);
        resolve(ending);
      });
    });
  }

  /** Resolves after the `done` event, or with the ending if the process dies first. */
  run(job: Job, onEvent: (event: ExecutorEvent) => void): Promise<Ending | undefined> {
    this.stderr = "";
    return new Promise((resolve) => {
      this.onEnd = resolve;
      this.onEvent = (event) => {
        onEvent(event);
        if (event.kind !== "done") return;
        this.onEvent = undefined;
        resolve(undefined);
      };
      this.child.send(job);
    });
  }

  kill(): void {
    if (!this.isAlive || this.child.pid === undefined) return;
    this.isAlive = false;
    try {
      process.kill(-this.child.pid, "SIGKILL");
    } catch {
      // The group is empty already, or the system has no process groups.
      this.child.kill("SIGKILL");
    }
  }

  private listen(): void {
    createInterface({ input: this.child.stdio[EVENTS_FD] as Readable }).on("line", (line) => {
      const event = parseEvent(line);
      if (event) this.onEvent?.(event);
    });
    this.child.stdout?.setEncoding("utf8").on("data", (text: string) => {
      this.onEvent?.({ kind: "stream", name: "stdout", text });
    });
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR);
    });
  }
}

/** A process that dies while it writes leaves half a line. */
function parseEvent(line: string): ExecutorEvent | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
