/** The library. What is exported here keeps working in later releases; docs/library.md describes it. */

export {
  type CompileOptions,
  compile,
  type Executable,
  optimize,
  type ParseOptions,
  parse,
  print,
  run,
} from "./api/api.js";
export type { Argument, Result } from "./api/host-values.js";
export type { LoopReport, OptimizeOptions } from "./api/optimize.js";
export { Builder } from "./ir/builder.js";
export { DiagnosticError } from "./ir/diagnostics.js";
export type { Operation, Value } from "./ir/operation.js";
export { definePass, type Pass } from "./passes/pass.js";
