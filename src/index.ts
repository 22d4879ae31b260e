/** The library. What is exported here keeps working in later releases; docs/library.md describes it. */
export { Builder } from "./ir/builder.js";
export { DiagnosticError } from "./ir/diagnostics.js";
export type { Operation, Value } from "./ir/operation.js";
export {
  type CompileOptions,
  compile,
  type Executable,
  optimize,
  type ParseOptions,
  parse,
  print,
  run,
} from "./library/api.js";
export type { Argument, Result } from "./library/host-values.js";
export type { LoopReport, OptimizeOptions } from "./library/optimize.js";
export { definePass, type Pass } from "./passes/pass.js";
