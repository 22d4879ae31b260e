/** The library's five functions. None of them changes the module that it is given. */

import { host } from "../host/index.js";
import { cloneOp } from "../ir/clone.js";
import { formatDiagnostic } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import type { BackendName } from "../runtime/program.js";
import { findFunction, sourceSignature } from "../runtime/signature.js";
import { backendNames, DEFAULT_BACKEND, type Format, formats, OptionError } from "./choices.js";
import { emitText, load, type TextOptions } from "./emit.js";
import { tryRemedies } from "./explain.js";
import { type Argument, type Result, toHostValue, toResult } from "./host-values.js";
import { detectLanguage, type Language, languages } from "./languages.js";
import { namedMachine, withProcessor } from "./machines.js";
import { type LoopReport, type OptimizeOptions, optimizeInPlace, passOptions, reportLoop } from "./optimize.js";
import { read } from "./read.js";
import { symbolIn } from "./source-names.js";

export interface ParseOptions {
  /** MLIR and LLVM IR are told apart without it. C and C++ need clang, and Rust needs rustc. */
  readonly language?: Language;
  /** What messages call the text. */
  readonly name?: string;
  /** For the compiler of C, C++ or Rust. */
  readonly flags?: readonly string[];
  readonly onWarning?: (message: string) => void;
}

export interface CompileOptions {
  /** The default is `wasm`. */
  readonly backend?: BackendName;
  /** Takes what the program prints. The default is standard output. */
  readonly write?: (text: string) => void;
  /** Takes what it writes to `stderr`. The default is standard error, but `write`, if given, on the interpreter and wasm. */
  readonly writeError?: (text: string) => void;
}

export interface Executable {
  /** Throws a `DiagnosticError` for wrong arguments or a trap. */
  call(name: string, args?: readonly Argument[]): Result[];
  /** Runs the destructors and `atexit` handlers, unless the last call failed. Constructors run before the first call. */
  dispose(): void;
}

const optimizedFor = new WeakMap<Operation, TextOptions>();

function oneOf<Choice extends string>(choices: readonly Choice[], value: Choice): Choice {
  if (choices.includes(value)) return value;
  throw new OptionError(`'${value}' is not one of ${choices.join(", ")}`);
}

/** Reads and verifies a module. Throws a `DiagnosticError` for a fault in the text. */
export async function parse(text: string, options: ParseOptions = {}): Promise<Operation> {
  const { language = detectLanguage(text), name = "<input>", flags, onWarning } = options;
  const { module, warnings } = await read({ name, text, flags }, oneOf(languages, language));
  for (const warning of warnings) onWarning?.(formatDiagnostic(warning));
  return module;
}

/** Runs a pipeline on a copy of the module, and gives a verdict on each loop of the source. */
export function optimize(input: Operation, options: OptimizeOptions = {}): { module: Operation; loops: LoopReport[] } {
  if (options.cpu !== undefined && !namedMachine(options))
    throw new OptionError("cpu needs the target that it belongs to");
  const module = cloneOp(input);
  const { remarks } = optimizeInPlace(module, options, { wanted: "verdicts" });
  tryRemedies(input, remarks.loops, options);
  optimizedFor.set(module, { target: passOptions(options, input).target, machine: namedMachine(options) });
  return { module, loops: remarks.loops.map(reportLoop) };
}

export async function print(module: Operation, format: Format = "mlir"): Promise<string> {
  const options = optimizedFor.get(module);
  await withProcessor({ target: options?.machine?.name, cpu: options?.machine?.cpuName });
  return emitText(cloneOp(module), oneOf(formats, format), options);
}

/** Compiles the module as it stands: call `optimize` first for vector code. */
export async function compile(module: Operation, options: CompileOptions = {}): Promise<Executable> {
  const { backend = DEFAULT_BACKEND, write = host.write } = options;
  const { writeError = (backend !== "native" && options.write) || host.writeError } = options;
  const program = await load(cloneOp(module), oneOf(backendNames, backend), { write, writeError });
  return {
    call(wanted, args = []) {
      const name = symbolIn(module, wanted);
      const { inputs } = sourceSignature(findFunction(module, name));
      const values = args.map((argument, position) => toHostValue(argument, inputs[position]));
      return program.call(name, values).map(toResult);
    },
    dispose: () => program.dispose(),
  };
}

/** Compiles the module, and calls one function once. */
export async function run(
  module: Operation,
  name: string,
  args: readonly Argument[] = [],
  options: CompileOptions = {},
): Promise<Result[]> {
  const executable = await compile(module, options);
  try {
    return executable.call(name, args);
  } finally {
    executable.dispose();
  }
}
