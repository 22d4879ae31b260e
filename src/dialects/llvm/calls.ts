/** Builds calls, and small functions around them. */

import { type Attribute, enumAttr, integersAttr, stringAttr, symbolAttr, typeAttr } from "../../ir/attributes.js";
import type { Location } from "../../ir/location.js";
import type { AttributeName } from "../../ir/names.js";
import { Block, Operation, Region, type Value } from "../../ir/operation.js";
import { calleeName, signatureOf, symbolName } from "../../ir/symbols.js";
import { i32, type LlvmFunctionType, llvmFunctionType, ptr, type Type } from "../../ir/types.js";
import { type BodyBuilder, CoreBuilder } from "../core-builder.js";
import { referencedSymbols } from "./constants.js";
import { renameSymbols } from "./linking.js";

type Values = readonly Value[];
type Attributes = Record<string, Attribute | undefined>;

export function addressOf(builder: CoreBuilder, global: string): Value {
  return builder.value("llvm.mlir.addressof", [], ptr, { global_name: symbolAttr(global) });
}

function llvmCall(builder: CoreBuilder, operands: Values, resultTypes: readonly Type[], more: Attributes): Operation {
  const segments = {
    operandSegmentSizes: integersAttr([operands.length, 0], i32),
    op_bundle_sizes: integersAttr([], i32),
  };
  return builder.create("llvm.call", { operands, resultTypes, attributes: { ...more, ...segments } });
}

/** What a call and its callee must agree on. */
export function conventionOf(fn: Operation): Attributes {
  const names: AttributeName[] = ["CConv", "lanebook.cconv", "arg_attrs", "res_attrs"];
  return Object.fromEntries(names.map((name) => [name, fn.attributes.get(name)]));
}

/** Calls a function of either dialect. */
export function createCall(builder: CoreBuilder, fn: Operation, args: Values, more: Attributes = {}): Operation {
  const type = signatureOf(fn);
  const attributes = { callee: symbolAttr(symbolName(fn)), ...more };
  if (type.kind === "function")
    return builder.create("func.call", { operands: args, resultTypes: type.results, attributes });
  const var_callee_type = type.variadic ? typeAttr(type) : undefined;
  return llvmCall(builder, args, type.results, { ...attributes, var_callee_type, ...conventionOf(fn) });
}

export function createIndirectCall(
  builder: CoreBuilder,
  address: Value,
  args: Values,
  results: readonly Type[],
  attributes: Attributes = {},
): Operation {
  return llvmCall(builder, [address, ...args], results, attributes);
}

/** An `llvm.func` that is in no module yet. `body` gives what it returns. */
export function buildFunction(
  head: { name: string; type: LlvmFunctionType; location: Location; linkage?: string; attributes?: Attributes },
  body: BodyBuilder,
): Operation {
  const { name, type, location, linkage = "internal" } = head;
  const attributes = {
    ...head.attributes,
    sym_name: stringAttr(name),
    function_type: typeAttr(type),
    linkage: enumAttr("llvm.linkage", [linkage]),
  };
  const fn = new Operation("llvm.func", location, { attributes, regions: [new Region([new Block(type.inputs)])] });
  const builder = new CoreBuilder(fn, fn.body);
  builder.create("llvm.return", { operands: body(builder, fn.body.args) ?? [] });
  return fn;
}

/** A function that only calls `target`, which is not variadic. */
export function buildForwarder(name: string, target: Operation, linkage?: string): Operation {
  const { inputs, results } = signatureOf(target);
  const type = llvmFunctionType(inputs, results);
  const head = { name, type, location: target.location, linkage, attributes: conventionOf(target) };
  return buildFunction(head, (builder, args) => createCall(builder, target, args).results);
}

/** Turns each pointer to `fn` into one to a new function that calls it, so that every call of `fn` is a direct one. */
export function forwardAddress(module: Operation, fn: Operation): void {
  const name = symbolName(fn);
  const pointing = module.nested().filter((op) => {
    const isLeaf = op.regions.every((region) => region.blocks.length === 0);
    return isLeaf && calleeName(op) !== name && referencedSymbols(op).has(name);
  });
  if (pointing.length === 0) return;
  const forwarder = buildForwarder(`lanebook.address.${name}`, fn);
  module.body.insert(forwarder);
  for (const op of pointing) renameSymbols(op, (old) => (old === name ? symbolName(forwarder) : undefined));
}
