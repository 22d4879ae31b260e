/** A position in the tokens, and what the whole module defines. */
import type { Attribute } from "../../../ir/attributes.js";
import { fail } from "../../../ir/diagnostics.js";
import { checkLimit } from "../../../ir/limits.js";
import type { Location, Source } from "../../../ir/location.js";
import type { Block, Value } from "../../../ir/operation.js";
import type { Type } from "../../../ir/types.js";
import type { Token, TokenKind } from "./lexer.js";

/** LLVM lets each of these be used before it is defined. */
export class Definitions {
  /** The position of the definition, until it has been read. */
  readonly types = new Map<string, Type | number>();
  readonly attributeGroups = new Map<string, string[] | number>();
  /** The first mention of each symbol in a constant. */
  readonly mentions = new Map<string, Token>();
  /** The first use of each attribute group that is never defined. */
  readonly missingGroups: Token[] = [];
  /** Whether the text is known to be a part of its module. */
  isExcerpt = false;
}

/** Tokens of an instruction that stand for something which the printer may have to spell differently. */
export interface Hole {
  readonly start: number;
  readonly end: number;
  readonly filling: Attribute | Value | Block;
}

const brackets: Record<string, number | undefined> = { "(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1 };

export class Reader {
  holes: Hole[] = [];

  constructor(
    readonly source: Source,
    readonly tokens: readonly Token[],
    readonly definitions = new Definitions(),
    public position = 0,
    private depth = 0,
  ) {}

  /** A second reader, for a definition that is elsewhere. */
  fork(position: number): Reader {
    return new Reader(this.source, this.tokens, this.definitions, position, this.depth);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind === "end") this.fail("the text ends too early");
    this.position++;
    return token;
  }

  locate({ line, column }: Token = this.peek()): Location {
    return { source: this.source, line, column };
  }

  fail(message: string, token = this.peek()): never {
    fail(this.locate(token), message);
  }

  expected(what: string, token = this.peek(), advice = ""): never {
    const found = token.kind === "end" ? "the end of the text" : `'${token.text.slice(0, 60)}'`;
    this.fail(`expected ${what}, found ${found}${advice}`, token);
  }

  at(text: string): boolean {
    return this.peek().text === text;
  }

  accept(text: string): boolean {
    const isThere = this.at(text);
    if (isThere) this.position++;
    return isThere;
  }

  expect(...texts: string[]): void {
    for (const text of texts) {
      if (!this.accept(text)) this.expected(`'${text}'`);
    }
  }

  take(kind: TokenKind, what: string): Token {
    return this.peek().kind === kind ? this.next() : this.expected(what);
  }

  acceptAny(texts: { has(text: string): boolean }): string | undefined {
    return texts.has(this.peek().text) ? this.next().text : undefined;
  }

  acceptAll(texts: { has(text: string): boolean }): string[] {
    const found: string[] = [];
    while (texts.has(this.peek().text)) found.push(this.next().text);
    return found;
  }

  /** A comma that goes on with the instruction, rather than with its metadata. */
  acceptComma(): boolean {
    return this.peek(1).kind !== "metadata" && this.accept(",");
  }

  /** A number that is not negative. */
  count(): number {
    const { text } = this.peek();
    if (!/^\d+$/.test(text)) this.expected("a number");
    this.position++;
    return Number(text);
  }

  alignment(): number {
    const token = this.peek();
    const bytes = this.count();
    const isValid = Number.isInteger(Math.log2(bytes)) && bytes <= 2 ** 32;
    return isValid ? bytes : this.fail("an alignment must be a power of two, up to 2^32", token);
  }

  parenthesized<T>(inside: () => T): T {
    this.expect("(");
    const result = inside();
    this.expect(")");
    return result;
  }

  list<T>(open: string, close: string, item: (position: number) => T): T[] {
    this.expect(open);
    const items: T[] = [];
    if (this.accept(close)) return items;
    do items.push(item(items.length));
    while (this.accept(","));
    if (!this.accept(close)) this.expected(`',' or '${close}'`);
    return items;
  }

  /** Passes over a bracket and all up to its partner. */
  skipGroup(): void {
    const open = this.peek();
    let depth = 0;
    do {
      if (this.peek().kind === "end") this.fail(`this '${open.text}' is never closed`, open);
      const { kind, text } = this.next();
      if (kind === "punctuation") depth += brackets[text] ?? 0;
    } while (depth > 0);
  }

  /** The tokens in the range on one line, with a space wherever the source has any. */
  spelling(start: number, end = this.position): string {
    let text = "";
    for (let at = start; at < end; at++) text += (at > start ? this.gapBefore(at) : "") + this.tokens[at].text;
    return text;
  }

  gapBefore(position: number): string {
    const previous = this.tokens[position - 1];
    return previous.offset + previous.text.length < this.tokens[position].offset ? " " : "";
  }

  nested<T>(inside: () => T): T {
    checkLimit("nestingDepth", ++this.depth, this.locate());
    const result = inside();
    this.depth--;
    return result;
  }

  /** Notes that the tokens from `start` up to here stand for `filling`. It replaces the holes within it. */
  markHole(start: number, filling: Hole["filling"]): void {
    while ((this.holes.at(-1)?.start ?? -1) >= start) this.holes.pop();
    this.holes.push({ start, end: this.position, filling });
  }
}
