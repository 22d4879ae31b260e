/** From text to a module. Each reader is loaded when it is first needed. */
import { type Diagnostic, fail } from "../ir/diagnostics.js";
import { isSourceLanguage, type Language } from "./languages.js";
import "../dialects/index.js";
import type { Source } from "../ir/location.js";
import type { Operation } from "../ir/operation.js";

export interface Reading {
  readonly module: Operation;
  readonly warnings: readonly Diagnostic[];
}

/**
 * With `external`, the text may name symbols that it does not declare, and the caller links and verifies the module.
 * It gives the declaration of such a symbol. `ownFunctions` are those of them that have names from the C library.
 */
export async function read(
  source: Source,
  language: Language,
  external?: (name: string) => Operation | undefined,
  ownFunctions: readonly string[] = [],
): Promise<Reading> {
  if (source.flags?.length && !isSourceLanguage(language))
    fail({ source, line: 0, column: 0 }, "compiler flags are for C, C++ and Rust, and this is IR");
  switch (language) {
    case "mlir": {
      const { parseMlir } = await import("../syntax/mlir/index.js");
      return { module: parseMlir(source, { verify: !external }), warnings: [] };
    }
    case "llvm": {
      const { parseLlvm } = await import("../syntax/llvm/index.js");
      const warnings: Diagnostic[] = [];
      return { module: parseLlvm(source, { external, onWarning: (warning) => warnings.push(warning) }), warnings };
    }
    case "rust":
      return (await import("../syntax/c/rust.js")).compileRust(source);
    case "c":
    case "cpp": {
      const { compileWithOwnFunctions } = await import("../syntax/c/own-functions.js");
      const { placeFault, placeSymbols } = await import("../syntax/c/symbols.js");
      const reading = await compileWithOwnFunctions(source, language, ownFunctions).catch((error) =>
        placeFault(error, source),
      );
      placeSymbols(reading.module, source);
      (await import("../syntax/c/unions.js")).passUnionsAsIntegers(reading.module, { isWhole: !external });
      return reading;
    }
  }
}
