/** The names that a cell defines, found by patterns, since a cell that is being typed does not parse. Each is explained by its line. */
import { definedSymbols, type SessionState } from "../../language/state.js";
import { type Glossary, MOST_COLUMNS, type Place, unexplained } from "./topic.js";

const FUNCTION_START = /^[ \t]*(?:define[ \t]|"?\w+\.func\b)/;

/** A result, an argument, or a counter of `affine.parallel`; a block of MLIR; and a label of LLVM, which is used with `%`. */
const IR_LOCAL =
  /%[\w.$-]+(?=(?::\d+)?(?:,\s*%[\w.$:-]+)*\)?\s*(?:=|in\s))|%[\w.$-]+(?=:\s)|(?<=^\s*)\^[\w.$-]+|^[\w.$-]+(?=:)/g;
const LLVM_ARGUMENT = /%[\w.$-]+/g;
const IR_GLOBAL =
  /(?<=^\s*)(?:[#!@][\w.$-]+(?=\s*=)|%[\w.$-]+(?=\s*=\s*type\b))|(?<=^\s*(?:define|declare|\w+\.(?:func|global))\b[^@]*)@[\w.$-]+/g;

/** A name after a type, after `let`, `fn` or `#define`, or in front of Rust's `: type`. */
const SOURCE_DECLARATION =
  /(?<=\b(?!(?:return|else|case|goto|sizeof|in|as)\b)[A-Za-z_]\w*(?:>?[ \t]+[*&]*|[*&]+[ \t]+))[A-Za-z_]\w*|\b[A-Za-z_]\w*(?=: )/g;
const SOURCE_FUNCTION = /(?<=^[A-Za-z_][^(\n=]{0,200}[ *&])[A-Za-z_]\w*(?=\()/gm;
const NOT_CODE = /\/\*[\s\S]*?\*\/|\/\/.*|"(?:\\.|[^"\\\n])*"|^[ \t]*(?:%|#[ \t]*(?:pragma|include)).*/gm;

/** Each name that `find` sees in the lines from `first` up to `end`, with its line. */
function definitions(
  code: string,
  find: (line: string) => string[],
  first = 0,
  end = Infinity,
  shown = code,
): Glossary {
  const texts = shown.split("\n");
  return code.split("\n").flatMap((line, index) => {
    const names = index >= first && index < end ? find(line.slice(0, MOST_COLUMNS)) : [];
    return names.map((name) => [name, `${texts[index].slice(0, MOST_COLUMNS).trim()}\non line ${index + 1}`] as const);
  });
}

function linesUpTo(code: string, offset: number): number {
  return code.slice(0, offset).split("\n").length;
}

function localsOn(line: string): string[] {
  const found = line.match(/^\s*define\s/.test(line) ? LLVM_ARGUMENT : IR_LOCAL) ?? [];
  return found.map((name) => (/^[%^]/.test(name) ? name : `%${name}`));
}

/** Those of the session, and the cell's own with its aliases and types. */
export function symbols(state: SessionState, { code }: Place): Glossary {
  const known = definedSymbols(state).map(({ name, description }) => [`@${name}`, description] as const);
  const inC = /^\s*%%(?:c|cpp|rust)\b/.test(code) ? (code.match(SOURCE_FUNCTION) ?? []) : [];
  return [
    ...known,
    ...definitions(code, (line) => line.match(IR_GLOBAL) ?? []),
    ...unexplained(inC.map((name) => `@${name}`)),
  ];
}

/** Of the function around the cursor. Regions may reuse a name, so the nearest definition above comes first. */
export function localsOfIr({ code, cursor }: Place): Glossary {
  const below = linesUpTo(code, cursor);
  const starts = code.split("\n").flatMap((line, index) => (FUNCTION_START.test(line) ? index : []));
  const [first, end] = [starts.findLast((index) => index < below), starts.find((index) => index >= below)];
  return [...definitions(code, localsOn, first, below).toReversed(), ...definitions(code, localsOn, below, end)];
}

/** Every word of C, C++ or Rust but the one from `start` to `end`, which does not complete itself. */
export function sourceNames(cell: string, start: number, end: number): Glossary {
  const code = cell.replace(NOT_CODE, (text) => text.replace(/[^\n]/g, " "));
  const used = new Set(`${code.slice(0, start)} ${code.slice(end)}`.match(/\b[A-Za-z_]\w*/g));
  const declaredOn = (line: string): string[] =>
    (line.match(SOURCE_DECLARATION) ?? []).filter((name) => used.has(name));
  return [...definitions(code, declaredOn, 0, linesUpTo(code, start), cell).toReversed(), ...unexplained([...used])];
}
