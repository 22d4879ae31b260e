/** Cuts MLIR text into tokens, one at a time, since shapes and dialect attributes are read by character. */

import { fail } from "../../ir/diagnostics.js";
import { checkLimit } from "../../ir/limits.js";
import type { Location, Source } from "../../ir/location.js";
import { bytesOfText, textOfBytes } from "../../ir/text.js";

export type TokenKind = "word" | "integer" | "float" | "string" | "%" | "^" | "#" | "!" | "@" | "punctuation" | "end";

const BLANK = /(?:\s+|\/\/.*)/y;
const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_$.]*/uy;
const NUMBER = /0x[\da-fA-F]+|\d+(?:\.\d*(?:[eE][-+]?\d+)?)?/y;
const SUFFIX = /\d+|[\p{L}_$.-][\p{L}\p{M}\p{N}_$.-]*/uy;
const PUNCTUATION = /->|\.\.\.|\{-#|[-+*/|=:,?(){}[\]<>]/y;
const STRING_STOP = /["\\\n]/g;
const ESCAPE = /\\(?:[\da-fA-F]{2}|["\\nt])/y;
const BRACKETED_PART = /->|>=|["()[\]{}<>]|[#!][\p{L}_][\p{L}\p{N}_$.-]*/gu;

const closers: Record<string, string | undefined> = { "(": ")", "[": "]", "{": "}", "<": ">" };
const escapes: Record<string, string | undefined> = { n: "\n", t: "\t", '"': '"', "\\": "\\" };

export class Scanner {
  kind: TokenKind = "end";
  token = "";
  start = 0;
  /** Where the token before this one ends. */
  previousEnd = 0;
  depth = 0;
  /** The greatest depth so far, which is how an alias learns its own. */
  deepest = 0;
  readonly text: string;
  private readonly lineStarts = [0];

  constructor(readonly source: Source) {
    this.text = source.text;
    checkLimit("sourceSize", this.text.length, { source, line: 1, column: 1 });
    for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1)) this.lineStarts.push(at + 1);
    this.seek(0);
  }

  get location(): Location {
    return this.locationAt(this.start);
  }

  locationAt(offset: number): Location {
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.lineStarts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { source: this.source, line: low + 1, column: offset - this.lineStarts[low] + 1 };
  }

  /** Where a match at `offset` ends, or -1. */
  private endOf(pattern: RegExp, offset: number): number {
    pattern.lastIndex = offset;
    return pattern.test(this.text) ? pattern.lastIndex : -1;
  }

  private endOfString(start: number): number {
    for (let at = start + 1; ; ) {
      const stop = this.endOf(STRING_STOP, at) - 1;
      if (this.text[stop] === '"') return stop + 1;
      if (this.text[stop] !== "\\") fail(this.locationAt(start), "this string has no closing quote");
      at = this.endOf(ESCAPE, stop);
      if (at < 0) fail(this.locationAt(stop), "unknown escape in a string");
    }
  }

  private take(kind: TokenKind, end: number): boolean {
    if (end < 0) return false;
    this.kind = kind;
    this.token = this.text.slice(this.start, end);
    return true;
  }

  private scan(start: number): boolean {
    const first = this.text[start];
    if (first === undefined) return this.take("end", start);
    if (first === '"') return this.take("string", this.endOfString(start));
    if (first === "@") {
      return this.take("@", this.text[start + 1] === '"' ? this.endOfString(start + 1) : this.endOf(WORD, start + 1));
    }
    if (first === "%" || first === "^" || first === "#" || first === "!") {
      return this.take(first, this.endOf(SUFFIX, start + 1));
    }
    if (first >= "0" && first <= "9") {
      this.take("integer", this.endOf(NUMBER, start));
      if (this.token.includes(".")) this.kind = "float";
      return true;
    }
    return this.take("punctuation", this.endOf(PUNCTUATION, start)) || this.take("word", this.endOf(WORD, start));
  }

  /** Makes the first token at or after `offset` the current one. */
  seek(offset: number): void {
    this.previousEnd = offset;
    for (let end = offset; end >= 0; end = this.endOf(BLANK, end)) this.start = end;
    if (this.scan(this.start)) return;
    const [character] = this.text.slice(this.start, this.start + 2);
    const needsName = "%^#!@".includes(character);
    fail(
      this.location,
      needsName ? `expected a name after '${character}'` : `unexpected character ${JSON.stringify(character)}`,
    );
  }

  /** Returns the current token and moves past it. */
  next(): string {
    const { token } = this;
    this.seek(this.start + token.length);
    return token;
  }

  /** When the line ends too soon, the error points at its end and not at the next line. */
  expected(what: string): never {
    const isEnd = this.kind === "end";
    const gap = this.text.slice(this.previousEnd, this.start);
    const isLate = isEnd || (gap.includes("\n") && this.previousEnd > 0 && what !== "an op");
    const found = isEnd ? "the end of the input" : `'${this.token.slice(0, 40)}'`;
    fail(isLate ? this.locationAt(this.previousEnd) : this.location, `expected ${what}, but found ${found}`);
  }

  at(token: string): boolean {
    return this.token === token;
  }

  is(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(`'${token}'`);
  }

  expectKind(kind: TokenKind, what: string): string {
    return this.kind === kind ? this.next() : this.expected(what);
  }

  /** Reads a sticky pattern that does not end at a token's end, such as the `4x` of `4xf32`. */
  acceptPattern(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.start;
    const match = pattern.exec(this.text);
    if (match) this.seek(pattern.lastIndex);
    return match;
  }

  keyword(): string {
    return this.expectKind("word", "a keyword");
  }

  integer(): bigint {
    const { start } = this;
    const sign = this.accept("-") ? -1n : 1n;
    const value = sign * BigInt(this.expectKind("integer", "an integer"));
    if (value !== BigInt.asIntN(64, value)) fail(this.locationAt(start), "this integer does not fit in 64 bits");
    return value;
  }

  string(): string {
    return decodeString(this.expectKind("string", "a string"));
  }

  /** A string that names something, so it is text and not bytes. */
  quotedName(): string {
    return textOfBytes(this.string());
  }

  symbol(): string {
    const name = this.expectKind("@", "a symbol such as @name").slice(1);
    return name.startsWith('"') ? textOfBytes(decodeString(name)) : name;
  }

  list<T>(open: string, close: string, item: () => T): T[] {
    this.expect(open);
    const items: T[] = [];
    if (this.accept(close)) return items;
    do items.push(item());
    while (this.accept(","));
    if (!this.accept(close)) this.expected(`',' or '${close}'`);
    return items;
  }

  inAngles<T>(read: () => T): T {
    this.expect("<");
    const result = read();
    this.expect(">");
    return result;
  }

  reachDepth(depth: number): void {
    if (depth <= this.deepest) return;
    this.deepest = depth;
    checkLimit("nestingDepth", depth, this.location);
  }

  nested<T>(read: () => T): T {
    this.reachDepth(++this.depth);
    const result = read();
    this.depth--;
    return result;
  }

  /** The text from the current bracket through its match, with each `#alias` and `!alias` put through `expand`. */
  bracketed(expand?: (alias: string) => string): string {
    const awaited: string[] = [];
    let [copied, at, text] = [this.start, this.start, ""];
    do {
      BRACKETED_PART.lastIndex = at;
      const match = BRACKETED_PART.exec(this.text) ?? fail(this.location, `this '${this.token}' is never closed`);
      const [part] = match;
      const closer = closers[part];
      at = part === '"' ? this.endOfString(match.index) : match.index + part.length;
      if (closer) awaited.push(closer);
      else if (part === awaited.at(-1)) awaited.pop();
      else if (")]}".includes(part))
        fail(this.locationAt(match.index), `expected '${awaited.at(-1)}', but found '${part}'`);
      else if (expand && "#!".includes(part[0]) && this.text[at] !== "<") {
        text += this.slice(copied, match.index) + expand(part);
        copied = at;
      }
    } while (awaited.length > 0);
    this.seek(at);
    return text + this.slice(copied, at);
  }

  slice(start: number, end: number): string {
    return this.text.slice(start, end).replaceAll("\r\n", "\n");
  }
}

function decodeString(token: string): string {
  const bytes = bytesOfText(token.slice(1, -1));
  const decodeEscape = (_: string, code: string): string =>
    escapes[code] ?? String.fromCharCode(Number.parseInt(code, 16));
  return bytes.replace(/\\([\da-fA-F]{2}|.)/g, decodeEscape);
}
