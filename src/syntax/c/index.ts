/** C and C++, through the user's clang. `flags.ts` says how far clang takes each. */

import { fastMathFlagsOf } from "../../dialects/accessors.js";
import { libmOps } from "../../dialects/llvm/equivalents.js";
import { FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../dialects/llvm/functions.js";
import { OWN_PROCESSOR } from "../../dialects/llvm/processor.js";
import type { ClangRun } from "../../host/host.js";
import { host } from "../../host/index.js";
import { enumAttr, unitAttr } from "../../ir/attributes.js";
import type { Diagnostic } from "../../ir/diagnostics.js";
import { checkLimit } from "../../ir/limits.js";
import type { Source } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { definedFunctions, symbolName } from "../../ir/symbols.js";
import { addDemangledNames } from "./demangle.js";
import { directivesIn } from "./directives.js";
import { addExpressions } from "./expressions.js";
import { choosesProcessor, permitsFusing, readingFlags } from "./flags.js";
import { CSource } from "./locations.js";
import { addDroppedHints, pragmaWarnings } from "./pragmas.js";
import { correctSimdPromises, showsSimdLoop } from "./simd.js";

export interface CompiledC {
  readonly module: Operation;
  readonly warnings: readonly Diagnostic[];
}

/** What the user's flags permit or ask for, where clang's IR says it in a way that Lanebook would not heed. */
function keepFlags(module: Operation, source: Source): void {
  if (choosesProcessor(source)) for (const fn of definedFunctions(module)) fn.attributes.set(OWN_PROCESSOR, unitAttr);
  for (const op of permitsFusing(source) ? module.nested() : []) {
    if (op.name !== "llvm.intr.fmuladd") continue;
    op.attributes.set(
      "lanebook.fastmath",
      enumAttr("arith.fastmath", [...new Set([...fastMathFlagsOf(op), "contract"])]),
    );
  }
  // Under `-fmath-errno`, clang declares that `sqrt` and its kin write to memory.
  if (source.flags?.findLast((flag) => /^-f(?:no-)?math-errno$/.test(flag)) !== "-fmath-errno") return;
  for (const fn of module.body
    .ops()
    .filter(
      (op) =>
        op.has("function") && [symbolName(op), symbolName(op).replace(/f$/, "")].some((name) => libmOps.has(name)),
    ))
    fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...stringsOf(fn, FUNCTION_ATTRIBUTES), "nobuiltin"]));
}

/** `source.name` need not be a file. `#include "x.h"` looks in its folder, then in the working directory. */
export async function compileC(
  source: Source,
  flags: readonly string[] = [],
  language: "c" | "cpp" = "c",
): Promise<CompiledC> {
  const start = { source, line: 1, column: 1 };
  checkLimit("sourceSize", source.text.length, start);
  const purpose = language === "c" ? "Compiling C" : "Compiling C++";
  const places = new CSource(source, language);
  const ask = async (output: "ir" | "preprocessed"): Promise<{ text: string; diagnostics: Diagnostic[] }> => {
    const args = [...flags, ...readingFlags(source, language, output)];
    const run = (): Promise<ClangRun> =>
      host.clang(purpose, start).run(args, source.text, { directory: source.directory });
    return places.outcome(
      "clang",
      await host.carry.answer(["clang", source.directory ?? "", ...args, source.text], run),
    );
  };
  const { text, diagnostics } = await ask("ir");
  const module = places.read(text);
  keepFlags(module, source);
  addDroppedHints(module, source);
  if (module.nested().some(showsSimdLoop)) {
    const preprocessed = await ask("preprocessed");
    correctSimdPromises(module, directivesIn(preprocessed.text, places));
  }
  if (language === "c") addExpressions(module);
  else await addDemangledNames(module);
  return { module, warnings: pragmaWarnings(source, diagnostics) };
}
