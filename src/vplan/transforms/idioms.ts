/** Patterns that vector instruction sets have one instruction for. */
import { i16, i32 } from "../../ir/types.js";
import type { LoopPlan } from "../loop-plan.js";
import type { PlanValue, Recipe } from "../plan.js";
import { usersByValue } from "../uniformity.js";
import { analyzeRanges, greatest, isWithin, least, type Range, signedRange, unsignedRange } from "./ranges.js";
import { integerConstant, producer, rewrite, widthOf } from "./rewrite.js";

const CLAMPS = ["llvm.smin", "llvm.smax", "llvm.umin"];

/** The value under a stack of minima and maxima with constants. */
function unclamped(clamp: Recipe, rangeOf: (value: PlanValue) => Range): PlanValue {
  let value = clamp.result;
  for (let step = producer(value, ...CLAMPS); step; step = producer(value, ...CLAMPS)) {
    const [inner, bound] = step.operands;
    const isSignedOrder = step.opcode !== "llvm.umin" || (rangeOf(inner).low >= 0n && rangeOf(bound).low >= 0n);
    if (integerConstant(bound) === undefined || !isSignedOrder) break;
    value = inner;
  }
  return value;
}

/** `min(zext a + zext b, 255)` becomes `zext(uadd.sat(a, b))`, and likewise for signed lanes and for subtraction. */
export function formSaturatingOps(loopPlan: LoopPlan): void {
  const rangeOf = analyzeRanges(loopPlan.plan.recipes());
  rewrite(loopPlan, (recipe, emit) => {
    const sum = producer(recipe.result, ...CLAMPS) && producer(unclamped(recipe, rangeOf), "add", "sub");
    const extension = sum?.operands.map((operand) => producer(operand, "sext", "zext")).find(Boolean);
    const narrow = extension?.operands[0].type;
    if (!sum || !extension || narrow?.kind !== "integer" || (narrow.width !== 8 && narrow.width !== 16))
      return undefined;

    const limits = (extension.opcode === "sext" ? signedRange : unsignedRange)(narrow.width);
    const [exact, clamped] = [rangeOf(sum.result), rangeOf(recipe.result)];
    const saturates =
      clamped.low === greatest(exact.low, limits.low) && clamped.high === least(exact.high, limits.high);
    const cannotOverflow = widthOf(sum.result) > narrow.width + 1;
    if (!saturates || !cannotOverflow || !sum.operands.every((operand) => isWithin(rangeOf(operand), limits)))
      return undefined;
    const operands = sum.operands.map((operand) => emit("trunc", [operand], narrow));
    const opcode = `llvm.${extension.opcode === "sext" ? "s" : "u"}${sum.opcode}.sat`;
    return emit(extension.opcode, [emit(opcode, operands)], recipe.result.type);
  });
}

/** A sum of products of 16-bit lanes adds neighbouring products at once, into an accumulator of half the lanes. */
export function formPartialReductions({ plan, vf }: LoopPlan): void {
  const users = usersByValue(plan.recipes());
  const isFromShorts = (value: PlanValue): boolean => producer(value, "sext")?.operands[0].type === i16;
  for (const phi of plan.recipes()) {
    if (phi.kind !== "WIDEN-REDUCTION-PHI" || !phi.has("add") || phi.result.type !== i32 || vf < 4) continue;
    const sum = producer(phi.operands[1], "add");
    const product = sum?.operands.map((operand) => producer(operand, "mul")).find(Boolean);
    if (!sum?.operands.includes(phi.result) || !product?.operands.every(isFromShorts)) continue;
    if (users.get(sum.result)?.length !== 1) continue;
    phi.flags = [...phi.flags, "halved"];
    Object.assign(sum, { kind: "PARTIAL-REDUCE", operands: [phi.result, product.result], flags: [] });
  }
}
