/** `lanebook build` */
import { writeFile } from "node:fs/promises";
import { OptionError } from "../../src/api/choices.js";
import { emitBinary } from "../../src/api/emit.js";
import { type CompilerFlags, optimizeAndWarn, readInput, readModule } from "./input.js";

export async function build(file: string, flags: CompilerFlags & { output: string }): Promise<void> {
  const kind = (["wasm", "so", "o"] as const).find((extension) => flags.output.endsWith(`.${extension}`));
  if (!kind) throw new OptionError(`the output's name must end in .wasm, .so or .o, unlike ${flags.output}`);
  const module = await readModule(await readInput(file, flags));
  optimizeAndWarn(module, { target: kind === "wasm" ? "wasm" : "native", ...flags });
  await writeFile(flags.output, await emitBinary(module, kind));
}
