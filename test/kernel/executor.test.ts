/** The executor's work, in this process, so that its memory can be read and a fuzzer runs fast. */
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runCell } from "../../kernel/executor/run-cell.js";
import { emptyState } from "../../kernel/session/state.js";
import { constant } from "./support.js";

async function run(state, name, text) {
  const outcome = { state, failure: undefined };
  // The state crosses between processes as JSON.
  await runCell({ state: JSON.parse(JSON.stringify(state)), cell: { name, text } }, (event) => {
    if (event.kind === "state") outcome.state = event.state;
    if (event.kind === "done") outcome.failure = event.failure;
  });
  return outcome;
}

test("memory is flat over 1,000 redefinitions", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const ballast = `// ${"x".repeat(20_000)}\n`;
  let state = emptyState;
  const heaps = [];
  for (let count = 1; count <= 1200; count++) {
    const outcome = await run(state, `In[${count}]`, `${constant("f", count).replace("\n", ballast)}\nN = ${count}`);
    assert.is(outcome.failure, undefined);
    state = outcome.state;
    if (count % 1000 !== 200) continue;
    collect();
    heaps.push(process.memoryUsage().heapUsed);
  }
  assert.equal([state.units.length, state.bindings.length], [1, 1]);
  // Keeping each cell's text alone would take 20 MB.
  assert.ok(heaps[1] - heaps[0] < 4e6, `the heap grew by ${heaps[1] - heaps[0]} bytes`);
});

test.run();
