/**
 * Computes in the narrowest lanes that give the same bits, undoing C's promotion to `int`.
 *
 *   trunc(lshr(add(zext a, zext b), 1)) in i32   =>   the same in i16
 *
 * A connected group of integer recipes narrows as one, so that no conversion falls between them. In a narrow recipe
 * each value holds the low bits of the wide one. That is enough for add, multiply and logic; shifts to the right,
 * divisions and comparisons need operands that fit.
 */

import { isWithin, type Range, rangeOfBits } from "../../ir/ranges.js";
import { type IntegerType, integerType } from "../../ir/types.js";
import type { LaneOp } from "../legality/operators.js";
import type { Flag, PlanValue, Recipe } from "../plan/recipe.js";
import type { Emit } from "../recipes/factory.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { undecided } from "../recipes/operations.js";
import { usersByValue } from "../recipes/uniformity.js";
import { planRanges, type RangeOf } from "./ranges.js";
import { integerConstant, producer, rewrite, widthOf } from "./rewrite.js";

/** An op, or for a comparison its predicate. */
type Work = LaneOp | Flag | undefined;

// biome-ignore format: a table
const MODULAR = new Set<Work>(["arith.addi", "arith.subi", "arith.muli", "arith.andi", "arith.ori", "arith.xori", "arith.shli", "arith.select"]);
const DIVISIONS = new Set<Work>(["arith.divsi", "arith.divui", "arith.remsi", "arith.remui"]);
/** These read a negative operand as a large number, whose value depends on the width. */
const NEED_NON_NEGATIVE = new Set<Work>(["arith.shrui", "arith.divui", "arith.remui"]);
const SHIFTS = new Set<Work>(["arith.shli", "arith.shrui", "arith.shrsi"]);
/** Each signed form, with the one to use when the operands fit only without a sign. */
// biome-ignore format: a table
const SIGNED_AND_UNSIGNED: readonly (readonly Work[])[] = [
  ["arith.shrsi", "arith.shrui"], ["arith.divsi", "arith.divui"], ["arith.remsi", "arith.remui"], ["arith.minsi", "arith.minui"],
  ["arith.maxsi", "arith.maxui"], ["slt", "ult"], ["sle", "ule"], ["sgt", "ugt"], ["sge", "uge"], ["eq", "eq"], ["ne", "ne"],
];

const unsignedForm = (work: Work): Work => SIGNED_AND_UNSIGNED.find((pair) => pair.includes(work))?.[1];
const operationOf = (recipe: Recipe): Work => (recipe.op === "arith.cmpi" ? recipe.flags[0] : recipe.op);
const dataOperands = (recipe: Recipe): PlanValue[] => recipe.operands.slice(recipe.op === "arith.select" ? 1 : 0);
/** The op or predicate that does the recipe's work in `bits` bits, if there is one. */
function narrowOperation(recipe: Recipe, bits: number, rangeOf: RangeOf): Work {
  const operation = operationOf(recipe);
  const amount = integerConstant(recipe.operands[1]) ?? -1n;
  if (SHIFTS.has(operation) && (amount < 0n || amount >= bits)) return undefined;
  // The smallest number over -1 overflows in the narrow type alone, and no machine divides bytes.
  if (DIVISIONS.has(operation) && (amount <= 0n || bits === 8)) return undefined;
  if (MODULAR.has(operation)) return operation;
  const allWithin = (range: Range): boolean => recipe.operands.every((operand) => isWithin(rangeOf(operand), range));
  if (!NEED_NON_NEGATIVE.has(operation) && allWithin(rangeOfBits(bits))) return operation;
  return allWithin(rangeOfBits(bits, "unsigned")) ? unsignedForm(operation) : undefined;
}

