/** One table of token rules for each language. Listings, pictures and the editor all use it. */
import type { Language } from "../payloads/text.js";

export type TokenKind = "keyword" | "type" | "value" | "symbol" | "number" | "string" | "comment" | "plain";

interface Token {
  readonly text: string;
  readonly kind: TokenKind;
  /** For a value: this is where it is defined. */
  readonly defines?: boolean;
}

export type Rules = readonly (readonly [TokenKind, RegExp])[];

function words(list: string): RegExp {
  return new RegExp(`(?:${list.trim().split(/\s+/).join("|")})(?![\\w.-])`, "y");
}

const STRING = ["string", /"(?:[^"\\]|\\.)*"?/y] as const;
const NUMBER = ["number", /-?(?:0x[\dA-Fa-f]+|\d+\.?\d*(?:[eE][-+]?\d+)?)/y] as const;
const WORD = ["plain", /[A-Za-z_][\w.]*|\s+/y] as const;

const LLVM_KEYWORDS = words(`
  define declare attributes global constant type target module return call tail ret br switch unreachable phi select
  alloca load store getelementptr add sub mul udiv sdiv urem srem shl lshr ashr and or xor fneg fadd fsub fmul fdiv frem
  icmp fcmp trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast freeze
  extractelement insertelement shufflevector extractvalue insertvalue to step iter_args else do case default`);

/** MLIR and LLVM IR never spell one thing in two meanings, so they share their rules. */
const ir: Rules = [
  ["comment", /(?:\/\/|;).*/y],
  STRING,
  ["value", /%(?:"[^"]*"|[\w$.-]+)/y],
  ["symbol", /[@^](?:"[^"]*"|[\w$.-]+)|^[\w$.-]+:(?=\s|$)/y],
  ["type", /![A-Za-z_][\w.]*(?=<)|!llvm\.ptr\b|x?(?:[su]?i\d+|b?f\d+|index)\b/y],
  ["comment", /[!#][\w.]+/y],
  ["type", words("memref vector tensor ptr void half bfloat float double label")],
  ["number", words("true false null poison undef zeroinitializer")],
  ["keyword", LLVM_KEYWORDS],
  ["keyword", /[a-z_]\w*\.[\w.]+/y],
  NUMBER,
  WORD,
];

const vplan: Rules = [
  ["number", /ir<(?![%@])(?:[^<>]|<[^<>]*>)*>/y],
  ["value", /(?:ir|vp)<[%@](?:"[^"]*"|[^<>]*)>(?:\.\d+)?/y],
  ["symbol", /ir-bb<[^<>]*>|^\s*[\w.]+:$/y],
  ["string", /'[^']*'/y],
  ["keyword", /(?:[A-Z]{2,}(?:-[A-Z]+)*|VPlan|Live-in|Successor\(s\)|No successors)(?!\w)/y],
  ["plain", /[a-z]+(?:[-.][a-z]+)+/y],
  ...ir,
];

const c: Rules = [
  ["comment", /\/\/.*|\/\*.*?(?:\*\/|$)/y],
  ["symbol", /#\s*\w+/y],
  STRING,
  ["string", /'(?:[^'\\]|\\.)*'/y],
  ["type", /(?:void|char|short|int|long|float|double|signed|unsigned|bool|_Bool|\w+_t)\b/y],
  [
    "keyword",
    /(?:for|while|do|if|else|switch|case|default|break|continue|return|goto|sizeof|struct|union|enum|typedef|static|extern|inline|const|volatile|restrict)\b/y,
  ],
  ["number", /(?:0x[\dA-Fa-f]+|\d+\.?\d*(?:[eE][-+]?\d+)?)[uUlLfF]*/y],
  ["plain", /\w+|\s+/y],
];

const wat: Rules = [
  ["comment", /;;.*|\(;.*?;\)/y],
  STRING,
  ["value", /\$[^\s()]+/y],
  ["type", words("i32 i64 f32 f64 v128 funcref")],
  ["keyword", /[a-z][\w.]*(?![\w.=])/y],
  NUMBER,
  WORD,
];

const asm: Rules = [
  ["comment", /(?:#(?![\d-])|\/\/|;).*/y],
  STRING,
  ["symbol", /^[\w.$]+:|\.L\w+/y],
  ["comment", /(?<=^\s*)\.\w+/y],
  ["keyword", /(?<=^\s+)[a-z][\w.]*/y],
  ["value", /%\w+|(?:[xyz]mm\d+|[re](?:[a-d]x|[sd]i|[sb]p)|[rxwvqds]\d+[dwb]?)\b/y],
  ["number", /[$#]?-?(?:0x[\dA-Fa-f]+|\d+)/y],
  WORD,
];

const REST: Rules = [["plain", /.+/sy]];

export const rulesOf: Record<Language, Rules> = { mlir: ir, llvm: ir, c, wat, asm, vplan, text: REST };

/** The token that starts at `position`. It is never empty. */
export function tokenAt(line: string, position: number, rules: Rules): Token {
  for (const [kind, pattern] of rules) {
    pattern.lastIndex = position;
    const text = pattern.exec(line)?.[0];
    if (text) return { kind, text };
  }
  return { kind: "plain", text: line[position] };
}

/** A longer line is a table of constants, and stays plain from here on. */
const MOST_HIGHLIGHTED_COLUMNS = 1000;

/** What follows a definition: `=`, perhaps after other results, or the type of an argument. */
const DEFINED = /(?:(?::\d+)?(?:, (?:%|[a-z]{2}<%)[^\s,]+){0,16}\)? (?:=|in)(?: |$)|: )/y;

function isDefinition(line: string, end: number): boolean {
  DEFINED.lastIndex = end;
  return line.startsWith("define ") || DEFINED.test(line);
}

/** Plain tokens that touch are joined. */
export function tokenize(line: string, language: Language): Token[] {
  const tokens: Token[] = [];
  for (let position = 0; position < line.length; ) {
    const { kind, text } = tokenAt(line, position, position < MOST_HIGHLIGHTED_COLUMNS ? rulesOf[language] : REST);
    position += text.length;
    const last = tokens.at(-1);
    if (last?.kind === "plain" && kind === "plain") tokens[tokens.length - 1] = { kind, text: last.text + text };
    else tokens.push({ kind, text, defines: kind === "value" && isDefinition(line, position) });
  }
  return tokens;
}
