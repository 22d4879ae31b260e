/** Runs the user's `opt` or `mlir-opt`, and takes the module after each pass from the dumps that they print. */

import { host } from "../host/index.js";
import { fail } from "../ir/diagnostics.js";
import type { Location } from "../ir/location.js";

export type Optimizer = "opt" | "mlir-opt";

export interface OutsideStep {
  /** With a number from its second run on, as in `InstCombinePass:2`. */
  readonly pass: string;
  /** The whole module after it. */
  readonly text: string;
}

export interface OutsideRun {
  /** The input as the tool prints it. */
  readonly start: string;
  /** The passes that changed something. */
  readonly steps: readonly OutsideStep[];
  readonly result: string;
}

interface Tool {
  readonly always: readonly string[];
  readonly dumping: readonly string[];
  /** Its group is the name of the pass. */
  readonly header: RegExp;
  /** The flag for a list of passes. */
  list(passes: string): string;
}

const tools: Record<Optimizer, Tool> = {
  opt: {
    always: ["-S", "-strip-debug"],
    dumping: ["-print-changed=quiet", "-print-module-scope"],
    header: /^(?:; )?\*\*\* IR (?:Dump After|Deleted After) (.+?) on .*\*\*\*.*\n/m,
    list: (passes) => `-passes=${passes}`,
  },
  "mlir-opt": {
    always: ["--allow-unregistered-dialect", "--mlir-disable-threading"],
    dumping: ["--mlir-print-ir-after-all", "--mlir-print-ir-after-change", "--mlir-print-ir-module-scope"],
    header: /^\/\/ -----\/\/ IR Dump After \S+ \(([\w-]+)\).*\n/m,
    list: (passes) => `--pass-pipeline=${passes.startsWith("builtin.module(") ? passes : `builtin.module(${passes})`}`,
  },
};

const QUOTED_LINES = 6;

/** The major version of its LLVM. */
export async function versionOfOpt(location: Location): Promise<number> {
  const { stdout } = await host.tool("opt", "%opt", location).run(["--version"], "");
  return Number(
    /LLVM version (\d+)/.exec(stdout)?.[1] ?? fail(location, "opt does not answer --version as LLVM's does"),
  );
}

/** `pipeline` is a list of passes, or flags, or a list and then flags. */
export async function runOutside(
  name: Optimizer,
  pipeline: readonly string[],
  input: string,
  location: Location,
): Promise<OutsideRun> {
  const { always, dumping, header, list } = tools[name];
  const tool = host.tool(name, `%${name}`, location);
  const run = async (flags: readonly string[]): Promise<{ stdout: string; stderr: string }> => {
    const outcome = await tool.run([...always, ...flags], input);
    const complaints = outcome.stderr.split("\n").filter((line) => /error|unknown|invalid|does not refer/i.test(line));
    const quoted = (complaints.length > 0 ? complaints : outcome.stderr.trim().split("\n")).slice(0, QUOTED_LINES);
    return outcome.succeeded ? outcome : fail(location, `${name} failed: ${quoted.join("\n")}`);
  };
  const firstFlag = [...pipeline, "-"].findIndex((word) => word.startsWith("-"));
  const passes = firstFlag > 0 ? [list(pipeline.slice(0, firstFlag).join(" ").replace(/, /g, ","))] : [];
  const [start, whole] = await Promise.all([run([]), run([...dumping, ...passes, ...pipeline.slice(firstFlag)])]);

  const [, ...parts] = whole.stderr.split(header);
  const runs = new Map<string, number>();
  const steps: OutsideStep[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const [pass, text] = [parts[at], parts[at + 1]];
    if (text.trim() === "") continue;
    const count = (runs.get(pass) ?? 0) + 1;
    runs.set(pass, count);
    steps.push({ pass: count > 1 ? `${pass}:${count}` : pass, text });
  }
  return { start: start.stdout, steps, result: whole.stdout };
}
