/**
 * Vectors and aggregates are passed as their parts and members. The extra arguments of a variadic
 * function lie in 8-byte slots, and their address is its last parameter.
 */

import { required } from "../../ir/diagnostics.js";
import { type FunctionType, i32, isVariadic, type LlvmFunctionType, type Type } from "../../ir/types.js";
import { Code, type Node, type WasmType } from "./code.js";
import { buildHeld, type Held, nodesOf } from "./values.js";

export const VARIADIC_SLOT = 8;

export function variablesOf(code: Code, types: readonly Type[]): Held[] {
  return types.map((type) => buildHeld(type, (held) => code.variable(held)));
}

export const nodeTypes = (nodes: readonly Node[]): WasmType[] => nodes.map((node) => required(node.type, "type"));

const wasmTypes = (types: readonly Type[]): WasmType[] => nodeTypes(variablesOf(new Code(), types).flatMap(nodesOf));

export function wasmSignature(type: FunctionType | LlvmFunctionType): [parameters: WasmType[], results: WasmType[]] {
  return [wasmTypes(isVariadic(type) ? [...type.inputs, i32] : type.inputs), wasmTypes(type.results)];
}

export function printSignature(parameters: readonly WasmType[], results: readonly WasmType[]): string {
  return `(param ${parameters.join(" ")}) (result ${results.join(" ")})`.replace(/ ?\(\w+ \)/g, "").trim();
}
