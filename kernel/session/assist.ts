/** Completion, inspection and completeness. They need only text, so they answer without the executor. */

import { inputKinds } from "../../src/api/languages.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { isUnfinished } from "../language/cell.js";
import { type CommandEntry, commands, findCommand } from "../language/command-table.js";
import { options, optionUsage } from "../language/option-table.js";
import { definedSymbols, fragmentText, type SessionState } from "../language/state.js";
import { elementNames, fillerNames } from "../language/vocabulary.js";

const WORD_CHARACTER = /[\p{L}\p{N}_.$@%-]/u;

function wordStart(code: string, cursor: number): number {
  let start = cursor;
  while (start > 0 && WORD_CHARACTER.test(code[start - 1])) start--;
  return start;
}

function wordEnd(code: string, cursor: number): number {
  let end = cursor;
  while (WORD_CHARACTER.test(code.charAt(end))) end++;
  return end;
}

function lineUpTo(code: string, offset: number): string {
  const before = code.slice(0, offset);
  return before.slice(before.lastIndexOf("\n") + 1);
}

function commandOf(line: string): CommandEntry | undefined {
  return findCommand(/^\s*%([\w-]+)\s(?!\s*=)/.exec(line)?.[1] ?? "");
}

function wordsIn(code: string, pattern: RegExp): string[] {
  return Array.from(code.matchAll(pattern), ([word]) => word);
}

function bindingNames(state: SessionState, code: string): string[] {
  return [...state.bindings.map(({ name }) => name), ...wordsIn(code, /^[\p{L}_][\p{L}\p{N}_]*(?= *=)/gmu)];
}

function commandCandidates(command: CommandEntry, before: string, word: string): readonly string[] | undefined {
  if (word.startsWith("-")) return command.options.map((name) => `--${name}`);
  const option = command.options.find((name) => before.trimEnd().endsWith(`--${name}`));
  const values = option && options[option].value;
  if (typeof values === "object") return values;
  if (command.name === "help") return commands.map(({ name }) => name);
  return /\([^)]*$/.test(before) ? undefined : command.words;
}

/** `code` is the cell without the word being completed. */
function candidates(state: SessionState, code: string, before: string, word: string): readonly string[] {
  if (word.startsWith("%%")) return inputKinds.map((kind) => `%%${kind}`);
  if (word.startsWith("@")) {
    return [...definedSymbols(state).map(({ name }) => `@${name}`), ...wordsIn(code, /@[\w.$]+/g)];
  }
  if (word.startsWith("%")) {
    const values = wordsIn(code, /%[\w.$]+(?=\s*[=:,)])/g);
    return before.trim() === "" ? [...commands.map(({ name }) => `%${name}`), ...values] : values;
  }
  const command = commandOf(before);
  if (command) return commandCandidates(command, before, word) ?? bindingNames(state, code);
  if (/^\s*\w+\s*=/.test(before)) {
    return /\]\s+$/.test(before) ? fillerNames : [...elementNames, ...bindingNames(state, code)];
  }
  const known = [code, ...state.units.map((unit) => unit.source.text)];
  return known.flatMap((text) => wordsIn(text, /(?<![\w%@.])[a-z]+(?:\.\w+)+/g));
}

export function complete(
  state: SessionState,
  code: string,
  cursor: number,
): { matches: string[]; start: number; end: number } {
  const start = wordStart(code, cursor);
  const word = code.slice(start, cursor);
  const found = candidates(state, code.slice(0, start) + code.slice(cursor), lineUpTo(code, start), word);
  return { matches: [...new Set(found.filter((match) => match.startsWith(word)))].sort(), start, end: cursor };
}

function describeCommand({ name, operands, summary, details = [], options: taken }: CommandEntry): string {
  const optionLines = taken.map((option) => `  ${optionUsage(option)}: ${options[option].doc}`);
  return [`%${name} ${operands}`, summary, ...details.map((line) => `  ${line}`), ...optionLines].join("\n");
}

/** About the word at the cursor, or else about the command on its line. */
export function inspect(state: SessionState, code: string, cursor: number): string | undefined {
  const end = wordEnd(code, cursor);
  const word = code.slice(wordStart(code, cursor), end);
  const symbol = definedSymbols(state).find(({ name }) => word === `@${name}`);
  if (symbol) return symbol.description;
  const binding = state.bindings.find(({ name }) => name === word);
  if (binding) return `${word} = ${fragmentText(binding.recipe).trim()}\nbound in ${binding.recipe.cell}`;
  const command = commandOf(`${lineUpTo(code, end)} ${code.slice(end).split("\n", 1)[0]}`);
  return command && describeCommand(command);
}

export function completeness(code: string): { status: "complete" | "incomplete" | "invalid"; indent?: string } {
  try {
    if (!isUnfinished({ name: "cell", text: code })) return { status: "complete" };
  } catch (error) {
    if (error instanceof DiagnosticError) return { status: "invalid" };
    throw error;
  }
  const lastLine = lineUpTo(code, code.length);
  const indent = lastLine.slice(0, lastLine.length - lastLine.trimStart().length);
  return { status: "incomplete", indent: lastLine.trimEnd().endsWith("{") ? `${indent}  ` : indent };
}
