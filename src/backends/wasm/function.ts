/** One function of the core as a wasm function. */

import { byValueType } from "../../dialects/llvm/functions.js";
import type { Operation } from "../../ir/operation.js";
import { signatureOf } from "../../ir/symbols.js";
import { i32, isVariadic } from "../../ir/types.js";
import { foldAddresses } from "./addresses.js";
import { callHandlers } from "./calls.js";
import { castHandlers } from "./casts.js";
import type { Node } from "./code.js";
import { controlHandlers } from "./control.js";
import { arithmeticHandler, lanewiseHandlers } from "./lanewise.js";
import type { Linker } from "./linker.js";
import { maskedHandlers } from "./masked.js";
import { allocateOnStack, copyMemory, memoryHandlers } from "./memory.js";
import { type PrintedBody, printBody } from "./print.js";
import { printSignature, variablesOf, wasmSignature } from "./signatures.js";
import { Translation, unsupported } from "./translation.js";
import { checkType, type Held, nodesOf } from "./values.js";
import { vectorHandlers } from "./vector-ops.js";
import { whileHandlers } from "./while-loops.js";

const tables = [
  callHandlers,
  castHandlers,
  controlHandlers,
  lanewiseHandlers,
  maskedHandlers,
  memoryHandlers,
  vectorHandlers,
  whileHandlers,
];
const handlers = new Map(tables.flatMap((table) => Object.entries(table)));

/** A `byval` parameter points to a copy in the function's own frame. */
function receive(translation: Translation, fn: Operation, parameter: Held, position: number): Held {
  const type = byValueType(fn, position);
  if (!type) return parameter;
  const { layout } = translation.linker;
  const bytes = translation.code.integer(layout.sizeOf(type));
  const copy = allocateOnStack(translation, bytes, layout.alignmentOf(type));
  copyMemory(translation, copy, parameter as Node, bytes);
  return copy;
}

function checkStructured(fn: Operation): void {
  const ops = fn.nested();
  const kept = ops.find((op) => op.name === "lanebook.terminator");
  if (kept) unsupported(kept);
  const branch = ops.find((op) => op.successors.length > 0);
  if (branch) unsupported(branch, "a branch that has not been raised to structured control flow");
}

export interface PrintedFunction extends PrintedBody {
  readonly signature: string;
}

export function translateFunction(fn: Operation, linker: Linker): PrintedFunction {
  const type = signatureOf(fn);
  checkStructured(fn);
  for (const passed of [...type.inputs, ...type.results]) checkType(passed, fn.location);
  const translation = new Translation(fn, linker, (op) => handlers.get(op.name) ?? arithmeticHandler(op));
  const { code } = translation;
  const held = variablesOf(code, isVariadic(type) ? [...type.inputs, i32] : type.inputs);
  const hasCopies = type.inputs.some((_, position) => byValueType(fn, position));
  if (hasCopies || fn.nested().some((op) => op.name === "llvm.alloca")) {
    translation.stackAtEntry = code.read("global.get", [], linker.stackPointer(), "i32");
  }
  const received = held.map((parameter, position) => receive(translation, fn, parameter, position));
  translation.define(fn.body.args, received);
  for (const op of fn.body.ops()) translation.translate(op);
  foldAddresses(code);

  const parameters = held.flatMap(nodesOf);
  const declared = parameters.map((parameter, position) => `(param $arg${position} ${parameter.type})`);
  const signature = [...declared, printSignature([], wasmSignature(type)[1])].join(" ").trim();
  return { signature, ...printBody(code, parameters) };
}
