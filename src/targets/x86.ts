/** x86-64 at the levels v2, v3 and v4. docs/performance.md says how the costs were fitted. */
import type { Cpu, TargetFamily } from "./target.js";

// biome-ignore format: a table
export const zen3: Cpu = {
  models: /AMD|znver/,
  origin: "fitted to sweeps on an AMD Zen 3",
  costs: {
    scalarOp: 0.3, vectorOp: 0.35, load: 0.4, store: 0.7, select: 0.5, branch: 1.5, loop: 0.7, spill: 1.5,
    shuffle: 0.5, wideShuffle: 1.2, extract: 0.7, insert: 0.35,
    maskedLoad: 0.8, maskedStore: 10, emulatedMask: 1.6, compress: 5, gather: 1.3,
    floatDivision: 3.5, integerDivision: 7, constantDivision: 2, polynomial: 9, call: 20,
  },
  latencies: {
    free: 0, addressing: 0, multiply: 3, floatArithmetic: 3, floatDivision: 12, integerDivision: 12, polynomial: 70, call: 30,
    leastOnVectors: 1, memory: 4, scalarForwarding: 4, forwarding: 10, forwardingStall: 20, splice: 4, wideSplice: 8,
  },
  issueWidth: 4,
  memoryPorts: 2,
  firstCacheBytes: 32 * 1024,
  avoidsMaskedStores: true,
};

const intel: Cpu = {
  ...zen3,
  models: /Intel|well$|lake|rapids/,
  origin: "those of an AMD Zen 3, and not measured on an Intel processor",
  avoidsMaskedStores: false,
};

const withMaskRegisters: Cpu = {
  ...intel,
  models: /AMD|Intel/,
  origin: "those of an AMD Zen 3, with cheaper masked stores and compression",
  costs: { ...zen3.costs, maskedStore: 1.2, compress: 3 },
};

const triple = "x86_64-unknown-linux-gnu";

export const sse: TargetFamily = {
  name: "sse",
  triple,
  march: "x86-64-v2",
  typicalCpu: "znver4",
  features: [],
  llvmFeatures: ["sse4.2", "popcnt"],
  vectorBits: 128,
  vectorRegisters: 16,
  cpus: [zen3],
};

export const avx2: TargetFamily = {
  ...sse,
  name: "avx2",
  march: "x86-64-v3",
  features: ["avx2"],
  llvmFeatures: ["avx2", "fma", "f16c", "bmi", "bmi2", "popcnt"],
  vectorBits: 256,
  maskedLaneBits: 32,
  hasGather: true,
  sumsBytes: true,
  compress: "table for whole registers",
  cpus: [zen3, intel],
};

export const avx512: TargetFamily = {
  ...sse,
  name: "avx512",
  march: "x86-64-v4",
  features: ["avx512bw"],
  llvmFeatures: [...(avx2.llvmFeatures ?? []), "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512cd"],
  vectorBits: 512,
  vectorRegisters: 32,
  maskedLaneBits: 8,
  hasGather: true,
  hasScatter: true,
  sumsBytes: true,
  compress: "instruction",
  cpus: [withMaskRegisters],
};
