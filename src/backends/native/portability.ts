/** A module for another machine compiles for this one if nothing in it depends on how the two lay out memory. */

import { gepParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { chosenTarget } from "../../dialects/llvm/processor.js";
import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, hasBody, symbolTable } from "../../ir/symbols.js";
import { i32, i64, laneType, laneWidth, type Type } from "../../ir/types.js";
import { hostLayout } from "../../runtime/arrays.js";
import { checkPointerWidths } from "../../runtime/pointers.js";
import { printFunctions } from "../../runtime/printing.js";
import { DataLayout, dataLayoutOf } from "../../targets/data-layout.js";

function isLaidOutAlike(type: Type, layout: DataLayout): boolean {
  if (!layout.isSized(type)) return true;
  if (layout.sizeOf(type) !== hostLayout.sizeOf(type)) return false;
  if (type.kind === "array") return isLaidOutAlike(type.element, layout);
  if (type.kind !== "struct") return true;
  return type.fields.every(
    (field, at) => layout.fieldOffset(type, at) === hostLayout.fieldOffset(type, at) && isLaidOutAlike(field, layout),
  );
}

function typesInMemory(op: Operation): Type[] {
  const named = (["elem_type", "global_type"] as const).flatMap((name) => op.attribute(name, "type")?.type ?? []);
  if (/^llvm\.(load|intr\.masked\.(load|gather|expandload))$/.test(op.name)) return [op.result.type];
  return /^llvm\.(store|intr\.masked\.)/.test(op.name) ? [op.operands[0].type] : named;
}

function isShortPointer({ type }: Value, layout: DataLayout): boolean {
  const lane = laneType(type);
  return lane.kind === "pointer" && layout.indexBits(lane.addressSpace) < hostLayout.pointerBits();
}

function mayWrap(op: Operation, layout: DataLayout): boolean {
  return op.name === "llvm.getelementptr" && isShortPointer(op.result, layout) && !gepParts(op).inbounds;
}

/** Whether the op would cut an address short, or hand one to code that expects sizes of another width. */
function needsShortPointers(op: Operation, isForeign: (callee: string) => boolean, layout: DataLayout): boolean {
  if (!op.operandsAndResults.some((value) => isShortPointer(value, layout))) return false;
  if (op.name === "llvm.ptrtoint") return laneWidth(op.result.type) < hostLayout.pointerBits();
  if (mayWrap(op, layout)) return op.result.type.kind === "vector";
  const name = calleeName(op);
  return name !== undefined && isForeign(name);
}

/** Makes the offsets of short pointers wrap at 32 bits, as they do on the machine that the module is for. */
export function wrapShortOffsets(module: Operation): void {
  const layout = dataLayoutOf(module);
  for (const op of module.nested().filter((each) => mayWrap(each, layout))) {
    const builder = CoreBuilder.before(op);
    const [base] = op.operands;
    const [end, start] = [builder.clone(op).result, base].map((pointer) => builder.cast("llvm.ptrtoint", pointer, i64));
    op.replaceWith([builder.offsetBytes(base, builder.resize(builder.sub(end, start), i32, "signed"))]);
  }
}

/** Until then, LLVM for x86 aligns an `i128` to 8 bytes, whatever the module says. */
const FIRST_TO_ALIGN_I128 = 18;
const olderX86Layout = new DataLayout("e-i64:64-f80:128");

/** Refuses a type in memory that an older LLVM would lay out otherwise than we do. C has its padding spelled out. */
export function checkWideIntegers(module: Operation, llvm: number): void {
  if (llvm >= FIRST_TO_ALIGN_I128 || !isX86()) return;
  for (const op of module.nested()) {
    if (typesInMemory(op).every((type) => isLaidOutAlike(type, olderX86Layout))) continue;
    const need = `needs clang ${FIRST_TO_ALIGN_I128} or later; or use the wasm backend`;
    fail(op.location, `this depends on how integers of over 64 bits are aligned, which ${need}`);
  }
}

/** `isHosted` says that the module will print through our runtime, which follows its data layout. */
export function checkPortable(module: Operation, { isHosted = false, isEmulated = false } = {}): void {
  const layout = dataLayoutOf(module);
  if (layout.isBigEndian)
    fail(module.location, "this module is for a big-endian machine, so it cannot run natively here");
  checkPointerWidths(module);
  const missing =
    isHosted &&
    !isEmulated &&
    chosenTarget(module)?.features.find((feature) => !host.processor().features.has(feature));
  if (missing)
    fail(
      module.location,
      `the flags of this code ask for ${missing}, which this processor lacks; use the wasm backend`,
    );
  const symbols = symbolTable(module);
  const isForeign = (name: string): boolean => {
    const callee = symbols.get(name);
    const isOurs = name.startsWith("llvm.") || (isHosted && printFunctions.has(name));
    return callee !== undefined && !hasBody(callee) && !isOurs;
  };
  for (const op of module.nested()) {
    const differs = typesInMemory(op).some((type) => !isLaidOutAlike(type, layout));
    if (!differs && !needsShortPointers(op, isForeign, layout)) continue;
    fail(
      op.location,
      `this depends on the data layout "${layout.text}", which is not this machine's; use the wasm backend`,
    );
  }
}

export const isX86 = (): boolean => host.processor().architecture === "x86_64";
