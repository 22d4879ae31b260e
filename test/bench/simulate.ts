/** Simulates one kernel on the data of the harness, as `%sweep` would. */
import { ownAssembly } from "../../src/api/assembly.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { read } from "../../src/api/read.js";
import { simulateCall } from "../../src/backends/native/simulation/index.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { range } from "../../src/ir/lists.js";
import { i8 } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import { bytes, fill, N } from "./buffers.mjs";

/** `text` holds the one kernel. Undefined where it cannot be simulated. */
export async function simulatedCycles(text, name, options, costs) {
  const { module } = await read({ name: "kernel.c", text }, "c");
  const { remarks } = optimizeInPlace(module, { target: "native", ...options });
  const buffers = range(7).map(() => createArray(i8, [bytes(N)]));
  fill({ view: (Type, k) => new Type(buffers[k].buffer) }, text.includes("// fill=f64"), N);
  try {
    const assembly = await ownAssembly(module, remarks, name);
    return await simulateCall(assembly, [BigInt(N), ...buffers], costs);
  } catch (error) {
    if (error instanceof DiagnosticError) return undefined;
    throw error;
  }
}
