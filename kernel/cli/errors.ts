import { CommanderError } from "commander";
import { OptionError } from "../../src/api/choices.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";

/** A fault in the input that has no place in a text. Bad usage is an `OptionError`. */
export class InputError extends Error {}

/** Says what went wrong on standard error, and gives the exit code: 2 for bad usage, and otherwise 1. */
export function reportFailure(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isExpected =
    error instanceof InputError || error instanceof OptionError || Object.hasOwn(Object(error), "syscall");
  if (error instanceof DiagnosticError) console.error(error.message);
  else if (isExpected) console.error(`lanebook: error: ${(error as Error).message}`);
  else console.error("lanebook: internal error, please report it:", error);
  return error instanceof OptionError ? 2 : 1;
}
