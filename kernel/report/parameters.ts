/** `-p NAME=VALUE`, as papermill does it: a cell of bindings after the one that is tagged `parameters`. */
import { type Cell, emptyCell, freeId, type Notebook } from "../../renderers/notebook/format.js";
import { OptionError } from "../../src/api/choices.js";

const INJECTED = "injected-parameters";

function hasTag({ metadata: { tags } }: Cell, tag: string): boolean {
  return Array.isArray(tags) && tags.includes(tag);
}

/** A number, a truth value or a quoted text stands for itself. Anything else is a text, and never code. */
function spell(value: string): string {
  const isLiteral = /^(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|0x[\da-f]+|"[^"\\\n]*")$/i.test(value);
  if (/^(?:true|false)$/i.test(value)) return value.toLowerCase() === "true" ? "True" : "False";
  if (/^(?:[-+]?inf|nan)$/i.test(value)) return value.toLowerCase().replace(/^\+/, "");
  return isLiteral ? value.replace(/^\+/, "") : JSON.stringify(value);
}

function parseParameter(text: string): [name: string, value: string] {
  const match = /^([\p{L}_][\p{L}\p{N}_]*)=(.*)$/su.exec(text);
  if (!match) throw new OptionError(`a parameter is written NAME=VALUE, not '${text}'`);
  return [match[1], spell(match[2])];
}

/** Returns warnings. Parameters that an earlier run injected are replaced. */
export function injectParameters(notebook: Notebook, texts: readonly string[]): string[] {
  if (texts.length === 0) return [];
  const parameters = new Map(texts.map(parseParameter));
  const cells = notebook.cells.filter((cell) => !hasTag(cell, INJECTED));
  const position = cells.findIndex((cell) => hasTag(cell, "parameters"));
  const bindings = Array.from(parameters, ([name, value]) => `${name} = ${value}\n`);
  const injected = {
    ...emptyCell("code", freeId(INJECTED, new Set(cells.map(({ id }) => id)))),
    metadata: { tags: [INJECTED] },
    source: `# Parameters\n${bindings.join("")}`,
  };
  notebook.cells = cells.toSpliced(position + 1, 0, injected);

  if (position < 0) return ["no cell is tagged 'parameters', so they come first, and any later binding replaces them"];
  const defaults = new Set(cells[position].source?.match(/[\p{L}\p{N}_]+(?= *=)/gu));
  const unknown = [...parameters.keys()].filter((name) => !defaults.has(name));
  return unknown.map((name) => `the cell tagged 'parameters' does not bind ${name}`);
}
