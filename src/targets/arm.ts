import type { TargetFamily } from "./target.js";
import { zen3 } from "./x86.js";

/** No ARM processor has been measured. */
export const neon: TargetFamily = {
  name: "neon",
  triple: "aarch64-unknown-linux-gnu",
  features: [],
  vectorBits: 128,
  vectorRegisters: 32,
  cpus: [zen3],
};
