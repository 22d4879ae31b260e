/**
 * Times the interrupt of an endless loop on each backend: `node --import tsx test/bench/interrupt.ts`.
 *
 * A client on real sockets waits until the loop has begun, sends the interrupt, and stops the clock when the kernel is
 * idle. It then runs a cell that needs an earlier definition. The client polls, which adds up to 20 ms to each time.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { max, median } from "simple-statistics";
import { startKernel } from "../kernel/client.js";
import { constant, spin, until } from "../kernel/support.js";
import { findTool } from "../support/tools.js";

const GOAL_MS = 1000;
const RUNS = 5;
/** As long as someone takes to see that a loop does not end. */
const PATIENCE_MS = 1000;

const kernel = await startKernel();
await kernel.execute(`${constant("kept", 7)}\n${spin}`);

async function measure(backend) {
  const id = await kernel.send("execute_request", { code: `%run @spin(true, [1]) --backend ${backend}` });
  await until(() => kernel.published.get(id)?.some(({ header }) => header.msg_type === "stream"), "the loop");
  await sleep(PATIENCE_MS);
  const start = performance.now();
  await kernel.send("interrupt_request", {}, "control");
  const { ename } = await kernel.answer(id);
  const idle = performance.now() - start;
  const { status } = await kernel.execute("%expect @kept() == 7");
  if (ename !== "Interrupted" || status !== "ok")
    throw new Error(`the loop gave ${ename}, and the next cell ${status}`);
  return { idle, next: performance.now() - start };
}

try {
  for (const backend of ["interp", "wasm", ...(findTool("clang") ? ["native"] : [])]) {
    const results = [];
    for (let run = 0; run < RUNS; run++) results.push(await measure(backend));
    const [idle, next] = ["idle", "next"].map((name) => results.map((result) => Math.round(result[name])));
    console.log(`${backend}: idle after ${median(idle)} ms, at worst ${max(idle)} ms (goal ${GOAL_MS} ms)`);
    console.log(`  the next cell was done after ${median(next)} ms`);
    if (max(idle) > GOAL_MS) process.exitCode = 1;
  }
} finally {
  kernel.close();
}
