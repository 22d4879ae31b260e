/** Highlights a cell: IR or C, then bindings and commands. It imports no code, so any copy of CodeMirror can use it. */
import type { StreamParser, StringStream } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { type Rules, rulesOf, type TokenKind, tokenAt } from "./tokens.js";

const TAGS: Record<TokenKind, string | null> = {
  keyword: "keyword",
  type: "typeName",
  value: "variableName.special",
  symbol: "meta",
  number: "number",
  string: "string",
  comment: "comment",
  plain: null,
};

const CELL_LANGUAGES = new Map([
  ["%%c", rulesOf.c],
  ["%%cpp", rulesOf.c],
  ["%%rust", rulesOf.c],
  ["%%vplan", rulesOf.vplan],
]);

const commandRules: Rules = [
  ["comment", /#.*/y],
  ["keyword", /^\s*%%?[a-z]+/y],
  ["type", /--[a-z-]+/y],
  ["keyword", /(?:random|zeros|iota|fill|permutation)\b/y],
  ...rulesOf.mlir,
];

/** `%run` is a command, but `%run = ...` is a value. A binding, unlike an assignment in C, has no semicolon. */
const COMMAND_LINE = /^(?:\s*%%?[a-z]+(?:\s*$|\s+(?![\s=:,]))|# |[A-Za-z_]\w*\s*=[^;]*$)/;

export interface CellState {
  cell: Rules;
  line: Rules;
  inComment: boolean;
}

function nextToken(stream: StringStream, state: CellState): string | null {
  if (state.inComment) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return TAGS.comment;
  }
  const { kind, text } = tokenAt(stream.string, stream.pos, state.line);
  stream.pos += text.length;
  state.inComment = text.startsWith("/*") && !text.endsWith("*/");
  return TAGS[kind];
}

/** A file has one language throughout, and no commands. */
export function fileParser(rules: Rules, lineComment: string): StreamParser<CellState> {
  return {
    startState: () => ({ cell: rules, line: rules, inComment: false }),
    token: nextToken,
    languageData: { commentTokens: { line: lineComment } },
  };
}

/** It counts what is commented out too, or the comment could not be taken off again. */
const LLVM_CELL = /^\s*%%llvm\b|^[ \t;]*(?:(?:define|declare)[ \t].*@|target (?:triple|datalayout)|@[\w.$"-]+ = )/m;

/** For CodeMirror's `languageData`, since a parser's own data cannot depend on the text. */
export function cellData({ doc }: EditorState): { commentTokens: { line: string } }[] {
  const text = doc.toString();
  const isLlvm = !/^\s*%%(?!llvm\b)/.test(text) && LLVM_CELL.test(text);
  return [{ commentTokens: { line: isLlvm ? ";" : "//" } }];
}

export const lanebookParser: StreamParser<CellState> = {
  name: "lanebook",
  startState: () => ({ cell: rulesOf.mlir, line: rulesOf.mlir, inComment: false }),
  token(stream, state) {
    if (stream.sol() && !state.inComment) {
      state.cell = CELL_LANGUAGES.get(stream.string.trim().split(/\s/, 1)[0]) ?? state.cell;
      state.line = COMMAND_LINE.test(stream.string) ? commandRules : state.cell;
    }
    return nextToken(stream, state);
  },
};
