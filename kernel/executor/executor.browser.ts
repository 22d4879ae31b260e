/** A page's handle on the worker that compiles and runs cells. */
import type { Carried } from "../../src/host/carried.js";
import type { ExecutorEvent, Job } from "../workspace/events.js";
import type { Ending } from "./executor.js";
import type { WorkerJob } from "./main.browser.js";

/** The page gives these before it opens a session. */
export interface WorkerSupplies {
  /** Of `main.browser.ts`, bundled. */
  scriptUrl(): Promise<string>;
  carriedFor(cwd: string | undefined): Promise<Carried>;
}

let supplies: WorkerSupplies;

export function supplyWorkers(given: WorkerSupplies): void {
  supplies = given;
}

export class Executor {
  readonly ended: Promise<Ending>;
  isAlive = true;
  private readonly worker: Promise<Worker | undefined>;
  private onEvent: ((event: ExecutorEvent) => void) | undefined;
  private onEnd: (ending: Ending) => void = () => {};

  constructor(private readonly cwd?: string) {
    this.ended = new Promise((resolve) => {
      this.onEnd = resolve;
    });
    this.worker = this.start().catch((error) => void this.end(String(error)));
  }

  /** Resolves after the `done` event, or with the ending if the worker ends first. */
  run(job: Job, onEvent: (event: ExecutorEvent) => void): Promise<Ending | undefined> {
    const done = new Promise<undefined>((resolve) => {
      this.onEvent = (event) => {
        onEvent(event);
        if (event.kind === "done") resolve(undefined);
      };
    });
    this.send(job).catch((error) => this.end(String(error)));
    return Promise.race([done, this.ended]);
  }

  kill(): void {
    this.end("");
  }

  private async start(): Promise<Worker> {
    const worker = new Worker(await supplies.scriptUrl());
    worker.onmessage = ({ data }) => this.onEvent?.(JSON.parse(data));
    worker.onerror = ({ message }) => this.end(message ?? "its script could not be loaded");
    return worker;
  }

  private async send(job: Job): Promise<void> {
    const message: WorkerJob = { job, carried: await supplies.carriedFor(this.cwd) };
    (await this.worker)?.postMessage(message);
  }

  private end(stderr: string): void {
    this.isAlive = false;
    this.onEvent = undefined;
    this.worker.then((worker) => worker?.terminate());
    this.onEnd({ signal: null, code: null, stderr });
  }
}
