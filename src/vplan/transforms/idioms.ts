/** Patterns that vector instruction sets have one instruction for. */
import { i16, i32, integerType } from "../../ir/types.js";
import type { Emit } from "../factory.js";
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

/** What a partial reduction adds up in place of `addend`, and how many of its lanes go into one. */
function narrowAddend(addend: PlanValue, emit: Emit): { value: PlanValue; scale: number; flag: string } | undefined {
  const isFromShorts = (value: PlanValue): boolean => producer(value, "sext")?.operands[0].type === i16;
  if (addend.type === i32 && producer(addend, "mul")?.operands.every(isFromShorts))
    return { value: addend, scale: 2, flag: "mul" };

  const extension = producer(addend, "sext", "zext");
  if (!extension) return undefined;
  const [source] = extension.operands;
  // A mask is as wide as the lanes that were compared.
  const bits = widthOf(source) === 1 ? widthOf(producer(source, "icmp")?.operands[0]) : widthOf(source);
  if (![8, 16, 32].includes(bits) || ![2, 4, 8].includes(widthOf(addend) / bits)) return undefined;
  const value = widthOf(source) === 1 ? emit(extension.opcode, [source], integerType(bits)) : source;
  return { value, scale: widthOf(addend) / bits, flag: extension.opcode };
}

/** A sum of narrow values, or of products of 16-bit ones, adds neighbours at once, into an accumulator of fewer lanes. */
export function formPartialReductions(loopPlan: LoopPlan): void {
  const users = usersByValue(loopPlan.plan.recipes());
  rewrite(loopPlan, (sum, emit) => {
    const phi = producer(sum.result, "add")?.operands.find(
      (operand) => operand.recipe?.kind === "WIDEN-REDUCTION-PHI",
    )?.recipe;
    if (!phi?.has("add") || phi.operands[1] !== sum.result || users.get(sum.result)?.length !== 1) return undefined;
    const addend = narrowAddend(sum.operands[sum.operands[0] === phi.result ? 1 : 0], emit);
    if (!addend || loopPlan.vf < 2 * addend.scale) return undefined;
    phi.detail.scale = addend.scale;
    return emit("add", [phi.result, addend.value], phi.result.type, { kind: "PARTIAL-REDUCE", flags: [addend.flag] });
  });
}