/** Groups of recipes whose operands are each other, extensions and live-ins. */
function findGroups(recipes: readonly Recipe[]): Recipe[][] {
  const groupOf = new Map<Recipe, Recipe[]>();
  for (const recipe of recipes) {
    const operation = operationOf(recipe);
    const operands = dataOperands(recipe);
    const isKnown = MODULAR.has(operation) || unsignedForm(operation) !== undefined || operation === "math.absi";
    if (recipe.kind !== undecided || !isKnown || widthOf(operands[0]) <= 8) continue;
    const inner = operands.flatMap((operand) =>
      operand.recipe && !producer(operand, "arith.extsi", "arith.extui") ? [operand.recipe] : [],
    );
    const joined = [...new Set(inner.map((other) => groupOf.get(other)))];
    if (joined.includes(undefined) || operands.every((operand) => !operand.recipe)) continue;
    const [group = [], ...others] = joined as Recipe[][];
    for (const member of [recipe, ...others.flat()]) {
      group.push(member);
      groupOf.set(member, group);
    }
  }
  return [...new Set(groupOf.values())];
}

function chooseWidth(
  group: readonly Recipe[],
  users: ReadonlyMap<PlanValue, Recipe[]>,
  rangeOf: RangeOf,
): number | undefined {
  const members = new Set(group);
  const works = (recipe: Recipe, bits: number): boolean => {
    const sources = dataOperands(recipe).flatMap(
      (operand) => producer(operand, "arith.extsi", "arith.extui")?.operands ?? [],
    );
    if (!narrowOperation(recipe, bits, rangeOf) || sources.some((source) => widthOf(source) > bits)) return false;
    const range = rangeOf(recipe.result);
    const needsOnlyLowBits = (user: Recipe): boolean =>
      members.has(user) || (user.op === "arith.trunci" && widthOf(user.result) <= bits);
    return (
      isWithin(range, rangeOfBits(bits)) ||
      isWithin(range, rangeOfBits(bits, "unsigned")) ||
      (users.get(recipe.result) ?? []).every(needsOnlyLowBits)
    );
  };
  const wide = widthOf(dataOperands(group[0])[0]);
  return [8, 16, 32].find((bits) => bits < wide && group.every((recipe) => works(recipe, bits)));
}

export function narrowToMinimalWidths(loopPlan: LoopPlan): void {
  const recipes = loopPlan.plan.recipes();
  const [users, rangeOf] = [usersByValue(recipes), planRanges(loopPlan)];
  const narrowed = new Map<Recipe, { type: IntegerType; operation: Work; extension: LaneOp }>();
  for (const group of findGroups(recipes)) {
    const bits = chooseWidth(group, users, rangeOf);
    if (!bits) continue;
    for (const recipe of group) {
      const extension = isWithin(rangeOf(recipe.result), rangeOfBits(bits, "unsigned")) ? "arith.extui" : "arith.extsi";
      narrowed.set(recipe, { type: integerType(bits), operation: narrowOperation(recipe, bits, rangeOf), extension });
    }
  }

  loopPlan.narrowsIntegers ||= narrowed.size > 0;

  const lowBits = (value: PlanValue, type: IntegerType, emit: Emit): PlanValue =>
    value.constant === undefined
      ? emit("arith.trunci", [value], type)
      : loopPlan.factory.constant(value.constant, type);
  // Each member is wrapped in a truncation and an extension; `simplifyRecipes` cancels those between members.
  rewrite(loopPlan, (recipe, emit) => {
    const form = narrowed.get(recipe);
    if (!form) return undefined;
    const { type, operation, extension } = form;
    const operands = dataOperands(recipe).map((operand) => lowBits(operand, type, emit));
    if (recipe.op === "arith.cmpi")
      return emit("arith.cmpi", operands, recipe.result.type, { flags: [operation as Flag] });
    const condition = recipe.op === "arith.select" ? [recipe.operands[0]] : [];
    const narrow = emit(operation as LaneOp, [...condition, ...operands], type);
    return emit(extension, [narrow], recipe.result.type);
  });
}
