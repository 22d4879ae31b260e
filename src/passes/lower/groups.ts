/** What the passes that put accesses into groups have in common. */

import { isOrderedAccess } from "../../dialects/llvm/memory-ops.js";
import { accessGroups, parallelGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { touchesMemory } from "../../ir/effects.js";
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

/** The memrefs and pointers that a load, store or call is given. Atomic and volatile accesses join no group. */
export function plainlyAccessed(op: Operation): Value[] | undefined {
  if (!touchesMemory(op) || op.regions.length > 0 || op.name.includes("atomic") || isOrderedAccess(op))
    return undefined;
  return op.operands.filter(({ type }) => /^(memref|unrankedMemref|pointer)$/.test(type.kind));
}

export function joinGroups(access: Operation, groups: readonly number[]): void {
  setAccessGroups(access, [...accessGroups(access), ...groups]);
}
