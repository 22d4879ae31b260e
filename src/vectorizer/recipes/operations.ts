/** A lanewise op, in each of the ways in which it can run. */

import { dropPoisonFlags, type FloatPredicate, type IntegerPredicate } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { sum } from "../../ir/lists.js";
import { opNamed } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import type { Type } from "../../ir/types.js";
import { bitsOf, scalarCost, vectorCost } from "../../targets/op-costs.js";
import { choiceOf } from "../legality/body.js";
import { inputsOfChain, latencyBetween } from "../legality/chains.js";
import { entryOf, type Operator } from "../legality/operators.js";
import { type LoweringState, typeOf } from "../plan/lowering.js";
import { costedOp, type Pricing } from "../plan/pricing.js";
import { defineRecipe, type Flag, type Recipe } from "../plan/recipe.js";
import { emitPlainAccess, explainIndexed } from "./memory.js";
import { splice } from "./movement.js";

const POISON_FLAGS: readonly Flag[] = ["nsw", "nuw", "inbounds"];

/** Applies an operator to the result for earlier iterations and the one for later ones. */
export function join(builder: CoreBuilder, { op, keepsIf }: Operator, earlier: Value, later: Value): Value {
  return keepsIf ? builder.keepIf(keepsIf, earlier, later) : builder.apply(opNamed(op), [earlier, later]);
}

/** One copy of the op, on scalars or on vectors. */
function emitOp(builder: CoreBuilder, recipe: Recipe, operands: Value[], resultTypes: Type[]): Value[] {
  const { op, source, flags, detail } = recipe;
  const [first, second] = operands;
  if (source) {
    const copy = builder.create(source.name, { operands, resultTypes, attributes: source.attributes });
    if (!flags.some((flag) => POISON_FLAGS.includes(flag))) dropPoisonFlags(copy);
    return copy.results;
  }
  if (op === "not") return [builder.not(first)];
  if (op === "logical-and") return [builder.select(first, second, builder.constant(0, second.type))];
  if (op === "keep-ogt" || op === "keep-olt") return [builder.keepIf(op === "keep-ogt" ? "ogt" : "olt", first, second)];
  if (op === "arith.cmpi") return [builder.cmpi(flags[0] as IntegerPredicate, first, second)];
  if (op === "arith.cmpf") return [builder.cmpf(flags[0] as FloatPredicate, first, second)];
  if (detail.element) return [builder.gep(first, detail.element, [second])];
  return [builder.value(required(op, "op of a recipe"), operands, resultTypes[0])];
}

export const isAccess = ({ op }: Recipe): boolean => op === "llvm.load" || op === "llvm.store";

export function lowerOneLane(state: LoweringState, recipe: Recipe, lane: number): Value[] {
  const operands = recipe.operands.map((operand) => state.lane(operand, lane));
  if (!isAccess(recipe)) return emitOp(state.builder, recipe, operands, recipe.results.map(typeOf));
  const type = typeOf(recipe.operands[1] ?? recipe.result);
  return emitPlainAccess(state, recipe, operands[0], operands[1] ?? type, type);
}

/** From the results of each lane to the lanes of each result. */
export function byResult(recipe: Recipe, lanes: readonly (readonly Value[])[]): Value[][] {
  return recipe.results.map((_, index) => lanes.map((results) => results[index]));
}

/** Whether equal operands in all lanes give equal results in all lanes. */
const isPure = (recipe: Recipe): boolean => recipe.op !== undefined && !isAccess(recipe);

/** What every op starts as. `narrow-to-single-scalars` picks one of the next three for it. */
export const undecided = defineRecipe("undecided", {
  gives: "vector",
  followsOperands: () => true,
  reads: ["own"],
  cost: () => 0,
  lower: undefined,
});

export const single = defineRecipe("single", {
  gives: "one scalar",
  reads: ["first"],
  // Most scalar additions become part of an address.
  cost: (recipe, pricing) => pricing.oneLane(recipe) / (recipe.op === "arith.addi" ? 2 : 1),
  lower: (state, recipe) => lowerOneLane(state, recipe, 0),
});

export const replicate = defineRecipe("replicate", {
  gives: "scalars",
  followsOperands: isPure,
  reads: ["scalars"],
  cost: (recipe, pricing) => pricing.vf * pricing.oneLane(recipe),
  lower(state, recipe) {
    const lanes = state.eachLane.map((lane) => lowerOneLane(state, recipe, lane));
    return byResult(recipe, lanes);
  },
  explain: (recipe) => (isAccess(recipe) ? explainIndexed(recipe) : undefined),
});

