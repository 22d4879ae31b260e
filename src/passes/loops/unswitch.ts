/**
 * Lifts an invariant guard of an inner loop out of the nest, so that the transforms of nests find one loop in the other.
 *
 *   for i { if (m > 0) { for j { ... } } }   =>   if (m > 0) { for i { for j { ... } } } else { for i { } }
 *
 * `licm` leaves such a guard wherever it has moved an access out of a loop that may not run.
 */

import { loopsWithin, parentLoop } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import { version } from "../../edits/rebuild.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { defineLoopPass, type PassContext } from "../pass.js";

/** Each level of a nest copies what is within it. */
const MAX_OPS = 400;

const mainLoopsWithin = (op: Operation): Operation[] => loopsWithin(op).filter((loop) => !loopVersion(loop));

/** The invariant `scf.if` whose first arm holds all the inner loops, so that only one version of the nest has any. */
function guardOfInnerLoops(outer: Operation): Operation | undefined {
  const inner = mainLoopsWithin(outer);
  if (inner.length === 0 || inner.some((loop) => loop.name !== "scf.for")) return undefined;
  return outer.body.ops().find((op) => {
    if (op.name !== "scf.if" || outer.defines(op.operands[0])) return false;
    const guarded = op.regions[0].entry.ops();
    return inner.every((loop) => guarded.some((member) => member.contains(loop)));
  });
}

/** The condition may be poison if the loop does not run. It is frozen once, in front of every loop that it can leave. */
function frozenCondition(condition: Value, loop: Operation): Value {
  if (condition.op?.name === "llvm.freeze") return condition;
  const around = parentLoop(loop);
  return around && !around.defines(condition)
    ? frozenCondition(condition, around)
    : CoreBuilder.before(loop).freeze(condition);
}

/** Puts one arm in place of the branch at that position of the loop's body. */
function takeArm(loop: Operation, position: number, arm: number): Operation {
  const branch = loop.body.ops()[position];
  const [block] = branch.regions[arm].blocks;
  branch.replaceWith(block ? CoreBuilder.before(branch).cloneBody(block, new Mapping()) : []);
  return loop;
}

function unswitchLoop(loop: Operation, { options }: PassContext): boolean {
  const isEligible = loop.name === "scf.for" && !loopVersion(loop) && loop.nested().length <= MAX_OPS;
  const guard = isEligible && options.vf !== 1 ? guardOfInnerLoops(loop) : undefined;
  if (!guard) return false;
  const position = loop.body.ops().indexOf(guard);
  const condition = frozenCondition(guard.operands[0], loop);
  const fallback = version(loop, condition, (builder) => takeArm(builder.clone(loop), position, 0).results);
  if (fallback) setLoopHints(takeArm(fallback, position, 1), []);
  return true;
}

export const unswitch = defineLoopPass(
  "unswitch",
  "Lifts an invariant guard of an inner loop out of its nest.",
  unswitchLoop,
);
