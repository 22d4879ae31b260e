import "../../dialects/index.js";
import type { Source } from "../../ir/location.js";
import { type Block, Operation, type Value } from "../../ir/operation.js";
import { verify } from "../../ir/verifier.js";
import { Parser } from "./parser.js";
import { Printer, RESOURCES } from "./printer.js";

/** Throws a `DiagnosticError`. A caller that turns `verify` off, to link the module first, must verify it later. */
export function parseMlir(source: Source, options: { verify?: boolean } = {}): Operation {
  const module = new Parser(source).file();
  if (options.verify ?? true) verify(module);
  return module;
}

/** Any op, with a final newline. Its values have the names that they have in the whole function. */
export function printMlir(op: Operation): string {
  const resources = op.attribute(RESOURCES, "opaque");
  return `${new Printer(op).operation(op)}\n${resources ? `\n${resources.text}\n` : ""}`;
}

export interface PrintedLine {
  readonly text: string;
  /** The op that starts on this line. */
  readonly op?: Operation;
  /** The block whose label this line is. */
  readonly block?: Block;
}

export interface Listing {
  readonly lines: PrintedLine[];
  /** With its `%`. */
  nameOf(value: Value): string;
  /** With its `^`; an entry block has a name too. */
  labelOf(block: Block): string;
}

/** The lines of `printMlir(fn)`, each with what it shows. Terminators that the syntax implies have no line. */
export function printMlirLines(fn: Operation): Listing {
  const marked: (Operation | Block)[] = [];
  const printer = new Printer(fn, (item) => `\0${marked.push(item) - 1}\0`);
  function toLine(line: string): PrintedLine {
    const [indent, position, ...rest] = line.split("\0");
    const item = indent.trim() === "" ? marked[Number(position)] : undefined;
    if (!item) return { text: line };
    const text = indent + rest.join("\0");
    return item instanceof Operation ? { text, op: item } : { text, block: item };
  }
  const lines = printer.operation(fn).split("\n").map(toLine);
  return { lines, nameOf: (value) => printer.value(value), labelOf: (block) => printer.block(block) };
}

/** The parts between `// -----` lines. Blank lines stand in for what comes before a part, so it keeps its line numbers. */
export function splitMlir({ name, text }: Source): Source[] {
  let linesBefore = 0;
  return text.split(/^[ \t]*\/\/ -----[ \t]*$/m).map((part) => {
    const source = { name, text: "\n".repeat(linesBefore) + part };
    linesBefore += part.split("\n").length - 1;
    return source;
  });
}
