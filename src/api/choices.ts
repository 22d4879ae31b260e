/** The values of the options that the library, the command line and cells share. Nothing here loads the compiler. */
import type { BackendName } from "../runtime/program.js";

export const backendNames: readonly BackendName[] = ["interp", "wasm", "native"];
export const DEFAULT_BACKEND: BackendName = "wasm";

/** `native` is whichever of the others this machine has. */
export const targetNames = ["wasm", "native", "sse", "avx2", "avx512", "neon", "sve", "rvv"] as const;
export const aliasCheckKinds = ["difference", "overlap"] as const;
export const formats = ["mlir", "llvm", "wat", "asm"] as const;

export type Format = (typeof formats)[number];

export interface Tuning {
  /** The machine that the plan is for. The default is the one that the source's flags name, or `wasm`. */
  readonly target?: (typeof targetNames)[number];
  /** A processor of that target, by clang's name for it. */
  readonly cpu?: string;
  /** The length at which scalable vectors run here, as a multiple of their least. */
  readonly vscale?: number;
  /** Forces a width past the cost model, never past legality. 1 keeps loops scalar. */
  readonly vf?: number;
  /** Forces an interleave count. */
  readonly uf?: number;
  /** `overlap` uses only LLVM's range-overlap test. */
  readonly aliasChecks?: (typeof aliasCheckKinds)[number];
}

export const tuningDocs = {
  vf: "force a vector width past the cost model, never past legality",
  uf: "force an interleave count",
  target: "the machine that the code is for",
  cpu: "a processor of the target, by clang's name for it",
  vscale: "the length at which scalable vectors run here, as a multiple of their least",
  aliasChecks: "overlap uses only LLVM's range-overlap test",
} as const;

/** An option has a value that it cannot have. */
export class OptionError extends RangeError {}

const MOST = { vf: 1024, uf: 64, vscale: 16 };
export type Factor = keyof typeof MOST;

/** Why a forced width, interleave count or vscale cannot be used, if it cannot. */
export function factorFault(name: Factor, value: number): string | undefined {
  const inRange = Number.isInteger(value) && value >= 1 && value <= MOST[name];
  if (name === "uf") return inRange ? undefined : `uf must be a whole number from 1 to ${MOST.uf}`;
  return inRange && Number.isInteger(Math.log2(value))
    ? undefined
    : `${name} must be a power of two from 1 to ${MOST[name]}`;
}

/** The interpreter runs what wasm would. */
export function targetOf(backend: BackendName): "wasm" | "native" {
  return backend === "native" ? "native" : "wasm";
}

export function targetOfFormat(format: Format): "wasm" | "native" | undefined {
  if (format === "wat") return "wasm";
  return format === "asm" ? "native" : undefined;
}
