/** The executor's work, in this process, so that its memory can be read and a fuzzer runs fast. */
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runCell } from "../../kernel/executor/run-cell.js";
import { emptyState } from "../../kernel/language/state.js";
import { fuzzCells } from "../fuzz/cell.js";
import { mutate, seededRandom } from "../fuzz/mutate.js";
import { constant, saxpy } from "./support.js";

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

test("a mutated cell is taken or refused with a location", () => {
  const { accepted, refused, failures } = fuzzCells({ count: 3000 });
  assert.equal(failures, []);
  assert.ok(accepted > 500 && refused > 500, `${accepted} accepted, ${refused} refused`);
});

test("so is a mutated command", async () => {
  const { state } = await run(emptyState, "In[1]", `${saxpy}\n${constant("f", 1)}\na = f32[9] iota\n%backend interp`);
  const lines = [
    "%run @saxpy(2.5, a[1:], f32[8] fill(1)) --vf 4 --uf 2",
    "%expect @saxpy(1, a, [1, 2]) leaves a[:2] == [0, 1] within 0.5",
    "%expect @f() != @f() --passes cse,dce",
    "%expect @saxpy(1, a, a) vector iterations >= 0",
    "%expect @saxpy loop 1 hint unroll.count applied",
    '%expect @f contains "i32" --as llvm --after cse:2',
    "%expect @saxpy line 5 checks < 2 --target avx2 --alias-checks overlap",
    "%pipeline default, cse\n%backend wasm\n%help run",
  ];
  let accepted = 0;
  for (let seed = 0; seed < Number(process.env.LANEBOOK_FUZZ_COUNT ?? 200); seed++) {
    const text = mutate(lines, seededRandom(seed));
    const { failure } = await run(state, "In[2]", text);
    assert.is.not(failure?.name, "InternalError", `${text}\n${failure?.message}`);
    if (failure) assert.match(failure.message, /In\[2\]:\d+:\d+: /);
    else accepted++;
  }
  assert.ok(accepted > 10);
});

test.run();
