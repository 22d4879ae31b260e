/** Lowers one recipe, in the form that its kind names: one scalar, a scalar for each lane, or a vector. */
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { choiceOf } from "../legality/body.js";
import { inputsOfChain } from "../legality/chains.js";
import type { Recipe } from "../plan/plan.js";
import { lowerAcrossLanes, operatorOf, partialReduce } from "./across-lanes.js";
import { expandAddress, expandInteger } from "./expand.js";
import { emitPlainAccess, lowerInterleaveGroup, lowerWideAccess } from "./memory.js";
import { emitLanewise, type LoweringState, sequence, typeOf } from "./state.js";

const isAccess = ({ opcode }: Recipe): boolean => opcode === "load" || opcode === "store";

export function lowerOneLane(state: LoweringState, recipe: Recipe, lane: number): Value[] {
  const operands = recipe.operands.map((operand) => state.lane(operand, lane));
  if (!isAccess(recipe)) return emitLanewise(state.builder, recipe, operands, recipe.results.map(typeOf));
  const type = typeOf(recipe.operands[1] ?? recipe.result);
  return emitPlainAccess(state, recipe, operands[0], operands[1] ?? type, type);
}

/** From the results of each lane to the lanes of each result. */
export function byResult(recipe: Recipe, lanes: readonly (readonly Value[])[]): Value[][] {
  return recipe.results.map((_, index) => lanes.map((results) => results[index]));
}

function lowerWide(state: LoweringState, recipe: Recipe): Value[] {
  if (isAccess(recipe)) return lowerWideAccess(state, recipe);
  // A select's condition is whichever it is: one scalar for all lanes, or a mask.
  const isCondition = (position: number): boolean => recipe.opcode === "select" && position === 0;
  const operands = recipe.operands.map((operand, position) =>
    isCondition(position) ? state.lane(operand) : state.vector(operand),
  );
  return emitLanewise(
    state.builder,
    recipe,
    operands,
    recipe.results.map((result) => state.vectorOf(typeOf(result))),
  );
}

/** The arms of a branch are speculated, so its result is a select. */
function lowerSerial(state: LoweringState, { operands, detail }: Recipe): Value[][] {
  const { builder, vf } = state;
  const chain = required(detail.chain, "chain");
  const inputs = inputsOfChain(chain);
  const values = [state.lane(operands[0])];
  for (const lane of sequence(vf)) {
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

function lowerByKind(state: LoweringState, recipe: Recipe): readonly (Value | Value[])[] {
  const { builder, vf } = state;
  const [first, second, third] = recipe.operands;
  switch (recipe.kind) {
    case "CLONE":
      return lowerOneLane(state, recipe, 0);
    case "REPLICATE":
      return byResult(
        recipe,
        sequence(vf).map((lane) => lowerOneLane(state, recipe, lane)),
      );
    case "SERIAL":
      return lowerSerial(state, recipe);
    case "EMIT":
      return lowerAcrossLanes(state, recipe);
    case "INTERLEAVE-GROUP":
      return lowerInterleaveGroup(state, recipe);
    case "EXPAND SCEV": {
      const { base, value } = required(recipe.detail.expansion, "expansion");
      return [
        base
          ? expandAddress(builder, base, value)
          : builder.resize(expandInteger(builder, value), typeOf(recipe.result), "signed"),
      ];
    }
    case "DERIVED-IV": {
      const iteration = builder.resize(state.lane(second), typeOf(recipe.result), "signed");
      return [builder.add(builder.mul(iteration, state.lane(third)), state.lane(first))];
    }
    case "SCALAR-STEPS": {
      const step = (lane: number): Value => builder.mul(state.lane(second), builder.constant(lane, typeOf(second)));
      return [
        sequence(vf).map((lane) => (lane === 0 ? state.lane(first) : builder.add(state.lane(first), step(lane)))),
      ];
    }
    case "REDUCE":
      return [builder.reduce(operatorOf(recipe).kind, state.vector(second), { start: state.lane(first) })];
    case "PARTIAL-REDUCE":
      return [partialReduce(state, recipe)];
    default:
      return lowerWide(state, recipe);
  }
}

export function lowerRecipe(state: LoweringState, recipe: Recipe): void {
  const { builder } = state;
  const outer = builder.source;
  builder.source = recipe.source ?? outer;
  const lowered = lowerByKind(state, recipe);
  builder.source = outer;
  for (const [index, result] of recipe.results.entries()) {
    for (const value of [lowered[index]].flat()) value.name ??= result.source?.name;
    state.set(result, lowered[index]);
  }
}
