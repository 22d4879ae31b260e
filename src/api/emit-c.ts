/** The optimized code as C, with a comment on what each function's vector loops need. */

import { type PrintedC, printC } from "../backends/c/index.js";
import { cloneOp } from "../ir/clone.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions, symbolName } from "../ir/symbols.js";
import { lowerForBackend } from "../passes/backend-pipeline.js";
import type { LoopVerdict } from "../passes/remarks.js";
import { expose } from "./emit.js";
import { type OptimizeOptions, optimizeInPlace, passOptions } from "./optimize.js";

function describeLoop({ location, vf, uf, runtimeChecks, conditions, reordersFloats }: LoopVerdict): string[] {
  const checked = [...(runtimeChecks > 0 ? ["its arrays do not overlap in a way that matters"] : []), ...conditions];
  return [
    `The loop on line ${location.line} runs ${vf} lanes at a time${uf > 1 ? `, ${uf} such steps together` : ""}.`,
    ...checked.map((condition) => `  It checks that ${condition}, and runs the scalar loop if not.`),
    ...(reordersFloats ? ["  It adds floats in another order, as the source permits."] : []),
  ];
}

/** Leaves the module as it is. `only` names the one function that is wanted. */
export async function emitC(input: Operation, options: OptimizeOptions, only?: string): Promise<PrintedC> {
  const tuning = { ...options, target: options.target ?? "native" };
  const module = cloneOp(input);
  // What is pasted may get other callers.
  const isOwn = ({ location }: Operation): boolean =>
    location.language === "c" && location.source === input.location.source;
  for (const fn of definedFunctions(module).filter(isOwn)) expose(module, symbolName(fn));
  const { loops } = optimizeInPlace(module, tuning, { wanted: "verdicts" }).remarks;
  const { target } = passOptions(tuning, input);
  lowerForBackend(module, "c", { target, forLinker: true });
  const describe = (name: string): string[] => [
    `Optimized by Lanebook for ${target.name}. It needs gcc 12 or clang 15, or later, and 64-bit pointers.`,
    "It relies on the promises of its source, such as restrict, and on the macros that it was read with.",
    ...loops
      .filter(({ copies }) => copies.some((copy) => copy.function === name && copy.vectorized))
      .flatMap(describeLoop),
  ];
  return printC({ input, module, target, describe, only });
}
