/** C, through the user's clang. Clang only translates: every optimization is left to Lanebook's passes. */

import { host } from "../../host/index.js";
import { type Diagnostic, DiagnosticError, errorAt } from "../../ir/diagnostics.js";
import { checkLimit } from "../../ir/limits.js";
import type { Source } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { parseLlvm } from "../llvm/index.js";
import { directivesIn } from "./directives.js";
import { addExpressions } from "./expressions.js";
import { PREPROCESSING_FLAGS, TRANSLATION_FLAGS } from "./flags.js";
import { CSource } from "./locations.js";
import { addDroppedHints, pragmaWarnings } from "./pragmas.js";
import { correctSimdPromises, showsSimdLoop } from "./simd.js";

export interface CompiledC {
  readonly module: Operation;
  readonly warnings: readonly Diagnostic[];
}

/** `source.name` need not be a file. `#include "x.h"` looks in its folder, then in the working directory. */
export async function compileC(source: Source, flags: readonly string[] = []): Promise<CompiledC> {
  const start = { source, line: 1, column: 1 };
  checkLimit("sourceSize", source.text.length, start);
  const clang = host.clang("Compiling C", start);
  const places = new CSource(source);
  const ask = async (mode: readonly string[]): Promise<{ text: string; diagnostics: Diagnostic[] }> => {
    const args = ["-iquote", host.files.folderOf(source.name), ...flags, ...mode];
    const run = await clang.run(args, source.text);
    const diagnostics = places.diagnostics(run.stderr);
    if (run.succeeded) return { text: run.stdout, diagnostics };
    const isExplained = diagnostics.some(({ severity }) => severity === "error");
    throw new DiagnosticError(isExplained ? diagnostics : [errorAt(start, `clang failed: ${run.stderr.trim()}`)]);
  };
  const { text, diagnostics } = await ask(TRANSLATION_FLAGS);
  const translated = { name: `${source.name} (as LLVM IR)`, text };
  const module = parseLlvm(translated, { locate: (position) => places.locate(position) });
  addDroppedHints(module, source);
  if (module.nested().some(showsSimdLoop)) {
    const preprocessed = await ask(PREPROCESSING_FLAGS);
    correctSimdPromises(module, directivesIn(preprocessed.text, places));
  }
  addExpressions(module);
  return { module, warnings: pragmaWarnings(source, diagnostics) };
}
