import type { Location } from "../ir/location.js";
import type { ClangRun, ToolName } from "./host.js";
import { host } from "./index.js";

/** Runs a program that helps to read a source, so that a page can carry its answer. */
export function runTranslator(
  name: ToolName,
  purpose: string,
  location: Location,
  args: readonly string[],
  input: string,
): Promise<ClangRun> {
  return host.carry.answer([name, ...args, input], async () => host.tool(name, purpose, location).run(args, input));
}
