import type { HostValue } from "../../src/runtime/program.js";

export type Request =
  /** `text` is a lowered module as MLIR. */
  | { readonly kind: "load"; readonly id: number; readonly text: string }
  | { readonly kind: "call"; readonly id: number; readonly name: string; readonly args: readonly HostValue[] }
  | { readonly kind: "dispose"; readonly id: number };

export type Reply =
  /** `args` are as the call left them. */
  | {
      readonly kind: "done";
      readonly results: HostValue[];
      readonly args: readonly HostValue[];
      readonly output: string;
    }
  | { readonly kind: "trap" | "refused"; readonly message: string };

/** The interpreter has run each input before, so native code needs a small part of this. */
export const CALL_SECONDS = 10;
