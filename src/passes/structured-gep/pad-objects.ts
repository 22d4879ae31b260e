/**
 * Under the padded layout, grows every stack slot and global that a structured GEP may address.
 *
 * It runs before any pass that looks at sizes. An op that would see the bytes of such an object, such as a
 * `getelementptr` or a `memcpy`, gives different results under the two layouts, so it is an error.
 */

import { constantInteger } from "../../dialects/accessors.js";
import { memberType } from "../../dialects/llvm/aggregates.js";
import { expressionOf, membersOf, zeroConstant } from "../../dialects/llvm/constants.js";
import { byValueType } from "../../dialects/llvm/functions.js";
import { globalType, initializerOf } from "../../dialects/llvm/globals.js";
import { instructionName, isKept } from "../../dialects/llvm/kept.js";
import { STRUCTURED_GEP, structuredPath } from "../../dialects/llvm/structured-gep.js";
import { type Attribute, arrayAttr, integerAttr, stringAttr, typeAttr } from "../../ir/attributes.js";
import { fail, required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, symbolName } from "../../ir/symbols.js";
import { isAggregate, type Type } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import {
  LOGICAL_LAYOUT,
  PADDED_ALIGNMENT,
  PADDING_APPLIED,
  paddedSlot,
  paddedType,
} from "../../targets/logical-layout.js";
import { defineModulePass } from "../pass.js";
import { PointerClasses } from "./pointer-classes.js";

const SEES_BYTES = /^llvm\.(getelementptr|ptrtoint|inttoptr|intr\.(mem|masked))/;

function refuse(op: Operation, what: string): never {
  const message = `${what} depends on the layout of an object that llvm.structured.gep addresses, so it cannot be padded`;
  fail(op.location, message);
}

/** A load or store may take one scalar or vector, and no more than the member that its address names. */
function spansMembers(op: Operation): boolean {
  const { type } = op.name === "llvm.load" ? op.result : op.operands[0];
  if (isAggregate(type)) return true;
  const address = op.operands.at(-1)?.op;
  if (address?.name !== STRUCTURED_GEP) return false;
  let member = structuredPath(address).resultType;
  while (isAggregate(member)) member = memberType(member, 0) ?? type;
  const layout = dataLayoutOf(op);
  return layout.isSized(type) && layout.isSized(member) && layout.storeSizeOf(type) > layout.storeSizeOf(member);
}

function checkUse(op: Operation, classes: PointerClasses, isLogical: (pointer: Value) => boolean): void {
  if (op.is("llvm.load", "llvm.store")) {
    if (op.operands.slice(-1).some(isLogical) && spansMembers(op)) refuse(op, "this access to several members");
    return;
  }
  if (!op.operandsAndResults.some(isLogical)) return;
  const callee = calleeName(op);
  if (callee !== undefined && !classes.definedCallee(op)) refuse(op, `the call of @${callee}`);
  if (op.operands.some((_, at) => byValueType(op, at))) refuse(op, "a byval copy");
  if (SEES_BYTES.test(op.name) || isKept(op)) refuse(op, `'${instructionName(op)}'`);
}

function paddedConstant(type: Type, value: Attribute): Attribute {
  const members = type.kind === "vector" ? undefined : membersOf({ type, value });
  if (!members) return value;
  const slot = (member: Attribute, position: number): Attribute =>
    arrayAttr([paddedConstant(required(memberType(type, position), "member"), member), zeroConstant]);
  return arrayAttr(members.map(slot));
}

/** The symbols from which a constant expression computes another address. */
function offsetSymbols(constant: Attribute, isInExpression = false): string[] {
  if (constant.kind === "symbol") return isInExpression ? [constant.name] : [];
  if (constant.kind === "array") return constant.elements.flatMap((member) => offsetSymbols(member, isInExpression));
  return expressionOf(constant)?.operands.flatMap(({ value }) => offsetSymbols(value, true)) ?? [];
}

function align(object: Operation): void {
  object.attributes.set("alignment", integerAttr(Math.max(object.integer("alignment") ?? 0, PADDED_ALIGNMENT)));
}

function growGlobal(global: Operation): void {
  const type = globalType(global);
  const value = initializerOf(global) ?? refuse(global, `the definition of @${symbolName(global)} in another module`);
  global.regions[0].eraseBlocks(new Set(global.regions[0].blocks));
  global.attributes.set("value", paddedConstant(type, value));
  global.attributes.set("global_type", typeAttr(paddedType(type, dataLayoutOf(global))));
  align(global);
}

/** An `alloca` of several values is an array of them. */
function growSlot(alloca: Operation): void {
  const { type } = alloca.required("elem_type", "type");
  const pad = constantInteger(alloca.operands[0]) === 1n ? paddedType : paddedSlot;
  alloca.attributes.set("elem_type", typeAttr(pad(type, dataLayoutOf(alloca))));
  align(alloca);
}

function pad(module: Operation): void {
  const ops = module.nested();
  const classes = new PointerClasses(module);
  const logical = new Set(ops.filter((op) => op.name === STRUCTURED_GEP).map((op) => classes.classOf(op.result)));
  const isLogical = (member: Value | Operation): boolean => logical.has(classes.classOf(member));
  const globals = ops.filter((op) => op.name === "llvm.mlir.global");
  const growing = new Set(globals.filter(isLogical).map(symbolName));
  for (const op of ops) checkUse(op, classes, isLogical);
  for (const global of globals) {
    const mentioned = offsetSymbols(initializerOf(global) ?? zeroConstant);
    if (mentioned.some((name) => growing.has(name))) refuse(global, "this initializer");
  }
  for (const global of globals.filter(isLogical)) growGlobal(global);
  for (const op of ops) if (op.name === "llvm.alloca" && isLogical(op.result)) growSlot(op);
}

export const padObjects = defineModulePass(
  "pad-objects",
  "Under the padded layout, grows the objects that structured GEPs address.",
  (module) => {
    const layout = module.text(LOGICAL_LAYOUT) ?? "natural";
    if (layout === "natural" || layout === PADDING_APPLIED) return;
    if (layout !== "padded") fail(module.location, `${LOGICAL_LAYOUT} must be "natural" or "padded", not "${layout}"`);
    pad(module);
    module.attributes.set(LOGICAL_LAYOUT, stringAttr(PADDING_APPLIED));
  },
);
