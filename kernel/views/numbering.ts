/**
 * Gives a value one number through all passes. A printer counts unnamed values anew each time, so one removed op would
 * change every line after it.
 *
 *   before              printed             shown
 *   %0 = load %p        %0 = load %p        %0 = load %p
 *   %1 = add %0, %0     %1 = mul %0, %0     %2 = mul %0, %0
 *   %2 = mul %0, %0
 *
 * Lines are paired with their numbers left out, and a name takes the one that stood in its place. Any other name that an
 * earlier step has used gets a new number. No two names get the same, so a poor pairing makes a longer diff, never other code.
 */
import { diffArrays } from "diff";
import type { PassLine } from "../../renderers/payloads/passes.js";

/** A diff takes time in the square of its length. Beyond this, a pass is shown as replacing everything. */
export const LONGEST_DIFF = 2000;

/** The names that a printer makes up, each as a stem and a number. A string is matched only to be passed over. */
const NUMBERED = {
  mlir: /"(?:[^"\\]|\\.)*"|(%|%arg|\^bb|[%^][\w$.-]+_)(\d+)(?![\w$.-])/g,
  llvm: /"[^"]*"|(%|^(?=\d+:))(\d+)(?![\w$.-])/g,
};

type LinePair = readonly [before: PassLine, after: PassLine];

/** The label `5:` of LLVM IR defines `%5`. */
const nameOf = (stem: string, number: string): string => (stem || "%") + number;
const stemOf = (name: string): string => name.replace(/\d+$/, "");

export class Numbering {
  private readonly pattern: RegExp;
  private readonly used = new Set<string>();
  private readonly highest = new Map<string, number>();

  constructor(
    language: keyof typeof NUMBERED,
    private before: readonly PassLine[],
  ) {
    this.pattern = NUMBERED[language];
    for (const name of before.flatMap((line) => this.namesIn(line))) this.reserve(name);
  }

  /** The lines of the next step, under the numbers of the steps before. */
  next(printed: readonly PassLine[]): PassLine[] {
    const shown = this.inheritedNames(printed);
    const others = [...new Set(printed.flatMap((line) => this.namesIn(line)))].filter((name) => !shown.has(name));
    const spent = new Set(others.filter((name) => this.used.has(name)));
    for (const name of others) this.reserve(name);
    for (const name of spent) shown.set(name, this.freshName(stemOf(name)));
    const renumber = (stem: string, number: string): string =>
      stem + (shown.get(nameOf(stem, number))?.slice(nameOf(stem, "").length) ?? number);
    const lines = printed.map((line) => ({ ...line, text: this.respell(line, renumber) }));
    this.before = lines;
    return lines;
  }

  private inheritedNames(printed: readonly PassLine[]): Map<string, string> {
    const [shown, taken] = [new Map<string, string>(), new Set<string>()];
    const inherit = (old: string | undefined, name: string | undefined): void => {
      if (!old || !name || shown.has(name) || taken.has(old) || stemOf(old) !== stemOf(name)) return;
      shown.set(name, old);
      taken.add(old);
    };
    const kept = this.keptLines(printed);
    // Definitions go first. A use only tells of a block argument, or of a value that has taken another's place.
    for (const [old, line] of [...kept, ...this.editedLines(printed, kept)]) {
      inherit(this.definedBy(old), this.definedBy(line));
    }
    for (const [old, line] of kept) {
      const oldNames = this.namesIn(old);
      for (const [position, name] of this.namesIn(line).entries()) inherit(oldNames[position], name);
    }
    return shown;
  }

  private keptLines(printed: readonly PassLine[]): LinePair[] {
    const shapeOf = (line: PassLine) => `${line.origin} ${this.respell(line, (stem) => `${stem}#`).trimStart()}`;
    const changes = diffArrays(this.before.map(shapeOf), printed.map(shapeOf), { maxEditLength: LONGEST_DIFF }) ?? [];
    const pairs: LinePair[] = [];
    let [from, to] = [0, 0];
    for (const { added, removed, count } of changes) {
      if (removed) from += count;
      else if (added) to += count;
      else for (let left = count; left > 0; left--) pairs.push([this.before[from++], printed[to++]]);
    }
    return pairs;
  }

  /** The ops that were moved or changed. */
  private editedLines(printed: readonly PassLine[], kept: readonly LinePair[]): LinePair[] {
    const paired = new Set(kept.flat());
    const isLeft = (line: PassLine) => line.origin !== undefined && !paired.has(line);
    const byOrigin = new Map(this.before.filter(isLeft).map((line) => [line.origin, line]));
    return printed.filter(isLeft).flatMap((line): LinePair[] => {
      const old = byOrigin.get(line.origin);
      return old ? [[old, line]] : [];
    });
  }

  private respell({ text }: PassLine, spell: (stem: string, number: string) => string): string {
    return text.replace(this.pattern, (whole, stem, number) => (number === undefined ? whole : spell(stem, number)));
  }

  private namesIn({ text }: PassLine): string[] {
    return [...text.matchAll(this.pattern)].flatMap(([, stem, number]) => (number ? [nameOf(stem, number)] : []));
  }

  private definedBy({ text }: PassLine): string | undefined {
    return this.namesIn({ text: text.trimStart().split(/[ (]/, 1)[0] })[0];
  }

  private reserve(name: string): void {
    const stem = stemOf(name);
    this.used.add(name);
    this.highest.set(stem, Math.max(this.highest.get(stem) ?? 0, Number(name.slice(stem.length))));
  }

  private freshName(stem: string): string {
    const name = stem + ((this.highest.get(stem) ?? 0) + 1);
    this.reserve(name);
    return name;
  }
}
