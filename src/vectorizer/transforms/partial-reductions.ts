/** Sums that add neighbouring lanes at once, into an accumulator of fewer lanes. */

import { isWithin, rangeOfBits, type Signedness } from "../../ir/ranges.js";
import { i8, i16, i32, integerType } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import type { Flag, PlanValue, RecipeKind } from "../plan/recipe.js";
import type { Emit } from "../recipes/factory.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { reductionPhi } from "../recipes/phis.js";
import { byteDotProduct, byteSums, dotProduct, pairSums, pairwiseSums } from "../recipes/reductions.js";
import { usersByValue } from "../recipes/uniformity.js";
import { planRanges } from "./ranges.js";
import { producer, rewrite, widthOf } from "./rewrite.js";

/** What a partial reduction adds up in place of the addend, and how many of its lanes go into one. */
interface Terms {
  readonly kind: RecipeKind;
  readonly values: readonly PlanValue[];
  readonly scale: number;
  readonly flags?: readonly Flag[];
}

function formPartialSums(loopPlan: LoopPlan, termsOf: (addend: PlanValue, emit: Emit) => Terms | undefined): void {
  if (loopPlan.width.isScalable) return;
  const users = usersByValue(loopPlan.plan.recipes());
  rewrite(loopPlan, (sum, emit) => {
    const operands = producer(sum.result, "arith.addi")?.operands;
    const phi = operands?.find((operand) => operand.recipe?.kind === reductionPhi)?.recipe;
    if (phi?.op !== "arith.addi" || phi.operands[1] !== sum.result || users.get(sum.result)?.length !== 1)
      return undefined;
    const terms = termsOf(sum.operands[sum.operands[0] === phi.result ? 1 : 0], emit);
    if (!terms || loopPlan.vf < 2 * terms.scale) return undefined;
    phi.detail.scale = terms.scale;
    return emit(terms.kind, [phi.result, ...terms.values], phi.result.type, { op: phi.op, flags: terms.flags });
  });
}

/** A 32-bit sum of products whose factors fit 16 bits. It runs before narrowing, which would hide a product of bytes. */
export function formDotProducts(loopPlan: LoopPlan, { cpu }: Target): void {
  const rangeOf = planRanges(loopPlan);
  formPartialSums(loopPlan, (addend, emit) => {
    const factors = addend.type === i32 ? producer(addend, "arith.muli")?.operands : undefined;
    if (!factors?.every((factor) => isWithin(rangeOf(factor), rangeOfBits(16)))) return undefined;
    const areBytes = (signedness: Signedness): boolean =>
      factors.every((factor) => isWithin(rangeOf(factor), rangeOfBits(8, signedness)));
    const signedness = cpu.dotsBytes ? (["signed", "unsigned"] as const).find(areBytes) : undefined;
    if (signedness) {
      const values = factors.map((factor) => emit("arith.trunci", [factor], i8));
      return { kind: byteDotProduct, values, scale: 4, flags: [signedness] };
    }
    return { kind: dotProduct, values: factors.map((factor) => emit("arith.trunci", [factor], i16)), scale: 2 };
  });
}

/** `a` and `b`, if the bytes are `max(a, b) - min(a, b)`. */
function distanceBetween(bytes: PlanValue): readonly PlanValue[] | undefined {
  const [larger, smaller] = producer(bytes, "arith.subi")?.operands ?? [];
  const pair = producer(larger, "arith.maxui")?.operands;
  return producer(smaller, "arith.minui")?.operands.every((value, side) => value === pair?.[side]) ? pair : undefined;
}

/** A sum of narrow values. x86 adds unsigned bytes in eights, with one instruction. */
export function formPartialReductions(loopPlan: LoopPlan, target: Target): void {
  formPartialSums(loopPlan, (addend, emit) => {
    const extension = producer(addend, "arith.extsi", "arith.extui");
    if (!extension) return undefined;
    const [source] = extension.operands;
    // A mask is as wide as the lanes that were compared.
    const bits = widthOf(source) === 1 ? widthOf(producer(source, "arith.cmpi")?.operands[0]) : widthOf(source);
    const scale = widthOf(addend) / bits;
    if (![8, 16, 32].includes(bits) || ![2, 4, 8].includes(scale)) return undefined;
    const value = widthOf(source) === 1 ? emit(extension.op, [source], integerType(bits)) : source;
    const isInEights =
      target.sumsBytes && bits === 8 && extension.op === "arith.extui" && scale >= 4 && loopPlan.vf >= 16;
    if (isInEights)
      return { kind: byteSums, values: distanceBetween(value) ?? [value, loopPlan.factory.constant(0n, i8)], scale };
    return {
      kind: target.addsPairs ? pairwiseSums : pairSums,
      values: [value],
      scale,
      flags: [extension.op === "arith.extsi" ? "signed" : "unsigned"],
    };
  });
}
