/** What the passes that put accesses into groups have in common. */

import { isOrderedAccess } from "../../dialects/llvm/memory-ops.js";
import { STRUCTURED_GEP } from "../../dialects/llvm/structured-gep.js";
import { accessGroups, parallelGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { ownEffects } from "../../ir/effects.js";
import type { OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";

/** Gives out the numbers of access groups that the module does not use yet. */
export function freshGroups(module: Operation): () => number {
  let last: number | undefined;
  return () => {
    last ??= module
      .nested()
      .flatMap((op) => [...accessGroups(op), ...parallelGroups(op)])
      .reduce((a, b) => Math.max(a, b), -1);
    return ++last;
  };
}

const views = new Set<OpName>([
  "memref.subview",
  "memref.cast",
  "memref.reinterpret_cast",
  "memref.view",
  "memref.collapse_shape",
  "memref.expand_shape",
  "memref.transpose",
  "memref.assume_alignment",
  "memref.memory_space_cast",
  "vector.type_cast",
  "llvm.getelementptr",
  STRUCTURED_GEP,
]);

/** The memref or pointer that `memory` is a view of. */
export function rootOf(memory: Value): Value {
  let root = memory;
  while (root.op && views.has(root.op.name)) root = root.op.operands[0];
  return root;
}

/** The memrefs and pointers that a load, store or call is given. Atomic and volatile accesses join no group. */
export function plainlyAccessed(op: Operation): Value[] | undefined {
  const touchesMemory = ownEffects(op).some(({ kind }) => kind === "read" || kind === "write");
  if (!touchesMemory || op.regions.length > 0 || op.name.includes("atomic") || isOrderedAccess(op)) return undefined;
  return op.operands.filter(({ type }) => /^(memref|unrankedMemref|pointer)$/.test(type.kind));
}

export function joinGroups(access: Operation, groups: readonly number[]): void {
  setAccessGroups(access, [...accessGroups(access), ...groups]);
}
