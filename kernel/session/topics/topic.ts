/** What the kinds of assistance share. */

/** A longer line is data, and would take the patterns too long. */
export const MOST_COLUMNS = 2000;

/** Words that may stand at a place, each with its explanation if it has one. */
export type Glossary = readonly (readonly [word: string, help: string | undefined])[];

/** All that is known about the word at the cursor. Completion takes the words that begin so, and inspection the one that it is. */
export interface Topic {
  /** Of the word. */
  readonly start: number;
  readonly end: number;
  readonly glossary: Glossary;
  /** For a word that has no explanation of its own. */
  readonly fallback?: string;
}

/** A cursor in a cell. */
export class Place {
  readonly lineStart: number;
  readonly line: string;

  constructor(
    readonly code: string,
    readonly cursor: number,
  ) {
    this.lineStart = code.slice(0, cursor).lastIndexOf("\n") + 1;
    this.line = code.slice(this.lineStart).split("\n", 1)[0];
  }

  /** The line up to an offset. */
  before(offset = this.cursor): string {
    return this.code.slice(this.lineStart, offset);
  }

  /** The run of such characters around the cursor. */
  word(character: RegExp): { start: number; end: number; text: string } {
    let [start, end] = [this.cursor, this.cursor];
    while (start > 0 && character.test(this.code[start - 1])) start--;
    while (end < this.code.length && character.test(this.code[end])) end++;
    return { start, end, text: this.code.slice(start, end) };
  }
}

export function unexplained(words: readonly string[]): Glossary {
  return words.map((word) => [word, undefined]);
}
