/**
 * What instructions cost, in cycles of throughput on a core that issues about four at once, and in cycles of latency.
 * A vector cost is for one register. They are fitted to sweeps on Zen 3, as docs/performance.md describes.
 */
import type { Target } from "./target.js";

export interface CostTable {
  readonly scalarOp: number;
  readonly vectorOp: number;
  readonly load: number;
  readonly store: number;
  readonly shuffle: number;
  /** A shuffle that moves lanes between the 128-bit halves of a register. */
  readonly wideShuffle: number;
  readonly select: number;
  /** Moving one lane out of a vector, or into one. */
  readonly extract: number;
  readonly insert: number;
  readonly maskedLoad: number;
  readonly maskedStore: number;
  /** For each lane, where masks have no instruction. */
  readonly emulatedMask: number;
  /** Packing and storing the kept lanes of one register, or of eight lanes if that is fewer. */
  readonly compress: number;
  /** For each lane. */
  readonly gather: number;
  /** A branch on data, with its share of mispredictions. */
  readonly branch: number;
  /** The counter and the jump of one trip. */
  readonly loop: number;
  readonly floatDivision: number;
  readonly integerDivision: number;
  /** `exp` and its kin, as polynomials. */
  readonly transcendental: number;
  readonly call: number;
  /** The latency of a load that must wait for stores that cannot be forwarded to it. */
  readonly forwardingStall: number;
  readonly forwarding: number;
  readonly scalarForwarding: number;
  /** For each trip and each carried vector that has no register. */
  readonly spill: number;
}

const native: CostTable = {
  scalarOp: 0.3,
  vectorOp: 0.35,
  load: 0.4,
  store: 0.7,
  shuffle: 0.5,
  wideShuffle: 1.2,
  select: 0.5,
  extract: 0.7,
  insert: 0.35,
  maskedLoad: 0.8,
  maskedStore: 10,
  emulatedMask: 1.6,
  compress: 5,
  gather: 1.3,
  branch: 1.5,
  loop: 0.7,
  floatDivision: 3.5,
  integerDivision: 7,
  transcendental: 9,
  call: 20,
  forwardingStall: 20,
  forwarding: 10,
  scalarForwarding: 4,
  spill: 1.5,
};

/** V8 folds no load into an op, adds up each address apart, and checks the stack on every trip. */
const wasm: CostTable = {
  ...native,
  scalarOp: 0.4,
  load: 0.5,
  select: 1,
  maskedLoad: 1.2,
  compress: 3.5,
  loop: 1.2,
  call: 40,
  scalarForwarding: 9,
  wideShuffle: native.shuffle,
  spill: 3,
};

export function costsOf({ name }: Target): CostTable {
  if (name === "wasm") return wasm;
  return name === "avx512" ? { ...native, maskedStore: 1.2, compress: 3 } : native;
}
