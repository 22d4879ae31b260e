import type { Cpu, TargetFamily } from "./target.js";
import { zen3 } from "./x86.js";

/** V8 on Zen 3. It folds no load into an op, adds up each address apart, and checks the stack on every trip. */
// biome-ignore format: a table
const v8: Cpu = {
  ...zen3,
  origin: "fitted to sweeps in V8 on an AMD Zen 3",
  costs: { ...zen3.costs, scalarOp: 0.4, load: 0.5, select: 1, maskedLoad: 1.2, compress: 3.5, loop: 1.2, call: 40, spill: 3 },
  latencies: { ...zen3.latencies, scalarForwarding: 9 },
};

export const wasm: TargetFamily = {
  name: "wasm",
  triple: "wasm32-unknown-unknown",
  features: [],
  vectorBits: 128,
  vectorRegisters: 14,
  compress: "table",
  knowsMemorySize: true,
  cpus: [v8],
};
