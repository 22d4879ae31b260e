/**
 * Gives each array of an innermost loop a pointer that moves on by an addition, since V8 does not.
 *
 *   for i { load a[i * m]; load a[i * m + 1] }   =>   for i carrying p = a { load p; load p + 4; p += 4 * m }
 */

import { accessesIn, type LoopAccess } from "../../../analysis/accesses.js";
import { isInnermostFor, loopsWithin } from "../../../analysis/loops.js";
import { appendCarried, CoreBuilder } from "../../../dialects/core-builder.js";
import { loopVersion } from "../../../dialects/loop-attributes.js";
import { expandAddress, expandInteger } from "../../../edits/expand.js";
import { required } from "../../../ir/diagnostics.js";
import { addTo } from "../../../ir/lists.js";
import type { Operation } from "../../../ir/operation.js";
import { i64 } from "../../../ir/types.js";
import { copiesForWasm } from "../../loops/unroll.js";
import { definePass } from "../../pass.js";

/** V8 has about a dozen integer registers for everything. */
const MAX_POINTERS = 6;

/** The accesses differ only by a constant. */
function carryPointer(loop: Operation, family: readonly LoopAccess[]): void {
  const [{ base, offset, linear }] = family;
  const { start, stride } = required(linear, "linear offset");
  const outside = CoreBuilder.before(loop);
  const [first, step] = [expandAddress(outside, base, start), expandInteger(outside, stride)];
  const pointer = appendCarried(loop, first, (builder, current) => builder.offsetBytes(current, step));
  for (const access of family) {
    const builder = CoreBuilder.before(access.op);
    const distance = builder.constant(access.offset.constantTerm - offset.constantTerm, i64);
    access.op.setOperand(access.writes ? 1 : 0, builder.offsetBytes(pointer, distance));
  }
}

function reduceIn(loop: Operation): void {
  const families = new Map<string, LoopAccess[]>();
  const isUnrolledNext = copiesForWasm(loop) > 1;
  for (const access of accessesIn(loop)) {
    const { base, offset, linear, assumptions } = access;
    if (!linear || linear.stride.constant === 0n || assumptions.length > 0) continue;
    // The copies of an unrolled body share one scaled counter, which takes fewer registers.
    if (isUnrolledNext && linear.stride.constant !== undefined) continue;
    addTo(families, `${base.id} ${offset.symbolicPart.key}`, access);
  }
  if (families.size > MAX_POINTERS) return;
  const byOffset = (a: LoopAccess, b: LoopAccess): number => Number(a.offset.constantTerm - b.offset.constantTerm);
  for (const family of families.values()) carryPointer(loop, family.toSorted(byOffset));
}

export const reduceStrength = definePass("reduce-strength", "Moves a pointer for each array of a loop.", (fn) => {
  const isHot = (loop: Operation): boolean => loopVersion(loop) !== "remainder" && loopVersion(loop) !== "epilogue";
  for (const loop of loopsWithin(fn)) {
    if (isHot(loop) && isInnermostFor(loop)) reduceIn(loop);
  }
});
