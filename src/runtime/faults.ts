/** How compiled code ends early. */
import { errorAt } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { Trap } from "./program.js";

/** `exit(0)`: the call ends well, with no results. */
export class ProgramExit extends Error {}

export const abortMessage = "the program called abort()";

export const stackMessage = "stack overflow: the stack has 8 MiB for local arrays; allocate a large one on the heap";

export const assertionMessage = "assertion failed";

export function exitMessage(status: number | bigint): string {
  return `the program exited with status ${status}`;
}

export function undefinedMessage(name: string): string {
  return `@${name} has no body, and the runtime does not provide it`;
}

export function faultAt({ location }: Operation, message: string): Trap {
  return new Trap([errorAt(location, message)]);
}

export const isTrap = (op: Operation): boolean => op.is("llvm.intr.trap", "llvm.unreachable", "ub.unreachable");

/** The program reached a trap, a failed assertion or an `unreachable`. */
export function trapAt(op: Operation): Trap {
  const fault = op.text("lanebook.fault");
  if (fault !== undefined) return faultAt(op, fault);
  const assertion = op.text("lanebook.message");
  if (assertion !== undefined) return faultAt(op, `assertion failed: ${assertion}`);
  const isMeant = op.name === "llvm.intr.trap";
  return faultAt(op, isMeant ? "the program trapped" : "the program reached code marked unreachable");
}

/** Firefox has a class and words of its own for this. */
export function isStackOverflow(error: unknown): boolean {
  return (
    error instanceof Error && /^(?:RangeError: .*call stack|InternalError: too much recursion)/.test(String(error))
  );
}
