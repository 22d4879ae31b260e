/** Prints random C functions as C again, compiles that with sanitizers, and compares it with the oracle. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { emitC } from "../../../src/api/emit-c.js";
import { parse } from "../../../src/index.js";
import { findTool } from "../../support/tools.js";
import { writeProgram } from "./harness.js";
import { askOracle, inTemporaryFolder } from "./oracle.js";

const SANITIZING = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"];

/** `machine` is a `-march`. Without one, the macros take their plain versions. */
export async function testPrinted(recipes, { compiler, machine, ...tuning }) {
  const source = writeProgram(recipes);
  const expected = askOracle(source, 60);
  if (expected.ending !== "returned") return { printed: 0, faults: [], kept: [] };
  const { text, warnings } = await emitC(await parse(source, { language: "c" }), tuning);
  const flags = ["-O1", "-Wall", "-ffp-contract=off", ...SANITIZING, ...(machine ? [`-march=${machine}`] : [])];
  const faults = inTemporaryFolder((folder) => {
    const program = join(folder, "program");
    const compile = (input, mode) =>
      spawnSync(findTool(compiler), [...flags, "-x", "c", "-", ...mode], {
        input,
        encoding: "utf8",
        maxBuffer: 2 ** 28,
      });
    // The generator also writes builtins that only clang has.
    if (compile(source, ["-fsyntax-only", "-Werror=implicit-function-declaration"]).status !== 0) return [];
    const built = compile(text, ["-lm", "-o", program]);
    if (built.status !== 0) return built.stderr.match(/.*error.*/g);
    const lines = text.split("\n");
    const isInPrinted = (line) =>
      lines
        .slice(0, line)
        .findLast((each) => /^(?:\}|\/\/ Optimized by)/.test(each))
        ?.startsWith("//");
    const complaints = [...built.stderr.matchAll(/^<stdin>:(\d+):\d+: warning: (.*)/gm)].filter(([, line]) =>
      isInPrinted(Number(line)),
    );
    const actual = spawnSync(program, { encoding: "utf8", timeout: 60_000 }).stdout.split("\n");
    const wrong = expected.output.split("\n").filter((line, position) => line !== actual[position]);
    return [
      ...complaints.map(([, line, message]) => `${message}: ${lines[line - 1].trim()}`),
      ...wrong.slice(0, 3).map((line) => `differs: ${line.slice(0, 40)}`),
    ];
  });
  return {
    printed: text.match(/^\/\/ Optimized by/gm)?.length ?? 0,
    faults,
    kept: warnings.map(({ message }) => message),
    text,
  };
}
