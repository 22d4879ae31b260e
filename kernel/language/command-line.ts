/** Splits a command into its name, its operands and its options. The command reads the operands itself. */

import { fail } from "../../src/ir/diagnostics.js";
import { type CommandEntry, commands, findCommand } from "./command-table.js";
import { listOf, locate } from "./cursor.js";
import type { OptionName } from "./option-table.js";
import type { Fragment } from "./state.js";

export interface CommandLine {
  readonly name: string;
  readonly operands: Fragment;
  readonly options: ReadonlyMap<OptionName, Fragment>;
}

/** Quoted text, which is skipped, or an option with its value. Spaces may follow the commas of a list. */
const QUOTED_OR_OPTION = /"(?:[^"\\]|\\.)*"?|(?<=\s)--([a-z][\w-]*)(?:(=|\s+)((?!--)(?:,\s*|[^\s,])+))?/g;

export function commandNamed(name: string, at: Fragment): CommandEntry {
  const known = commands.map((command) => `%${command.name}`);
  return findCommand(name) ?? fail(locate(at), `unknown command %${name}; there is ${listOf(known)}`);
}

function optionNamed(command: CommandEntry, name: string, at: Fragment): OptionName {
  const takes = command.options.length === 0 ? "none" : listOf(command.options.map((option) => `--${option}`));
  const option = command.options.find((known) => known === name);
  return option ?? fail(locate(at), `%${command.name} has no option --${name}; it takes ${takes}`);
}

export function parseCommandLine(line: Fragment): CommandLine {
  const text = line.text.slice(0, line.end);
  const name = /%([\w-]*)/.exec(text)?.[1] ?? "";
  const command = commandNamed(name, line);
  const options = new Map<OptionName, Fragment>();
  const stretches: Fragment[] = [];
  let start = line.start + name.length + 1;

  for (const match of command.takesFlags ? [] : text.matchAll(QUOTED_OR_OPTION)) {
    const [whole, spelled, , value] = match;
    if (spelled === undefined) continue;
    const at = { ...line, start: match.index };
    const option = optionNamed(command, spelled, at);
    if (value === undefined) fail(locate(at), `--${option} needs a value`);
    if (options.has(option)) fail(locate(at), `--${option} is given twice`);
    stretches.push({ ...line, start, end: match.index });
    start = match.index + whole.length;
    options.set(option, { ...line, start: start - value.length, end: start });
  }
  stretches.push({ ...line, start });

  const [operands = stretches[0], stray] = stretches.filter(({ start, end }) => text.slice(start, end).trim() !== "");
  if (stray) fail(locate(stray, stray.start + 1), "unexpected text after an option");
  return { name, operands, options };
}
