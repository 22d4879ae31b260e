import { fail } from "../../../ir/diagnostics.js";
import type { Source } from "../../../ir/location.js";
import { bytesOfText, textOfBytes } from "../../../ir/text.js";

/** A `word` is a keyword or a number. `metadata` is `!name` or `!7`; a `hash` is `#0` or `#dbg_value`. */
export type TokenKind =
  "word" | "local" | "global" | "comdat" | "metadata" | "hash" | "label" | "string" | "punctuation" | "end";

export interface Token {
  readonly kind: TokenKind;
  /** As it was written. */
  readonly text: string;
  readonly offset: number;
  readonly line: number;
  readonly column: number;
}

const NAME = "[-\\w$.]+";
const STRING = '"[^"]*"';
/** Lines that start with `^` are the summary for link-time optimization, which is derived from the module. */
const BLANK = /(?:\s+|;.*|\^\d+ = .*|\/\*[\s\S]*?\*\/)/y;
const TOKEN = new RegExp(
  [
    `[%@$](?:${NAME}|${STRING})`,
    "[!#][-\\w$.\\\\]+",
    `${STRING}:?`,
    "[-+]?\\d+\\.\\d*(?:[eE][-+]?\\d+)?(?![-\\w$.:])",
    `${NAME}:?`,
    "[=,*()[\\]{}<>!|:]",
  ].join("|"),
  "y",
);

const kindsBySigil: Record<string, TokenKind | undefined> = {
  "%": "local",
  "@": "global",
  $: "comdat",
  "!": "metadata",
  "#": "hash",
  '"': "string",
};

function kindOf(text: string): TokenKind {
  if (text.length === 1) return /\w/.test(text) ? "word" : "punctuation";
  return text.endsWith(":") ? "label" : (kindsBySigil[text[0]] ?? "word");
}

function standsAt(text: string, offset: number, name: string): boolean {
  return text.startsWith(name, offset) && !/[\w$.:<]/.test(text.charAt(offset + name.length));
}

/** `text` has the lines of the source, or some of them. `unquoted` lists names that stand there without their quotes. */
export function tokenize(source: Source, text = source.text, unquoted: readonly string[] = []): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf("\n");
  const tokenAt = (offset: number, kind: TokenKind, spelling: string): Token => {
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = lineEnd + 1;
    }
    return { kind, text: spelling, offset, line, column: offset - lineStart + 1 };
  };

  for (let offset = 0; offset < text.length; ) {
    BLANK.lastIndex = TOKEN.lastIndex = offset;
    const name = "@$".includes(text[offset]) ? unquoted.find((known) => standsAt(text, offset + 1, known)) : undefined;
    if (name !== undefined) {
      const spelling = `${text[offset]}"${name}"`;
      tokens.push(tokenAt(offset, kindOf(spelling), spelling));
      offset += 1 + name.length;
    } else if (BLANK.test(text)) offset = BLANK.lastIndex;
    else if (TOKEN.test(text)) {
      const spelling = text.slice(offset, TOKEN.lastIndex);
      tokens.push(tokenAt(offset, kindOf(spelling), spelling));
      offset = TOKEN.lastIndex;
    } else {
      const character = String.fromCodePoint(text.codePointAt(offset) ?? 0);
      const { column } = tokenAt(offset, "end", "");
      const problem =
        character === '"' ? "this string has no closing quote" : `unexpected character ${JSON.stringify(character)}`;
      fail({ source, line, column }, problem);
    }
  }
  tokens.push(tokenAt(text.trimEnd().length, "end", ""));
  return tokens;
}

/** The contents of a quoted string, one character per byte. */
export function bytesOf(quoted: string): string {
  const bytes = bytesOfText(quoted.slice(1, -1));
  return bytes.replace(/\\([\da-f]{2}|\\)/gi, (_, code) =>
    code === "\\" ? code : String.fromCharCode(Number.parseInt(code, 16)),
  );
}

export function unquote(quoted: string): string {
  return textOfBytes(bytesOf(quoted));
}

/** Without its sigil or colon, and without quotes. */
export function nameOf({ kind, text }: Token): string {
  const name = kind === "label" ? text.slice(0, -1) : text.slice(1);
  return name.startsWith('"') ? unquote(name) : name;
}
