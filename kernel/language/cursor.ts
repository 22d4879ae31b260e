/** Reads a binding or a command from left to right, and reports faults at their column. */
import { split } from "shlex";
import { fail } from "../../src/ir/diagnostics.js";
import type { Location } from "../../src/ir/location.js";
import type { Fragment } from "./state.js";

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/y;
const escapes: Record<string, string | undefined> = { n: "\n", t: "\t" };

export function locate({ cell, line, text, start }: Fragment, offset = start): Location {
  return { source: { name: cell, text: "\n".repeat(line - 1) + text }, line, column: offset + 1 };
}

export function listOf(words: readonly string[]): string {
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);
}

export class Cursor {
  private readonly text: string;
  private offset: number;

  constructor(private readonly fragment: Fragment) {
    this.text = fragment.text.slice(0, fragment.end);
    this.offset = fragment.start;
    this.skipSpace();
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  /** From here to the end of the fragment. */
  get rest(): Fragment {
    return { ...this.fragment, start: this.offset };
  }

  fail(message: string): never {
    return fail(locate(this.rest), message);
  }

  sees(text: string): boolean {
    return this.text.startsWith(text, this.offset);
  }

  /** `pattern` is sticky. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const [text] = pattern.exec(this.text) ?? [];
    if (text !== undefined) this.advance(text);
    return text;
  }

  /** Takes a sign, or whole words. */
  take(text: string): boolean {
    const splitsWord = /\w$/.test(text) && /\w/.test(this.text.charAt(this.offset + text.length));
    if (!this.sees(text) || splitsWord) return false;
    this.advance(text);
    return true;
  }

  expect(text: string): void {
    if (!this.take(text)) this.fail(`expected '${text}'`);
  }

  expectEnd(): void {
    if (!this.atEnd) this.fail("unexpected text");
  }

  oneOf<Word extends string>(words: readonly Word[]): Word {
    return words.find((word) => this.take(word)) ?? this.fail(`expected ${listOf(words)}`);
  }

  name(): string | undefined {
    return this.match(/[\p{L}_][\p{L}\p{N}_]*/uy);
  }

  string(): string | undefined {
    const quoted = this.match(QUOTED);
    return quoted?.slice(1, -1).replace(/\\(.)/g, (_, character: string) => escapes[character] ?? character);
  }

  /** Quoted text, or everything up to the next space. */
  word(what: string): string {
    return this.string() ?? this.match(/\S+/y) ?? this.fail(`expected ${what}`);
  }

  /** The rest, as the words of a command line. They are split as a shell would, but nothing in them is expanded. */
  flags(): string[] {
    const { rest } = this;
    try {
      return split(this.match(/.*/sy) ?? "");
    } catch {
      return fail(locate(rest), "a quotation is never closed");
    }
  }

  /** `@name`, `@ns::name` or `@"any text"`, without the sign. */
  symbol(): string {
    if (!this.take("@")) this.fail("expected a function, such as @f");
    return (
      this.string() ?? this.match(/(?:[\p{L}\p{N}_.$-]|::|!(?!=))+/uy) ?? this.fail("expected the name of a function")
    );
  }

  /** Items between commas, up to and with `closer`. */
  list<Item>(closer: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.take(closer)) {
      items.push(item());
      if (!this.sees(closer) && !this.take(",")) this.fail(`expected ',' or '${closer}'`);
    }
    return items;
  }

  private advance(text: string): void {
    this.offset += text.length;
    this.skipSpace();
  }

  private skipSpace(): void {
    while (/\s/.test(this.text.charAt(this.offset))) this.offset++;
  }
}
