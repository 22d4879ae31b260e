/**
 * Opens the memory of compiled code to the host, so that an input can have pointers in memory and globals.
 *
 * The module gets an arena for the arrays, a function that gives its address and those of the globals, and two that
 * copy bytes. The function under test stays as it is, but the host now passes it addresses as plain integers.
 */

import { addFunction, CoreBuilder } from "../dialects/core-builder.js";
import { addressOf } from "../dialects/llvm/calls.js";
import { zeroConstant } from "../dialects/llvm/constants.js";
import { globalType, initializerOf } from "../dialects/llvm/globals.js";
import { boolAttr, integerAttr, stringAttr, typeAttr } from "../ir/attributes.js";
import type { Operation } from "../ir/operation.js";
import { symbolName } from "../ir/symbols.js";
import { arrayType, functionType, i8, i64, ptr, type Type } from "../ir/types.js";
import { createGlobal } from "../passes/lower/runtime.js";
import { dynamicExtents, findFunction, sourceSignature } from "../runtime/signature.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import type { Version } from "./run.js";

export const harness = {
  arena: "lanebook.check.arena",
  /** `(table: ptr)` stores the address of each place. */
  addresses: "lanebook.check.addresses",
  /** `(to: i64, from: ptr, bytes: i64)` */
  write: "lanebook.check.write",
  /** `(to: ptr, from: i64, bytes: i64)` */
  read: "lanebook.check.read",
} as const;

export const ARENA_ALIGNMENT = 64;

/** The arena, or a global that a call may read or change. */
export interface Place {
  readonly name: string;
  readonly size: number;
}

function setHostSignature(fn: Operation, inputs: readonly Type[], results: readonly Type[]): void {
  fn.attributes.set("lanebook.signature", typeAttr(functionType(inputs, results)));
}

function addCopy(module: Operation, name: string, hostInputs: readonly Type[]): void {
  const fn = addFunction(module, name, [ptr, ptr, i64], (builder, operands) => {
    builder.create("llvm.intr.memcpy", { operands, attributes: { isVolatile: boolAttr(false) } });
  });
  setHostSignature(fn, hostInputs, []);
}

function defineBytes(module: Operation, name: string, size: number): void {
  createGlobal(new CoreBuilder(module, module.body), false, {
    sym_name: stringAttr(name),
    global_type: typeAttr(arrayType(size, i8)),
    value: zeroConstant,
    alignment: integerAttr(ARENA_ALIGNMENT),
  });
}

function hostTypes(type: Type): Type[] {
  if (type.kind === "memref") return [i64, ...dynamicExtents(type, type.shape).map(() => i64)];
  return [type.kind === "pointer" ? i64 : type];
}

/** The module is lowered. `declaredSizes` are those of the globals that inputs fill, by name. Gives the places. */
export function addHarness(
  { module, name }: Version,
  arenaSize: number,
  declaredSizes: ReadonlyMap<string, number>,
): Place[] {
  const globals = () => module.body.ops().filter((op) => op.name === "llvm.mlir.global");
  for (const global of globals()) {
    const size = declaredSizes.get(symbolName(global));
    if (size === undefined || initializerOf(global)) continue;
    global.erase();
    defineBytes(module, symbolName(global), size);
  }
  defineBytes(module, harness.arena, arenaSize);
  const layout = dataLayoutOf(module);
  const places = globals()
    .filter((global) => initializerOf(global) && !global.attributes.has("constant"))
    .filter((global) => !symbolName(global).startsWith("llvm."))
    .map((global) => ({ name: symbolName(global), size: layout.sizeOf(globalType(global)) }));

  addFunction(module, harness.addresses, [ptr], (builder, [table]) => {
    for (const [position, place] of places.entries()) {
      const address = builder.cast("llvm.ptrtoint", addressOf(builder, place.name), i64);
      builder.store(address, builder.offsetBytes(table, 8 * position));
    }
  });
  addCopy(module, harness.write, [i64, ptr, i64]);
  addCopy(module, harness.read, [ptr, i64, i64]);
  const fn = findFunction(module, name);
  const { inputs, results } = sourceSignature(fn);
  setHostSignature(fn, inputs.flatMap(hostTypes), results);
  return places;
}
