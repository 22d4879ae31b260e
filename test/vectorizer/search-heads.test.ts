import { test } from "uvu";
import * as assert from "uvu/assert";
import { addCounters, readCounters } from "../../kernel/measure/counters.js";
import { load } from "../../src/api/emit.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { i32 } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import { compileC } from "../../src/syntax/c/index.js";
import { testWith } from "../support/tools.js";

const SORT = `long sort(int n, int *a) {
  long moved = 0;
  for (int i = 1; i < n; i++) {
    int v = a[i], j = i - 1;
    for (; j >= 0 && a[j] > v; j--) moved += a[j + 1] = a[j];
    a[j + 1] = v;
  }
  return moved;
}`;

testWith(
  ["clang"],
  "an insertion sort is right at every distance, and takes vectors only for the long ones",
  async () => {
    for (const backend of ["interp", "wasm", "native"]) {
      const { module } = await compileC({ name: "sort.c", text: SORT });
      const { remarks } = optimizeInPlace(module, { target: backend === "native" ? "native" : "wasm", vf: 4 });
      const counters = addCounters(module, remarks);
      const program = await load(module, backend);
      const vectorTrips = () => readCounters(program, counters).find(({ version }) => version === "vector").trips;
      for (const length of [40, 9, 13]) {
        for (let distance = 0; distance < length; distance++) {
          const sorted = Array.from({ length }, (_, at) => 3 * at);
          const passed = sorted.slice(length - distance);
          const values = [...sorted.toSpliced(length - 1 - distance, 1), sorted[length - 1 - distance]];
          const array = createArray(i32, [length], (at) => BigInt(values[at]));
          const before = vectorTrips();
          const [moved] = program.call("sort", [BigInt(length), array]);
          assert.equal([Number(moved), [...new Int32Array(array.buffer)]], [passed.reduce((a, b) => a + b, 0), sorted]);
          assert.is(vectorTrips() - before, Math.floor(Math.max(0, distance - 8) / 4), `at a distance of ${distance}`);
        }
      }
      program.dispose();
    }
  },
);

test.run();
