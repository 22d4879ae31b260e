import { formatLocation, type Location, sourceLine } from "./location.js";

export interface Diagnostic {
  readonly severity: "error" | "warning" | "note";
  readonly message: string;
  readonly location: Location;
}

const EXCERPT_RADIUS = 100;

function excerpt(location: Location): string[] {
  const text = sourceLine(location);
  if (text === undefined) return [];
  const caretAt = Math.max(0, location.column - 1);
  const start = Math.max(0, caretAt - EXCERPT_RADIUS);
  // Tabs stay tabs, so the caret lines up at any tab width.
  const indent = text.slice(start, caretAt).replace(/[^\t]/gu, " ");
  return [text.slice(start, caretAt + EXCERPT_RADIUS), `${indent}^`];
}

/** `file:line:column: error: message`, then the line with a caret under the column. */
export function formatDiagnostic({ severity, message, location }: Diagnostic): string {
  return [`${formatLocation(location)}: ${severity}: ${message}`, ...excerpt(location)].join("\n");
}

/** A fault in the user's input. Any other exception is a fault in Lanebook. */
export class DiagnosticError extends Error {
  override readonly name: string = "DiagnosticError";

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
  }
}

export function fail(location: Location, message: string, ...notes: Diagnostic[]): never {
  throw new DiagnosticError([errorAt(location, message), ...notes]);
}

export function note(location: Location, message: string): Diagnostic {
  return { severity: "note", message, location };
}

/** Unwraps a value that an invariant of ours guarantees. */
export function required<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`internal error: missing ${what}`);
  return value;
}

export const errorAt = (location: Location, message: string): Diagnostic => ({ severity: "error", message, location });

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
