/**
 * Branches around slow vector work whose result only the lanes under a mask need.
 *
 *   y = sqrt(x) / (1 + x); store y where m      =>      if (any lane of m) { y = sqrt(x) / (1 + x); store y where m }
 *
 * On random data the branch is mispredicted in at most every other trip, so the work must cost about as much as that.
 */

import { loopsWithin } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { changesAnything } from "../../ir/effects.js";
import { sum } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneCount } from "../../ir/types.js";
import { bitsOf, vectorCost } from "../../targets/op-costs.js";
import type { Target } from "../../targets/target.js";
import { definePass, type PassContext } from "../pass.js";
import { isSpeculatable } from "../scalar/safety.js";
import { isInFallback } from "../vectorize/verdicts.js";

const LEAST_CYCLES = 7;

/** An operand that only some lanes need. */
interface MaskedUse {
  readonly user: Operation;
  readonly operand: number;
  readonly mask: Value;
  /** Whether it is for the lanes that are off. */
  readonly isInverted?: boolean;
}

function maskedUsesBy(user: Operation): MaskedUse[] {
  if (user.is("llvm.intr.masked.store", "llvm.intr.masked.scatter", "llvm.intr.masked.compressstore"))
    return [{ user, operand: 0, mask: user.operands[2] }];
  const [mask] = user.operands;
  if (user.name !== "arith.select" || mask.type.kind !== "vector") return [];
  return [1, 2].map((operand) => ({ user, operand, mask, isInverted: operand === 2 }));
}

const isLaneLoad = (op: Operation): boolean => op.is("llvm.intr.masked.gather", "llvm.intr.masked.expandload");

/** The ops of the block that nothing else needs, in their order. */
function workOnlyFor({ user, operand }: MaskedUse): Operation[] {
  const work = new Set<Operation>();
  let hasPassedEffect = false;
  for (let op = user.previous; op; op = op.previous) {
    hasPassedEffect ||= changesAnything(op);
    const canMove = isSpeculatable(op) || (isLaneLoad(op) && !hasPassedEffect);
    const uses = op.results.flatMap((result) => [...result.uses]);
    const servesIt = uses.every((use) => work.has(use.op) || (use.op === user && use.index === operand));
    if (uses.length > 0 && servesIt && canMove) work.add(op);
  }
  return [...work].reverse();
}

function cyclesOf(op: Operation, { cpu: { costs }, vectorBits, hasScatter }: Target): number {
  const isScatter = op.name === "llvm.intr.masked.scatter";
  const type = (isScatter ? op.operands[0] : op.result)?.type;
  if (type?.kind !== "vector") return 0;
  // Without the instruction, a scatter branches on its mask anyway.
  if (isScatter) return hasScatter ? laneCount(type) * costs.gather : 0;
  if (isLaneLoad(op)) return laneCount(type) * costs.gather;
  const costed = { costClass: op.definition?.cost, type: type.element, hasConstantDivisor: true };
  const perRegister = op.has("lanewise") ? (vectorCost(costed, costs) ?? 0) : 0;
  return perRegister * Math.ceil((laneCount(type) * bitsOf(type.element)) / vectorBits);
}

function branchAround({ user, operand, mask, isInverted }: MaskedUse, work: readonly Operation[]): void {
  const builder = CoreBuilder.before(user);
  // A select's condition may be poison in some lanes.
  const frozen = builder.freeze(mask);
  const isNeeded = builder.reduce("or", isInverted ? builder.not(frozen) : frozen);
  const doWork = (inside: CoreBuilder): Value[] => {
    for (const op of work) inside.insert(op);
    return inside.clone(user).results;
  };
  const takeOtherArm = user.results.length > 0 ? (): Value[] => [user.operands[3 - operand]] : undefined;
  user.replaceWith(builder.ifThen(isNeeded, doWork, takeOtherArm).results);
}

function skipIn(loop: Operation, { options: { target }, remarks }: PassContext): void {
  const isSlow = (ops: readonly Operation[]): boolean => sum(ops.map((op) => cyclesOf(op, target))) >= LEAST_CYCLES;
  if (!isSlow(loop.body.ops())) return;
  for (const use of loop.body.ops().reverse().flatMap(maskedUsesBy)) {
    const isAsFound = !use.user.isErased && use.user.parent === loop.body && use.user.operands.includes(use.mask);
    const work = isAsFound ? workOnlyFor(use) : undefined;
    if (!work || !isSlow([...work, use.user])) continue;
    branchAround(use, work);
    if (!isInFallback(loop)) remarks.applied(loop, "skip-idle-work", "slow work is skipped when no lane needs it");
  }
}

export const skipIdleWork = definePass(
  "skip-idle-work",
  "Branches around slow vector work when its mask has no lane on.",
  (fn, context) => {
    for (const loop of loopsWithin(fn)) if (loopVersion(loop) === "vector") skipIn(loop, context);
  },
);
