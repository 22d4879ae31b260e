/**
 * A session keeps the text of what was defined, and has an executor run each cell against it.
 *
 * A cell that fails changes nothing. A cell that is interrupted keeps what it had defined until then.
 */
import { DiagnosticError, formatDiagnostic } from "../../src/ir/diagnostics.js";
import type { Location, Source } from "../../src/ir/location.js";
import { type Ending, Executor } from "../executor/executor.js";
import { parseCell } from "../language/cell.js";
import { emptyState, type SessionState } from "../language/state.js";
import type { ExecutorEvent, Failure, Job, Output } from "../workspace/events.js";
import { OutputBatcher } from "./output-batcher.js";

function crashReason({ signal, code, stderr }: Ending): string {
  if (/out of memory|allocation failed/i.test(stderr)) return "the executor ran out of memory";
  if (signal === "SIGSEGV" || signal === "SIGBUS") {
    return `the program touched memory that is not its own (${signal}); --backend interp finds the access`;
  }
  if (signal === "SIGKILL") return "the executor was killed (SIGKILL), perhaps for lack of memory";
  if (signal) return `the program was stopped by ${signal}; --backend interp may find the cause`;
  if (code === null) return `the executor stopped: ${stderr}`;
  return `the executor exited with code ${code}\n${stderr}`.trimEnd();
}

export class Session {
  state: SessionState = emptyState;
  private executor: Executor | undefined;
  /** Already started, so that the cell after an interrupt or a crash need not wait. */
  private spare: Executor | undefined;
  private running: { interrupted: boolean } | undefined;
  private closed = false;
  private hasMoved = false;

  constructor(public cwd?: string) {}

  /** An executor stays in the folder where it started, so the next cell gets a new one. */
  moveTo(cwd: string): void {
    this.hasMoved ||= cwd !== this.cwd;
    this.cwd = cwd;
  }

  warmUp(): void {
    if (!this.closed) this.currentExecutor();
  }

  /** Runs one cell; the next must wait for it. */
  async execute(cell: Source, onOutput: (output: Output) => void, onlyDefines = false): Promise<Failure | undefined> {
    try {
      if (parseCell(cell).length === 0) return undefined;
    } catch (error) {
      if (error instanceof DiagnosticError) return { name: "Error", message: error.message };
      throw error;
    }
    if (this.hasMoved) {
      this.hasMoved = false;
      for (const executor of [this.executor, this.spare]) executor?.kill();
      this.executor = this.spare = undefined;
    }
    const outputs = new OutputBatcher(onOutput);
    try {
      return await this.runInExecutor({ state: this.state, cell, onlyDefines }, outputs);
    } finally {
      outputs.flush();
      if (!this.closed && !this.spare?.isAlive) this.spare = new Executor(this.cwd);
    }
  }

  async interrupt(): Promise<void> {
    if (!this.running) return;
    this.running.interrupted = true;
    this.executor?.kill();
    await this.executor?.ended;
  }

  async close(): Promise<void> {
    this.closed = true;
    const executors = [this.executor, this.spare];
    for (const executor of executors) executor?.kill();
    await Promise.all([this.interrupt(), ...executors.map((executor) => executor?.ended)]);
  }

  private currentExecutor(): Executor {
    if (this.executor?.isAlive) return this.executor;
    this.executor = this.spare?.isAlive ? this.spare : new Executor(this.cwd);
    this.spare = undefined;
    return this.executor;
  }

  private async runInExecutor(job: Job, outputs: OutputBatcher): Promise<Failure | undefined> {
    const { cell } = job;
    let { state } = job;
    let location: Location = { source: cell, line: 1, column: 1 };
    let failure: Failure | undefined;
    const onEvent = (event: ExecutorEvent): void => {
      if (event.kind === "at") location = { source: cell, line: event.line, column: event.column };
      else if (event.kind === "state") state = event.state;
      else if (event.kind === "done") failure = event.failure;
      else outputs.add(event);
    };

    const running = { interrupted: false };
    const finished = this.currentExecutor().run(job, onEvent);
    this.running = running;
    const ending = await finished;
    this.running = undefined;

    if (!ending) {
      if (!failure) this.state = state;
      return failure;
    }
    if (running.interrupted) this.state = state;
    const [name, message] = running.interrupted ? ["Interrupted", "interrupted"] : ["Crash", crashReason(ending)];
    return { name, message: formatDiagnostic({ severity: "error", message, location }) };
  }
}
