/** Clean-ups that keep a plan as small as the code that it will become, so that its cost is honest. */

import { gepParts } from "../../dialects/accessors.js";
import { reachable } from "../../ir/lists.js";
import { neutralOf, operatorFor } from "../legality/operators.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import type { Emit, PlanFactory } from "../recipes/factory.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { reverse } from "../recipes/movement.js";
import { blend, undecided } from "../recipes/operations.js";
import { reductionPhi } from "../recipes/phis.js";
import { producer, rewrite, widthOf } from "./rewrite.js";

/** A blend becomes a chain of selects. */
export function simplifyBlends(loopPlan: LoopPlan): void {
  rewrite(loopPlan, (recipe, emit) => {
    if (recipe.kind !== blend) return undefined;
    const { operands, result } = recipe;
    let chosen = operands[0];
    for (let position = 1; position < operands.length; position += 2) {
      const isLast = position + 2 === operands.length;
      const parts = isLast ? { results: [result] } : {};
      chosen = emit("arith.select", [operands[position + 1], operands[position], chosen], result.type, parts);
    }
    return chosen;
  });
}

function withoutIdentity({ op, operands }: Recipe): PlanValue | undefined {
  const operator = operatorFor(op);
  const type = operands[0]?.type;
  if (!operator || !type) return undefined;
  const position = operands.findIndex(
    ({ constant }) => constant !== undefined && Object.is(constant, neutralOf(operator, type)),
  );
  return position < 0 ? undefined : operands[1 - position];
}

function truncatedExtension({ operands, result }: Recipe, emit: Emit): PlanValue | undefined {
  const extension = producer(operands[0], "arith.extsi", "arith.extui");
  if (!extension) return undefined;
  const [inner] = extension.operands;
  if (inner.type === result.type) return inner;
  return emit(widthOf(inner) > widthOf(result) ? "arith.trunci" : extension.op, [inner], result.type);
}

/** `c ? sum + x : sum` becomes `sum + (c ? x : 0)`, which takes the select off the path from one trip to the next. */
function maskedAddend(
  [condition, ifTrue, ifFalse]: readonly PlanValue[],
  emit: Emit,
  factory: PlanFactory,
): PlanValue | undefined {
  const [phi, sum] = [ifFalse.recipe, producer(ifTrue, "arith.addi")];
  const addend = sum?.operands.includes(ifFalse) ? sum.operands.find((operand) => operand !== ifFalse) : undefined;
  if (phi?.kind !== reductionPhi || phi.op !== "arith.addi" || !addend?.type || widthOf(addend) === 1) return undefined;
  const zero = factory.constant(0n, addend.type);
  const masked =
    addend.constant === 1n
      ? emit("arith.extui", [condition], addend.type)
      : emit("arith.select", [condition, addend, zero], addend.type);
  return emit("arith.addi", [ifFalse, masked], undefined, { location: sum?.location });
}

const isPoison = ({ recipe, source }: PlanValue): boolean => !recipe && source?.op?.name === "ub.poison";

function simplerSelect({ operands, result }: Recipe, emit: Emit): PlanValue | undefined {
  const [condition, ifTrue, ifFalse] = operands;
  if (ifTrue === ifFalse || isPoison(ifFalse)) return ifTrue;
  if (isPoison(ifTrue)) return ifFalse;
  const negation = producer(condition, "not");
  if (negation) return emit("arith.select", [negation.operands[0], ifFalse, ifTrue], result.type);
  // An any-of's stamp is never poison, so `or` loses nothing that the select would have kept.
  const setsStamp = ifTrue.constant === -1n && widthOf(result) > 1 && ifFalse.recipe?.operands[0]?.constant === 0n;
  if (setsStamp && ifFalse.recipe?.kind === reductionPhi)
    return emit("arith.ori", [ifFalse, emit("arith.extsi", [condition], result.type)]);
  return undefined;
}

/** `&a[sext(k + 1)]` becomes `&a[sext k] + 1`, so that neighbouring gathers take one index vector apart. */
function offsetAddress({ source, operands }: Recipe, emit: Emit): PlanValue | undefined {
  const sum =
    operands.length === 2 ? producer(producer(operands[1], "arith.extsi")?.operands[0], "arith.addi") : undefined;
  if (!source || !sum?.has("nsw") || !sum.operands[1].isConstant) return undefined;
  const { element, indices } = gepParts(source);
  if (indices.length !== 1) return undefined;
  const parts = { detail: { element } };
  const step = (address: PlanValue, index: PlanValue): PlanValue =>
    emit("llvm.getelementptr", [address, emit("arith.extsi", [index], operands[1].type)], undefined, parts);
  return sum.operands.reduce(step, operands[0]);
}

export function simplifyRecipes(loopPlan: LoopPlan): void {
  rewrite(loopPlan, (recipe, emit) => {
    const inner = recipe.operands[0]?.recipe;
    if (recipe.kind === reverse && inner?.kind === reverse) return inner.operands[0];
    if (recipe.kind !== undecided) return undefined;
    if (recipe.op === "arith.trunci") return truncatedExtension(recipe, emit);
    if (recipe.op === "llvm.getelementptr") return offsetAddress(recipe, emit);
    if (recipe.op === "arith.select")
      return maskedAddend(recipe.operands, emit, loopPlan.factory) ?? simplerSelect(recipe, emit);
    if (recipe.op === "not") return producer(recipe.operands[0], recipe.op)?.operands[0];
    return withoutIdentity(recipe);
  });
}

export function removeDeadRecipes({ plan, scalarPreheader }: LoopPlan): void {
  const roots = [...plan.recipes().filter((recipe) => recipe.results.length === 0), ...scalarPreheader.recipes];
  const live = reachable(roots, ({ inputs }) => inputs.flatMap((input) => input.recipe ?? []));
  for (const block of plan.blocks()) block.recipes = block.recipes.filter((recipe) => live.has(recipe));
}

/** A value that is called `ir<%p>.1` takes the plain name once the first `ir<%p>` is gone. */
export function reclaimNames({ plan }: LoopPlan): void {
  const values = new Set(plan.recipes().flatMap((recipe) => [...recipe.inputs, ...recipe.results]));
  const taken = new Set(Array.from(values, (value) => value.name));
  for (const value of values) {
    const plain = value.name.replace(/>\.\d+$/, ">");
    if (taken.has(plain) || !value.recipe) continue;
    value.name = plain;
    taken.add(plain);
  }
}
