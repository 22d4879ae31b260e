/** `lanebook run` */

import { targetOf } from "../../src/api/choices.js";
import { expose, load } from "../../src/api/emit.js";
import { symbolIn } from "../../src/api/source-names.js";
import { shownSignature } from "../../src/check/signs.js";
import type { Scalar } from "../../src/ir/definition.js";
import type { Operation } from "../../src/ir/operation.js";
import { i32, i64, laneType, ptr, type Type } from "../../src/ir/types.js";
import { createArray, isArrayValue, readElements } from "../../src/runtime/arrays.js";
import { formatPrintf } from "../../src/runtime/printf.js";
import type { BackendName, HostValue } from "../../src/runtime/program.js";
import { findFunction, sourceSignature } from "../../src/runtime/signature.js";
import { buildArguments, readArguments } from "../language/call.js";
import { Cursor } from "../language/cursor.js";
import { Scope } from "../language/scope.js";
import { numericValue } from "../measure/spell.js";
import { type CompilerFlags, optimizeAndWarn, readInput, readModule, siteOfInput } from "./input.js";

interface RunFlags extends CompilerFlags {
  readonly entry: string;
  readonly args?: string;
  readonly backend?: BackendName;
}

/** As `mlir-runner` prints a result: a float is `%e`. */
function formatScalar(value: Scalar, type: Type): string {
  if (typeof value === "bigint") return String(numericValue(value, type));
  return formatPrintf("%e", { float: () => value, integer: () => 0n, string: () => "" });
}

function formatResult(value: HostValue, type: Type): string {
  if (typeof value !== "object") return formatScalar(value, type);
  const [lanes, lane] = isArrayValue(value) ? [readElements(value), value.element] : [value, type];
  return `( ${lanes.map((scalar) => formatScalar(scalar, laneType(lane))).join(", ")} )`;
}

function argumentsOf(fn: Operation, { entry, args = "" }: RunFlags): HostValue[] {
  const [count, vector] = sourceSignature(fn).inputs;
  // C's `main(argc, argv)` gets an empty command line.
  if (entry === "main" && args === "" && count === i32 && vector === ptr) return [0n, createArray(i64, [1])];
  const text = `(${args})`;
  const at = { cell: "--args", line: 1, text, start: 0, end: text.length };
  const cursor = new Cursor(at);
  const expressions = readArguments(cursor);
  cursor.expectEnd();
  return buildArguments(fn, expressions, new Scope([]), args === "" ? undefined : at);
}

function writerTo(stream: NodeJS.WriteStream): (text: string) => void {
  return (text) => {
    stream.write(text);
    // A program that prints for ever never lets the stream's error event through.
    if (stream.errored) stream.emit("error", stream.errored);
  };
}

export async function run(file: string, flags: RunFlags): Promise<void> {
  const input = await readInput(file, flags);
  const { backend, emulated, note } = await siteOfInput(input, flags, flags.backend);
  const module = await readModule(input, emulated);
  if (note) console.error(`note: ${note}`);
  const entry = symbolIn(module, flags.entry);
  const fn = findFunction(module, entry);
  // `mlir-runner` prints every integer with a sign, and the result of C's `main` has one.
  const { results } = fn.name === "llvm.func" && entry !== "main" ? shownSignature(fn) : sourceSignature(fn);
  const args = argumentsOf(fn, flags);
  expose(module, entry);
  optimizeAndWarn(module, { target: targetOf(backend), ...flags });

  const [write, writeError] = [process.stdout, process.stderr].map(writerTo);
  const program = await load(module, backend, { entries: [entry], write, writeError }, emulated);
  let values: HostValue[];
  try {
    values = program.call(entry, args);
  } finally {
    // What the destructors print comes before the results.
    program.dispose();
  }
  for (const [position, value] of values.entries()) write(`${formatResult(value, results[position])}\n`);
}
