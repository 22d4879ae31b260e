/** When a load cannot fault in any iteration, so that it may run where the input did not run it. */
import { constantInteger } from "../dialects/accessors.js";
import { linkageOf } from "../dialects/llvm/functions.js";
import type { Operation, Value } from "../ir/operation.js";
import { argumentAttribute, enclosingModule, symbolTable } from "../ir/symbols.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { extentOf, type LoopAccess } from "./accesses.js";
import { globalName, parameterOwner } from "./objects.js";
import { Polynomial } from "./polynomial.js";
import type { ScalarEvolution } from "./scalar-evolution.js";

function parameterSize(fn: Operation, parameter: Value, evolution: ScalarEvolution): Polynomial | undefined {
  const number = (name: string): bigint | undefined => {
    const attribute = argumentAttribute(fn, parameter.index, name);
    return attribute?.kind === "integer" ? attribute.value : undefined;
  };
  const bytes = number("llvm.dereferenceable");
  if (bytes !== undefined) return Polynomial.of(bytes);
  const count = fn.body.args[Number(number("lanebook.count_argument"))];
  return count && evolution.modular(count).value.scaled(number("lanebook.element_size") ?? 0n);
}

/** How many bytes from the pointer on are known to be readable. */
export function readableBytes(pointer: Value, evolution: ScalarEvolution): Polynomial | undefined {
  const fn = parameterOwner(pointer);
  if (fn) return parameterSize(fn, pointer, evolution);
  const { op } = pointer;
  if (!op) return undefined;

  const name = globalName(pointer);
  const global = name === undefined ? undefined : symbolTable(enclosingModule(op)).get(name);
  if (global && linkageOf(global) === "extern_weak") return undefined;
  const isSlot = op.name === "llvm.alloca";
  const type = (isSlot ? op.attribute("elem_type", "type") : global?.attribute("global_type", "type"))?.type;
  const count = isSlot ? constantInteger(op.operands[0]) : 1n;
  const layout = dataLayoutOf(op);
  return type && count && layout.isSized(type) ? Polynomial.of(layout.sizeOf(type)).scaled(count) : undefined;
}

export function isAlwaysReadable(access: LoopAccess, loop: Operation, evolution: ScalarEvolution): boolean {
  const size = readableBytes(access.base, evolution);
  const extent = extentOf(access, loop, (counted) => evolution.lastIteration(counted));
  if (!size || !extent) return false;
  return (extent.low.constant ?? -1n) >= 0n && (size.minus(extent.high).constant ?? -1n) >= 0n;
}
