/** The flags of a file, from the `compile_commands.json` that CMake, Meson or Bear writes. */

import { split } from "shlex";
import { z } from "zod";
import { OptionError } from "../../src/api/choices.js";
import { host } from "../../src/host/index.js";
import type { Source } from "../../src/ir/location.js";
import { readInput } from "./inputs.js";

const entry = z.intersection(
  z.object({ directory: z.string(), file: z.string() }),
  z.union([z.object({ arguments: z.array(z.string()) }), z.object({ command: z.string() })]),
);

/** They stand in front of the compiler's name. */
const LAUNCHER = /(?:^|\/)(?:s?ccache|distcc|lanebook)$/;

export interface CompileCommand {
  readonly file: string;
  readonly directory: string;
  readonly flags: readonly string[];
}

const { join, realPath, resolve } = host.files;

/** A relative `directory` is taken from the project's folder, so that a project can be moved. */
export async function readProject(folder: string): Promise<CompileCommand[]> {
  const path = join(folder, "compile_commands.json");
  try {
    const entries = z.array(entry).parse(JSON.parse(new TextDecoder().decode(readInput(path))));
    return entries.map((each) => {
      const directory = resolve(folder, each.directory);
      const file = resolve(directory, each.file);
      const words = "arguments" in each ? each.arguments : split(each.command);
      const flags = words
        .slice(LAUNCHER.test(words[0]) ? 2 : 1)
        .filter((word) => word !== "--" && resolve(directory, word) !== file);
      return { file, directory, flags };
    });
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new OptionError(`cannot read ${path}: ${problem}`);
  }
}

/** `flags` come after the project's, and so override them. */
export async function withFlags(source: Source, flags: readonly string[], project?: string): Promise<Source> {
  if (project === undefined) return flags.length > 0 ? { ...source, flags } : source;
  const path = realPath(source.name);
  for (const command of await readProject(project)) {
    if (realPath(command.file) !== path) continue;
    return { ...source, directory: command.directory, flags: [...command.flags, ...flags] };
  }
  throw new OptionError(`${join(project, "compile_commands.json")} has no command for ${source.name}`);
}
