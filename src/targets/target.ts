import { readFileSync } from "node:fs";

/** Ops of one class cost the same. */
export type CostClass =
  | "free"
  /** A change of width, or a step to an address. On scalars it is part of another instruction. */
  | "addressing"
  | "plain"
  /** One instruction on lanes of up to 32 bits, and several on wider ones. */
  | "plainUpTo32"
  | "several"
  | "select"
  | "multiply"
  | "integerDivision"
  | "floatArithmetic"
  | "floatDivision"
  /** Between integers and floats. */
  | "conversion"
  /** A function that `expand-math` computes on all lanes at once. */
  | "polynomial"
  | "call"
  | "load"
  | "store";

export type TargetName = "wasm" | "sse" | "avx2" | "avx512" | "neon";

/** What the vectorizer needs to know about a machine. */
export interface Target {
  readonly name: TargetName;
  readonly vectorBits: number;
  readonly vectorRegisters: number;
  /** The narrowest lane that has masked loads and stores, if any has. */
  readonly maskedLaneBits?: number;
  readonly hasGather: boolean;
  readonly hasScatter: boolean;
  /** Whether the native backend adds eight unsigned bytes with one instruction. */
  readonly sumsBytes?: boolean;
}

export const targets: Readonly<Record<TargetName, Target>> = {
  wasm: { name: "wasm", vectorBits: 128, vectorRegisters: 14, hasGather: false, hasScatter: false },
  sse: { name: "sse", vectorBits: 128, vectorRegisters: 16, hasGather: false, hasScatter: false },
  avx2: {
    name: "avx2",
    vectorBits: 256,
    vectorRegisters: 16,
    maskedLaneBits: 32,
    hasGather: true,
    hasScatter: false,
    sumsBytes: true,
  },
  avx512: {
    name: "avx512",
    vectorBits: 512,
    vectorRegisters: 32,
    maskedLaneBits: 8,
    hasGather: true,
    hasScatter: true,
  },
  neon: { name: "neon", vectorBits: 128, vectorRegisters: 32, hasGather: false, hasScatter: false },
};

/** The target of the native backend. Only Linux lists the x86 features; elsewhere SSE is the safe guess. */
export function hostTarget(): Target {
  if (process.arch === "arm64") return targets.neon;
  const features = process.platform === "linux" ? readFileSync("/proc/cpuinfo", "utf8") : "";
  if (/\bavx512bw\b/.test(features)) return targets.avx512;
  return /\bavx2\b/.test(features) ? targets.avx2 : targets.sse;
}
