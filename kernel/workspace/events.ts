/** What passes between the kernel and its executor. All of it is plain data. */
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import type { Source } from "../../src/ir/location.js";
import type { SessionState } from "../language/state.js";

export interface Job {
  readonly state: SessionState;
  readonly cell: Source;
  /** Leaves out the commands that only show or run something, so that just the state comes of it. */
  readonly onlyDefines?: boolean;
}

export type Output =
  | { readonly kind: "stream"; readonly name: "stdout" | "stderr"; readonly text: string }
  | { readonly kind: "result"; readonly data: MimeBundle }
  | { readonly kind: "display" | "update"; readonly data: MimeBundle; readonly id?: string };

export interface Failure {
  readonly name: string;
  readonly message: string;
}

export type ExecutorEvent =
  | Output
  /** Where a crash from now on is to be reported. */
  | { readonly kind: "at"; readonly line: number; readonly column: number }
  | { readonly kind: "state"; readonly state: SessionState }
  | { readonly kind: "done"; readonly failure?: Failure };

/**
 * Events are lines of JSON on this descriptor, written synchronously: what a program printed must arrive even if it
 * then spins or crashes, and Node's own channel would wait for the event loop.
 */
export const EVENTS_FD = 4;
