/**
 * Stack memory that a loop's promise of independent iterations does not cover.
 *
 * In the source, each iteration has its own local variables, and under `omp simd` each lane has its own copy of a
 * private or reduction item. Clang gives them all one `alloca`, and still puts its accesses in the loop's access
 * group. So a slot of the loop's own function counts as private unless it is known to be shared.
 */

import { unitAttr } from "../ir/attributes.js";
import type { OpName } from "../ir/names.js";
import type { Operation } from "../ir/operation.js";
import { IVDEP, parallelGroups, SIMD } from "./loop-attributes.js";

/** On an `llvm.alloca`: in the source too, it is one object for all iterations of any loop that makes a promise. */
const SHARED = "lanebook.shared";

/** These make the promise for every access that is not atomic. */
export const parallelLoops = new Set<OpName>(["scf.parallel", "scf.forall", "affine.parallel"]);

/** Whether the loop, or the latch of one, honours ivdep scopes. */
export function makesPromise(loop: Operation): boolean {
  const { attributes, name } = loop;
  return attributes.has(SIMD) || attributes.has(IVDEP) || parallelGroups(loop).length > 0 || parallelLoops.has(name);
}

export function mayBePrivateSlot(op: Operation): boolean {
  return op.name === "llvm.alloca" && !op.attributes.has(SHARED);
}

export function markShared(slot: Operation): void {
  slot.attributes.set(SHARED, unitAttr);
}
