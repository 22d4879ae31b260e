/** Recipes that move lanes about, or between scalars and vectors. */

import { integerAttr } from "../../ir/attributes.js";
import type { Value } from "../../ir/operation.js";
import { index } from "../../ir/types.js";
import { bitsOf } from "../../targets/op-costs.js";
import { defineRecipe, type Lanes, type RecipeKind } from "../plan/recipe.js";

type Cost = RecipeKind["cost"];

const permutes: Cost = ({ operands }, pricing) => pricing.permutation(operands[0]);
const perLane =
  (unit: "insert" | "extract"): Cost =>
  (_, { vf, costs }) =>
    vf * costs[unit];
const onVectors: Lanes = { gives: "vector", reads: ["vector"] };

export const broadcast = defineRecipe("broadcast", {
  gives: "vector",
  reads: ["first"],
  // A load can fill all lanes itself.
  cost: ({ operands }, { costs }) => costs.shuffle / (operands[0].recipe?.op === "llvm.load" ? 4 : 1),
  lower: (state, { operands }) => [state.builder.broadcast(state.lane(operands[0]), state.width)],
});

export const buildVector = defineRecipe("buildvector", {
  listsLanes: true,
  ...onVectors,
  cost: perLane("insert"),
  lower: (state, { operands }) => [
    state.builder.fromElements(state.eachLane.map((lane) => state.lane(operands[0], lane))),
  ],
});

/** Its operands in turn, over and over. */
export const repeat = defineRecipe("repeat", {
  listsLanes: true,
  gives: "vector",
  reads: ["first"],
  cost: permutes,
  lower: (state, { operands }) => [
    state.builder.fromElements(state.eachLane.map((lane) => state.lane(operands[lane % operands.length]))),
  ],
});

export const unpack = defineRecipe("unpack", {
  ...onVectors,
  cost: perLane("extract"),
  lower: (state, { operands }) => [
    state.eachLane.map((lane) => state.builder.extractLane(state.vector(operands[0]), lane)),
  ],
});

export const reverse = defineRecipe("reverse", {
  ...onVectors,
  cost: permutes,
  lower: (state, recipe) => state.acrossLanes("lanes.reverse", recipe),
  explain: () => ["reverse", "an access that runs backwards is one wide access, with its lanes reversed"],
});

/** The last lanes of one vector, one unless it says otherwise, followed by the first lanes of another. */
export const splice = defineRecipe("first-order splice", {
  ...onVectors,
  cost: permutes,
  latency({ result }, pricing) {
    const { latencies } = pricing.target.cpu;
    // No instruction joins two parts of a register.
    const isPart = pricing.vf * bitsOf(result.type) < 128;
    return pricing.crossesHalves(result) ? latencies.wideSplice : latencies.splice + (isPart ? 1 : 0);
  },
  lower: (state, recipe) =>
    state.acrossLanes("lanes.splice", recipe, { count: integerAttr(recipe.detail.distance ?? 1) }),
});

export const splatLast = defineRecipe("splat-last-lane", {
  listsLanes: true,
  ...onVectors,
  cost: permutes,
  lower: (state, recipe) => state.acrossLanes("lanes.splat_last", recipe),
});

export const extractLast = defineRecipe("extract-last-lane", {
  gives: "one scalar",
  reads: ["vector"],
  cost: () => 1,
  lower(state, { operands }) {
    const { builder, width } = state;
    const scaled = (): Value => builder.resize(builder.sub(builder.laneTotal(width), 1), index, "signed");
    return [builder.extractLane(state.vector(operands[0]), width.isScalable ? scaled() : width.lanes - 1)];
  },
});

export const extractLane = defineRecipe("extract-lane", {
  gives: "one scalar",
  reads: ["first", "vector"],
  cost: permutes,
  lower(state, { operands: [lane, vector] }) {
    const { builder } = state;
    return [builder.extractLane(state.vector(vector), builder.resize(state.lane(lane), index, "signed"))];
  },
});

/** The last of the scalars that a recipe gives for its lanes. */
export const lastScalar = defineRecipe("last-scalar", {
  gives: "one scalar",
  reads: ["scalars"],
  cost: () => 0,
  latency: () => 0,
  lower: (state, { operands }) => [state.lane(operands[0], state.width.lanes - 1)],
});

/** In each lane, the value of the nearest chosen lane at or below it, and whether there is one. */
export const fillForward = defineRecipe("fill-forward", {
  listsLanes: true,
  ...onVectors,
  cost({ result }, pricing) {
    const { shuffle, select, vectorOp } = pricing.costs;
    return Math.log2(pricing.vf) * pricing.registers(result) * (2 * shuffle + select + vectorOp);
  },
  lower: (state, recipe) => state.acrossLanes("lanes.fill_forward", recipe),
});
