/** RISC-V with the vector extension, version 1.0. */
import type { Cpu, TargetFamily } from "./target.js";
import { zen3 } from "./x86.js";

/** Two instructions in a cycle, and one vector of 128 bits. */
// biome-ignore format: a table
const twoWide: Cpu = {
  ...zen3,
  models: /sifive|spacemit/,
  origin: "a judgement of a core that issues two instructions in a cycle, and not measured",
  costs: {
    scalarOp: 0.5, vectorOp: 1, load: 1, store: 1, select: 1, branch: 2, loop: 1.5, spill: 2,
    shuffle: 1, wideShuffle: 2, extract: 2, insert: 2,
    maskedLoad: 1, maskedStore: 1, emulatedMask: 3, compress: 5, gather: 1,
    floatDivision: 12, integerDivision: 12, constantDivision: 4, polynomial: 24, call: 30,
  },
  latencies: { ...zen3.latencies, floatArithmetic: 4, floatDivision: 20, integerDivision: 20 },
  issueWidth: 2,
  memoryPorts: 1,
  avoidsMaskedStores: false,
};

export const rvv: TargetFamily = {
  name: "rvv",
  triple: "riscv64-unknown-linux-gnu",
  march: "rv64gcv",
  typicalCpu: "spacemit-x60",
  emulatedCpu: (vscale) => `rv64,v=true,vext_spec=v1.0,vlen=${64 * vscale}`,
  features: ["v"],
  llvmFeatures: ["m", "a", "f", "d", "c", "v"],
  vectorBits: 128,
  vectorRegisters: 32,
  dividesIntegers: true,
  structuredFields: 8,
  scalable: {
    typicalVscale: 2,
    maxVscale: 1024,
    tail: "length",
    can: { maskedLaneBits: 8, hasGather: true, hasScatter: true },
  },
  cpus: [twoWide],
};
