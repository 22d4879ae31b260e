/** The kinds of `memref.atomic_rmw` and of the reductions of `affine.parallel`. */
import type { Scalar } from "../../../ir/definition.js";

export interface CombiningKind {
  /** The op that combines two values. `assign` has none. */
  readonly op?: string;
  /** The value that changes no other. */
  neutral(bits: number): Scalar;
}

/** In the order of MLIR's numbering. */
export const atomicKinds: readonly CombiningKind[] = [
  { op: "arith.addf", neutral: () => 0 },
  { op: "arith.addi", neutral: () => 0n },
  { op: "arith.andi", neutral: () => -1n },
  { neutral: () => 0n },
  { op: "arith.maximumf", neutral: () => -Infinity },
  { op: "arith.maxnumf", neutral: () => Number.NaN },
  { op: "arith.maxsi", neutral: (bits) => -(1n << BigInt(bits - 1)) },
  { op: "arith.maxui", neutral: () => 0n },
  { op: "arith.minimumf", neutral: () => Infinity },
  { op: "arith.minnumf", neutral: () => Number.NaN },
  { op: "arith.minsi", neutral: (bits) => (1n << BigInt(bits - 1)) - 1n },
  { op: "arith.minui", neutral: () => -1n },
  { op: "arith.mulf", neutral: () => 1 },
  { op: "arith.muli", neutral: () => 1n },
  { op: "arith.ori", neutral: () => 0n },
  { op: "arith.xori", neutral: () => 0n },
];