function wideCost(recipe: Recipe, pricing: Pricing): number {
  const { costs, vf } = pricing;
  const { op, operands, result } = recipe;
  const [first] = operands;
  const isDivided = pricing.target.dividesIntegers && entryOf(op)?.cost === "integerDivision";
  const perRegister = vectorCost(costedOp(recipe), costs) ?? (isDivided ? 2 * costs.integerDivision : undefined);
  if (perRegister === undefined) return vf * (pricing.oneLane(recipe) + operands.length * costs.extract + costs.insert);
  const isMaskToLanes = op === "arith.extsi" && bitsOf(first.type) === 1;
  if (isMaskToLanes && pricing.registers(first) === pricing.registers(result)) return 0;
  const registers = Math.max(...[result, ...operands].map((value) => pricing.registers(value)));
  const resizes = entryOf(op)?.traits?.includes("cast") && bitsOf(first.type) !== bitsOf(result.type);
  // Spliced lanes must first be taken out of their half of a wide register.
  const resizing = first.recipe?.kind === splice ? pricing.permutation(first) : costs.shuffle;
  return registers * (resizes ? Math.max(perRegister, resizing) : perRegister);
}

export const widen = defineRecipe("widen", {
  gives: "vector",
  // An op with several results is wide from the start, and stays so even if its lanes are all alike.
  followsOperands: (recipe) => isPure(recipe) && recipe.results.length === 1,
  reads: ["vector"],
  cost: wideCost,
  lower(state, recipe) {
    // A select's condition is whichever it is: one scalar for all lanes, or a mask.
    const operands = recipe.operands.map((operand, position) =>
      recipe.op === "arith.select" && position === 0 ? state.lane(operand) : state.vector(operand),
    );
    const types = recipe.results.map((result) => state.vectorOf(typeOf(result)));
    return emitOp(state.builder, recipe, operands, types);
  },
  explain({ op, source }) {
    if (entryOf(op)?.cost === "polynomial")
      return ["vector-math", "a call of exp, log, sin, cos or tanh becomes a polynomial on all lanes, within 2 ULP"];
    if (source) return undefined;
    if (op === "arith.divf") return ["float-division", "integers are divided as floats, which is exact at their size"];
    return op?.endsWith(".sat") ? ["saturation", "a clamped sum becomes a saturating instruction"] : undefined;
  },
});

/** The results of a branch: its operands are the first arm's value, then each other arm's value and mask. */
export const blend = defineRecipe("blend", { ...undecided, reads: ["vector"] });

/** The arms of a branch are speculated, so its result is a select. */
function lowerSerial(state: LoweringState, { operands, detail }: Recipe): Value[][] {
  const { builder } = state;
  const chain = required(detail.chain, "chain");
  const inputs = inputsOfChain(chain);
  const values = [state.lane(operands[0])];
  for (const lane of state.eachLane) {
    const scalars = operands.slice(1).map((operand) => state.lane(operand, lane));
    const mapping = new Mapping().set(chain.argument, values[lane]).setAll(inputs, scalars);
    for (const link of chain.links) {
      const choice = choiceOf(link);
      if (!choice) builder.clone(required(link.op, "op on a chain"), mapping);
      else
        mapping.set(link, builder.value("arith.select", mapping.getAll([choice.selector, ...choice.arms]), link.type));
    }
    values.push(mapping.get(chain.next));
  }
  return [values.slice(0, -1), values.slice(1)];
}

/** Runs a chain once for each lane, and gives the lanes of the carried value before and after. */
export const serial = defineRecipe("serial", {
  gives: "scalars",
  reads: ["scalars"],
  cost({ detail }, { vf, costs }) {
    const linkCost = ({ op, type }: Value): number =>
      scalarCost({ costClass: op?.definition?.cost, type, hasConstantDivisor: true }, costs);
    return vf * sum((detail.chain?.links ?? []).map(linkCost));
  },
  latency({ detail }, { vf, target }) {
    const { argument, next, links } = required(detail.chain, "chain");
    return vf * latencyBetween(argument, next, links, target.cpu);
  },
  lower: lowerSerial,
});

/** A recipe in a dump that only LLVM has. Its reader says which lanes it takes. */
export const foreign = defineRecipe("foreign", { gives: "vector", reads: ["vector"], cost: () => 0, lower: undefined });
