/** The words of commands and bindings. */
import { type CommandEntry, commands, findCommand } from "../../language/command-table.js";
import { options, optionUsage } from "../../language/option-table.js";
import { fragmentText, type SessionState } from "../../language/state.js";
import { elementNames, fillerNames, fillerParameters, formHelp } from "../../language/vocabulary.js";
import { symbols } from "./names.js";
import { type Glossary, type Place, type Topic, unexplained } from "./topic.js";

const COMMAND_WORD = /[\p{L}\p{N}_.$@%-]/u;
const EXPRESSION_WORD = /[\p{L}\p{N}_@]/u;

function describeCommand({ name, operands, summary, details = [], options: taken }: CommandEntry): string {
  const optionLines = taken.map((option) => `  ${optionUsage(option)}: ${options[option].doc}`);
  return [`%${name} ${operands}`, summary, ...details.map((line) => `  ${line}`), ...optionLines].join("\n");
}

export const commandWords: Glossary = commands.map((command) => [`%${command.name}`, describeCommand(command)]);

export function commandOf({ line }: Place): CommandEntry | undefined {
  return findCommand(/^\s*%([\w-]+)(?:\s(?!\s*=)|$)/.exec(line)?.[1] ?? "");
}

function bindings(state: SessionState, { code, lineStart }: Place): Glossary {
  const earlier = state.bindings.map(
    ({ name, recipe }) => [name, `${name} = ${fragmentText(recipe).trim()}\nbound in ${recipe.cell}`] as const,
  );
  const here = Array.from(
    code.slice(0, lineStart).matchAll(/^([\p{L}_][\p{L}\p{N}_]*) *=.*/gmu),
    ([line, name]) => [name, line] as const,
  );
  return [...here.reverse(), ...earlier];
}

/** After a shape comes its content, and within a content its parameters. */
export function expressionTopic(state: SessionState, place: Place): Topic {
  const { start, end } = place.word(EXPRESSION_WORD);
  const before = place.before(start);
  const forms = (names: readonly (keyof typeof formHelp)[]) => names.map((name) => [name, formHelp[name]] as const);
  if (/\]\s+$/.test(before)) return { start, end, glossary: forms([...fillerNames, "load"]) };
  const filler = fillerNames.find((name) => name === /(\w+)\([^()]*$/.exec(before)?.[1]);
  const parameters = filler && /[(,]\s*$/.test(before) ? fillerParameters[filler].map((name) => `${name}=`) : [];
  const arrays = elementNames.map(
    (name) =>
      [
        name,
        `${name}[N, M] CONTENT\nA row-major array. Its content is a list, load, or ${fillerNames.join(", ")}.`,
      ] as const,
  );
  const values = filler ? [] : [...arrays, ...forms(["load", "rows"])];
  const glossary = [...bindings(state, place), ...unexplained(parameters), ...values];
  return { start, end, glossary, fallback: filler && formHelp[filler] };
}

function operandWords(command: CommandEntry, before: string): readonly string[] | undefined {
  const option = command.options.find((name) => before.trimEnd().endsWith(`--${name}`));
  const values = option && options[option].value;
  if (typeof values === "object") return values;
  return command.name === "help" ? commands.map(({ name }) => name) : command.words;
}

export function commandTopic(state: SessionState, place: Place, command: CommandEntry): Topic {
  const { start, end, text } = place.word(COMMAND_WORD);
  const before = place.before(start);
  const fallback = describeCommand(command);
  const among = (glossary: Glossary): Topic => ({ start, end, glossary, fallback });
  if (text.startsWith("%")) return among(commandWords);
  if (text.startsWith("@")) return among(symbols(state, place));
  if (/\([^)]*$/.test(before.replace(/\([^()]*\)/g, ""))) {
    const topic = expressionTopic(state, place);
    return { ...topic, fallback: topic.fallback ?? fallback };
  }
  if (text.startsWith("-")) return among(unexplained(command.options.map((name) => `--${name}`)));
  const words = operandWords(command, before);
  return among(words ? unexplained(words) : bindings(state, place));
}
