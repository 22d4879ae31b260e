/**
 * No vector unit divides integers, so a division by a variable is done in floats.
 *
 * A quotient that is no integer lies at least 1 / divisor from one. With more bits of precision than the operands have,
 * rounding cannot carry it that far, and so truncating it gives the exact integer quotient.
 */

import { isWithin, rangeOfBits } from "../../ir/ranges.js";
import { f32, f64, i32 } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import type { Recipe } from "../plan/recipe.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { analyzeUniformity } from "../recipes/uniformity.js";
import { planRanges } from "./ranges.js";
import { producer, rewrite, widthOf } from "./rewrite.js";

const EXACT_IN_F32 = rangeOfBits(23);

export function divideInFloats(loopPlan: LoopPlan, target: Target): void {
  if (target.dividesIntegers) return;
  const isDivision = ({ result }: Recipe): boolean =>
    producer(result, "arith.divsi", "arith.divui", "arith.remsi", "arith.remui")?.operands[1].isConstant === false &&
    widthOf(result) <= 32;
  const recipes = loopPlan.plan.recipes();
  if (!recipes.some(isDivision)) return;
  const [rangeOf, facts] = [planRanges(loopPlan), analyzeUniformity(loopPlan.plan)];
  rewrite(loopPlan, (recipe, emit) => {
    const { op, operands, result } = recipe;
    const { isSingleScalar, onlyScalarValuesUsed } = facts.of(result);
    if (!isDivision(recipe) || widthOf(result) < 8 || isSingleScalar || onlyScalarValuesUsed) return undefined;
    const isSigned = op === "arith.divsi" || op === "arith.remsi";
    const isNarrow = widthOf(result) < 32;
    const hasNoSignBit = operands.every((operand) => rangeOf(operand).low >= 0n);
    const readsAsSigned = isSigned || isNarrow || hasNoSignBit;
    const isSmall =
      widthOf(result) <= 16 ||
      ((isSigned || hasNoSignBit) && operands.every((operand) => isWithin(rangeOf(operand), EXACT_IN_F32)));

    const words = operands.map((operand) =>
      isNarrow ? emit(isSigned ? "arith.extsi" : "arith.extui", [operand], i32) : operand,
    );
    const floats = words.map((word) =>
      emit(readsAsSigned ? "arith.sitofp" : "arith.uitofp", [word], isSmall ? f32 : f64),
    );
    const word = emit(readsAsSigned ? "arith.fptosi" : "arith.fptoui", [emit("arith.divf", floats)], i32);
    const quotient = isNarrow ? emit("arith.trunci", [word], result.type) : word;
    return op === "arith.divsi" || op === "arith.divui"
      ? quotient
      : emit("arith.subi", [operands[0], emit("arith.muli", [quotient, operands[1]])]);
  });
}
