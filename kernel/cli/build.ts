/** `lanebook build` */
import { writeFile } from "node:fs/promises";
import { OptionError } from "../../src/api/choices.js";
import { emitBinary } from "../../src/api/emit.js";
import {
  type CompilerFlags,
  optimizeAndWarn,
  readForMachine,
  readInput,
  readModule,
  warnOfOtherTriple,
} from "./input.js";

export async function build(file: string, flags: CompilerFlags & { output: string }): Promise<void> {
  const kind = (["wasm", "so", "o"] as const).find((extension) => flags.output.endsWith(`.${extension}`));
  if (!kind) throw new OptionError(`the output's name must end in .wasm, .so or .o, unlike ${flags.output}`);
  const input = await readInput(file, flags);
  const { module, machine } =
    kind === "wasm" ? { module: await readModule(input) } : await readForMachine(input, flags);
  if (kind !== "wasm") warnOfOtherTriple(module, flags, machine);
  optimizeAndWarn(module, { ...flags, target: flags.target ?? machine?.name ?? (kind === "wasm" ? "wasm" : "native") });
  await writeFile(flags.output, await emitBinary(module, kind, machine));
}
