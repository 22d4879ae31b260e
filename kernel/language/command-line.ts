/** Splits a command into its name, its operands and its options. The command reads the operands itself. */

import { fail } from "../../src/ir/diagnostics.js";
import { type CommandEntry, commands, findCommand } from "./command-table.js";
import { listOf, locate } from "./cursor.js";
import type { OptionName } from "./option-table.js";
import { type Fragment, fragmentText } from "./state.js";

export interface CommandLine {
  readonly name: string;
  readonly operands: Fragment;
  readonly options: ReadonlyMap<OptionName, Fragment>;
}

/** Quoted text and sets of options, which are skipped, or an option with its value. Spaces may follow the commas of a list. */
const QUOTED_OR_OPTION =
  /"(?:[^"\\]|\\.)*"?|\{\s*-(?:"(?:[^"\\]|\\.)*"|[^}"])*\}|(?<=^|\s)--([a-z][\w-]*)(?:(=|\s+)((?!--)(?:,\s*|[^\s,])+))?/g;

export function commandNamed(name: string, at: Fragment): CommandEntry {
  const known = commands.map((command) => `%${command.name}`);
  return findCommand(name) ?? fail(locate(at), `unknown command %${name}; there is ${listOf(known)}`);
}

/** Who takes the options, such as `%run`, and which there are. */
interface OptionTaker {
  readonly title: string;
  readonly options: readonly OptionName[];
}

function optionNamed({ title, options }: OptionTaker, name: string, at: Fragment): OptionName {
  const takes = options.length === 0 ? "none" : listOf(options.map((option) => `--${option}`));
  return (
    options.find((known) => known === name) ?? fail(locate(at), `${title} has no option --${name}; it takes ${takes}`)
  );
}

/** The options in a fragment, and the stretches of text between them. */
export function splitOptions(
  whole: Fragment,
  taker: OptionTaker,
): { options: Map<OptionName, Fragment>; stretches: Fragment[] } {
  const options = new Map<OptionName, Fragment>();
  const stretches: Fragment[] = [];
  let { start } = whole;
  for (const match of fragmentText(whole).matchAll(QUOTED_OR_OPTION)) {
    const [written, spelled, , value] = match;
    if (spelled === undefined) continue;
    const at = { ...whole, start: whole.start + match.index };
    const option = optionNamed(taker, spelled, at);
    if (value === undefined) fail(locate(at), `--${option} needs a value`);
    if (options.has(option)) fail(locate(at), `--${option} is given twice`);
    stretches.push({ ...whole, start, end: at.start });
    start = at.start + written.length;
    options.set(option, { ...whole, start: start - value.length, end: start });
  }
  return { options, stretches: [...stretches, { ...whole, start }] };
}

export function parseCommandLine(line: Fragment): CommandLine {
  const name = /%([\w-]*)/.exec(line.text.slice(0, line.end))?.[1] ?? "";
  const command = commandNamed(name, line);
  const rest = { ...line, start: line.start + name.length + 1 };
  if (command.takesFlags) return { name, operands: rest, options: new Map() };
  const { options, stretches } = splitOptions(rest, { title: `%${name}`, options: command.options });
  const [operands = stretches[0], stray] = stretches.filter((stretch) => fragmentText(stretch).trim() !== "");
  if (stray) fail(locate(stray, stray.start + 1), "unexpected text after an option");
  return { name, operands, options };
}
