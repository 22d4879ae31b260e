/** The executor as a worker. It holds nothing that the page cannot rebuild from text, so it may be ended at any time. */
import "../browser/gaps.js";
import type { Carried } from "../../src/host/carried.js";
import { useCarried } from "../../src/host/index.browser.js";
import type { Job } from "../workspace/events.js";
import { runCell } from "./run-cell.js";

export interface WorkerJob {
  readonly job: Job;
  readonly carried: Carried;
}

addEventListener("message", ({ data: { job, carried } }: MessageEvent<WorkerJob>) => {
  useCarried(carried);
  // As between processes, an event travels as JSON, which drops what is undefined.
  runCell(job, (event) => postMessage(JSON.stringify(event)));
});
