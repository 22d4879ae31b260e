/** What the three backends have in common. */
import type { Scalar } from "../ir/definition.js";
import { DiagnosticError } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import type { Type } from "../ir/types.js";

export type BackendName = "interp" | "wasm" | "native";

/**
 * A contiguous row-major array, for a memref or pointer parameter. Arrays with the same `buffer` overlap, and the
 * buffer holds the changes when a call returns.
 */
export interface ArrayValue {
  readonly buffer: ArrayBuffer;
  readonly byteOffset: number;
  readonly element: Type;
  readonly shape: readonly number[];
  /** Of a struct or a table: the addresses that it holds during a call. Before and after, their bytes are zero. */
  readonly pointers?: readonly HeldPointer[];
}

export interface HeldPointer {
  /** From the start of the buffer. */
  readonly offset: number;
  readonly bytes: number;
  readonly target: ArrayValue;
}

/** An argument or a result. A vector is the list of its lanes. */
export type HostValue = Scalar | readonly Scalar[] | ArrayValue;

/** A fault of the running program: a trap, an access out of bounds, undefined behavior. */
export class Trap extends DiagnosticError {
  override readonly name = "Trap";
}

export interface RunOptions {
  /** Takes what the program prints, as it prints it. */
  readonly write?: (text: string) => void;
  /** Takes what it writes to `stderr`, which otherwise goes to `write`. */
  readonly writeError?: (text: string) => void;
  /** The functions that will be called. The default is all of them. */
  readonly entries?: readonly string[];
}

/** Calls one function on fixed arguments `repeats` times, from inside the compiled code, and gives nanoseconds. */
export type Timer = (repeats: number) => number;

export interface Program {
  /**
   * Arguments and results follow the signature that the function had when it was read. Constructors run before the
   * first call. Throws `Trap`.
   */
  call(name: string, args: readonly HostValue[]): HostValue[];
  /** The arrays are copied once, and do not change. */
  timer(name: string, args: readonly HostValue[]): Timer;
  /** Runs the destructors, unless the last call failed. Throws `Trap` if one of them does. */
  dispose(): void;
}

export type Backend = (module: Operation, options?: RunOptions) => Promise<Program>;

/** `start` is a reading of `performance.now()`. */
export const nanosecondsSince = (start: number): number => (performance.now() - start) * 1e6;
