/** The executor process. It holds nothing that the kernel cannot rebuild from text, so it may be killed at any time. */
import { writeFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { EVENTS_FD, type Job } from "../workspace/events.js";

/** Runs on a thread of its own, since the main one may be in an endless loop when the kernel dies. */
const watchdog = `
  const { workerData: { kernel } } = require("node:worker_threads");
  setInterval(() => {
    if (process.ppid !== kernel) process.kill(-process.pid, "SIGKILL");
  }, 200);
`;

const [kernel, folder] = process.argv.slice(2);
// Set only now, so that a loader such as tsx has found its usual cache.
Object.assign(process.env, { TMPDIR: folder, TMP: folder, TEMP: folder });
new Worker(watchdog, { eval: true, execArgv: [], workerData: { kernel: Number(kernel) } });

const compiler = import("./run-cell.js");

process.on("message", async (job: Job) => {
  const { runCell } = await compiler;
  await runCell(job, (event) => writeFileSync(EVENTS_FD, `${JSON.stringify(event)}\n`));
});
