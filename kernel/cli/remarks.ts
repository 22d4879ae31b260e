/** `lanebook remarks` */

import { chooseLoops, explainLoops, type LoopFilter } from "../../src/api/explain.js";
import { machineToReadFor } from "../../src/api/machines.js";
import { reportLoop } from "../../src/api/optimize.js";
import { type CompilerFlags, readInput, readModule, writeText } from "./input.js";

export async function remarks(file: string, flags: CompilerFlags & LoopFilter & { json?: boolean }): Promise<void> {
  const module = await readModule(await readInput(file, flags), machineToReadFor(flags));
  const { loops, all } = explainLoops(module, flags, (every) => chooseLoops(module, every, flags));
  if (flags.json) return writeText(JSON.stringify(loops.map(reportLoop), null, 2), flags);
  const { loopsPayloadOf, loopsText } = await import("../views/loops.js");
  return writeText(loopsText(loopsPayloadOf("why", loops, all)), flags);
}
