/** The processor that a function of LLVM IR was translated for. */

import { stringAttr } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, definedFunctions, enclosingModule, signatureOf } from "../../ir/symbols.js";
import { laneCount, laneWidth, type Type } from "../../ir/types.js";
import { architectureOf, targetFor } from "../../targets/index.js";
import type { Target } from "../../targets/target.js";
import { loopVersion } from "../loop-attributes.js";
import { FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "./functions.js";
/** On a function whose processor the user has chosen. Without it, code is for the machine that compiles it. */
export const OWN_PROCESSOR = "lanebook.own_processor";

function valueOfAttribute(fn: Operation, key: string): string | undefined {
  const prefix = `"${key}"="`;
  return stringsOf(fn, FUNCTION_ATTRIBUTES)
    .find((attribute) => attribute.startsWith(prefix))
    ?.slice(prefix.length, -1);
}

export function featuresOf(fn: Operation): Set<string> {
  const listed = valueOfAttribute(fn, "target-features")?.split(",") ?? [];
  return new Set(listed.flatMap((feature) => (feature.startsWith("+") ? [feature.slice(1)] : [])));
}

/** Undefined for a processor without vectors, or of an architecture that we have no costs for. */
export function targetOfFunction(fn: Operation, features = featuresOf(fn)): Target | undefined {
  if (!["sse2", "neon", "v"].some((feature) => features.has(feature))) return undefined;
  if (Number(valueOfAttribute(fn, "prefer-vector-width")) < 512) features.delete("avx512bw");
  const architecture = architectureOf(enclosingModule(fn).text("llvm.target_triple") ?? "");
  const model = valueOfAttribute(fn, "tune-cpu") ?? valueOfAttribute(fn, "target-cpu") ?? "";
  return architecture ? targetFor({ architecture, features, model }) : undefined;
}

/** The best that all of them can use. One may have more features than the rest, and be called only after a test. */
export function targetOfFunctions([first, ...others]: readonly Operation[]): Target | undefined {
  const lists = others.map(featuresOf).filter(({ size }) => size > 0);
  const isShared = (feature: string): boolean => lists.every((list) => list.has(feature));
  return first && targetOfFunction(first, new Set([...featuresOf(first)].filter(isShared)));
}

/** The target that flags such as `-march` have chosen for the module, if they have. */
export function chosenTarget(module: Operation): Target | undefined {
  return targetOfFunctions(definedFunctions(module).filter(({ attributes }) => attributes.has(OWN_PROCESSOR)));
}

export function addFeatures(fn: Operation, features: readonly string[]): void {
  const listed = new Set([...featuresOf(fn), ...features]);
  const others = stringsOf(fn, FUNCTION_ATTRIBUTES).filter((attribute) => !attribute.startsWith('"target-features"'));
  const attribute = `"target-features"="${Array.from(listed, (feature) => `+${feature}`).join(",")}"`;
  fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...others, attribute]));
}

/** Whether the code of `callee` may run where that of `caller` does. A program may test the processor before a call. */
export function sharesProcessor(caller: Operation, callee: Operation): boolean {
  if (!caller.attributes.has(OWN_PROCESSOR)) return true;
  const available = featuresOf(caller);
  return [...featuresOf(callee)].every((feature) => available.has(feature));
}

export function dropFunctionAttributes(op: Operation, pattern: RegExp): void {
  if (!op.attributes.has(FUNCTION_ATTRIBUTES)) return;
  const kept = stringsOf(op, FUNCTION_ATTRIBUTES).filter((name) => !pattern.test(name));
  op.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr(kept));
}

/** Forgets the machine that the module was written for, but for a processor that the user has chosen. */
export function forgetMachine(module: Operation): void {
  module.attributes.delete("llvm.target_triple");
  module.attributes.delete("llvm.data_layout");
  for (const op of module.body.ops()) {
    const isChosen = op.attributes.has(OWN_PROCESSOR);
    dropFunctionAttributes(
      op,
      isChosen ? /^"(probe-stack|min-legal-vector-width)/ : /^"(target-|tune-cpu|probe-stack)|^vscale_range/,
    );
  }
}

/** Says in the module which machine it is for, so that its text compiles for that one. */
export function nameMachine(module: Operation, machine: Target): void {
  if (architectureOf(module.text("llvm.target_triple") ?? "") !== architectureOf(machine.triple)) {
    if (module.attributes.has("llvm.target_triple")) forgetMachine(module);
    module.attributes.set("llvm.target_triple", stringAttr(machine.triple));
  }
  for (const fn of machine.march ? definedFunctions(module) : []) {
    const asksForMore = targetOfFunction(fn)?.features.some((feature) => !machine.llvmFeatures?.includes(feature));
    if (asksForMore && !fn.attributes.has(OWN_PROCESSOR))
      dropFunctionAttributes(fn, /^"(target-|tune-cpu)|^vscale_range/);
  }
  for (const fn of machine.cpuName ? definedFunctions(module) : []) {
    dropFunctionAttributes(fn, /^"(target|tune)-cpu/);
    const named = `"target-cpu"="${machine.cpuName}"`;
    fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...stringsOf(fn, FUNCTION_ATTRIBUTES), named]));
  }
}

/** Gives each function with a vector loop the features that its widths assume, if they are for the module's architecture. */
export function requireFeatures(module: Operation, { llvmFeatures, triple, vectorBits }: Target): void {
  if (!llvmFeatures || architectureOf(module.text("llvm.target_triple") ?? triple) !== architectureOf(triple)) return;
  // The features decide in which registers a wide vector is passed, so both sides of such a call must keep theirs.
  const isWide = (type: Type): boolean => type.kind === "vector" && laneCount(type) * laneWidth(type) > 128;
  const passesWideVector = (op: Operation): boolean =>
    op.is("llvm.call", "func.call", "llvm.return", "func.return") &&
    !calleeName(op)?.startsWith("llvm.") &&
    op.operandsAndResults.some(({ type }) => isWide(type));
  for (const fn of definedFunctions(module)) {
    const ops = fn.nested();
    if (!ops.some((op) => loopVersion(op) === "vector")) continue;
    if (signatureOf(fn).inputs.some(isWide) || ops.some(passesWideVector)) continue;
    addFeatures(fn, llvmFeatures);
    const others = stringsOf(fn, FUNCTION_ATTRIBUTES).filter(
      (attribute) => !attribute.startsWith('"min-legal-vector-width"'),
    );
    fn.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr([...others, `"min-legal-vector-width"="${vectorBits}"`]));
  }
}
