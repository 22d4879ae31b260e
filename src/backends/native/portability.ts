/** A module for another machine compiles for this one if nothing in it depends on how the two lay out memory. */
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, hasBody, symbolTable } from "../../ir/symbols.js";
import { laneType, laneWidth, type Type } from "../../ir/types.js";
import { type DataLayout, dataLayoutOf } from "../../targets/data-layout.js";
import { hostLayout } from "../runtime/arrays.js";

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
  const named = ["elem_type", "global_type"].flatMap((name) => op.attribute(name, "type")?.type ?? []);
  if (/^llvm\.(load|intr\.masked\.(load|gather|expandload))$/.test(op.name)) return [op.result.type];
  return /^llvm\.(store|intr\.masked\.)/.test(op.name) ? [op.operands[0].type] : named;
}

/** Whether the op would cut an address short, or hand one to code that expects sizes of another width. */
function needsShortPointers(op: Operation, symbols: ReadonlyMap<string, Operation>): boolean {
  if (op.name === "llvm.ptrtoint") return laneWidth(op.result.type) < hostLayout.pointerBits();
  const name = calleeName(op);
  const callee = name === undefined || name.startsWith("llvm.") ? undefined : symbols.get(name);
  return (
    callee !== undefined &&
    !hasBody(callee) &&
    [...op.operands, ...op.results].some(({ type }) => laneType(type).kind === "pointer")
  );
}

export function checkPortable(module: Operation): void {
  const layout = dataLayoutOf(module);
  if (layout.isBigEndian)
    fail(module.location, "this module is for a big-endian machine, so it cannot run natively here");
  const symbols = symbolTable(module);
  const hasShortPointers = layout.pointerBits() < hostLayout.pointerBits();
  for (const op of module.nested()) {
    const differs = typesInMemory(op).some((type) => !isLaidOutAlike(type, layout));
    if (differs || (hasShortPointers && needsShortPointers(op, symbols))) {
      fail(
        op.location,
        `this depends on the data layout "${layout.text}", which is not this machine's; use the wasm backend`,
      );
    }
  }
}
