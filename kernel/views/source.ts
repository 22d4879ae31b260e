/** The lines of the user's text that an output points at. A payload carries them, so it needs no kernel. */
import { shorten } from "../../renderers/metrics.js";
import type { Language, Position, SourceLine } from "../../renderers/payloads/text.js";
import { type Location, type Source, sourceLine } from "../../src/ir/location.js";

const MOST_COLUMNS = 240;

export function positionOf({ source, line, column }: Location): Position {
  return { source: source.name, line, column };
}

/** Undefined for a cell, whose name is only its place in the order of execution. */
export function fileOf({ name }: Source): string | undefined {
  return /^In\[\d*\]$/.test(name) ? undefined : name;
}

/** A tab becomes one space, so columns keep their meaning. */
export function lineOf(source: Source, line: number): string | undefined {
  const text = sourceLine({ source, line });
  return text && shorten(text.replaceAll("\t", " ").trimEnd(), MOST_COLUMNS);
}

/** Enough for highlighting, where MLIR and LLVM IR are one. */
export function languageOf({ text }: Source): Language {
  return /^\s*(?:%[\w.":]+ = |define |func\.func )/m.test(text) ? "mlir" : "c";
}

/** Collects the lines that rows point at, each once. */
export class SourceLines {
  readonly lines: SourceLine[] = [];
  private readonly positions = new Map<string, number>();

  /** The position of the location's line in `lines`, if its text is known. */
  add(location: Location | undefined): number | undefined {
    const text = location && lineOf(location.source, location.line)?.trim();
    if (!location || !text) return undefined;
    const key = `${location.line}:${location.source.name}`;
    if (!this.positions.has(key)) {
      this.positions.set(key, this.lines.length);
      this.lines.push({ source: location.source.name, line: location.line, text });
    }
    return this.positions.get(key);
  }
}
