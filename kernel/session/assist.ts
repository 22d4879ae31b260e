/** Completion, inspection and completeness. They need only text, so they answer without the executor. */

import { type InputKind, inputKinds, isSourceLanguage } from "../../src/api/languages.js";
import { DiagnosticError } from "../../src/ir/diagnostics.js";
import { isUnfinished, surroundings } from "../language/cell.js";
import { definedSymbols, type SessionState } from "../language/state.js";
import { localsOfIr, sourceNames, symbols } from "./topics/names.js";
import { pathTopic } from "./topics/paths.js";
import { pragmaTopic } from "./topics/pragmas.js";
import { commandOf, commandTopic, commandWords, expressionTopic } from "./topics/statements.js";
import { MOST_COLUMNS, Place, type Topic, unexplained } from "./topics/topic.js";

const IR_WORD = /[\p{L}\p{N}_.$@%^#!-]/u;
/** What follows the name of an intrinsic: `.v4f32.p0`. */
const OVERLOADS = /(?:\.(?:(?:nx)?v\d+)?(?:b?f|i|p)\d+)+$/;

function sourceTopic(state: SessionState, place: Place): Topic {
  const { start, end } = place.word(/\w/);
  const defined = definedSymbols(state).map(({ name, description }) => [name, description] as const);
  return { start, end, glossary: [...sourceNames(place.code, start, end), ...defined] };
}

async function irTopic(state: SessionState, place: Place, language: InputKind): Promise<Topic> {
  const { start, end, text } = place.word(IR_WORD);
  const isGlobal = text.startsWith("@");
  if (/^[%^#!]/.test(text)) return { start, end, glossary: [...localsOfIr(place), ...symbols(state, place)] };
  if (isGlobal && !text.startsWith("@llvm.")) return { start, end, glossary: symbols(state, place) };
  const { llvmWords, mlirWords } = await import("./topics/operations.js");
  const glossary = (language === "llvm" ? llvmWords : mlirWords).filter(([word]) => word.startsWith("@") === isGlobal);
  return { start, end, glossary, fallback: new Map(glossary).get(isGlobal ? text.replace(OVERLOADS, "") : text) };
}

async function topicAt(state: SessionState, place: Place): Promise<Topic> {
  if (place.line.length > MOST_COLUMNS) return { start: place.cursor, end: place.cursor, glossary: [] };
  const { language, isNested } = surroundings(place.code, place.lineStart);
  const { start, end, text } = place.word(IR_WORD);
  if (text.startsWith("%%")) return { start, end, glossary: unexplained(inputKinds.map((kind) => `%%${kind}`)) };
  if (!isNested) {
    const command = commandOf(place);
    if (command) return commandTopic(state, place, command);
    if (text.startsWith("%") && place.line.trim() === text) return { start, end, glossary: commandWords };
    if (/^\s*[\p{L}_][\p{L}\p{N}_]*\s*=/u.test(place.before())) return expressionTopic(state, place);
  }
  if (!isSourceLanguage(language)) return irTopic(state, place, language);
  return pragmaTopic(place) ?? sourceTopic(state, place);
}

/** Paths are taken from `folder`. */
export async function complete(
  state: SessionState,
  code: string,
  cursor: number,
  folder = ".",
): Promise<{ matches: string[]; start: number; end: number }> {
  const place = new Place(code, cursor);
  const { start, glossary } = pathTopic(place, folder) ?? (await topicAt(state, place));
  const typed = code.slice(start, cursor);
  const matches = glossary.map(([word]) => word).filter((word) => word.startsWith(typed));
  return { matches: [...new Set(matches)].sort(), start, end: cursor };
}

/** About the word at the cursor, or else about the command or the form around it. */
export async function inspect(state: SessionState, code: string, cursor: number): Promise<string | undefined> {
  const { start, end, glossary, fallback } = await topicAt(state, new Place(code, cursor));
  const written = code.slice(start, end);
  return glossary.find(([word, help]) => word === written && help)?.[1] ?? fallback;
}

export function completeness(code: string): { status: "complete" | "incomplete" | "invalid"; indent?: string } {
  try {
    if (!isUnfinished({ name: "cell", text: code })) return { status: "complete" };
  } catch (error) {
    if (error instanceof DiagnosticError) return { status: "invalid" };
    throw error;
  }
  const lastLine = new Place(code, code.length).line;
  const indent = lastLine.slice(0, lastLine.length - lastLine.trimStart().length);
  return { status: "incomplete", indent: lastLine.trimEnd().endsWith("{") ? `${indent}  ` : indent };
}
