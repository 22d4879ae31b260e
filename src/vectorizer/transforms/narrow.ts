/**
 * Computes in the narrowest lanes that give the same bits, undoing C's promotion to `int`.
 *
 *   trunc(lshr(add(zext a, zext b), 1)) in i32   =>   the same in i16
 *
 * A connected group of integer recipes narrows as one, so that no conversion falls between them. In a narrow recipe
 * each value holds the low bits of the wide one. That is enough for add, multiply and logic; shifts to the right,
 * divisions and comparisons need operands that fit.
 */

import type { Range } from "../../ir/ranges.js";
import { isWithin, rangeOfBits } from "../../ir/ranges.js";
import { type IntegerType, integerType } from "../../ir/types.js";
import type { Emit } from "../plan/factory.js";
import type { LoopPlan } from "../plan/loop-plan.js";
import type { PlanValue, Recipe } from "../plan/plan.js";
import { usersByValue } from "../plan/uniformity.js";
import { analyzeRanges, type RangeOf } from "./ranges.js";
import { integerConstant, producer, rewrite, widthOf } from "./rewrite.js";

const MODULAR = new Set(["add", "sub", "mul", "and", "or", "xor", "shl", "select"]);
const DIVISIONS = new Set(["sdiv", "udiv", "srem", "urem"]);
/** These read a negative operand as a large number, whose value depends on the width. */
const NEED_NON_NEGATIVE = new Set(["lshr", "udiv", "urem"]);
const SHIFTS = new Set(["shl", "lshr", "ashr"]);
/** The opcode or predicate to use when the operands fit only without a sign. */
// biome-ignore format: a table
const UNSIGNED_FORMS: Record<string, string | undefined> = {
  ashr: "lshr", lshr: "lshr", sdiv: "udiv", udiv: "udiv", srem: "urem", urem: "urem",
  "llvm.smin": "llvm.umin", "llvm.smax": "llvm.umax", "llvm.umin": "llvm.umin", "llvm.umax": "llvm.umax",
  slt: "ult", sle: "ule", sgt: "ugt", sge: "uge", ult: "ult", ule: "ule", ugt: "ugt", uge: "uge", eq: "eq", ne: "ne",
};

const dataOperands = (recipe: Recipe): PlanValue[] => recipe.operands.slice(recipe.opcode === "select" ? 1 : 0);
const operationOf = (recipe: Recipe): string => (recipe.opcode === "icmp" ? recipe.flags[0] : recipe.opcode);

/** The opcode or predicate that does the recipe's work in `bits` bits, if there is one. */
function narrowOperation(recipe: Recipe, bits: number, rangeOf: RangeOf): string | undefined {
  const operation = operationOf(recipe);
  const amount = integerConstant(recipe.operands[1]) ?? -1n;
  if (SHIFTS.has(operation) && (amount < 0n || amount >= bits)) return undefined;
  // The smallest number over -1 overflows in the narrow type alone, and no machine divides bytes.
  if (DIVISIONS.has(operation) && (amount <= 0n || bits === 8)) return undefined;
  if (MODULAR.has(operation)) return operation;
  const allWithin = (range: Range): boolean => recipe.operands.every((operand) => isWithin(rangeOf(operand), range));
  if (!NEED_NON_NEGATIVE.has(operation) && allWithin(rangeOfBits(bits))) return operation;
  return allWithin(rangeOfBits(bits, "unsigned")) ? UNSIGNED_FORMS[operation] : undefined;
}

/** Groups of recipes whose operands are each other, extensions and live-ins. */
function findGroups(recipes: readonly Recipe[]): Recipe[][] {
  const groupOf = new Map<Recipe, Recipe[]>();
  for (const recipe of recipes) {
    const operation = operationOf(recipe);
    const operands = dataOperands(recipe);
    const isKnown = MODULAR.has(operation) || UNSIGNED_FORMS[operation] !== undefined || operation === "llvm.abs";
    if (recipe.kind !== "EMIT" || !isKnown || widthOf(operands[0]) <= 8) continue;
    const inner = operands.flatMap((operand) =>
      operand.recipe && !producer(operand, "sext", "zext") ? [operand.recipe] : [],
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
    const sources = dataOperands(recipe).flatMap((operand) => producer(operand, "sext", "zext")?.operands ?? []);
    if (!narrowOperation(recipe, bits, rangeOf) || sources.some((source) => widthOf(source) > bits)) return false;
    // A dot product takes the wide products.
    if (users.get(recipe.result)?.some(({ kind }) => kind === "PARTIAL-REDUCE")) return false;
    const range = rangeOf(recipe.result);
    const needsOnlyLowBits = (user: Recipe): boolean =>
      members.has(user) || (user.opcode === "trunc" && widthOf(user.result) <= bits);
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
  const [users, rangeOf] = [usersByValue(recipes), analyzeRanges(recipes)];
  const narrowed = new Map<Recipe, { type: IntegerType; operation: string; extension: string }>();
  for (const group of findGroups(recipes)) {
    const bits = chooseWidth(group, users, rangeOf);
    if (!bits) continue;
    for (const recipe of group) {
      const extension = isWithin(rangeOf(recipe.result), rangeOfBits(bits, "unsigned")) ? "zext" : "sext";
      narrowed.set(recipe, {
        type: integerType(bits),
        operation: narrowOperation(recipe, bits, rangeOf) ?? "",
        extension,
      });
    }
  }

  loopPlan.narrowsIntegers ||= narrowed.size > 0;

  const lowBits = (value: PlanValue, type: IntegerType, emit: Emit): PlanValue =>
    value.constant === undefined ? emit("trunc", [value], type) : loopPlan.factory.constant(value.constant, type);
  // Each member is wrapped in a truncation and an extension; `simplifyRecipes` cancels those between members.
  rewrite(loopPlan, (recipe, emit) => {
    const form = narrowed.get(recipe);
    if (!form) return undefined;
    const { type, operation, extension } = form;
    const operands = dataOperands(recipe).map((operand) => lowBits(operand, type, emit));
    if (recipe.opcode === "icmp") return emit("icmp", operands, recipe.result.type, { flags: [operation] });
    const narrow = emit(operation, recipe.opcode === "select" ? [recipe.operands[0], ...operands] : operands, type);
    return emit(extension, [narrow], recipe.result.type);
  });
}
