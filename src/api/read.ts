/** From text to a module. Each reader is loaded when it is first needed. */
import { type Diagnostic, DiagnosticError, fail } from "../ir/diagnostics.js";
import { isSourceLanguage, type Language } from "./languages.js";
import "../dialects/index.js";
import type { Source } from "../ir/location.js";
import type { Operation } from "../ir/operation.js";

export interface Reading {
  readonly module: Operation;
  readonly warnings: readonly Diagnostic[];
}

/** Ops that Lanebook does not know can be read in generic syntax, and `linalg` ops are kept so where they cannot be lowered. */
async function readMlir(written: Source, options: { verify: boolean }): Promise<Reading> {
  const { parseMlir } = await import("../syntax/mlir/index.js");
  const { readLinalg, usesLinalg, withResourcesInline } = await import("../syntax/mlir/ml-models.js");
  const source = withResourcesInline(written);
  if (!usesLinalg(source)) return { module: parseMlir(source, options), warnings: [] };
  try {
    return { module: await readLinalg(source, options), warnings: [] };
  } catch (error) {
    const module = error instanceof DiagnosticError ? await readAsWritten(source, options) : undefined;
    if (!module || !(error instanceof DiagnosticError)) throw error;
    return { module, warnings: [{ ...error.diagnostics[0], severity: "warning" }] };
  }
}

/** MLIR with its `linalg` ops and its blobs left as they are. Undefined if it cannot be read so. */
export async function readAsWritten(source: Source, options = { verify: true }): Promise<Operation | undefined> {
  const { parseMlir } = await import("../syntax/mlir/index.js");
  try {
    return parseMlir(source, options);
  } catch (error) {
    if (error instanceof DiagnosticError) return undefined;
    throw error;
  }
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
    case "mlir":
      return readMlir(source, { verify: !external });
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
