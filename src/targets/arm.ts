/** AArch64, with NEON alone and with SVE. */
import type { Cpu, TargetFamily } from "./target.js";
import { zen3 } from "./x86.js";

/** Two vector pipes of 128 bits, as in the Neoverse N1 and N2. */
// biome-ignore format: a table
const neoverse: Cpu = {
  ...zen3,
  models: /cortex/,
  origin: "a judgement of a core with two vector pipes, and not measured",
  costs: {
    scalarOp: 0.3, vectorOp: 0.5, load: 0.4, store: 0.6, select: 0.5, branch: 1.5, loop: 0.7, spill: 1.5,
    shuffle: 0.5, wideShuffle: 1, extract: 1, insert: 0.7,
    maskedLoad: 0.4, maskedStore: 0.6, emulatedMask: 2, compress: 5, gather: 1,
    floatDivision: 7, integerDivision: 10, constantDivision: 3, polynomial: 12, call: 20,
  },
  latencies: { ...zen3.latencies, multiply: 4, floatDivision: 10, splice: 2, wideSplice: 2 },
  firstCacheBytes: 64 * 1024,
  avoidsMaskedStores: false,
};

/** Those that have the dot product of ARMv8.2. */
const withDotProduct: Cpu = {
  ...neoverse,
  models: /^(?:neoverse|ampere|grace|cobalt|oryon|apple-m|Apple M|cortex-x|cortex-a(?:55|5\d\d|7[5-8]|7\d\d))/,
  dotsBytes: true,
};

export const neon: TargetFamily = {
  name: "neon",
  triple: "aarch64-unknown-linux-gnu",
  march: "armv8-a",
  typicalCpu: "neoverse-n2",
  features: [],
  llvmFeatures: ["neon"],
  vectorBits: 128,
  vectorRegisters: 32,
  structuredFields: 4,
  addsPairs: true,
  cpus: [neoverse, withDotProduct],
};

export const sve: TargetFamily = {
  ...neon,
  name: "sve",
  march: "armv8.2-a+sve",
  emulatedCpu: (vscale) => `max,sve-default-vector-length=${16 * vscale}`,
  features: ["sve"],
  llvmFeatures: ["neon", "sve"],
  scalable: {
    typicalVscale: 1,
    maxVscale: 16,
    tail: "predicate",
    can: { maskedLaneBits: 8, hasGather: true, hasScatter: true, dividesIntegers: true },
  },
};
